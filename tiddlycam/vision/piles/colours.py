"""Puts names to the colours that a picture turns out to have, each in the light of the others."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tiddlycam.model.lens import Points
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules.winks import COLOURS, Colour
from tiddlycam.vision.piles.votes import Candidate

Shade = tuple[float, float, float]

# Only for a colour that has not been seen.
USUAL: dict[Colour, Shade] = {
    Colour.BLUE: (0.78, 0.35, 0.24),
    Colour.GREEN: (0.35, 0.6, 0.22),
    Colour.RED: (0.26, 0.23, 0.88),
    Colour.YELLOW: (0.32, 0.95, 1.05),
}
_SHADE_LIMITS = 0.03, 8.0  # shares of the mat's; the sensor's black and white allow no more
_ONE_PLASTIC = 0.32  # between logarithms of shades, with brightness counting for less
_BRIGHTNESS_WEIGHT = 0.45
_OTHER_NAME = 0.4  # added to the unlikeness of two shades that, taken alone, would surely be named differently
_UNLIKE_NAMESAKES = 6.0  # log-odds against two plastics sharing a name, for each unit that they are further apart
_MOST_PLASTICS = 6  # that are named together; any others are named alone
_NAMES_TRIED = 2  # the likeliest, for each of those
_TINY = 1e-3  # a floor under a chance, for its logarithm


def log_shades(winks: WinkSet) -> Points:
    """(4, 3)."""
    shades = np.array([winks.shades.get(colour, USUAL[colour]) for colour in COLOURS])
    return np.asarray(np.log(shades.clip(*_SHADE_LIMITS)))


def shade_of(logs: Points) -> Shade:
    blue, green, red = np.exp(logs).round(3).tolist()
    return blue, green, red


def middle_shade(group: Sequence[Candidate]) -> Points:
    return np.asarray(np.median([one.shade for one in group], axis=0))


def shades_of(groups: dict[Colour, list[Candidate]]) -> dict[Colour, Shade]:
    return USUAL | {colour: shade_of(middle_shade(group)) for colour, group in groups.items()}


def unlikeness(one: Points, other: Points) -> float:
    """For logarithms of shades, on a scale where 1 is as far apart as two winks of one plastic can be."""
    difference = one - other
    return float(np.linalg.norm(difference - (1 - _BRIGHTNESS_WEIGHT) * difference.mean())) / _ONE_PLASTIC


def adopted(one: Candidate, shades: Points) -> Candidate:
    """An orange disc is no wink, unless this table's red is that orange. `shades` are as from `log_shades`."""
    if one.coloured:
        return one
    apart = [unlikeness(one.shade, shade) for shade in shades]
    if min(apart) >= 1:
        return one
    own = np.eye(len(one.names))[np.argmin(apart)]
    kinds, names = (np.pad(chances[:-1], (0, 1)) + chances[-1] * own for chances in (one.kinds, one.names))
    return replace(one, kinds=kinds, names=names)


def name_odds(group: Sequence[Candidate]) -> Points:
    """The logarithm of the chance of each colour, and lastly of no wink. Winks of one plastic err together."""
    return np.asarray(np.log(np.average([one.names for one in group], 0, [one.visible for one in group]) + _TINY))


def named(discs: Sequence[Candidate]) -> dict[Colour, list[Candidate]]:
    """Sorts discs by plastic, and names all the plastics at once: beside a true blue, a teal is green."""
    plastics: list[list[Candidate]] = []
    for one in sorted(discs, key=lambda one: -one.visible):
        apart = [
            unlikeness(one.shade, middle_shade(group)) + _OTHER_NAME * (1 - one.names @ np.exp(name_odds(group)))
            for group in plastics
        ]
        if min(apart, default=1) < 1:
            plastics[int(np.argmin(apart))].append(one)
        else:
            plastics.append([one])
    plastics.sort(key=len, reverse=True)
    odds, shades = [name_odds(group) for group in plastics], [middle_shade(group) for group in plastics]
    clashes = {
        (i, j): _UNLIKE_NAMESAKES * _ONE_PLASTIC * max(unlikeness(shades[i], shades[j]) - 1, 0)
        for i, j in itertools.combinations(range(min(len(plastics), _MOST_PLASTICS)), 2)
    }

    def likelihood(names: tuple[int, ...]) -> float:
        shared = sum(cost for (i, j), cost in clashes.items() if names[i] == names[j] < len(COLOURS))
        return float(sum(own[name] for own, name in zip(odds, names, strict=True))) - shared

    choices = [
        np.argsort(-own)[: _NAMES_TRIED if index < _MOST_PLASTICS else 1].tolist() for index, own in enumerate(odds)
    ]
    groups: dict[Colour, list[Candidate]] = {}
    for name, group in zip(max(itertools.product(*choices), key=likelihood), plastics, strict=True):
        if name < len(COLOURS):
            groups.setdefault(COLOURS[name], []).extend(group)
    return groups
