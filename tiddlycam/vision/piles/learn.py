"""Learns a table's winks from a picture, and goes on learning them from every sure wink."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout, Mat, require_detail
from tiddlycam.model.lens import Point
from tiddlycam.model.reading import Disc, Reading
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules.winks import COLOURS, Colour
from tiddlycam.vision.layout.edges import sample
from tiddlycam.vision.piles import colours, estimators, network, pile
from tiddlycam.vision.piles.patch import RectifiedPatch
from tiddlycam.vision.piles.read import likely, read_patches
from tiddlycam.vision.piles.view import CIRCLE, PlacedPicture, WinkScale
from tiddlycam.vision.piles.votes import Candidate

WHOLE_VISIBLE_SHARE = 0.6  # the share of a disc that must show for its size to be trusted
TWO_SIZES = 1.12  # the least ratio of a large wink to a small one
_UNITS_TRIED = 1.0, 1.8  # a toy mat that is taken for a full-size one makes its winks seem large
_BEST_RADIUS_MM = 11.5  # the network's; it measures wider discs less well
_FEWEST_SPECIMENS = 6  # specimens, before a larger size is tried too
_SPECIMEN_CHANCE = 0.8
_SAME_SIZE = 0.12  # a share of a diameter
_SAME_PLASTIC = 2.5  # see colours.unlikeness; a corner's winks may lie in glare or shadow
_CORNER_SLACK = 0.03  # of the mat's length, beyond a baseline that may only be guessed
_ALIKE = "The colours cannot all be told from the mat and each other; use a white or grey cloth."

# Finding the sizes.
_COUNT_WINDOW = _SAME_SIZE / 2  # to each side, in logarithms of diameters
_MEDIAN_WINDOW = _SAME_SIZE * 0.75  # likewise
_MOST_SIZE_STEPS = 4.5  # a large wink is less than TWO_SIZES to this power times a small one
_LARGE_SHORTFALL = 1.005  # in whole simulated venues, large winks measure this much too small, and small ones true
_FEWEST_LARGE = 2  # one alone may be a squidger
_NEARLY_AS_MANY_SHARE = 0.8  # of the specimens so far, for a larger unit to be preferred
_SMALL_QUANTILE = 0.3  # of the radii: a typical small wink

# Telling an opening position.
_IN_PLAY_SHARE = 0.66  # the most, of those at home, with four corners
_FEW_CORNERS_IN_PLAY_SHARE = 0.1  # and with fewer
_BELONGINGS_MM = 100.0  # how far on to the mat they are left
_OTHER_SURFACE = 0.7  # of the logarithm of a colour, between the felt and a phone or a beer mat
_IN_PLAY_CHANCE = 0.9  # a wink this sure outside the corners shows that play has begun

# Learning during play.
_LEARNING_RATE = 0.06  # how far one more wink moves what has been learnt
_LEARNING_CHANCE = 0.9  # the least, of a wink that is learnt from
_LEARNING_VISIBLE_SHARE = 0.9
_MAT_RING_MM = 4  # beyond a wink's rim, where the mat is sampled
_FACE_RADIUS_MM = network.SMALL_MM / 3  # clear of the rim


@dataclass(frozen=True, eq=False)
class Specimen:
    """A disc, measured with no idea of its colour or size."""

    disc: Candidate
    mm: Point
    diameter: float
    softness_px: float


def wink_diameters(image: Image, layout: Layout) -> list[float]:
    """Of the winks in clear view, in the layout's millimetres, which may be as much as twice too large."""
    found = _whole_specimens(PlacedPicture(image, (0, 0), layout))
    return [one.diameter for one in found if one.disc.coloured]


def learn_set(image: Image, layout: Layout) -> WinkSet:
    """The winks' colours and sizes, and their number if they are in their corners. Otherwise a standard set."""
    view = PlacedPicture(image, (0, 0), layout)
    found = [one for one in _whole_specimens(view) if not _is_on_something(view, one.mm, one.diameter)]
    by_plastic = colours.named([one.disc for one in found])
    corners = _by_corner(found, layout.mat)
    groups = corners or by_plastic
    chosen = [one for one in found if any(one.disc in group for group in groups.values())]
    if not chosen:
        raise Refusal("No winks can be seen on the mat; set them out in their corners.")
    softness = round(float(np.median([one.softness_px for one in chosen])), 2)
    winks = _sized(WinkSet(colours.shades_of(groups), softness_px=softness), chosen, bool(corners))
    require_detail(layout, winks.small_mm)
    if not corners:
        return winks
    winks = winks.with_counts(dict.fromkeys(corners, (winks.large, winks.small)))
    hidden, scale = view.hidden(), WinkScale.of(winks)
    patches = view.patches(hidden, view.blobs(hidden, scale.unit), scale)
    discs = likely(read_patches(view, patches, winks, scale)).discs
    return _counted(
        winks, [each for each in discs if not _is_on_something(view, each.mm, each.diameter_mm)], layout.mat
    )


