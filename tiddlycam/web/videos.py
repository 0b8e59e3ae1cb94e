"""Gets a match's video ready for a browser without holding up a request."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from pathlib import Path

from tiddlycam.annotate.playable import playable
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.log import Log
from tiddlycam.record.video.footage import clips
from tiddlycam.web.jobs import Job, Jobs, Progress

_COPY_LASTS_SECONDS = 30.0  # seconds for which one copy serves, even if the match is still being filmed
_WORTH_WAITING = 1.0  # seconds


@dataclass
class Video:
    path: Path | None = None
    job: Job | None = None
    since: float = field(default_factory=time.monotonic)

    @property
    def preparing(self) -> bool:
        return self.job is not None and not self.job.over.is_set()


class Videos:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._jobs = Jobs()
        self._videos: dict[str, Video] = {}
        self._offered: dict[tuple[str, int], Path] = {}

    def prepare(self, log: Log, *, seekable: bool = False) -> Video:
        """With `seekable`, an original that plays but has few keyframes is copied too."""
        video = self._videos.get(log.id)
        if video is None or not (video.preparing or self._is_fresh(video)):
            video = self._videos[log.id] = Video(playable(log, make=False))
        if video.job is None and (seekable or video.path is None) and clips(log):
            self._jobs.check_room()
            video.job = self._jobs.add(self._making(log.id, video))
        if video.job and (seekable or video.path is None):
            video.job.over.wait(_WORTH_WAITING)
        return video

    def offer(self, match: str, path: Path) -> int:
        """Names one copy, so that every range that a player asks for comes from the same file."""
        copy = path.stat().st_size
        self._offered[match, copy] = path
        return copy

    def file(self, match: str, copy: int) -> Path | None:
        path = self._offered.get((match, copy))
        return path if path and path.is_file() else None

    def _is_fresh(self, video: Video) -> bool:
        return time.monotonic() - video.since < _COPY_LASTS_SECONDS and (video.path is None or video.path.is_file())

    def _making(self, match: str, video: Video) -> Job:
        def make(_: Progress) -> None:
            with self._library.open(match) as log:
                video.path, video.since = playable(log) or video.path, time.monotonic()

        return Job("Preparing the video", make)
