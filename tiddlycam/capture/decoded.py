"""A decoder's frame as a Frame. Nothing is converted until it is asked for, and then only that much."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
import cv2
import numpy as np

from tiddlycam.capture.chroma_siting import co_sited
from tiddlycam.capture.colour import Colours
from tiddlycam.capture.shrink import fitted, shrink, small_size
from tiddlycam.model.frame import PREVIEW_PX, Box, Image

_PLANAR = re.compile(r"yuv[aj]?4[124][024]p(?:(10|12)le)?")
_TURNS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}
_FULL_RANGE = 2
_WIDEST_PIXEL = 3.0  # beyond this, a tag is wrong


@dataclass(frozen=True)
class Coding:
    """What a stream's first frame says about how to show all of them."""

    colours: Colours
    turns: int  # clockwise quarter turns
    co_sited: tuple[bool, bool]  # across and down: chroma lies on the first of its pixels, not midway between them
    aspect: float = 1.0  # a pixel's width over its height

    @classmethod
    def of(cls, frame: av.VideoFrame, codec: Any, turns: int = 0, aspect: Fraction | None = None) -> Coding:
        """`aspect` is the container's, which outranks the codec's."""
        wide = float(aspect or codec.sample_aspect_ratio or 1)
        wide = wide if 1 / _WIDEST_PIXEL <= wide <= _WIDEST_PIXEL else 1.0
        if not _is_yuv(frame):
            return cls(Colours(full_range=True), turns, (False, False), wide)
        colours = Colours(
            matrix=int(frame.colorspace),
            full_range=frame.format.name.startswith("yuvj") or frame.color_range == _FULL_RANGE,
            transfer=int(codec.color_trc),
            primaries=int(codec.color_primaries),
        )
        planes, depth = _planes(frame)
        colours.expose_for(_reduced(planes, small_size((frame.width, frame.height))), depth)
        return cls(colours, turns, co_sited(planes, depth, usual=(codec.name != "mjpeg", False)), wide)


class DecodedFrame:
    def __init__(self, t: float, frame: av.VideoFrame, coding: Coding) -> None:
        self.t = t
        self._frame = frame
        self._coding = coding
        self._planar: tuple[list[Image], int] | None = None
        self._small: Image | None = None

    @property
    def size(self) -> tuple[int, int]:
        width, height = self._square
        return (height, width) if self._coding.turns % 2 else (width, height)

    def small(self) -> Image:
        if self._small is None:
            self._small = self._view(small_size(self._square))
        return self._small

    def preview(self) -> Image:
        return self._view(fitted(self._square, PREVIEW_PX))

    def crop(self, box: Box) -> Image:
        width, height = self.size
        for _ in range(self._coding.turns):
            box = Box(box.top, width - box.right, box.bottom, width - box.left)
            width, height = height, width
        coded = self._frame.width, self._frame.height
        if coded == (width, height):
            return self._shown(self._coded(box), self._planes()[1])
        x, y = coded[0] / width, coded[1] / height
        source = Box(int(box.left * x) - 3, int(box.top * y) - 3, int(box.right * x) + 4, int(box.bottom * y) + 4)
        source = source.within(*coded)
        left, top = (box.left + 0.5) * x - 0.5 - source.left, (box.top + 0.5) * y - 0.5 - source.top
        stretched = cv2.warpAffine(
            self._coded(source),
            np.array([[x, 0, left], [0, y, top]]),
            (box.right - box.left, box.bottom - box.top),
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return self._shown(stretched, self._planes()[1])

    @property
    def _square(self) -> tuple[int, int]:
        """The size in square pixels, before turning. No detail is given up."""
        aspect = self._coding.aspect
        return round(self._frame.width * max(aspect, 1)), round(self._frame.height / min(aspect, 1))

    def _coded(self, box: Box) -> Image:
        luma, *chroma = self._planes()[0]
        channels = [luma[box.top : box.bottom, box.left : box.right]]
        channels += [_chroma_in(box, plane, luma.shape[1::-1], self._coding.co_sited) for plane in chroma]
        return cv2.merge(channels)

    def _planes(self) -> tuple[list[Image], int]:
        if self._planar is None:
            self._planar = _planes(self._frame)
        return self._planar

    def _view(self, size: tuple[int, int]) -> Image:
        planes, depth = self._planes()
        return self._shown(_reduced(planes, size), depth)

    def _shown(self, ycbcr: Image, depth: int) -> Image:
        bgr = self._coding.colours.to_bgr(ycbcr, depth)
        return cv2.rotate(bgr, _TURNS[self._coding.turns]) if self._coding.turns else bgr


def _is_yuv(frame: av.VideoFrame) -> bool:
    return frame.format.name.startswith(("yu", "uyvy", "nv", "p0"))


def _planes(frame: av.VideoFrame) -> tuple[list[Image], int]:
    """Y, Cb and Cr in the decoder's own memory, and their bit depth."""
    if not _is_yuv(frame):
        luma, red, blue = cv2.split(cv2.cvtColor(frame.to_ndarray(format="bgr24"), cv2.COLOR_BGR2YCrCb))
        return [luma, blue, red], 8
    match = _PLANAR.fullmatch(frame.format.name)
    if match is None:
        return _planes(frame.reformat(format="yuv444p"))
    depth = int(match[1] or 8)
    kind = np.dtype(np.uint8 if depth == 8 else "<u2")
    return [
        np.ndarray((plane.height, plane.width), kind, memoryview(plane), strides=(plane.line_size, kind.itemsize))
        for plane in frame.planes[:3]
    ], depth


def _reduced(planes: list[Image], size: tuple[int, int]) -> Image:
    return cv2.merge([shrink(plane, size) for plane in planes])


def _chroma_in(box: Box, plane: Image, size: tuple[int, int], on_first: tuple[bool, bool]) -> Image:
    """One chroma value for each pixel of `box`, interpolated from where the samples really lie."""
    across, down = round(size[0] / plane.shape[1]), round(size[1] / plane.shape[0])
    left, top = max(box.left // across - 2, 0), max(box.top // down - 2, 0)
    part = plane[top : box.bottom // down + 3, left : box.right // across + 3]
    # resize() takes samples to lie midway; a half-pixel filter then moves co-sited ones to their place.
    full = cv2.resize(part, (part.shape[1] * across, part.shape[0] * down), interpolation=cv2.INTER_CUBIC)
    kernel = (2 if on_first[0] and across == 2 else 1, 2 if on_first[1] and down == 2 else 1)
    if kernel != (1, 1):
        full = cv2.blur(full, kernel, anchor=(0, 0), borderType=cv2.BORDER_REPLICATE)
    return full[box.top - top * down : box.bottom - top * down, box.left - left * across : box.right - left * across]
