"""Reads the winks in a whole picture, or in the part of one where something happened."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.reading import Disc, Reading
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import Size, WinkSet
from tiddlycam.rules.winks import COLOURS, Colour
from tiddlycam.vision.piles.clutter import without_clutter
from tiddlycam.vision.piles.layers import COLUMNS, HOLD, KNOWN, Doubles, wink
from tiddlycam.vision.piles.palette import Mask, palette_of
from tiddlycam.vision.piles.patch import Patch
from tiddlycam.vision.piles.search import Kinds, Search
from tiddlycam.vision.piles.verdict import Setting, verdict
from tiddlycam.vision.piles.view import View

_NOTHING = Reading()
_TRIALS = 400  # for one picture, so that a patterned cloth cannot take for ever
_LARGEST_MM2 = 16000  # more than a whole set can cover


def read_table(image: Image, table: Table) -> Reading:
    """Every wink on the mat."""
    return read_region(image, (0, 0), table)


def read_region(
    crop: Image, origin: tuple[int, int], table: Table, known: Reading = _NOTHING, ignore: Mask | None = None
) -> Reading:
    """The winks in a crop whose first pixel is at `origin`.

    `known` is what lay there before, which is believed unless the pixels say otherwise. `ignore` marks a hand.
    """
    return within_set(read_view(View(crop, origin, table.layout), table.winks, known, ignore), table.winks)


def read_view(view: View, winks: WinkSet, known: Reading = _NOTHING, ignore: Mask | None = None) -> Reading:
    """As many winks as the pixels show, whatever the set holds."""
    return summed_up(searches(view, winks, known, ignore), view, winks, known)


def searches(view: View, winks: WinkSet, known: Reading, ignore: Mask | None, give: float = 0.04) -> list[Search]:
    """One finished search for each group of winks. `give` is how far a radius may be from its size's."""
    kinds = Kinds(palette_of(winks), tuple(winks.diameter(size) / 2 for size in winks.sizes), give)
    heights = [disc.height_mm for disc in known.discs]
    expected = view.to_px_each(np.array([disc.mm for disc in known.discs]).reshape(-1, 2), np.array(heights))
    hidden = view.hidden(ignore)
    found = view.survey(hidden, kinds.palette, expected)
    above = frozenset((pair.upper, pair.lower) for pair in known.overlaps if pair.squops and pair.sure)
    done: list[Search] = []
    for patch in view.patches(hidden, found, kinds.palette, winks.softness_px) if found else ():
        search = Search(without_clutter(patch, kinds.palette, max(kinds.radii)), kinds, above)
        if 0 < len(search.patch.samples.x) * patch.samples.area < _LARGEST_MM2:
            budget = _TRIALS - sum(earlier.trials for earlier in done)
            search.run(_known_rows(patch, kinds, winks.sizes, known, expected), budget)
            done.append(search)
    return done


def summed_up(found: list[Search], view: View, winks: WinkSet, known: Reading) -> Reading:
    setting = Setting(winks, winks.sizes, known, view.locate)
    reading = joined(verdict(search, setting) for search in found)
    return only(reading, [index for index, disc in enumerate(reading.discs) if _has_room(disc, view, winks)])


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
    for index, disc in sorted(enumerate(reading.discs), key=lambda item: -item[1].chance * (0.5 + item[1].visible)):
        counts[disc.colour, disc.size] += 1
        if counts[disc.colour, disc.size] <= winks.count(disc.colour, disc.size):
            kept.append(index)
    return only(reading, sorted(kept))


def _has_room(disc: Disc, view: View, winks: WinkSet) -> bool:
    """A disc that would lie through the pot's base is a fringe of the pot."""
    pot = view.layout.pot
    return (disc.visible > 0.16 and disc.chance > 0.8) or math.dist(disc.mm, pot.mm) > (
        pot.base_mm + winks.diameter(disc.size)
    ) / 2 - 3


def _known_rows(patch: Patch, kinds: Kinds, sizes: tuple[Size, ...], known: Reading, expected: Doubles) -> Doubles:
    """The known winks that lay in this patch, top first."""
    rows = []
    places = patch.to_places(expected)
    for index in _top_first(known):
        disc = known.discs[index]
        if disc.size not in sizes:
            continue
        colour, size = COLOURS.index(disc.colour), sizes.index(disc.size)
        row = wink((*places[index], kinds.radii[size]), kinds.palette.usual[colour], colour, size, kinds.give)
        row[KNOWN], row[HOLD] = index, 2 / (0.15**2 + disc.sigma_mm**2)
        if (-kinds.radii[size] < row[:2]).all() and (
            row[:2] < np.array(patch.mine.shape[::-1]) / patch.scale + 9
        ).all():
            rows.append(row)
    return np.array(rows).reshape(-1, COLUMNS)


def _top_first(known: Reading) -> list[int]:
    level = [0] * len(known.discs)
    squops = [pair for pair in known.overlaps if pair.squops]
    for _ in range(min(len(squops), 12)):
        for pair in squops:
            level[pair.upper] = max(level[pair.upper], level[pair.lower] + 1)
    return sorted(range(len(level)), key=lambda index: -level[index])
