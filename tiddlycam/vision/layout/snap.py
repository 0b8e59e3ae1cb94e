"""The corners that can be seen near those that somebody points at."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Lens, Point
from tiddlycam.vision.layout.lines import SMALL_COPY_PX, find_lines, shrunk
from tiddlycam.vision.layout.outline import outlines

_LEAST_MERIT = 0.2  # of an outline whose corners are worth offering
_DISTANCE_COST = 0.25  # the merit that a corner loses at the edge of the reach


def snapped(image: Image, points: Sequence[Point], reach_px: float) -> list[Point | None]:
    """For each point, the likeliest corner of a mat within reach, if there is one."""
    size = image.shape[1], image.shape[0]
    found = outlines(find_lines(shrunk(image, SMALL_COPY_PX), size), size)
    found = [each for each in found if each.merit > _LEAST_MERIT and not each.cut_by]
    if not found:
        return [None] * len(points)
    bent = Lens(size, ((1, 0, 0), (0, 1, 0), (0, 0, 1)), (found[0].bend, 0.0), (0.0, 0.0, 1.0))
    corners = bent.to_px(np.concatenate([each.corners for each in found]))
    merits = np.repeat([each.merit for each in found], 4)

    def best(point: Point) -> Point | None:
        away = np.linalg.norm(corners - point, axis=1) / reach_px
        x, y = corners[np.where(away <= 1, merits - _DISTANCE_COST * away, -np.inf).argmax()].tolist()
        return (x, y) if away.min() <= 1 else None

    return list(map(best, points))