def keep_learning(table: Table, crop: Image, origin: tuple[int, int], reading: Reading) -> Table:
    """Moves each colour a little towards the sure, uncovered winks of `reading`."""
    view, scale = PlacedPicture(crop, origin, table.layout), WinkScale.of(table.winks)
    logs, learnt = colours.log_shades(table.winks), set()
    crowded = {index for pair in reading.overlaps for index in (pair.upper, pair.lower)}
    for index, disc in enumerate(reading.discs):
        reach = table.winks.diameter(disc.size) / 2 + _MAT_RING_MM
        ring = view.to_px(disc.mm + reach * CIRCLE, disc.height_mm)
        doubtful = disc.chance < _LEARNING_CHANCE or disc.visible < _LEARNING_VISIBLE_SHARE
        if index in crowded or doubtful or disc.colour in learnt:
            continue
        if (ring < 0).any() or (ring >= crop.shape[1::-1]).any() or table.layout.mat.inside_edge(disc.mm) < reach:
            continue
        mat = np.median(crop[ring[:, 1].astype(int), ring[:, 0].astype(int)], axis=0).astype(np.float32)
        patch = view.patch(ring, mat, np.zeros(crop.shape[:2], bool), scale)
        face = abs(patch.cells - patch.cells.mean()) < _FACE_RADIUS_MM
        row = COLOURS.index(disc.colour)
        logs[row] += _LEARNING_RATE * (patch.planes[network.SHADE][:, face].mean(1) - logs[row])
        learnt.add(disc.colour)
    if not learnt:
        return table
    shades = {colour: colours.shade_of(row) for colour, row in zip(COLOURS, logs, strict=True)}
    return replace(table, winks=replace(table.winks, shades=shades))


def _specimens(view: PlacedPicture, patches: Iterable[RectifiedPatch], scale: WinkScale) -> list[Specimen]:
    found = []
    for patch in patches:
        fit = pile.fit_patch(patch, estimators.shipped())
        for one, blur in zip(fit.discs(estimators.shipped()), fit.blurs, strict=True):
            x, y = view.locate(patch.to_px(np.array([one.centre])), one.height * scale.unit)[0].tolist()
            found.append(Specimen(one, (x, y), 2 * one.radius * scale.unit, blur * patch.camera_px_per_mm))
    return found


def two_sizes(diameters: Sequence[float]) -> tuple[float, ...]:
    """The commonest diameter and, if there is one, the next commonest that could share its set; smaller first."""
    logs, sizes = np.log(diameters), list[float]()
    while len(logs) and len(sizes) < 2:
        apart = abs(logs[:, None] - logs)
        commonest = (apart < _COUNT_WINDOW).sum(1).argmax()
        sizes.append(float(np.median(logs[apart[commonest] < _MEDIAN_WINDOW])))
        away = abs(logs - sizes[0])
        logs = logs[(away > math.log(TWO_SIZES)) & (away < math.log(TWO_SIZES) * _MOST_SIZE_STEPS)]
    return tuple(sorted(np.exp(sizes).tolist()))


def _whole_specimens(view: PlacedPicture) -> list[Specimen]:
    hidden, best, too_wide = view.hidden(), list[Specimen](), True
    for unit in _UNITS_TRIED:
        scale = WinkScale(unit)
        found = _specimens(view, view.patches(hidden, view.blobs(hidden, unit), scale), scale)
        found = [one for one in found if one.disc.chance > _SPECIMEN_CHANCE and one.disc.visible > WHOLE_VISIBLE_SHARE]
        best = found if len(found) > (_NEARLY_AS_MANY_SHARE if too_wide else 1) * len(best) else best
        radii = [one.disc.radius for one in best]
        too_wide = not radii or float(np.quantile(radii, _SMALL_QUANTILE)) >= _BEST_RADIUS_MM
        if len(best) >= _FEWEST_SPECIMENS and not too_wide:
            break
    return best


