"""A match's clips as one run of frames on its own timeline."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress

from tiddlycam.annotate.cut_list import Span
from tiddlycam.annotate.encoder import MOST_RATE
from tiddlycam.capture.recording import Recording, Source
from tiddlycam.capture.timeline import LONGEST_GAP
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Frame
from tiddlycam.record.video.footage import Clip

_UNPACED_GAP = 60.0  # seconds; longer gaps were left out of a clip that was stored with no pace
_WORTH_SEEKING = 12.0  # seconds; a seek lands on a keyframe, which may be nearly this far back


def frames(clips: Sequence[Clip], spans: Sequence[Span]) -> Generator[tuple[float, Frame], None, None]:
    """Those inside `spans`, with the match's time, at most MOST_RATE a second. An unreadable clip gives none."""
    last = -math.inf
    for clip in clips:
        with suppress(Refusal), opened(clip) as recording:
            for t, frame in _within(recording, clip, spans):
                if t - last >= 0.8 / MOST_RATE:
                    last = t
                    yield t, frame


def opened(clip: Clip) -> Recording:
    """With the times that it had when it was scored."""
    return Recording([Source(clip.path, clip.pace or 1.0, longest_gap=LONGEST_GAP if clip.pace else _UNPACED_GAP)])


def keeps_its_times(recording: Recording, clip: Clip) -> bool:
    """False if the file is so much longer than what was scored that a jump in its timestamps may have been left out."""
    return (recording.duration or 0.0) < clip.seconds + recording.sources[0].longest_gap


def _within(recording: Recording, clip: Clip, spans: Sequence[Span]) -> Iterator[tuple[float, Frame]]:
    reading: Iterator[Frame] | None = None
    t, seekable = clip.start, keeps_its_times(recording, clip)
    for span in spans:
        if span.end <= clip.start or span.start > clip.start + clip.seconds:
            continue
        if reading is None or (seekable and span.start - t > _WORTH_SEEKING):
            reading = recording.frames(max(span.start - clip.start, 0.0) if seekable else 0.0)
        for frame in reading:
            t = clip.start + frame.t
            if t >= span.end:
                break
            if t >= span.start:
                yield t, frame


def picture_size(clips: Sequence[Clip]) -> tuple[int, int] | None:
    """That of the first frame that can be read."""
    with closing(frames(clips, [Span(0.0, math.inf)])) as reading:
        return next((frame.size for _, frame in reading), None)
