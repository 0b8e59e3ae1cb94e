"""Which wink lies on which. A hypothesis pays for each pair once, then by as much as later looks change the odds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from tiddlycam.model.entries import Measure
from tiddlycam.model.odds import log_odds, probability
from tiddlycam.referee.amend import Pair, amended
from tiddlycam.referee.board import Board, Shift
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import Contact, Hypothesis
from tiddlycam.referee.matching import Outcome
from tiddlycam.referee.odds import Option, combinations, cost_of
from tiddlycam.rules import Position, Wink

Contacts = dict[Pair, Contact]

_NEAR_MM = 2.0
# In log-odds. On the mat, rims often come to rest butted, and a wink seldom balances on the very edge of another.
_BUTTED_MM, _BUTTED = 0.5, -1.2
# A wink mostly lands on another; now and then, from close by, it slides under. A pile that moves keeps its order.
_FAR_MM, _FROM_AFAR, _FROM_NEARBY, _ORDER_KEPT = 150.0, 2.7, 1.1, 2.5
_JOG_MM, _ORDER_KEPT_BY_A_JOG = 7.0, 5.5
_SUREST = 5.8  # no measurement is believed beyond this
_SEEN_SIGMA_MM, _HIDDEN_SIGMA_MM = 0.4, 1.0  # of a gap that was not measured, but worked out from two places
_MOST_READINGS, _WITHIN = 6, 5.0


def readings(
    hypothesis: Hypothesis, outcome: Outcome, diff: ObservationDiff
) -> tuple[list[Option[frozenset[Pair]]], Contacts]:
    """The likeliest sets of squops after a change. What the players have ruled stands until the winks move."""
    board, position = outcome.board, hypothesis.game.position
    shifts = {shift.wink: shift for shift in outcome.shifts}
    contacts = {pair: each for pair, each in hypothesis.contacts.items() if shifts.keys().isdisjoint(pair)}
    choices: dict[Pair, list[Option[Pair | None]]] = {}
    for moved, other in itertools.product(sorted(shifts.keys() & board.spots.keys()), board.spots):
        if moved != other and _gap((moved, other), board, diff) < _NEAR_MM:
            pair = _in_order(moved, other)
            first_on_top = _expected_order(pair, shifts, position)
            contacts[pair] = Contact(first_on_top, _costs(pair, first_on_top, board, diff))
            choices[pair] = list(zip(contacts[pair].costs, _states(pair), strict=True))
    at = {spot.track: wink for wink, spot in board.spots.items() if spot.seen and wink not in shifts}
    measured = {_in_order(at[a], at[b]) for a, b in diff.overlaps if a in at and b in at}
    still = set(at.values())
    for pair in sorted(measured.union(filter(still.issuperset, contacts))):
        if hypothesis.ruled.isdisjoint(pair) and position.field.issuperset(pair):
            old = contacts.get(pair)
            first_on_top = old.first_on_top if old else _expected_order(pair, {}, position)
            contacts[pair] = Contact(first_on_top, _costs(pair, first_on_top, board, diff))
            if contacts[pair] != old:
                paid = old.costs[_state(pair, position)] if old else 0.0
                choices[pair] = [
                    (c - paid, state) for c, state in zip(contacts[pair].costs, _states(pair), strict=True)
                ]
    kept = {pair for pair in position.squops if shifts.keys().isdisjoint(pair) and _in_order(*pair) not in choices}
    found = combinations(choices.values(), _MOST_READINGS, _WITHIN)
    return [(cost, frozenset(kept.union(filter(None, chosen)))) for cost, chosen in found], contacts


def other_ways(hypothesis: Hypothesis, within: float) -> Iterator[Hypothesis]:
    """The hypotheses in which one pair lies otherwise, if that costs no more than `within`."""
    position = hypothesis.game.position
    for pair, contact in hypothesis.contacts.items() if not hypothesis.game.finished else ():
        now = _state(pair, position)
        for state, (cost, squop) in enumerate(zip(contact.costs, _states(pair), strict=True)):
            more = cost - contact.costs[now]
            likely = state != now and 0 < more < within and hypothesis.ruled.isdisjoint(pair)
            if likely and (other := amended(hypothesis, frozenset(pair), squop)):
                yield replace(other, cost=hypothesis.cost + more)


def cost_of_parting(hypothesis: Hypothesis, squop: Pair) -> float:
    """Of saying that a squop is none, against all the looks at it."""
    contact = hypothesis.contacts.get(pair := _in_order(*squop))
    return max(contact.costs[2] - contact.costs[_state(pair, hypothesis.game.position)], 0.0) if contact else math.inf


def measures(board: Board, winks: set[Wink], diff: ObservationDiff) -> tuple[Measure, ...]:
    """What was measured of the pairs that these winks are in."""
    at = {spot.track: wink for wink, spot in board.spots.items() if spot.seen}
    return tuple(
        Measure(str(at[upper]), str(at[lower]), round(overlap.gap_mm, 2), round(overlap.sigma_mm, 2))
        for (upper, lower), overlap in diff.overlaps.items()
        if upper in at and lower in at and {at[upper], at[lower]} & winks
    )


def _in_order(one: Wink, other: Wink) -> Pair:
    return (one, other) if one < other else (other, one)


def _states(pair: Pair) -> tuple[Pair, Pair, None]:
    return pair, (pair[1], pair[0]), None


def _state(pair: Pair, position: Position) -> int:
    return next(i for i, squop in enumerate(_states(pair)) if squop is None or squop in position.squops)


def _gap(pair: Pair, board: Board, diff: ObservationDiff) -> float:
    one, other = pair
    return math.dist(board.spots[one].mm, board.spots[other].mm) - diff.radius(one) - diff.radius(other)


def _expected_order(pair: Pair, shifts: dict[Wink, Shift], position: Position) -> float:
    first, second = (shifts[wink].distance if wink in shifts else 0.0 for wink in pair)
    if (was := _state(pair, position)) < 2:
        return (_ORDER_KEPT_BY_A_JOG if max(first, second) < _JOG_MM else _ORDER_KEPT) * (-1 if was else 1)
    return (_FROM_AFAR if max(first, second) > _FAR_MM else _FROM_NEARBY) * ((first > second) - (first < second))


def _costs(pair: Pair, first_on_top: float, board: Board, diff: ObservationDiff) -> tuple[float, float, float]:
    """Above the cheapest, so that a hypothesis does not pay for merely having more pairs."""
    a, b = board.spots[pair[0]], board.spots[pair[1]]
    if measured := diff.overlaps.get((a.track, b.track)) or diff.overlaps.get((b.track, a.track)):
        butted = measured.gap_mm > -_BUTTED_MM and not any(
            upper in (a.track, b.track) and each.squops and each is not measured
            for (upper, _), each in diff.overlaps.items()
        )
        overlap = log_odds(measured.chance) + _BUTTED * butted
        order = log_odds(measured.order_chance) * (1 if (a.track, b.track) in diff.overlaps else -1)
    else:
        sigma = _SEEN_SIGMA_MM if a.seen and b.seen else _HIDDEN_SIGMA_MM
        overlap = log_odds(math.erfc(_gap(pair, board, diff) / sigma / math.sqrt(2)) / 2)
        order = _SUREST * (a.seen - b.seen)
    return _costs_by_odds(overlap, order, first_on_top)


@lru_cache(maxsize=512)  # rival hypotheses ask the same
def _costs_by_odds(overlap: float, order: float, first_on_top: float) -> tuple[float, float, float]:
    overlap, order = (min(max(each, -_SUREST), _SUREST) for each in (overlap, order))
    # A wink that seems to lie under one that it cannot well have got under is the likelier to lie clear of it.
    touching, first, expected = probability(overlap), probability(order), probability(first_on_top)
    ways = first * expected, (1 - first) * (1 - expected)
    first_over, second_over = (touching * way / max(expected, 1 - expected) / max(first, 1 - first) for way in ways)
    costs = cost_of(first_over), cost_of(second_over), cost_of(1 - touching)
    return costs[0] - min(costs), costs[1] - min(costs), costs[2] - min(costs)
