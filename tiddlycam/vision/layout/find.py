"""From one picture to a layout, and from a layout to the same table after a knock."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout, Mat, require_detail
from tiddlycam.model.lens import Lens, Point, Points
from tiddlycam.vision.layout.edges import EdgeFit, fit_edges, straight_corners, through
from tiddlycam.vision.layout.from_outline import layout_from_outline
from tiddlycam.vision.layout.lines import COARSE_COPY_PX, SMALL_COPY_PX, find_lines, shrunk
from tiddlycam.vision.layout.mat_or_table import encloses_another
from tiddlycam.vision.layout.outline import Outline, outlines
from tiddlycam.vision.layout.pose import focal_length, placed, shape
from tiddlycam.vision.layout.pot import find_pot
from tiddlycam.vision.layout.scale import SMALL_WINK_MM
from tiddlycam.vision.layout.spots import FEWEST_SPOTS, find_spots

SMALLEST_PICTURE_PX = 120
_BLANK = 2.5  # grey levels by which a picture of nothing varies
_MAT_SIDES_MM = (150, 4000)  # the least and the most
_MOST_ASPECT = 4  # length over width

# Choosing an outline, and fitting its edges.
_LEAST_MERIT = 0.4  # of a whole outline
_LEAST_CUT_MERIT = 0.1  # of one that the picture's border cuts
_MOST_MERIT_BEHIND = 0.6  # the merit by which an outline may trail the best
_COARSE_HANDICAP = 0.15  # of merit
_MOST_TRIED = 8  # outlines whose edges are fitted
_MOST_MIDDLES = 3  # places where a pot is looked for
_SAME_MIDDLE = 0.04  # of the mat's diagonal
_LEAST_SIDE = 0.3  # the share of each side that must lie on a fitted edge
_LEAST_EDGE = 0.55  # and of all four
_WELL_WITHIN_SHARE = 0.5  # of an outline's slack
_FOUND_REACH_PX = 4.0  # the least that is searched round a found outline
_FITTED_REACH_PX = 3.0  # and round a fitted one
_FOUND_REACH_SMALL_PX = 2.5  # the first, in pixels of the small copy
_LOOSE_REACHES = 2  # times as far, for corners given by hand or on another day
_GUESSED_CAMERA_MM = 0.0, 0.0, 1500.0  # until its place is worked out

# Finding a known table again.
_UNMOVED_SIDE = 0.7  # with this much of each side where it was, the mat is not looked for elsewhere
_MOST_KNOCK = 0.3  # a share of the mat's length
_MOST_ZOOM = 1.35  # a ratio
_MOST_DEFORMATION = 0.04  # of the mat's size
_MERIT_WORTH = 0.1  # the deformation that one unit of merit makes up for
_SAME_POT_MM = 15.0
_STRAY_PERCENTILE = 20  # so many of the spots may lie outside the corners

_CORNER_BEYOND = 0.05  # the share of the picture by which a corner given by hand may lie outside it
_LEAST_AREA = 0.02  # a share of the picture
_SHORTEST_SIDE_PX = 40
_MOST_SNAP_REACHES = 3  # how far an edge may draw such a corner
_OUT_OF_VIEW_MM = 8.0  # half a wink
_TURNS = (np.arange(4)[:, None] + np.arange(4)) % 4
BY_HAND = "give the mat's four corners by hand"
BLANK = "No mat is in the picture, which is blank; uncover the lens, and put the light on."
NO_MAT = f"No mat is in the picture, or its edges do not stand out from the table; if there is one, {BY_HAND}."
ONLY_TABLE = f"The table's edges can be seen, but not all of the mat's; clear them, or {BY_HAND}."
LOST = "The mat is no longer where it was calibrated; clear its edges, or have it found again."
NO_POT = "No pot can be seen in the middle of the mat; put it there, with no hand over it."


def find_layout(image: Image, corners_px: Sequence[Point] | None = None, mat_mm: Point | None = None) -> Layout:
    """`corners_px` are the mat's corners in any order, if they cannot be found; `mat_mm` is its length and width."""
    layout = survey(image, corners_px, mat_mm)
    require_detail(layout, SMALL_WINK_MM)
    return layout


