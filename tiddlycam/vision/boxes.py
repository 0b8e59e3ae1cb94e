"""Boxes of pixels around things on the mat."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from tiddlycam.model.frame import Box
from tiddlycam.model.lens import Lens, Point, Points


def around(lens: Lens, mm: Point, radius_mm: float, height: float = 0.0) -> Box:
    x, y = mm
    px = lens.to_px([(x - radius_mm, y), (x + radius_mm, y), (x, y - radius_mm), (x, y + radius_mm)], height)
    (left, top), reach = px.mean(axis=0), max(math.dist(px[0], px[1]), math.dist(px[2], px[3])) / 2
    return Box(int(left - reach), int(top - reach), int(left + reach) + 2, int(top + reach) + 2).within(*lens.size)


def holding(px: Points, size: tuple[int, int], margin: int = 0) -> Box:
    (left, top), (right, bottom) = (
        np.floor(px.min(axis=0)).astype(int).tolist(),
        np.ceil(px.max(axis=0)).astype(int).tolist(),
    )
    return grown(Box(left, top, right + 1, bottom + 1), margin, size)


def corners_of(box: Box) -> Points:
    """Clockwise from the top left, on the outer edges of its pixels."""
    left, top, right, bottom = box
    corners: Points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) - 0.5
    return corners


def common(first: Box, second: Box) -> Box:
    """The part that two boxes share. They must meet."""
    left, top = max(first.left, second.left), max(first.top, second.top)
    return Box(left, top, min(first.right, second.right), min(first.bottom, second.bottom))


def grown(box: Box, by: int, size: tuple[int, int]) -> Box:
    return Box(box.left - by, box.top - by, box.right + by, box.bottom + by).within(*size)


def meet(first: Box, second: Box) -> bool:
    return (
        first.left < second.right
        and second.left < first.right
        and first.top < second.bottom
        and second.top < first.bottom
    )


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def merged(boxes: Iterable[Box]) -> list[Box]:
    """With those that meet made into one."""
    apart: list[Box] = []
    for box in boxes:
        while met := [other for other in apart if meet(box, other)]:
            apart = [other for other in apart if other not in met]
            box = union([box, *met])
        apart.append(box)
    return apart


def part(inner: Box, outer: Box) -> tuple[slice, slice]:
    """Where `inner` lies in a crop of `outer`."""
    rows = slice(max(inner.top - outer.top, 0), max(inner.bottom - outer.top, 0))
    return rows, slice(max(inner.left - outer.left, 0), max(inner.right - outer.left, 0))
