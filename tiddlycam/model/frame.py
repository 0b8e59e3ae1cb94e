"""Pictures and frames. Arrays are 8-bit B, G, R; the first pixel's centre is (0, 0), as a viewer shows it."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs do not carry element types, so the alias cannot promise uint8.
Image = NDArray[Any]

SMALL_VIEW = 640  # the longer side of the small view, in pixels
PREVIEW_PX = 1280  # the longer side of the view that people watch
_BAND_PIXELS = 500_000


class Box(NamedTuple):
    """Pixels of the full view: left and top are inside it, right and bottom just outside."""

    left: int
    top: int
    right: int
    bottom: int

    def within(self, width: int, height: int) -> Box:
        left, top = min(max(self.left, 0), width - 1), min(max(self.top, 0), height - 1)
        return Box(left, top, max(min(self.right, width), left + 1), max(min(self.bottom, height), top + 1))


class Frame(Protocol):
    """One moment from a source. Its views are lent until the source is asked for the next frame."""

    @property
    def t(self) -> float:
        """Seconds since the source began."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the full view."""

    def small(self) -> Image:
        """The whole view, at most SMALL_VIEW on its longer side."""

    def preview(self) -> Image:
        """The whole view for people to watch, at most PREVIEW_PX on its longer side. The caller may keep it."""

    def crop(self, box: Box) -> Image:
        """A copy of exactly `box`, which lies within the full view, at full resolution."""


def whole(frame: Frame) -> Image:
    return cropped(frame, Box(0, 0, *frame.size))


def cropped(frame: Frame, box: Box) -> Image:
    """As `frame.crop`, a band at a time, because converting all of a 4K frame at once takes three times its memory."""
    rows, columns = box.bottom - box.top, box.right - box.left
    step = max(_BAND_PIXELS // columns, 1)
    if rows <= step:
        return frame.crop(box)
    picture = np.empty((rows, columns, 3), np.uint8)
    for top in range(0, rows, step):
        picture[top : top + step] = frame.crop(box._replace(top=box.top + top, bottom=box.top + min(top + step, rows)))
    return picture
