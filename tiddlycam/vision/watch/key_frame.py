"""One clean picture to calibrate from: the median of three, so that grain, flicker and a passing hand drop out."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Frame, Image, whole
from tiddlycam.vision.watch.rectifier import to_small_view
from tiddlycam.vision.watch.registration import Registrar

_PICTURES = 3
_SECONDS_APART = 0.14  # seconds
_LONGEST_WAIT = 4.0  # seconds to wait for stillness, in a room that is never still
_STEADY_LIGHT = 0.06  # a share; more is a fade, or an exposure that is still settling
_MOTION_LEVELS = 14
_MOTION_SHARE = 0.001  # of the pixels
_LIGHT_CELL_PX = 15  # of the small view; what is broader than this may be light


@dataclass(frozen=True, eq=False)
class KeyFrame:
    picture: Image
    small: Image


class KeyFrameBuilder:
    def __init__(self) -> None:
        self._pictures: list[Image] = []
        self._first: tuple[Image, Registrar] | None = None
        self._wanted_since, self._added_at = math.inf, -math.inf

    def add(self, frame: Frame) -> KeyFrame | None:
        """Returns a key frame once there is one, and begins on the next."""
        self._wanted_since = min(self._wanted_since, frame.t)
        if frame.t - self._added_at < _SECONDS_APART:
            return None
        self._added_at, small = frame.t, frame.small()
        patient = frame.t - self._wanted_since < _LONGEST_WAIT
        if picture := self._aligned(frame, small, patient=patient):
            self._pictures += picture
        else:
            self._pictures, self._first = [whole(frame)], (small.copy(), Registrar(small))
        if len(self._pictures) < _PICTURES and frame.t - self._wanted_since < _LONGEST_WAIT + 1:
            return None
        assert self._first
        key = KeyFrame(_median(self._pictures), self._first[0])
        self._pictures, self._first, self._wanted_since = [], None, math.inf
        return key

    def _aligned(self, frame: Frame, small: Image, *, patient: bool) -> list[Image]:
        """The whole frame as the first one's camera saw it, or nothing if it does not show the same thing."""
        if self._first is None or self._pictures[0].shape[1::-1] != frame.size:
            return []
        first, registrar = self._first
        alignment = registrar.align(frame.t, small)
        if registrar.is_usable and not alignment.holds:
            return []
        if patient and _differ(first, _warped(small, alignment.homography)):
            return []
        to_small = to_small_view(frame.size, small.shape[1::-1])
        return [_warped(whole(frame), np.linalg.inv(to_small) @ alignment.homography @ to_small)]


def _warped(picture: Image, homography: Image) -> Image:
    if np.allclose(homography, np.eye(3)):
        return picture
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(picture, homography, picture.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _differ(first: Image, second: Image) -> bool:
    if abs(second.mean() / (first.mean() + 1) - 1) > _STEADY_LIGHT:
        return True
    change = cv2.blur(cv2.subtract(first, second, dtype=cv2.CV_16S), (3, 3))
    detail = cv2.absdiff(change, cv2.blur(change, (_LIGHT_CELL_PX, _LIGHT_CELL_PX)))
    return bool((detail > _MOTION_LEVELS).mean() > _MOTION_SHARE)


def _median(pictures: list[Image]) -> Image:
    if len(pictures) < _PICTURES:
        return pictures[0]
    for first, second, third in zip(*pictures, strict=True):  # a row at a time, to spare memory
        np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), third), out=first)
    return pictures[0]
