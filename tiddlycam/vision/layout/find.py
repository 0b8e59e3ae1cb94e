"""From one picture to a layout, and from a layout to the same table after a knock."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout, Mat
from tiddlycam.model.lens import Lens, Point, Points
from tiddlycam.vision.layout.baselines import drawn_share
from tiddlycam.vision.layout.edges import EdgeFit, fit_edges, straight_corners, through
from tiddlycam.vision.layout.lines import COARSE, SIDE, find_lines, shrunk
from tiddlycam.vision.layout.outline import Outline, outlines
from tiddlycam.vision.layout.pose import Shape, focal_length, placed, shape
from tiddlycam.vision.layout.pot import find_pot, search_pot
from tiddlycam.vision.layout.roundness import round_aspect
from tiddlycam.vision.layout.scale import STANDARD_POT, length_by_pot, likeliest_length, mat_of, resized, with_true_pot

SMALL_WINK_MM = 16.0
NEEDED_PX = 14
LEAST_MERIT = 0.4
TURNS = (np.arange(4)[:, None] + np.arange(4)) % 4
BY_HAND = "give the mat's four corners by hand (calibrate --corners)"
NO_MAT = f"No mat is in the picture, or its edges do not stand out from the table; if there is one, {BY_HAND}."
LOST = "The mat is no longer where it was calibrated; clear its edges, or calibrate again."
NO_POT = "No pot can be seen in the middle of the mat; put it there, with no hand over it."


def find_layout(image: Image, corners_px: Sequence[Point] | None = None, mat_mm: Point | None = None) -> Layout:
    """`corners_px` are the mat's corners in any order, if they cannot be found; `mat_mm` is its length and width."""
    layout = survey(image, corners_px, mat_mm)
    require_detail(layout, SMALL_WINK_MM)
    return layout


def survey(image: Image, corners_px: Sequence[Point] | None = None, mat_mm: Point | None = None) -> Layout:
    """As `find_layout`, however small the winks would be."""
    size = image.shape[1], image.shape[0]
    if min(size) < 120:
        raise Refusal(f"The picture is only {size[0]} x {size[1]} pixels, which is too small to show a mat.")
    if mat_mm and not (all(150 <= side <= 4000 for side in mat_mm) and max(mat_mm) <= 4 * min(mat_mm)):
        raise Refusal("A mat's sides must be from 150 to 4000 mm, and its length at most four times its width.")
    if corners_px is not None:
        lens, snapped = _by_hand(image, corners_px)
        layout = _furnish(image, lens, mat_mm)
        if layout is None:
            raise Refusal(NO_POT)
        return replace(layout, by_hand=not snapped)
    small = shrunk(image, SIDE)
    lines = find_lines(small, size)
    coarse = find_lines(small, size, side=COARSE)
    reason = NO_MAT
    for outline in _rivals(outlines(lines, size), outlines(coarse, size)):
        if outline.cut_by:
            if reason == NO_MAT:
                edges = " and ".join(outline.cut_by) + (" edge is" if len(outline.cut_by) == 1 else " edges are")
                reason = f"The mat's {edges} out of view, or too faint; move the camera back, or {BY_HAND}."
            break
        lens = _first_lens(outline.corners, size, outline.bend)
        fit = fit_edges(image, lens, Mat(), (outline.slack_px, *_reaches(size)), bend=True)
        if _holds(fit):
            if layout := _furnish(image, fit.lens, mat_mm):
                _require_in_view(layout)
                return layout
            reason = NO_POT
    raise Refusal(reason)


def follow(layout: Layout, image: Image) -> Layout:
    """The same mat, lens and pot, after the camera or the table has been knocked."""
    lens, mat = layout.lens, layout.mat
    if lens.size != (image.shape[1], image.shape[0]):
        raise Refusal("The picture has changed size since the table was calibrated.")
    if layout.by_hand:
        if find_pot(image, (0, 0), layout) is None:
            raise Refusal(LOST)
        return layout
    fit = fit_edges(image, lens, mat, _reaches(lens.size), bend=False)
    for side in (SIDE, COARSE) if fit.shares.min() < 0.7 else ():
        found = outlines(find_lines(shrunk(image, SIDE), lens.size, lens.distortion, side), lens.size)
        if outline := _moved(straight_corners(lens, mat), found):
            reaches = (outline.slack_px, _reaches(lens.size)[1])
            other = fit_edges(image, through(outline.corners, mat, lens), mat, reaches, bend=False)
            fit = max(fit, other, key=lambda fit: fit.shares.sum())
        if _holds(fit):
            break
    if not _holds(fit):
        raise Refusal(LOST)
    return replace(layout, lens=placed(fit.lens, mat, focal_length(lens)))


