"""Whose corner is whose."""

from __future__ import annotations

import statistics
from collections.abc import Iterable

from tiddlycam.model.layout import Mat
from tiddlycam.model.lens import Point
from tiddlycam.rules.winks import COLOURS, Colour

_SLACK = 0.03  # of the mat's length, by which a wink may be in front of its baseline and still be in its corner


def order_of_play(winks: Iterable[tuple[Colour, Point]], mat: Mat) -> tuple[Colour, ...] | None:
    """Clockwise round the corners, from blue or the first colour after it. None unless each colour has its own."""
    corners: dict[Colour, list[int]] = {}
    for colour, (x, y) in winks:
        held = corners.setdefault(colour, [])
        if mat.behind_baseline((x, y)) > -_SLACK * mat.length_mm:
            held.append(max(range(4), key=lambda n: x * mat.corners[n][0] + y * mat.corners[n][1]))
    homes = {colour: statistics.mode(corners[colour]) for colour in COLOURS if corners.get(colour)}
    if not homes or len(set(homes.values())) < len(corners):
        return None
    first = next(iter(homes.values()))
    return tuple(sorted(homes, key=lambda colour: (homes[colour] - first) % 4))
