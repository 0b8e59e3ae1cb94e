"""How large things really are. A picture alone cannot say, so this leans on the usual sizes."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from tiddlycam.model.layout import Layout, Mat, Pot
from tiddlycam.model.lens import Lens
from tiddlycam.vision.layout.edges import straight_corners, through
from tiddlycam.vision.layout.spots import FEWEST_SPOTS, WinkSpot

FULL = Mat()
STANDARD_POT = Pot((0.0, 0.0))
SMALL_WINK_MM = 16.0
_ONE_SIZE_MM = 18.0  # toy sets of one size are from 15 to 22 mm
_TWO_SIZES = 1.18  # the least ratio of a large wink to a small
_SMALL_PERCENTILE = 25  # of the widths: a typical small wink
_LARGE_PERCENTILE = 90  # and a typical large one
_WINKS_SAY = 0.85  # of the scale, against the cup: toy winks vary much less in size than toy cups do
_FULL_LENGTHS_MM = (1780, 1860)
_FULL_WIDTHS_MM = (880, 1020)
_SHORTEST_FULL_MM = 1200.0  # what a full-size mat may measure if its large winks are taken for small
_METRIC_MM = 1800.0  # the length of the other full-size mats
_METRIC_SLACK_MM = -40, 5  # by which the pot's estimate may miss that
_ASPECT = 2  # length over width, of most full-size mats
_WIDE_ASPECT = 1.8  # and of one a metre wide
_FULL_SIZE_SLACK = 0.12  # the share by which an estimate may miss a full-size mat's length
_SHAPE_SLACK = 0.016  # and its shape
_POT_WIDTHS = (0.9, 1.07)  # shares of the standard, as a standard pot may measure
_POT_HEIGHTS = (0.75, 1.3)  # likewise
_LEAST_SLANT = 0.25  # the tangent of the angle from which a pot's height can be measured
_CORNER_ROOM_MM = 88.0  # the least depth of a corner that holds a colour's winks
_NEAREST_BASELINE = 0.6  # of the way from the centre to a corner
_SET_OUT_SHARE = 0.75  # of the winks, that must lie together to show where the players start
_SET_OUT_GAP = 2.5  # winks' widths from one to the next
_SET_OUT_MARGIN = 1.5  # winks' widths from the foremost to the baseline


def mat_of(length_mm: float, width_mm: float, drawn_share: float | None = None) -> Mat:
    """Undrawn baselines are where the rules put them on a full-size mat, and in proportion on any other."""
    reach = math.hypot(length_mm, width_mm) / 2
    if drawn_share:
        return Mat(length_mm, width_mm, drawn_share * reach, baselines_drawn=True)
    if _within(length_mm, _FULL_LENGTHS_MM) and _within(width_mm, _FULL_WIDTHS_MM):
        return Mat(length_mm, width_mm)
    in_proportion = FULL.baseline_mm * reach / math.hypot(*FULL.corners[0])
    return Mat(length_mm, width_mm, max(min(in_proportion, reach - _CORNER_ROOM_MM), _NEAREST_BASELINE * reach))


def clear_of(mat: Mat, spots: list[WinkSpot]) -> Mat:
    """Where no baselines are drawn, players start where they like: these are in front of the winks as set out."""
    if mat.baselines_drawn or len(spots) < FEWEST_SPOTS:
        return mat
    width = float(np.median([spot.diameter(mat) for spot in spots]))
    behind = np.sort([mat.behind_baseline(spot.mm(mat)) for spot in spots])[::-1]
    together = 1 + int(np.argmax(np.append(-np.diff(behind), np.inf) > _SET_OUT_GAP * width))
    foremost = float(behind[together - 1])
    baseline = mat.baseline_mm + foremost - _SET_OUT_MARGIN * width
    set_out = together >= _SET_OUT_SHARE * len(spots) and baseline > _NEAREST_BASELINE * math.hypot(*mat.corners[0])
    return replace(mat, baseline_mm=baseline) if set_out and foremost < width / 2 else mat


def length_by_pot(layout: Layout) -> float:
    return layout.mat.length_mm * STANDARD_POT.top_mm / layout.pot.top_mm


def length_by_winks(mat: Mat, spots: list[WinkSpot]) -> float | None:
    """If the smaller winks are of the standard size."""
    if len(spots) < FEWEST_SPOTS:
        return None
    widths = np.array([spot.diameter(mat) for spot in spots])
    small = widths[widths < _TWO_SIZES * np.percentile(widths, _SMALL_PERCENTILE)]
    return mat.length_mm * SMALL_WINK_MM / float(np.median(small))


def may_be_full_size(mat: Mat, spots: list[WinkSpot]) -> bool:
    length = length_by_winks(mat, spots)
    return length is None or length > _SHORTEST_FULL_MM


def likeliest_length(layout: Layout, spots: list[WinkSpot]) -> float:
    """A standard length if the winks or the pot allow it, or else the estimate from both."""
    by_pot, by_winks = length_by_pot(layout), length_by_winks(layout.mat, spots)
    standard = _standard_length(layout)
    if standard and any(abs(length / standard - 1) < _FULL_SIZE_SLACK for length in (by_winks or 0, by_pot)):
        return standard
    if by_winks is None:
        return float(round(by_pot))
    narrow, wide = np.percentile([spot.diameter(layout.mat) for spot in spots], (_SMALL_PERCENTILE, _LARGE_PERCENTILE))
    by_winks *= _ONE_SIZE_MM / SMALL_WINK_MM if wide < _TWO_SIZES * narrow else 1
    return float(round(by_winks**_WINKS_SAY * by_pot ** (1 - _WINKS_SAY)))


def resized(layout: Layout, length_mm: float) -> Layout:
    """The same picture, taken to show a mat of another length."""
    lens, old, pot = layout.lens, layout.mat, layout.pot
    factor = length_mm / old.length_mm
    share = old.baseline_mm / math.hypot(*old.corners[0]) if old.baselines_drawn else None
    mat = mat_of(length_mm, round(old.width_mm * factor, 1), share)
    x, y, height = (np.array(lens.camera_mm) * factor).tolist()
    lens = through(straight_corners(lens, old), mat, replace(lens, camera_mm=(x, y, height)))
    sizes = (mm * factor for mm in (pot.top_mm, pot.base_mm, pot.height_mm))
    return replace(layout, lens=lens, mat=mat, pot=Pot((pot.mm[0] * factor, pot.mm[1] * factor), *sizes))


def standardised(layout: Layout) -> Pot:
    """A pot on a full-size mat is a standard one unless it measures otherwise."""
    lens, pot = layout.lens, layout.pot
    if layout.mat.length_mm < _FULL_LENGTHS_MM[0] or not _within(pot.top_mm / STANDARD_POT.top_mm, _POT_WIDTHS):
        return pot
    slant = math.dist(lens.camera_mm[:2], pot.mm) / lens.camera_mm[2]
    if slant > _LEAST_SLANT and not _within(pot.height_mm / STANDARD_POT.height_mm, _POT_HEIGHTS):
        return pot
    seen = at_height(lens, pot, STANDARD_POT.height_mm)
    # A pale rim on a pale mat shows its inside edge best, and so measures small.
    return Pot(seen.mm, max(seen.top_mm, STANDARD_POT.top_mm))


def at_height(lens: Lens, pot: Pot, height_mm: float) -> Pot:
    """The pot of another height whose rim looks the same."""
    x, y = lens.to_mm(lens.to_px(pot.mm, pot.height_mm), height_mm).tolist()
    factor = (lens.camera_mm[2] - height_mm) / (lens.camera_mm[2] - pot.height_mm)
    return Pot((x, y), pot.top_mm * factor, pot.base_mm * factor, height_mm)


def _standard_length(layout: Layout) -> float | None:
    """The mat's length if it is a full-size one; None if none is made in its shape."""
    mat = layout.mat
    aspect = mat.length_mm / mat.width_mm
    if abs(aspect / _WIDE_ASPECT - 1) < _SHAPE_SLACK:
        return _METRIC_MM
    if abs(aspect / _ASPECT - 1) >= _SHAPE_SLACK:
        return None
    # 1829 x 914 and 1800 x 900 have one shape. The baselines tell them apart well, and the pot barely.
    by_baselines = mat.length_mm * FULL.baseline_mm / mat.baseline_mm
    if mat.baselines_drawn and _within(by_baselines, _FULL_LENGTHS_MM):
        return min(_METRIC_MM, FULL.length_mm, key=lambda length: abs(length - by_baselines))
    return _METRIC_MM if _within(length_by_pot(layout) - _METRIC_MM, _METRIC_SLACK_MM) else FULL.length_mm


def _within(value: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= value <= limits[1]