def recognise(layout: Layout, image: Image) -> Layout | None:
    """A layout from another day, if the camera and the mat are much where they were then."""
    lens, mat = layout.lens, layout.mat
    if lens.size != (image.shape[1], image.shape[0]):
        return None
    if not layout.by_hand:
        reaches = _reaches(lens.size)
        fit = fit_edges(image, lens, mat, (2 * reaches[0], *reaches), bend=False)
        if not _holds(fit):
            return None
        layout = replace(layout, lens=placed(fit.lens, mat, focal_length(lens)))
    pot = find_pot(image, (0, 0), layout)
    return replace(layout, pot=pot) if pot else None


def require_detail(layout: Layout, small_mm: float) -> None:
    across = small_mm * layout.lens.px_per_mm()
    # Readings worsen gradually, so a camera just short of the mark is not turned away.
    if across < NEEDED_PX - 2:
        raise Refusal(
            f"A small wink is {across:.0f} pixels across; it needs {NEEDED_PX}, "
            "so bring the camera closer or raise its resolution."
        )


def _rivals(fine: list[Outline], coarse: list[Outline]) -> list[Outline]:
    """The best few with different middles, since one with no pot in its middle rules out its near copies."""
    found = sorted(fine + [replace(one, merit=one.merit - 0.15) for one in coarse], key=lambda one: -one.merit)
    rivals: list[Outline] = []
    for outline in found:
        apart = 0.04 * math.dist(outline.corners[0], outline.corners[2])
        if outline.merit > max(found[0].merit - 0.6, 0.1 if outline.cut_by else LEAST_MERIT) and all(
            math.dist(outline.corners.mean(0), other.corners.mean(0)) > apart or other.cut_by for other in rivals
        ):
            rivals.append(outline)
    # A mat too faint for the fine search lies within the table that it found instead.
    faint = [one for one in coarse[:1] if one.merit > LEAST_MERIT and not one.cut_by]
    if faint and rivals and _well_within(faint[0], rivals[0]):
        rivals.insert(0, faint[0])
    return rivals[:3]


def _well_within(inner: Outline, outer: Outline) -> bool:
    polygon = outer.corners.astype(np.float32)
    depths = [cv2.pointPolygonTest(polygon, (x, y), True) for x, y in inner.corners.tolist()]
    return min(depths) > inner.slack_px / 2


def _moved(was: Points, found: list[Outline]) -> Outline | None:
    """A knock slides and turns the mat's picture but hardly changes its shape, which tells it from the table."""
    near = [
        replace(outline, corners=corners)
        for outline in found
        if not outline.cut_by
        for corners in outline.corners[TURNS]
        if np.abs(corners - was).max() < 0.3 * math.dist(was[0], was[1]) and _deformation(was, corners) < 0.04
    ]
    return min(near, key=lambda one: _deformation(was, one.corners) - 0.03 * one.merit, default=None)


def _reaches(size: tuple[int, int]) -> tuple[float, ...]:
    small_pixel = max(size) / SIDE
    return max(4.0, 2.5 * small_pixel), max(3.0, small_pixel)


def _holds(fit: EdgeFit) -> bool:
    return bool(fit.shares.min() >= 0.3 and fit.shares.mean() >= 0.55)


def _deformation(was: Points, now: Points) -> float:
    """What is left of a move after sliding and turning, as a share of the mat's size."""
    before, after = ((corners - corners.mean(0)) @ (1, 1j) for corners in (was, now))
    turn = np.exp(1j * np.angle(np.vdot(before, after)))
    return float(np.linalg.norm(after - before * turn) / np.linalg.norm(before))


