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
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.vision.layout import find_layout, find_pot, follow
from tiddlycam.vision.layout.edges import straight_corners, through
from tiddlycam.vision.layout.find import BY_HAND, recognise
from tiddlycam.vision.layout.scale import length_by_pot, likeliest_length, resized, with_true_pot
from tiddlycam.vision.piles import learn_set

LONGEST_MM = 1910.0  # a full-size mat, and the error of measuring it by its winks


def calibrate(
    image: Image,
    corners_px: Sequence[Point] | None = None,
    mat_mm: Point | None = None,
    remembered: Sequence[Table] = (),
) -> Table:
    """From the opening position or a game in progress. `corners_px` and `mat_mm` are as for `find_layout`.

    If the picture shows one of the `remembered` tables, what the players said about that one is kept.
    """
    for table in remembered if corners_px is None else ():
        if layout := recognise(table.layout, image):
            return replace(table, layout=layout).relearnt(learn_set(image, layout))
    layout = find_layout(image, corners_px, mat_mm)
    winks = learn_set(image, layout)
    if mat_mm:
        return Table(layout, winks)
    standard, length = WinkSet(winks.shades), layout.mat.length_mm
    by_winks = length * standard.small_mm / winks.small_mm
    if corners_px is None and min(by_winks, length_by_pot(layout)) > LONGEST_MM:
        raise Refusal(f"The outline found is too large for a mat, and is probably the table's; {BY_HAND}.")
    # Toy winks vary much less in size than toy cups do.
    truer = likeliest_length(layout, by_winks**0.85 * length_by_pot(layout) ** 0.15)
    if abs(truer / length - 1) < 0.03:
        return Table(layout, winks)
    layout = with_true_pot(image, resized(layout, truer))
    return Table(layout, learn_set(image, layout))


def fit_to(table: Table, image: Image) -> Table:
    """The table as this picture shows it: perhaps at another resolution, after a knock, or with the pot nudged."""
    layout = follow(_at_size(table.layout, (image.shape[1], image.shape[0])), image)
    return replace(table, layout=replace(layout, pot=find_pot(image, (0, 0), layout) or layout.pot))


def _at_size(layout: Layout, size: tuple[int, int]) -> Layout:
    lens = layout.lens
    factors = np.array(size) / lens.size
    if abs(factors[0] / factors[1] - 1) > 0.01:
        raise Refusal(
            f"The table was calibrated at {lens.size[0]} x {lens.size[1]} pixels, and this picture, "
            f"at {size[0]} x {size[1]}, is another shape; calibrate again."
        )
    corners = (straight_corners(lens, layout.mat) + 0.5) * factors - 0.5
    return replace(layout, lens=through(corners, layout.mat, replace(lens, size=size)))
