"""A match's recordings that are no longer where they were, and giving them back to it."""

from __future__ import annotations

import hashlib
import secrets
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from tiddlycam.model.clock import clock_text
from tiddlycam.model.entries import Filmed, Kind
from tiddlycam.model.errors import Refusal
from tiddlycam.record.match.log import Log
from tiddlycam.record.video.footage import clips, stored_path

_SAME_START = 0.05  # seconds
_SAME_LENGTH = 1.0  # seconds: a container's own figure is this near to what its frames add up to
_COMPARED_BYTES = 1 << 20  # bytes


def missing(log: Log) -> list[Filmed]:
    """In order of play."""
    starts = [clip.start for clip in clips(log)]
    lost = {}
    for entry in log.entries(Filmed):
        if not any(abs(start - entry.body.start) < _SAME_START for start in starts):
            lost[entry.body.start] = entry.body
    return [lost[start] for start in sorted(lost)]


def file_name(filmed: Filmed) -> str:
    return PureWindowsPath(filmed.path).name  # which parts at either kind of slash


def glimpse(video: Path) -> str | None:
    """Tells one file from another without reading gigabytes. None if it is not there."""
    if not video.is_file():
        return None
    with suppress(OSError), video.open("rb") as file:
        return f"{video.stat().st_size}-{hashlib.sha256(file.read(_COMPARED_BYTES)).hexdigest()}"
    return None


def point_to(log: Log, video: Path, start: float) -> None:
    """The recording that begins at `start`, if it is missing, is this file, which stays where it is."""
    for filmed in missing(log):
        if abs(filmed.start - start) < _SAME_START:
            log.append(Kind.OBSERVATION, log.latest, replace(filmed, path=stored_path(video)))


def take_in(log: Log, video: Path, name: str, seconds: float) -> None:
    """Moves a recording into the match's folder. It is known by the `seconds` that it plays for, and by its `name`."""
    if not (lost := missing(log)):
        raise Refusal("None of this match's video is missing.")
    if not (alike := [each for each in lost if _could_be(each, name, seconds)]):
        lengths = " or ".join(dict.fromkeys(clock_text(round(_playing(each))) for each in lost))
        raise Refusal(
            f"{name} is another video: it is {clock_text(round(seconds))} long, and this match's is {lengths}."
        )
    (log.folder / "recordings").mkdir(exist_ok=True)
    shutil.move(video, log.folder / (path := f"recordings/{secrets.randbelow(10**9)}{video.suffix}"))
    log.append(Kind.OBSERVATION, log.latest, replace(max(alike, key=lambda each: file_name(each) == name), path=path))


def _playing(filmed: Filmed) -> float:
    return filmed.seconds / (filmed.pace or 1)


def _could_be(filmed: Filmed, name: str, seconds: float) -> bool:
    """A recording that was cut off, or not scored to its end, claims more than the match has of it."""
    spare = seconds - _playing(filmed)
    is_unsaid = seconds == 0  # as in a browser's own recording
    return is_unsaid or abs(spare) < _SAME_LENGTH or (spare > 0 and file_name(filmed) == name)
