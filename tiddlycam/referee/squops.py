"""Which wink lies on which: each close pair's belief, from how it arose and from the looks at it."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

from tiddlycam.model.entries import Measure
from tiddlycam.model.odds import log_odds
from tiddlycam.model.reading import Overlap
from tiddlycam.referee.contact import APART, Contact, Contacts, Pair, Triple, as_logged, in_order, way_in, ways
from tiddlycam.referee.cost_arithmetic import either, limited
from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.referee.matching import Outcome
from tiddlycam.referee.placement import JOG_MM, Placement, Shift
from tiddlycam.rules import Position, Wink

_NEAR_MM = 2.0  # rims further apart are no pair
_BUTTED_MM = 0.5
_SLIVER_MM = 1.2
_RIGHT_UNDER_MM = 10.0
_DEEP_MM = 4.0  # a wider gap, or a deeper overlap, is no surer
_FAR_MM = 150.0
_PILE_JOG_MM = 7.0
_SAME_GAP_MM = 1.0
_SEEN_SIGMA_MM = 0.4  # of a gap that was not measured, but worked out from two places
_HIDDEN_SIGMA_MM = 1.0
_WHOLE_FACE_SHARE = 0.95  # of a face
_HALF = math.log(2)


def looked_again(hypothesis: Hypothesis, diff: ObservationDiff) -> Hypothesis:
    """With the latest looks at the pairs that have not moved."""
    cost, changed = 0.0, {}
    for pair, contact in hypothesis.contacts.items():
        if all(contact.tracks) and (found := _measured(contact.tracks, diff)) and found[1] != contact.stated:
            look = _look(pair, *found, contact, diff)
            more, belief = contact.given(new - old for new, old in zip(look, contact.look, strict=True))
            cost, changed[pair] = cost + more, replace(belief, look=look, stated=found[1])
    if not changed:
        return hypothesis
    return replace(hypothesis, cost=hypothesis.cost + cost, contacts=hypothesis.contacts | changed)


def after_change(hypothesis: Hypothesis, outcome: Outcome, diff: ObservationDiff) -> tuple[float, Contacts]:
    """The cost of how the winks now lie, and the pairs that they make."""
    placement, old, field = outcome.placement, hypothesis.contacts, hypothesis.game.position.field
    shifts = {shift.wink: shift for shift in outcome.shifts}
    contacts = {pair: each for pair, each in old.items() if shifts.keys().isdisjoint(pair)}
    moved = itertools.product(sorted(shifts.keys() & placement.spots.keys()), placement.spots)
    due = {in_order(a, b) for a, b in moved if a != b and _gap((a, b), placement, diff) < _NEAR_MM}
    at = {spot.track: wink for wink, spot in placement.spots.items() if spot.seen}
    due |= {
        pair
        for a, b in diff.overlaps
        if a in at and b in at
        for pair in [in_order(at[a], at[b])]
        if pair not in contacts or contacts[pair].tracks != _tracks(pair, placement)
    }
    total = 0.0
    for pair in sorted(due):
        # Winks in their corners lie as they were tipped out, which is no squop.
        if any(wink in field or diff.table.layout.mat.behind_baseline(placement.spots[wink].mm) < 0 for wink in pair):
            cost, contacts[pair] = met(pair, _before(pair, hypothesis), shifts, placement, diff)
            total += cost
    return total, contacts


def met(
    pair: Pair, old: Contact | None, shifts: dict[Wink, Shift], placement: Placement, diff: ObservationDiff
) -> tuple[float, Contact]:
    """A pair that has just arisen or moved, and the cost of its looking otherwise than it came to lie."""
    first, second = (shifts[wink].distance if wink in shifts else 0.0 for wink in pair)
    far, near, overlap, echo = max(first, second), min(first, second), 0.0, 0.0
    order = COSTS.on_top_from_afar if far > _FAR_MM else COSTS.on_top_from_nearby
    order = COSTS.on_top_though_both_moved if near > _PILE_JOG_MM else order
    part_way = _SLIVER_MM < -_gap(pair, placement, diff) < _RIGHT_UNDER_MM
    order += COSTS.on_top_unless_part_way * (near <= _PILE_JOG_MM and not part_way)
    order *= ((first > second) - (first < second)) * (far > JOG_MM)
    if old:
        (one, other, apart), touched = old.costs, 1 - old.chances[APART]
        kept = COSTS.order_kept_by_a_jog if far < _PILE_JOG_MM else COSTS.order_kept
        order = touched * limited(other - one, kept) + (1 - touched) * order if far else other - one
        echo = max(old.look[1] - old.look[0], old.echo, key=abs) * (1 if far < _PILE_JOG_MM else 0.5 * touched)
        overlap = apart - either(one, other)
        if far:
            same = math.exp(-((_gap_change(pair, shifts, placement) / _SAME_GAP_MM) ** 2))
            trust = COSTS.overlap_kept * same + COSTS.overlap_kept_by_a_jog * (far < JOG_MM)
            overlap = trust * limited(overlap, COSTS.overlap_limit)
    on_top, below = _costs(order)
    prior = Contact((on_top, below, overlap), _tracks(pair, placement), echo=echo)
    found = _measured(prior.tracks, diff)
    look = (
        _look(pair, *found, prior, diff) if found else _unmeasured(pair, placement, diff, far if far < JOG_MM else 0.0)
    )
    cost, belief = prior.given(look)
    # No hypothesis gains by merely having more pairs, and being out of sight has been paid for in the matching.
    cost = max(cost - min(overlap, 0.0), 0.0) if all(prior.tracks) else 0.0
    return cost, replace(belief, look=look, stated=found[1] if found else (0.0, 0.0))


def likeliest_squops(contacts: Contacts, position: Position, moved: set[Wink]) -> frozenset[Pair]:
    """Pairs that have not moved lie as they were called."""
    kept = {pair for pair in position.squops if moved.isdisjoint(pair)}
    new = (ways(pair)[each.likeliest] for pair, each in contacts.items() if not moved.isdisjoint(pair))
    return frozenset(kept.union(filter(None, new)))


def measures(placement: Placement, winks: set[Wink], diff: ObservationDiff) -> tuple[Measure, ...]:
    """What was measured of the pairs that these winks are in."""
    at = {spot.track: wink for wink, spot in placement.spots.items() if spot.seen}
    return tuple(
        Measure(str(at[upper]), str(at[lower]), round(overlap.gap_mm, 2), round(overlap.sigma_mm, 2))
        for (upper, lower), overlap in diff.overlaps.items()
        if upper in at and lower in at and {at[upper], at[lower]} & winks
    )


def _before(pair: Pair, hypothesis: Hypothesis) -> Contact | None:
    way = way_in(pair, hypothesis.game.position)
    return hypothesis.contacts.get(pair) or (None if way == APART else as_logged(way))


def _tracks(pair: Pair, placement: Placement) -> tuple[int, int]:
    return placement.spots[pair[0]].track, placement.spots[pair[1]].track


def _gap(pair: Pair, placement: Placement, diff: ObservationDiff) -> float:
    one, other = pair
    return math.dist(placement.spots[one].mm, placement.spots[other].mm) - diff.radius(one) - diff.radius(other)


def _gap_change(pair: Pair, shifts: dict[Wink, Shift], placement: Placement) -> float:
    one, other = (shifts[wink].origin if wink in shifts else placement.spots[wink].mm for wink in pair)
    now = math.dist(placement.spots[pair[0]].mm, placement.spots[pair[1]].mm)
    return now - math.dist(one, other) if one and other else math.inf


def _measured(tracks: tuple[int, int], diff: ObservationDiff) -> tuple[Overlap, tuple[float, float]] | None:
    """With its log-odds of an overlap, and of the first track being on top."""
    if not (found := diff.overlaps.get(tracks) or diff.overlaps.get(tracks[::-1])):
        return None
    return found, (log_odds(found.chance), log_odds(found.order_chance) * (1 if tracks in diff.overlaps else -1))


def _look(pair: Pair, found: Overlap, stated: tuple[float, float], contact: Contact, diff: ObservationDiff) -> Triple:
    on_the_mat = not any(
        upper in contact.tracks and each.squops and each is not found for (upper, _), each in diff.overlaps.items()
    )
    overlap = COSTS.overlap_trust * stated[0] - COSTS.butted * (on_the_mat and found.gap_mm > -_BUTTED_MM)
    if pair[0].colour is pair[1].colour:
        order = limited(COSTS.one_colour_order_trust * stated[1], COSTS.one_colour_order_limit)
    else:
        order = limited(COSTS.order_trust * stated[1], COSTS.order_limit)
    if float(order) * float(contact.echo) > 0:
        order -= min(order, contact.echo, key=abs)
    return _likelihoods(limited(overlap, _overlap_limit(found.gap_mm)), order)


def _unmeasured(pair: Pair, placement: Placement, diff: ObservationDiff, jog_mm: float) -> Triple:
    """A jog may be only the felt sliding between the looks at the two winks, so it is part of the error."""
    first, second = (placement.spots[wink].seen for wink in pair)
    gap, sigma = (
        _gap(pair, placement, diff),
        math.hypot(_SEEN_SIGMA_MM, jog_mm) if first and second else _HIDDEN_SIGMA_MM,
    )
    overlap = 2 * min(max(-gap / sigma, -10.0), 10.0)  # the logistic curve, for its heavy tails
    discs = (diff.discs.get(placement.spots[wink].track) for wink in pair)
    below = COSTS.hidden_below + COSTS.hidden_below_a_whole_face * any(
        disc and disc.visible > _WHOLE_FACE_SHARE for disc in discs
    )
    return _likelihoods(limited(overlap, _overlap_limit(gap)), below * (first - second))


def _overlap_limit(gap_mm: float) -> float:
    return COSTS.overlap_limit + COSTS.overlap_limit_each_mm * min(abs(gap_mm), _DEEP_MM)


def _likelihoods(overlap: float, order: float) -> Triple:
    (touching, apart), (on_top, below) = _costs(overlap), _costs(order)
    return touching + on_top - _HALF, touching + below - _HALF, apart


def _costs(odds: float) -> tuple[float, float]:
    """Of a thing with these log-odds, and of its opposite."""
    against = -either(0.0, -odds)
    return against - odds, against
