"""Helps a person to put the mat's corners, from the view that they are looking at."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout
from tiddlycam.model.lens import Point
from tiddlycam.vision.layout.snap import snapped

View = tuple[Image, tuple[int, int]]  # a reduced picture, and the size of the full one

_TAP_ERROR_SHARE = 0.03  # of the picture's longer side: about ten points on a phone
_SAME_CORNER = 0.08  # likewise; one that is further off is some other thing's
_ASTRAY_MM = 8.0  # half a wink


def snap(view: View, points: Sequence[Point], reach: float = _TAP_ERROR_SHARE) -> list[Point | None]:
    """In pixels of the full picture."""
    image, size = view
    scale = image.shape[1] / size[0]
    found = snapped(image, [_scaled(point, scale) for point in points], reach * max(image.shape[:2]))
    return [each and _scaled(each, 1 / scale) for each in found]


def seen_elsewhere(view: View, layout: Layout) -> tuple[list[Point], float] | None:
    """Where the mat's corners are seen, and the furthest in millimetres, if `layout` has them somewhere else."""
    given = [(x, y) for x, y in layout.lens.to_px(layout.mat.corners).tolist()]
    seen = [each for each in snap(view, given, _SAME_CORNER) if each]
    if view[1] != layout.lens.size or len(seen) < len(given):
        return None
    furthest = max(map(math.dist, given, seen)) / layout.lens.px_per_mm()
    return (seen, furthest) if furthest > _ASTRAY_MM else None


def _scaled(point: Point, scale: float) -> Point:
    return (point[0] + 0.5) * scale - 0.5, (point[1] + 0.5) * scale - 0.5
