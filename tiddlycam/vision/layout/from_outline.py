"""Gives an outline its true shape and size, a camera, a pot and baselines."""

from __future__ import annotations

from dataclasses import replace

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout, Mat
from tiddlycam.model.lens import Lens, Point
from tiddlycam.vision.layout.baselines import drawn_share
from tiddlycam.vision.layout.cup import fit_cup
from tiddlycam.vision.layout.edges import straight_corners, through
from tiddlycam.vision.layout.pose import Shape, placed, shape
from tiddlycam.vision.layout.pot import find_pot, search_pot
from tiddlycam.vision.layout.scale import (
    FULL,
    clear_of,
    likeliest_length,
    mat_of,
    may_be_full_size,
    resized,
    standardised,
)
from tiddlycam.vision.layout.spots import find_spots, round_aspect, sharpest

_OPEN_SHAPE = 0.02  # the share by which perspective must leave the mat's shape in doubt for the winks to have a say
_AGREEMENT_MM = 3.0
_SHAPE_PASSES = 2


def layout_from_outline(image: Image, lens: Lens, mat_mm: Point | None) -> Layout | None:
    """`lens` takes a standard mat to the outline. None if there is no pot."""
    length, corners = max(mat_mm) if mat_mm else FULL.length_mm, straight_corners(lens, FULL)

    def posed(found: Shape) -> tuple[Lens, Mat]:
        mat = mat_of(length, min(mat_mm) if mat_mm else length / max(found.aspect, 1))
        return placed(through(corners, mat, lens), mat, found.focal_px), mat

    found = shape(lens, FULL, given=max(mat_mm) / min(mat_mm) if mat_mm else None)
    spots = find_spots(image, *posed(found))
    near = sharpest(spots, *posed(found))
    full_size = may_be_full_size(posed(found)[1], near)
    # How much of a wink's side is in view depends on where the camera is, which depends on the shape: so, again.
    for _ in range(0 if mat_mm else _SHAPE_PASSES):
        measured = round_aspect(near, *posed(found)) if found.doubt > _OPEN_SHAPE else None
        found = shape(lens, FULL, measured=measured, full_size=full_size)
    lens, mat = posed(found)
    pot = search_pot(image, lens, length)
    if pot is None:
        return None
    layout = Layout(lens, mat, fit_cup(image, lens, pot))
    layout = replace(layout, mat=mat_of(length, mat.width_mm, drawn_share(image, layout)))
    if not mat_mm:
        layout = resized(layout, likeliest_length(layout, near))
    layout = replace(layout, mat=clear_of(layout.mat, spots), pot=standardised(layout))
    # Placed as it will be in every later picture, so that it does not seem to have been nudged.
    return replace(layout, pot=find_pot(image, (0, 0), layout, _AGREEMENT_MM) or layout.pot)