def survey(image: Image, corners_px: Sequence[Point] | None = None, mat_mm: Point | None = None) -> Layout:
    """As `find_layout`, however small the winks would be."""
    size = image.shape[1], image.shape[0]
    if min(size) < SMALLEST_PICTURE_PX:
        raise Refusal(f"The picture is only {size[0]} x {size[1]} pixels, which is too small to show a mat.")
    least, most = _MAT_SIDES_MM
    if mat_mm and not (all(least <= side <= most for side in mat_mm) and max(mat_mm) <= _MOST_ASPECT * min(mat_mm)):
        raise Refusal(f"A mat's sides must be from {least} to {most} mm, and its length at most four times its width.")
    if corners_px is not None:
        lens, snapped = _by_hand(image, corners_px)
        layout = layout_from_outline(image, lens, mat_mm)
        if layout is None:
            raise Refusal(NO_POT)
        return replace(layout, by_hand=not snapped)
    return _search(image, mat_mm)


def _search(image: Image, mat_mm: Point | None) -> Layout:
    size, small = (image.shape[1], image.shape[0]), shrunk(image, SMALL_COPY_PX)
    if cv2.meanStdDev(small)[1].max() < _BLANK:
        raise Refusal(BLANK)
    fine = outlines(find_lines(small, size), size)
    bend = (fine[0].bend, 0.0) if fine and fine[0].merit > _LEAST_MERIT else None
    coarse = outlines(find_lines(small, size, bend, COARSE_COPY_PX), size)
    reason = NO_MAT
    potless: list[Points] = []  # an outline with no pot in its middle rules out its near copies
    for outline in _rivals(fine, coarse):
        if outline.cut_by:
            if reason != NO_POT:
                edges = " and ".join(outline.cut_by) + (" edge is" if len(outline.cut_by) == 1 else " edges are")
                reason = f"The mat's {edges} out of view, or too faint; move the camera back, or {BY_HAND}."
            break
        middle, near = outline.corners.mean(0), _SAME_MIDDLE * math.dist(outline.corners[0], outline.corners[2])
        if len(potless) == _MOST_MIDDLES or any(math.dist(middle, other) < near for other in potless):
            continue
        lens = _first_lens(outline.corners, size, outline.bend)
        fit = fit_edges(image, lens, Mat(), (outline.slack_px, *_reaches(size)), bend=True)
        if not _holds(fit):
            continue
        if encloses_another(image, fit.lens, Mat()):
            reason = ONLY_TABLE if reason == NO_MAT else reason
        elif layout := layout_from_outline(image, fit.lens, mat_mm):
            _require_in_view(layout)
            return layout
        else:
            reason = NO_POT
            potless.append(middle)
    raise Refusal(reason)


def follow(layout: Layout, image: Image) -> Layout:
    """The same mat, lens and pot, after the camera or the table has been knocked, raised or lowered."""
    lens, mat = layout.lens, layout.mat
    if lens.size != (image.shape[1], image.shape[0]):
        raise Refusal("The picture has changed size since the table was calibrated.")
    if layout.by_hand:
        if find_pot(image, (0, 0), layout) is None:
            raise Refusal(LOST)
        return layout

    def is_mat(fit: EdgeFit) -> bool:
        return _holds(fit) and not encloses_another(image, fit.lens, mat)

    fits = list(filter(is_mat, [fit_edges(image, lens, mat, _reaches(lens.size), bend=False)]))
    for side in () if fits and fits[0].shares.min() >= _UNMOVED_SIDE else (SMALL_COPY_PX, COARSE_COPY_PX):
        found = outlines(find_lines(shrunk(image, SMALL_COPY_PX), lens.size, lens.distortion, side), lens.size)
        moved = (
            fit_edges(image, through(one.corners, mat, lens), mat, (one.slack_px, _reaches(lens.size)[1]), bend=False)
            for one in _moved(straight_corners(lens, mat), found)
        )
        fits += islice(filter(is_mat, moved), 1)
        if fits:
            break
    if not fits:
        raise Refusal(LOST)
    return replace(layout, lens=placed(max(fits, key=lambda fit: fit.shares.sum()).lens, mat, focal_length(lens)))


