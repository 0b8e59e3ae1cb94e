"""The corners that can be seen near those that somebody points at."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Mat
from tiddlycam.model.lens import Point
from tiddlycam.vision.layout.find import mat_edges


def snapped(image: Image, points: Sequence[Point], reach_px: float) -> list[Point | None]:
    """For each point, the mat's corner within reach, if there is one."""
    try:
        corners = [(x, y) for x, y in mat_edges(image).to_px(Mat().corners).tolist()]
    except Refusal:
        corners = []
    return [next((corner for corner in corners if math.dist(corner, point) <= reach_px), None) for point in points]
