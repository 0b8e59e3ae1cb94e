"""Decodes a little ahead in another thread, so that a second core is busy while a pile is being fitted."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor

from tiddlycam.model.frame import Frame

_MOST_PIXELS = 50e6  # in the frames that are held at once: 75 MB
_DECODERS_FRAMES = 4  # of those, the ones that the decoder holds for itself
_FEWEST_AHEAD = 2  # frames
_MOST_AHEAD = 20  # frames


def ahead(frames: Iterable[Frame], period: float, size: tuple[int, int]) -> Generator[Frame, None, None]:
    """The same frames, with a small view made ready about every `period` seconds. Close it before its source."""
    source, made = iter(frames), -math.inf
    depth = min(max(round(_MOST_PIXELS / max(math.prod(size), 1)) - _DECODERS_FRAMES, _FEWEST_AHEAD), _MOST_AHEAD)

    def fetch() -> Frame | None:
        nonlocal made
        frame = next(source, None)
        if frame and frame.t - made >= period:
            made = frame.t
            frame.small()
        return frame

    with ThreadPoolExecutor(1) as worker:
        coming = deque(worker.submit(fetch) for _ in range(depth))
        while frame := coming.popleft().result():
            coming.append(worker.submit(fetch))
            yield frame
