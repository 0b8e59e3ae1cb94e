"""Learns a whole table from one picture, and fits a saved one to a new picture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout
from tiddlycam.model.lens import Point
from tiddlycam.model.table import Table
from tiddlycam.vision.layout import find_layout, find_pot, follow
from tiddlycam.vision.layout.edges import straight_corners, through
from tiddlycam.vision.layout.find import BY_HAND, is_same_table
from tiddlycam.vision.layout.scale import SMALL_WINK_MM, length_by_pot
from tiddlycam.vision.piles import learn_set

LONGEST_MM = 1910.0  # a full-size mat, and the error of measuring it by its winks
_SAME_SHAPE = 0.01  # the share by which rounding changes a resized picture's


def calibrate(
    image: Image,
    corners_px: Sequence[Point] | None = None,
    mat_mm: Point | None = None,
    remembered: Sequence[Table] = (),
) -> Table:
    """From the opening position or a game in progress. `corners_px` and `mat_mm` are as for `find_layout`.

    If the picture shows one of the `remembered` tables, it is measured again with its corners and its counts.
    """
    known = next((table for table in remembered if corners_px is None and is_same_table(table.layout, image)), None)
    if known:
        corners = [(x, y) for x, y in known.layout.lens.to_px(known.layout.mat.corners).tolist()]
        layout = find_layout(image, corners, mat_mm)
        return replace(known, layout=layout).relearnt(learn_set(image, layout))
    layout = find_layout(image, corners_px, mat_mm)
    winks = learn_set(image, layout)
    by_winks = layout.mat.length_mm * SMALL_WINK_MM / winks.small_mm
    if corners_px is None and not mat_mm and min(by_winks, length_by_pot(layout)) > LONGEST_MM:
        raise Refusal(f"The outline found is too large for a mat, and is probably the table's; {BY_HAND}.")
    return Table(layout, winks)


def fit_to(table: Table, image: Image) -> Table:
    """The table as this picture shows it: perhaps at another resolution, after a knock, or with the pot nudged."""
    layout = follow(_at_size(table.layout, (image.shape[1], image.shape[0])), image)
    return replace(table, layout=replace(layout, pot=find_pot(image, (0, 0), layout) or layout.pot))


def _at_size(layout: Layout, size: tuple[int, int]) -> Layout:
    lens = layout.lens
    factors = np.array(size) / lens.size
    if abs(factors[0] / factors[1] - 1) > _SAME_SHAPE:
        raise Refusal(
            f"The table was calibrated at {lens.size[0]} x {lens.size[1]} pixels, and this picture, "
            f"at {size[0]} x {size[1]}, is another shape; have the mat found again."
        )
    corners = (straight_corners(lens, layout.mat) + 0.5) * factors - 0.5
    return replace(layout, lens=through(corners, layout.mat, replace(lens, size=size)))
