"""Reads the winks in a whole picture, or in the part of one where something happened."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from tiddlycam.model.frame import Box, Image
from tiddlycam.model.layout import Pot
from tiddlycam.model.lens import Points
from tiddlycam.model.reading import SURE, Disc, Reading
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import Size, WinkSet
from tiddlycam.rules.winks import COLOURS, Colour
from tiddlycam.vision.piles import estimators, features, washout
from tiddlycam.vision.piles.colours import adopted, log_shades, unlikeness
from tiddlycam.vision.piles.doubt import widened
from tiddlycam.vision.piles.network import SMALL_MM
from tiddlycam.vision.piles.patch import Mask, RectifiedPatch
from tiddlycam.vision.piles.pile import LIKELY, NEARLY_BURIED, KnownDisc, PatchFit, fit_patch
from tiddlycam.vision.piles.view import PlacedPicture, WinkScale
from tiddlycam.vision.piles.votes import Candidate

_NOTHING = Reading()
_SLIVER = 0.4  # a known wink that shows less of its face keeps the place that it had
_LEAST_BURIED_CHANCE = 0.8  # on simulated venues, the most that loses no wink with a quarter of its face in view
_DISCOLOURED = 0.36  # the least chance for a disc of a wink's size: glare can wash out any colour
_SIGMA_FLOOR_MM = 0.08  # what calibration adds to any position
_TWIN_MM = 4.0  # two patches that both hold a wink agree at least this well
_COVERED_WEIGHT = 0.5  # added to the share of a disc that shows, when ranking those of which there are too many


def read_table(image: Image, table: Table) -> Reading:
    """Every wink on the mat that is likelier there than not. With nothing known, each pile is seen four ways round.

    A nearly buried one must be likelier still: no later look corrects it, and its pairs put its neighbours in doubt.
    """
    reading = likely(read_region(image, (0, 0), table, turns=4))
    plain = (disc.visible >= NEARLY_BURIED or disc.chance > _LEAST_BURIED_CHANCE for disc in reading.discs)
    return only(reading, [index for index, kept in enumerate(plain) if kept])


def read_region(
    crop: Image,
    origin: tuple[int, int],
    table: Table,
    known: Reading = _NOTHING,
    ignore: Mask | None = None,
    changes: Sequence[Box] = (),
    turns: int = 1,
) -> Reading:
    """The winks in a crop whose first pixel is at `origin`, doubtful ones included. `ignore` marks a hand.

    `known` is what lay there before. It helps a covered wink to be found, but gaps and order are this look's own.
    Only the piles that `changes` touch are read, even if little shows there. Without them every pile is, and the
    pot's foot, where winks lean.
    """
    view, scale = PlacedPicture(crop, origin, table.layout), WinkScale.of(table.winks)
    hidden = view.hidden(ignore)
    changed = np.reshape(changes, (-1, 2, 2)) - np.array(origin, float)
    closely = np.vstack([_expected(view, known), changed.mean(1) if changes else view.round_the_pot()])
    patches = view.patches(hidden, view.blobs(hidden, scale.unit, closely), scale, within=changed)
    parts = [_through_glare(view, replace(patch, turns=turns), table.winks, scale, known) for patch in patches]
    whole = likely(joined(part for part, _ in parts))
    # A stain cannot be a change.
    believed = (part for part, may_be_stain in parts if changes or not may_be_stain or _is_beside_glare(part, whole))
    return within_set(_without_twins(believed), table.winks)


def read_patches(
    view: PlacedPicture,
    patches: Iterable[RectifiedPatch],
    winks: WinkSet,
    scale: WinkScale,
    strangers: Sequence[Points] = (),
) -> Reading:
    """As many winks as the pixels show, however many the set holds. `strangers` are the shades of what is no wink."""
    return _without_twins(_read_patch(view, patch, winks, scale, _NOTHING, strangers) for patch in patches)


def _through_glare(
    view: PlacedPicture, patch: RectifiedPatch, winks: WinkSet, scale: WinkScale, known: Reading
) -> tuple[Reading, bool]:
    """A pale patch is read with its colour put back as well, and the reading that finds more is kept.

    Also says whether its discs show in no other way, as is true of a stain or of a lens's coloured fringe.
    """
    reading, vivid = _read_patch(view, patch, winks, scale, known), washout.vividness(patch, log_shades(winks))
    plain = likely(reading)
    if vivid < 1:
        again = _read_patch(view, washout.with_colour(patch, vivid), winks, scale, known)
        reading = max(reading, again, key=lambda each: sum(disc.chance for disc in each.discs if disc.chance > SURE))
    may_be_stain = not plain.discs and bool(likely(reading).discs)
    return widened(reading, SMALL_MM * patch.camera_px_per_mm, vivid), may_be_stain


def _is_beside_glare(part: Reading, whole: Reading) -> bool:
    """Glare that takes a wink's colour takes its nearest neighbour's too, and a stain takes nobody's."""
    others = [disc for disc in whole.discs if disc not in part.discs]
    return not others or min(others, key=lambda disc: math.dist(disc.mm, part.discs[0].mm)).washout > 0


def _read_patch(
    view: PlacedPicture,
    patch: RectifiedPatch,
    winks: WinkSet,
    scale: WinkScale,
    known: Reading,
    strangers: Sequence[Points] = (),
) -> Reading:
    fit = fit_patch(patch, estimators.shipped(), _known_in(patch, scale, known, _expected(view, known)))
    return _on_the_table(view, fit, winks, scale, known, strangers)


