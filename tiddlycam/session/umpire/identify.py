"""Which of the game's winks a photograph shows, from their colours, sizes and arrangement.

The photograph's plan may be turned, slid and scaled, but not mirrored. Two of its winks are tried as every two like
them on the table; each trial places the rest, which are paired with the nearest of their colour. Places are complex
numbers, so that a trial is `a * z + b`.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from tiddlycam.model.errors import Refusal
from tiddlycam.rules import Colour, Wink

_PLACE_MM = 1.5  # how far out a wink may be
_PLACE_SHARE = 0.04  # of its distance from the anchors, added to that
_SIZE_SPREAD = 0.09  # of the logarithm of a diameter
_MOST_SIZE_ERROR = 0.25  # of that logarithm, for a trial to be worth making
_STRANGER_COST = 12.0  # the cost of a disc that is no wink in the game, in spreads squared
_UNSEEN_COST = 6.0  # and of a wink that should have been among those seen, and was not
_CLEAR_LEAD = 5.0  # by which the best trial must beat any that names another pile
_MOST_ANCHORS = 6
_LEAST_MATCHED = 0.6  # of the discs
_BESIDE_DIAMETERS = 1.0  # diameters between centres, within which an unseen wink would have been part of the pile


class Circle(NamedTuple):
    colour: Colour
    place: complex
    diameter: float


def identify(
    discs: Sequence[Circle], winks: Mapping[Wink, Circle], piled: Collection[int], covered: Collection[Wink]
) -> dict[int, Wink]:
    """The game's name for each disc that has one. The `piled` discs matter most; `covered` winks may not show."""
    names = list(winks)
    trials = sorted(
        (
            _trial(discs, winks, covered, anchors, (winks[first], winks[second]))
            for anchors in _anchors(discs, piled)
            for first, second in itertools.permutations(names, 2)
            if _may_be(*anchors, winks[first], winks[second])
        ),
        key=lambda trial: trial[0],
    )
    trials = [(cost, named) for cost, named in trials if len(named) >= max(2, _LEAST_MATCHED * len(discs))]
    if not trials:
        raise Refusal("These winks do not match any that the table's camera can see.")
    least, best = trials[0]
    pile = {best.get(index) for index in piled}
    if any(cost < least + _CLEAR_LEAD and {named.get(index) for index in piled} != pile for cost, named in trials):
        raise Refusal(
            "More than one pile on the table looks like this. Take it again with a neighbouring wink in view."
        )
    return best


def _anchors(discs: Sequence[Circle], piled: Collection[int]) -> list[tuple[Circle, Circle]]:
    """Pairs that are far apart fix the turn best, but one of them may be a stranger, so the pile has its own."""

    def widest(indices: Collection[int]) -> list[tuple[Circle, Circle]]:
        pairs = itertools.combinations((discs[index] for index in sorted(indices)), 2)
        return sorted(pairs, key=lambda pair: -abs(pair[0].place - pair[1].place))[: _MOST_ANCHORS // 2]

    return [pair for pair in dict.fromkeys(widest(range(len(discs))) + widest(piled)) if pair[0].place != pair[1].place]


def _may_be(one: Circle, other: Circle, first: Circle, second: Circle) -> bool:
    if (one.colour, other.colour) != (first.colour, second.colour):
        return False
    scale = first.diameter / one.diameter
    apart, seen = abs(first.place - second.place), abs(one.place - other.place) * scale
    return apart > 0 and abs(apart - seen) < _MOST_SIZE_ERROR * seen + 2 * _PLACE_MM


def _trial(
    discs: Sequence[Circle],
    winks: Mapping[Wink, Circle],
    covered: Collection[Wink],
    anchors: tuple[Circle, Circle],
    taken_for: tuple[Circle, Circle],
) -> tuple[float, dict[int, Wink]]:
    (colours, places, widths), (own_colours, own_places, own_widths) = _columns(discs), _columns(list(winks.values()))
    (one, other), (first, second) = anchors, taken_for
    turn = (second.place - first.place) / (other.place - one.place)
    # Near anchors give a poor scale, and their diameters a fair one.
    by_size = (first.diameter + second.diameter) / (one.diameter + other.diameter)
    trust = 1 / (1 + (_PLACE_MM / abs(second.place - first.place) / _SIZE_SPREAD * 2) ** 2)
    turn *= (by_size / abs(turn)) ** (1 - trust)
    spokes = (places - (one.place + other.place) / 2) * turn
    placed = (first.place + second.place) / 2 + spokes
    slack = _PLACE_MM + _PLACE_SHARE * np.abs(spokes)
    costs = (np.abs(placed[:, None] - own_places) / slack[:, None]) ** 2
    costs += (np.log(widths[:, None] * abs(turn) / own_widths) / _SIZE_SPREAD) ** 2
    costs = np.where(colours[:, None] == own_colours, np.minimum(costs, _STRANGER_COST), _STRANGER_COST)
    names = list(winks)
    named = {
        int(row): names[column]
        for row, column in zip(*linear_sum_assignment(costs), strict=True)
        if costs[row, column] < _STRANGER_COST
    }
    beside = np.abs(placed[:, None] - own_places).min(0) < _BESIDE_DIAMETERS * own_widths
    unseen = {wink for wink, near in zip(names, beside, strict=True) if near} - {*named.values(), *covered}
    cost = sum(costs[row, names.index(wink)] for row, wink in named.items())
    return cost + _STRANGER_COST * (len(discs) - len(named)) + _UNSEEN_COST * len(unseen), named


def _columns(circles: Sequence[Circle]) -> tuple[NDArray[np.str_], NDArray[np.complex128], NDArray[np.float64]]:
    colours, places, diameters = zip(*circles, strict=True)
    return np.array(colours, str), np.array(places, complex), np.array(diameters, float)
