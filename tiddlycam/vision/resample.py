"""Shrinks a picture, or cuts a slanted part out of one, without aliasing it."""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Points

_MARGIN_PX = 4  # for the blur and the cubic kernel
_BLUR_FROM = 1.15  # source pixels to one of the result's, beyond which the source is blurred first
_BLUR_PX = 0.4  # of the result's pixels


def enlarged(to_px: Points, times: int) -> Points:
    """The map for a result that shows the same, in `times` as many pixels each way."""
    return np.column_stack([to_px[:, :2] / times, to_px @ (*[(1 / times - 1) / 2] * 2, 1)])


def resampled(image: Image, to_px: Points, size: tuple[int, int]) -> NDArray[np.float32]:
    """`to_px` (2, 3) takes the result's pixels to the image's. Beyond the image, its border is repeated."""
    ends = np.array([(0, 0), (size[0], 0), (0, size[1]), size]) @ to_px[:, :2].T + to_px[:, 2]
    low = np.clip(ends.min(0) - _MARGIN_PX, 0, np.array(image.shape[1::-1]) - 1).astype(int)
    high = np.maximum(ends.max(0).astype(int) + _MARGIN_PX + 1, low + 1)
    part = image[low[1] : high[1], low[0] : high[0]].astype(np.float32)
    shrink = math.sqrt(abs(np.linalg.det(to_px[:, :2])))
    if shrink > _BLUR_FROM:
        part = np.asarray(cv2.GaussianBlur(part, (0, 0), _BLUR_PX * math.sqrt(shrink**2 - 1)), np.float32)
    warp, flags = np.column_stack([to_px[:, :2], to_px[:, 2] - low]), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(part, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.float32)


def shrunk(image: Image, side: int) -> Image:
    """With this longer side. Halving is several times faster than any other averaging, so it does most of the work."""
    factor = side / max(image.shape[:2])
    size = (max(1, round(image.shape[1] * factor)), max(1, round(image.shape[0] * factor)))
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
