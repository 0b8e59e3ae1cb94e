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
from tiddlycam.vision.layout.mat_net import SIZE_PX
from tiddlycam.vision.layout.mat_or_table import encloses_another
from tiddlycam.vision.layout.outline import Outline, clockwise, outlines, unplaced_lens
from tiddlycam.vision.layout.pose import focal_length, placed, shape
from tiddlycam.vision.layout.pot import find_pot
from tiddlycam.vision.layout.scale import SMALL_WINK_MM
from tiddlycam.vision.layout.spots import FEWEST_SPOTS, find_spots
from tiddlycam.vision.resample import shrunk

SMALLEST_PICTURE_PX = 120
_BLANK = 2.5  # grey levels by which a picture of nothing varies
_MAT_SIDES_MM = (150, 4000)  # the least and the most
_MOST_ASPECT = 4  # length over width

# Fitting the edges of an outline.
_LEAST_SIDE = 0.3  # the share of each side that must lie on a fitted edge
_LEAST_EDGE = 0.55  # and of all four
_WHOLE_SIDE = 0.7  # shows that the mat has not moved, or that it does end just within the picture
_OUTLINE_SLACKS = 1.0, 2.5  # of the mat network's pixels; the less is tried first, as the table's edge may be near
_LEAST_REACH_PX = 3.0  # that is searched round a fitted edge
_FITTED_REACH = 1 / 720  # and this share of the picture's longer side
_LOOSE_REACHES = 5.0, 2.5, 1.0  # times as far in turn, for corners given by hand or on another day

# Finding a known table again.
_MOST_KNOCK = 0.3  # a share of the mat's length
_MOST_ZOOM = 1.35  # a ratio
_MOST_DEFORMATION = 0.04  # of the mat's size
_SAME_POT_MM = 15.0
_STRAY_PERCENTILE = 20  # so many of the spots may lie outside the corners

_CORNER_BEYOND = 0.05  # the share of the picture by which a corner given by hand may lie outside it
_LEAST_AREA = 0.02  # a share of the picture
_SHORTEST_SIDE_PX = 40
_MOST_SNAP_REACHES = 3  # how far an edge may draw such a corner
_OUT_OF_VIEW_MM = 8.0  # half a wink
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
    if cv2.meanStdDev(shrunk(image, SIZE_PX[0]))[1].max() < _BLANK:
        raise Refusal(BLANK)
    lens = mat_edges(image)
    layout = layout_from_outline(image, lens, mat_mm)
    if layout is None:
        raise Refusal(NO_POT)
    _require_in_view(layout)
    return layout


def mat_edges(image: Image) -> Lens:
    """The lens that takes a standard mat to the edges in the picture."""
    reason = NO_MAT
    for outline in outlines(image):
        lens = _first_lens(outline.corners, unplaced_lens((image.shape[1], image.shape[0]), outline.distortion))
        fit = _along_outline(image, lens, Mat(), bend=True)
        if fit and (not outline.cut_by or fit.shares.min() >= _WHOLE_SIDE):
            if not encloses_another(image, fit.lens, Mat()):
                return fit.lens
            reason = ONLY_TABLE
        elif outline.cut_by and reason == NO_MAT:
            edges = " and ".join(outline.cut_by) + (" edge is" if len(outline.cut_by) == 1 else " edges are")
            reason = f"The mat's {edges} out of view, or too faint; move the camera back, or {BY_HAND}."
    raise Refusal(reason)


def _along_outline(image: Image, lens: Lens, mat: Mat, *, bend: bool) -> EdgeFit | None:
    slacks = (slack * max(lens.size) / SIZE_PX[0] for slack in _OUTLINE_SLACKS)
    fits = (fit_edges(image, lens, mat, (slack, *_reaches(lens.size)[1:]), bend=bend) for slack in slacks)
    return next(filter(_holds, fits), None)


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

    fits = list(filter(is_mat, [fit_edges(image, lens, mat, _reaches(lens.size)[1:], bend=False)]))
    if not fits or fits[0].shares.min() < _WHOLE_SIDE:
        near = (_moved(straight_corners(lens, mat), outline) for outline in outlines(image, lens.distortion))
        moved = (_along_outline(image, through(each, mat, lens), mat, bend=False) for each in near if each is not None)
        fits += islice(filter(is_mat, filter(None, moved)), 1)
    if not fits:
        raise Refusal(LOST)
    return replace(layout, lens=placed(max(fits, key=lambda fit: fit.shares.sum()).lens, mat, focal_length(lens)))


def is_same_table(layout: Layout, image: Image) -> bool:
    """Whether the camera and the mat are much where they were on another day."""
    lens, mat = layout.lens, layout.mat
    if lens.size != (image.shape[1], image.shape[0]):
        return False
    if not layout.by_hand:
        fit = fit_edges(image, lens, mat, _reaches(lens.size), bend=False)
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


def _moved(was: Points, outline: Outline) -> Points | None:
    """Its corners in the old order. A knock slides, turns and zooms the mat's picture, but hardly changes its shape."""
    turns = (np.roll(outline.corners, turn, axis=0) for turn in range(4))
    corners = min(turns, key=lambda each: float(np.abs(each - was).max()))
    near = np.abs(corners - was).max() < _MOST_KNOCK * math.dist(was[0], was[1])
    return corners if near and _deformation(was, corners) < _MOST_DEFORMATION else None


def _reaches(size: tuple[int, int]) -> tuple[float, ...]:
    """In pixels, closing in: from corners given by hand, from a rough fit, and from a good one."""
    return tuple(max(_LEAST_REACH_PX, times * _FITTED_REACH * max(size)) for times in _LOOSE_REACHES)


def _holds(fit: EdgeFit) -> bool:
    return bool(fit.shares.min() >= _LEAST_SIDE and fit.shares.mean() >= _LEAST_EDGE)


def _deformation(was: Points, now: Points) -> float:
    """What is left of a move after sliding, turning and zooming, as a share of the mat's size."""
    before, after = ((corners - corners.mean(0)) @ (1, 1j) for corners in (was, now))
    turn = np.vdot(before, after) / np.vdot(before, before)
    turn *= np.clip(abs(turn), 1 / _MOST_ZOOM, _MOST_ZOOM) / abs(turn)
    return float(np.linalg.norm(after - before * turn) / np.linalg.norm(before))


def _first_lens(corners: Points, blank: Lens) -> Lens:
    """Takes clockwise corners to a standard mat whose x runs rightwards, or downwards if it stands on end."""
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
    corners = clockwise(corners)
    polygon, sides = corners.astype(np.float32), np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    too_small = cv2.contourArea(polygon) < _LEAST_AREA * math.prod(size) or sides.min() < _SHORTEST_SIDE_PX
    if too_small or not cv2.isContourConvex(polygon):
        raise Refusal("Those four corners do not enclose a mat.")
    plain = _first_lens(corners, unplaced_lens(size, (0.0, 0.0)))
    seen = plain.to_px(Mat().corners)
    outline = next(outlines(image), None)
    bent = unplaced_lens(size, outline.distortion if outline else (0.0, 0.0))
    reaches = _reaches(size)
    for lens in (through(bent.to_mm(seen), Mat(), bent), plain):
        fit = fit_edges(image, lens, Mat(), reaches, bend=True)
        near = np.abs(fit.lens.to_px(Mat().corners) - seen).max() < _MOST_SNAP_REACHES * reaches[1]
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