def _first_lens(corners: Points, size: tuple[int, int], bend: float) -> Lens:
    """Takes clockwise corners to a standard mat whose x runs rightwards, or downwards if it stands on end."""
    blank = Lens(size, ((1, 0, 0), (0, 1, 0), (0, 0, 1)), (bend, 0.0), (0.0, 0.0, 1500.0))
    if shape(through(corners, Mat(), blank), Mat()).aspect < 1:
        corners = np.roll(corners, 1, axis=0)
    x, y = corners[1] - corners[0] + corners[2] - corners[3]
    return through(np.roll(corners, 0 if (x if abs(x) > abs(y) else y) > 0 else 2, axis=0), Mat(), blank)


def _by_hand(image: Image, corners_px: Sequence[Point]) -> tuple[Lens, bool]:
    """The corners are snapped to edges that can be seen near them, and otherwise believed. True if snapped."""
    size = image.shape[1], image.shape[0]
    corners = np.array(corners_px, float)
    if corners.shape != (4, 2) or not (np.abs(corners / size - 0.5) <= 0.55).all():
        raise Refusal(f"The mat needs four corners, each within the picture's {size[0]} x {size[1]} pixels.")
    spokes = corners - corners.mean(0)
    corners = corners[np.argsort(np.arctan2(spokes[:, 1], spokes[:, 0]))]
    polygon, sides = corners.astype(np.float32), np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    if not cv2.isContourConvex(polygon) or cv2.contourArea(polygon) < 0.02 * math.prod(size) or sides.min() < 40:
        raise Refusal("Those four corners do not enclose a mat.")
    plain = _first_lens(corners, size, 0.0)
    seen = plain.to_px(Mat().corners)
    bent = replace(
        plain,
        homography=((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        distortion=(find_lines(shrunk(image, SIDE), size).bend, 0.0),
    )
    reaches = _reaches(size)
    for lens in (through(bent.to_mm(seen), Mat(), bent), plain):
        fit = fit_edges(image, lens, Mat(), (2 * reaches[0], *reaches), bend=True)
        if _holds(fit) and np.abs(fit.lens.to_px(Mat().corners) - seen).max() < 3 * reaches[0]:
            return fit.lens, True
    return plain, False


def _furnish(image: Image, lens: Lens, mat_mm: Point | None) -> Layout | None:
    """Gives the outline its true shape, a camera, a pot and a size."""
    length, corners = max(mat_mm) if mat_mm else Mat().length_mm, straight_corners(lens, Mat())

    def posed(found: Shape) -> tuple[Lens, Mat]:
        mat = mat_of(length, min(mat_mm) if mat_mm else length / max(found.aspect, 1))
        return placed(through(corners, mat, lens), mat, found.focal_px), mat

    found = shape(lens, Mat(), given=max(mat_mm) / min(mat_mm) if mat_mm else None)
    if not mat_mm and found.doubt > 0.04:
        found = shape(lens, Mat(), measured=round_aspect(image, *posed(found)))
    lens, mat = posed(found)
    pot = search_pot(image, lens, length, STANDARD_POT.top_mm if found.known and length > 1700 else None)
    if pot is None:
        return None
    layout = Layout(lens, mat, pot)
    layout = replace(layout, mat=mat_of(length, mat.width_mm, drawn_share(image, layout)))
    if not mat_mm:
        layout = resized(layout, likeliest_length(layout, length_by_pot(layout)))
    return with_true_pot(image, layout)


def _require_in_view(layout: Layout) -> None:
    """A corner may be just outside the picture, so long as no wink could hide there."""
    size, slack = np.array(layout.lens.size), 8 * layout.lens.px_per_mm()
    corners = np.array(layout.mat.corners)
    px = layout.lens.to_px(np.vstack([corners, (corners + np.roll(corners, 1, axis=0)) / 2]))
    beyond = {"left": -px[:, 0], "right": px[:, 0] - size[0], "top": -px[:, 1], "bottom": px[:, 1] - size[1]}
    for border, distance in beyond.items():
        if distance.max() > slack:
            raise Refusal(f"Part of the mat's {border} edge is out of view; move the camera back or turn it.")