def _without_twins(parts: Iterable[Reading]) -> Reading:
    whole = _NOTHING
    for part in parts:
        fresh = [i for i, new in enumerate(part.discs) if all(math.dist(new.mm, d.mm) > _TWIN_MM for d in whole.discs)]
        whole = joined((whole, only(part, fresh)))
    return whole


def _on_the_table(
    view: PlacedPicture, fit: PatchFit, winks: WinkSet, scale: WinkScale, known: Reading, strangers: Sequence[Points]
) -> Reading:
    patch, shades = fit.patch, log_shades(winks)
    found, overlaps = fit.discs(estimators.shipped()), fit.overlaps(estimators.shipped())
    if not found:
        return _NOTHING
    found = [adopted(one, shades) for one in found]
    possible = [colour in winks.colours for colour in COLOURS]
    colours = estimators.shipped().colour(features.colour_features(patch, found, shades), possible)
    heights = np.array([max(one.height, 0) for one in found]) * scale.unit
    places = view.locate(patch.to_px(np.array([one.centre for one in found])), heights)
    discs = []
    for one, chances, (x, y), height in zip(found, colours, places.tolist(), heights.tolist(), strict=True):
        size, unlike = _size(one, winks, scale), min(unlikeness(one.shade, shades[chances.argmax()]), 1)
        foreign = size is None or any(unlikeness(one.shade, other) < unlike for other in strangers)
        disc = Disc(
            COLOURS[chances.argmax()],
            size or "large",
            (x, y),
            height,
            math.hypot(one.sigma * scale.unit, _SIGMA_FLOOR_MM),
            one.visible,
            0.0 if foreign else one.chance * max(float(chances.max()), _DISCOLOURED * (one.visible > _SLIVER)),
            diameter_mm=2 * one.radius * scale.unit,
        )
        if one.known is not None and one.visible < _SLIVER:
            old = known.discs[one.known]
            disc = replace(disc, colour=old.colour, mm=old.mm, height_mm=old.height_mm, chance=one.chance)
        else:
            disc = _leaning(disc, view.layout.pot, winks.diameter(disc.size) / 2)
        discs.append(disc)
    pairs = (replace(pair, gap_mm=pair.gap_mm * scale.unit, sigma_mm=pair.sigma_mm * scale.unit) for pair in overlaps)
    return likely(Reading(tuple(discs), tuple(pairs)), LIKELY)


def _leaning(disc: Disc, pot: Pot, radius_mm: float) -> Disc:
    """A flat wink cannot reach into the pot's foot. One that seems to is tilted between its outer rim and the wall."""
    away = complex(*disc.mm) - complex(*pot.mm)
    sunk = pot.base_mm / 2 + radius_mm - abs(away)
    if sunk <= 0 or not away:
        return disc
    place = complex(*disc.mm) + away / abs(away) * sunk / 2
    return replace(disc, mm=(place.real, place.imag), sigma_mm=math.hypot(disc.sigma_mm, sunk / 4))


def _size(one: Candidate, winks: WinkSet, scale: WinkScale) -> Size | None:
    """None for a disc that is too wide for this set."""
    if scale.radii:
        return None if one.size is None else scale.sizes[one.size]
    return min(winks.sizes, key=lambda size: abs(winks.diameter(size) - 2 * one.radius * scale.unit))


def _expected(view: PlacedPicture, known: Reading) -> Points:
    heights = np.array([disc.height_mm for disc in known.discs])
    return view.to_px_each(np.array([disc.mm for disc in known.discs]).reshape(-1, 2), heights)


def _known_in(patch: RectifiedPatch, scale: WinkScale, known: Reading, expected: Points) -> list[KnownDisc]:
    far = patch.cells[-1, -1]
    return [
        KnownDisc(index, place, COLOURS.index(disc.colour), scale.sizes.index(disc.size))
        for index, (disc, place) in enumerate(zip(known.discs, patch.to_places(expected).tolist(), strict=True))
        if disc.size in scale.sizes and 0 <= place.real <= far.real and 0 <= place.imag <= far.imag
    ]


def likely(reading: Reading, least: float = 0.5) -> Reading:
    return only(reading, [index for index, disc in enumerate(reading.discs) if disc.chance > least])


def joined(readings: Iterable[Reading]) -> Reading:
    whole = _NOTHING
    for part in readings:
        first = len(whole.discs)
        pairs = tuple(replace(pair, upper=pair.upper + first, lower=pair.lower + first) for pair in part.overlaps)
        whole = Reading(whole.discs + part.discs, whole.overlaps + pairs)
    return whole


def only(reading: Reading, kept: list[int]) -> Reading:
    place = {old: new for new, old in enumerate(kept)}
    return Reading(
        tuple(reading.discs[index] for index in kept),
        tuple(
            replace(pair, upper=place[pair.upper], lower=place[pair.lower])
            for pair in reading.overlaps
            if pair.upper in place and pair.lower in place
        ),
    )


def within_set(reading: Reading, winks: WinkSet) -> Reading:
    """Drops the least likely discs of any colour and size that has too many."""
    counts: Counter[tuple[Colour, Size]] = Counter()
    kept = []
    ranked = sorted(enumerate(reading.discs), key=lambda item: -item[1].chance * (_COVERED_WEIGHT + item[1].visible))
    for index, disc in ranked:
        counts[disc.colour, disc.size] += 1
        if counts[disc.colour, disc.size] <= winks.count(disc.colour, disc.size):
            kept.append(index)
    return only(reading, sorted(kept))
