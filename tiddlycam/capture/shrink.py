"""Cheap reduced views. Pixel centres map to the full view by plain scaling."""

from __future__ import annotations

import cv2

from tiddlycam.model.frame import SMALL_VIEW, Image

_QUARTERED_FROM_PX = 1920  # pixels on the longer side, at the least


def fitted(size: tuple[int, int], longest: int) -> tuple[int, int]:
    scale = min(1.0, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def small_size(size: tuple[int, int]) -> tuple[int, int]:
    """A quarter costs half as much to make as any size near it, and leaves a readable wink three pixels across."""
    return fitted(size, min(max(size) // 4, SMALL_VIEW) if max(size) >= _QUARTERED_FROM_PX else SMALL_VIEW)


def shrink(pixels: Image, size: tuple[int, int]) -> Image:
    """Nearly an area average, from the two resizes that OpenCV does fast: exact halving, and bilinear."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        height, width = pixels.shape[:2]
        pixels = cv2.resize(pixels, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_LINEAR)
    if pixels.shape[1::-1] == size:
        return pixels
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