def is_same_table(layout: Layout, image: Image) -> bool:
    """Whether the camera and the mat are much where they were on another day."""
    lens, mat = layout.lens, layout.mat
    if lens.size != (image.shape[1], image.shape[0]):
        return False
    if not layout.by_hand:
        reaches = _reaches(lens.size)
        fit = fit_edges(image, lens, mat, (_LOOSE_REACHES * reaches[0], *reaches), bend=False)
        return _holds(fit) and not encloses_another(image, fit.lens, mat)
    # Any camera is aimed at its pot, so with no edges to go by the pot must be very near, or the winks in the corners.
    pot = find_pot(image, (0, 0), layout)
    if pot is None:
        return False
    if math.dist(pot.mm, layout.pot.mm) < _SAME_POT_MM:
        return True  # corners that a person set outrank any edges within them
    if encloses_another(image, lens, mat):
        return False
    behind = [mat.behind_baseline(spot.mm(mat)) for spot in find_spots(image, lens, mat)]
    return len(behind) >= FEWEST_SPOTS and float(np.percentile(behind, _STRAY_PERCENTILE)) > 0


def _rivals(fine: list[Outline], coarse: list[Outline]) -> list[Outline]:
    """The few that are worth fitting, the likeliest first."""
    found = fine + [replace(one, merit=one.merit - _COARSE_HANDICAP) for one in coarse]
    least = max((one.merit for one in found), default=0) - _MOST_MERIT_BEHIND
    rivals = [one for one in found if one.merit > max(least, _LEAST_CUT_MERIT if one.cut_by else _LEAST_MERIT)]
    rivals.sort(key=lambda one: -one.merit)
    # A mat too faint for the fine search lies within the table that it found instead.
    faint = [one for one in coarse[:1] if one.merit > _LEAST_MERIT and not one.cut_by]
    if faint and rivals and _well_within(faint[0], rivals[0]):
        rivals.insert(0, faint[0])
    return rivals[:_MOST_TRIED]


def _well_within(inner: Outline, outer: Outline) -> bool:
    polygon = outer.corners.astype(np.float32)
    depths = [cv2.pointPolygonTest(polygon, (x, y), True) for x, y in inner.corners.tolist()]
    return min(depths) > inner.slack_px * _WELL_WITHIN_SHARE


def _moved(was: Points, found: list[Outline]) -> list[Outline]:
    """The likeliest few. A knock slides, turns and zooms the mat's picture, but hardly changes its shape."""
    near = [
        replace(outline, corners=corners)
        for outline in found
        if not outline.cut_by
        for corners in outline.corners[_TURNS]
        if np.abs(corners - was).max() < _MOST_KNOCK * math.dist(was[0], was[1])
        and _deformation(was, corners) < _MOST_DEFORMATION
    ]
    return sorted(near, key=lambda one: _deformation(was, one.corners) - _MERIT_WORTH * one.merit)[:_MOST_MIDDLES]


def _reaches(size: tuple[int, int]) -> tuple[float, ...]:
    """In pixels: how far an outline found in the small copy may be from its edges, and then how far a fitted one."""
    small_pixel = max(size) / SMALL_COPY_PX
    return max(_FOUND_REACH_PX, _FOUND_REACH_SMALL_PX * small_pixel), max(_FITTED_REACH_PX, small_pixel)


