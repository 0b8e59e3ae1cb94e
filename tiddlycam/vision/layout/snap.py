"""The corners that can be seen near those that somebody points at."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Mat
from tiddlycam.model.lens import Point
from tiddlycam.vision.layout.find import mat_edges
from tiddlycam.vision.layout.outline import find_outline


def snapped(image: Image, points: Sequence[Point], reach_px: float) -> list[Point | None]:
    """For each point, the mat's corner within reach, if there is one."""
    outline = find_outline(image)
    lens = outline and mat_edges(image, outline)
    corners = [(x, y) for x, y in lens.to_px(Mat().corners).tolist()] if lens else []
    return [next((corner for corner in corners if math.dist(corner, point) <= reach_px), None) for point in points]