def _is_on_something(view: PlacedPicture, mm: Point, diameter: float) -> bool:
    """Whether next to no felt shows round a disc by the mat's edge, such as an icon on a phone that was left there."""
    mat = view.layout.mat
    if _in_corner(mat, mm) or mat.inside_edge(mm) > _BELONGINGS_MM:
        return False
    rings = np.stack([mm + CIRCLE * diameter, np.multiply(mm, 0.5) * (1 + CIRCLE / 2)])
    near, felt = np.log(sample(view.image, view.to_px(rings)) + 1.0)
    return bool(np.quantile(abs(near - np.median(felt, axis=0)).max(1), 0.25) > _OTHER_SURFACE)


def _in_corner(mat: Mat, mm: Point) -> bool:
    return mat.behind_baseline(mm) > -_CORNER_SLACK * mat.length_mm


def _by_corner(found: list[Specimen], mat: Mat) -> dict[Colour, list[Candidate]] | None:
    """Names the corners' colours all at once, so that an odd blue is still the bluest. None unless they are set out."""
    corners: dict[tuple[bool, bool], list[Candidate]] = {}
    for one in found:
        if _in_corner(mat, one.mm):
            corners.setdefault((one.mm[0] > 0, one.mm[1] > 0), []).append(one.disc)
    shades = {corner: colours.middle_shade(group) for corner, group in corners.items()}
    groups = [
        [one for one in group if colours.unlikeness(one.shade, shades[at]) < _SAME_PLASTIC]
        for at, group in corners.items()
    ]
    groups = [group for group in groups if len(group) > 1 or (group and group[0].coloured)]  # not a coin
    at_home = sum(map(len, groups))
    sizes = np.array([one.diameter for one in found if _in_corner(mat, one.mm)])
    winks = (one for one in found if one.disc.coloured and (abs(one.diameter / sizes - 1) < _SAME_SIZE).any())
    in_play = sum(not _in_corner(mat, one.mm) for one in winks)
    allowed = _IN_PLAY_SHARE if len(groups) == len(COLOURS) else _FEW_CORNERS_IN_PLAY_SHARE
    if len(groups) < 2 or in_play > allowed * at_home:
        return None
    if min(colours.unlikeness(*pair) for pair in itertools.combinations(map(colours.middle_shade, groups), 2)) < 1:
        if in_play:
            return None
        raise Refusal(_ALIKE)
    odds = np.array([colours.name_odds(group) for group in groups])
    names = max(
        itertools.permutations(range(len(COLOURS)), len(groups)),
        key=lambda names: odds[range(len(groups)), names].sum(),
    )
    return {COLOURS[name]: group for name, group in zip(names, groups, strict=True)}


def _sized(winks: WinkSet, found: list[Specimen], opening: bool) -> WinkSet:
    diameters = np.array([one.diameter for one in found])
    sizes = two_sizes(diameters.tolist())
    if len(sizes) == 2 and (abs(diameters / sizes[1] - 1) < _SAME_SIZE).sum() < _FEWEST_LARGE:
        sizes = sizes[:1]
    if len(sizes) == 2:
        return replace(winks, small_mm=round(sizes[0], 2), large_mm=round(sizes[1] * _LARGE_SHORTFALL, 2))
    (only,), ratio = sizes, winks.large_mm / winks.small_mm
    if opening or len(found) > len(COLOURS) * winks.small:
        return replace(
            winks, large=0, small=winks.large + winks.small, large_mm=round(only, 2), small_mm=round(only, 2)
        )
    small = only / ratio if only**2 > winks.large_mm * winks.small_mm else only  # the other size is out of sight
    return replace(winks, small_mm=round(small, 2), large_mm=round(small * ratio, 2))


def _counted(winks: WinkSet, discs: list[Disc], mat: Mat) -> WinkSet:
    """Once play has begun, a wink may be buried or potted, so every colour is taken to be complete."""
    if any(not _in_corner(mat, disc.mm) for disc in discs if disc.chance > _IN_PLAY_CHANCE):
        return winks
    seen = Counter((disc.colour, disc.size) for disc in discs if _in_corner(mat, disc.mm))
    counted = winks.with_counts({colour: (seen[colour, "large"], seen[colour, "small"]) for colour in winks.colours})
    if len(counted.colours) < 2:
        raise Refusal(_ALIKE)
    return counted