def _holds(fit: EdgeFit) -> bool:
    return bool(fit.shares.min() >= _LEAST_SIDE and fit.shares.mean() >= _LEAST_EDGE)


def _deformation(was: Points, now: Points) -> float:
    """What is left of a move after sliding, turning and zooming, as a share of the mat's size."""
    before, after = ((corners - corners.mean(0)) @ (1, 1j) for corners in (was, now))
    turn = np.vdot(before, after) / np.vdot(before, before)
    turn *= np.clip(abs(turn), 1 / _MOST_ZOOM, _MOST_ZOOM) / abs(turn)
    return float(np.linalg.norm(after - before * turn) / np.linalg.norm(before))


def _first_lens(corners: Points, size: tuple[int, int], bend: float) -> Lens:
    """Takes clockwise corners to a standard mat whose x runs rightwards, or downwards if it stands on end."""
    blank = Lens(size, ((1, 0, 0), (0, 1, 0), (0, 0, 1)), (bend, 0.0), _GUESSED_CAMERA_MM)
    if shape(through(corners, Mat(), blank), Mat()).aspect < 1:
        corners = np.roll(corners, 1, axis=0)
    x, y = corners[1] - corners[0] + corners[2] - corners[3]
    return through(np.roll(corners, 0 if (x if abs(x) > abs(y) else y) > 0 else 2, axis=0), Mat(), blank)


def _by_hand(image: Image, corners_px: Sequence[Point]) -> tuple[Lens, bool]:
    """The corners are snapped to edges that can be seen near them, and otherwise believed. True if snapped."""
    size = image.shape[1], image.shape[0]
    corners = np.array(corners_px, float)
    if corners.shape != (4, 2) or not (np.abs(corners / size - 0.5) <= 0.5 + _CORNER_BEYOND).all():
        raise Refusal(f"The mat needs four corners, each within the picture's {size[0]} x {size[1]} pixels.")
    spokes = corners - corners.mean(0)
    corners = corners[np.argsort(np.arctan2(spokes[:, 1], spokes[:, 0]))]
    polygon, sides = corners.astype(np.float32), np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    too_small = cv2.contourArea(polygon) < _LEAST_AREA * math.prod(size) or sides.min() < _SHORTEST_SIDE_PX
    if too_small or not cv2.isContourConvex(polygon):
        raise Refusal("Those four corners do not enclose a mat.")
    plain = _first_lens(corners, size, 0.0)
    seen = plain.to_px(Mat().corners)
    bent = replace(
        plain,
        homography=((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        distortion=(find_lines(shrunk(image, SMALL_COPY_PX), size).bend, 0.0),
    )
    reaches = _reaches(size)
    for lens in (through(bent.to_mm(seen), Mat(), bent), plain):
        fit = fit_edges(image, lens, Mat(), (_LOOSE_REACHES * reaches[0], *reaches), bend=True)
        near = np.abs(fit.lens.to_px(Mat().corners) - seen).max() < _MOST_SNAP_REACHES * reaches[0]
        if _holds(fit) and near and not encloses_another(image, fit.lens, Mat()):  # or it is the table's edge
            return fit.lens, True
    return plain, False


def _require_in_view(layout: Layout) -> None:
    """A corner may be just outside the picture, so long as no wink could hide there."""
    size, slack = np.array(layout.lens.size), _OUT_OF_VIEW_MM * layout.lens.px_per_mm()
    corners = np.array(layout.mat.corners)
    px = layout.lens.to_px(np.vstack([corners, (corners + np.roll(corners, 1, axis=0)) / 2]))
    beyond = {"left": -px[:, 0], "right": px[:, 0] - size[0], "top": -px[:, 1], "bottom": px[:, 1] - size[1]}
    for border, distance in beyond.items():
        if distance.max() > slack:
            raise Refusal(f"Part of the mat's {border} edge is out of view; move the camera back or turn it.")
