"""Keeps the winks' identities: which wink each new disc is, and what became of each wink that has none."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
from scipy.optimize import linear_sum_assignment

from tiddlycam.model.lens import Point
from tiddlycam.model.reading import Disc
from tiddlycam.referee.cost_arithmetic import Option, cheapest, combinations, cost_of, either
from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import colours_of
from tiddlycam.referee.placement import EDGE_MM, JOG_MM, PILE_MM, Placement, PotTop, Shift, Spot
from tiddlycam.rules import Colour, Fate, Position, Wink

_BARRED_COST = 1e4
_RUNNER_UP_WIDTH = 6.0  # another matching is kept if it costs less than this much more
_MOST_FRESH = 7  # new discs; with more, only the likeliest matching is kept
_MOST_OUTCOMES = 6
_OUTCOME_WIDTH = 8.0
_MOST_PILES = 2  # that a wink may have slid under
_CANNOT_TELL = 0.5  # the chance of a drop, from a look into the pot

# Shares of a wink's face.
_SLIVER_SHARE = 0.35  # a disc that hardly shows still counts for this much
_UNNOTICED_SHARE = 0.15
_CAMOUFLAGED_SHARE = 0.3
_PINNED_SHARE = 0.6

_MISREAD_MM = 10.0
_RESURFACED_MM = 8.0
_NEAR_THE_POT_MM = 300.0
_GROMP_MM = 150.0
_GLARE_MM = 100.0
# A wink whose disc has moved less than this has only been measured again.
_STILL_MM = 0.8
_HALF_HIDDEN_STILL_MM = 2.0
_HIDDEN_STILL_MM = 1.5
_AFRESH_STILL_MM = 4.0


@dataclass(frozen=True)
class Outcome:
    placement: Placement
    shifts: tuple[Shift, ...]

    @property
    def potted(self) -> list[Wink]:
        return _potted(self.shifts)


def outcomes(
    placement: Placement, position: Position, diff: ObservationDiff, doubtful: frozenset[Wink]
) -> list[Option[Outcome]]:
    """`doubtful` holds winks that were only presumed to be in the pot."""
    return _Matching(placement, position, diff, doubtful).outcomes()


class _Matching:
    def __init__(
        self, placement: Placement, position: Position, diff: ObservationDiff, doubtful: frozenset[Wink]
    ) -> None:
        self.placement, self.position, self.diff, self.doubtful = placement, position, diff, doubtful
        self.staying = {wink: spot for wink, spot in placement.spots.items() if spot.track in diff.discs}
        held = {spot.track for spot in self.staying.values()}
        self.spare = [disc for track, disc in diff.discs.items() if track not in held]
        self.fresh = [disc for disc in self.spare if disc.track not in placement.strays]
        self.new_tracks = {disc.track for disc in self.fresh}
        self.gone = [wink for wink, spot in placement.spots.items() if spot.seen and wink not in self.staying]
        self.fates = {wink: self._fates(wink) for wink in placement.spots if wink not in self.staying}

    def outcomes(self) -> list[Option[Outcome]]:
        colours = {disc.colour for disc in self.spare}
        winks = [wink for wink in self.position.winks() if wink in self.fates or wink.colour in colours]
        unmatched = [min(cost for cost, _ in self.fates.get(wink, [(0.0, None)])) for wink in winks]
        costs = np.full((len(self.spare), len(winks) + len(self.spare)), _BARRED_COST)
        for row, disc in enumerate(self.spare):
            costs[row, : len(winks)] = [self._match(w, disc) - saved for w, saved in zip(winks, unmatched, strict=True)]
            costs[row, len(winks) + row] = self._stray(disc)
        best = list(zip(*linear_sum_assignment(costs), strict=True))
        assignments = [best]
        # The runner-up for each new disc: another wink, or no wink at all.
        bars = [(row, bar) for row, column in best for bar in (column, slice(len(winks)))]
        for row, bar in bars if len(self.fresh) <= _MOST_FRESH else []:
            barred = costs.copy()
            barred[row, bar] = _BARRED_COST
            other = list(zip(*linear_sum_assignment(barred), strict=True))
            more = sum(barred[each] for each in other) - sum(costs[each] for each in best)
            if other not in assignments and more < _RUNNER_UP_WIDTH:
                assignments.append(other)
        found = [
            option
            for assignment in assignments
            for option in self._completed({winks[c]: self.spare[r] for r, c in assignment if c < len(winks)})
        ]
        return cheapest(found, _MOST_OUTCOMES, _OUTCOME_WIDTH, lambda outcome: colours_of(outcome.potted))

    def _stray(self, disc: Disc) -> float:
        if disc.track in self.placement.strays:
            return 0.0
        belief = disc.chance * _weight(disc)
        if self.diff.now.afresh:
            return COSTS.stray + COSTS.stray_afresh * belief
        if disc.track in self.diff.landed:
            return COSTS.stray + belief * (COSTS.stray_landed if self.gone else COSTS.stray_appeared)
        return COSTS.stray + belief * (COSTS.stray_put_down if self.diff.touch_at(disc.mm) else COSTS.stray_appeared)

    def _match(self, wink: Wink, disc: Disc) -> float:
        diff, spot = self.diff, self.placement.spots.get(wink)
        if wink.colour is not disc.colour and wink not in self.gone:
            return _BARRED_COST
        cost = COSTS.wrong_colour * disc.chance * (wink.colour is not disc.colour)
        cost += COSTS.was_a_stray * (disc.track in self.placement.strays)
        cost += COSTS.wrong_size * (diff.size(wink) != disc.size) * _weight(disc) + COSTS.faint_disc * cost_of(
            disc.chance
        )
        if spot is None:
            put_back = diff.table.layout.mat.inside_edge(disc.mm) < EDGE_MM and disc.track not in diff.landed
            cost += COSTS.put_back_though_never_off * (put_back and wink in self.placement.lost)
            return cost + (COSTS.out_of_the_pot if wink in self.position.potted - self.doubtful else COSTS.comes_back)
        distance = math.dist(spot.mm, disc.mm)
        cost += COSTS.further * math.log1p(distance / JOG_MM)
        cost += COSTS.coincidence * (distance > PILE_MM and self._like_lay_at(disc))
        touched = diff.touch_at(spot.mm) is not None
        if wink in self.staying:
            if spot.track in diff.covered:
                return cost + (COSTS.covered_and_touched if touched else COSTS.covered)
            old = diff.discs[spot.track]
            return cost + COSTS.still_shows + COSTS.plainly_still_shows * old.chance * min(2 * old.visible, 1)
        if spot.seen or distance < _RESURFACED_MM:
            return cost
        stirred = touched or self._disturbed(wink) or distance < PILE_MM
        return cost + (COSTS.unburied if stirred else COSTS.unburied_by_nothing)

    def _like_lay_at(self, disc: Disc) -> bool:
        alike = (wink for wink in self.gone if wink.colour is disc.colour and self.diff.size(wink) == disc.size)
        return any(math.dist(self.placement.spots[wink].mm, disc.mm) < JOG_MM for wink in alike)

    def _disturbed(self, wink: Wink) -> bool:
        mm = self.placement.spots[wink].mm
        return any(math.dist(self.placement.spots[other].mm, mm) < PILE_MM for other in self.gone if other != wink)

    def _fates(self, wink: Wink) -> list[Option[Shift | None]]:
        """For a wink that no disc is matched to. None means that it is still there, out of sight."""
        diff, spot = self.diff, self.placement.spots[wink]
        buried = not spot.seen or wink in self.position.squopped
        showing = diff.exposed(wink, spot.mm, diff.discs.values() if buried else self.fresh)
        if not spot.seen and not self._disturbed(wink):
            missed = showing > _PINNED_SHARE
            still: list[Option[Shift | None]] = [(COSTS.still_overlooked * missed, None)]
            if diff.now.drops and (missed or diff.touch_at(spot.mm)):
                cost = COSTS.potted_from_far + COSTS.from_under_still_winks * (not missed)
                still.append((cost, Shift(wink, spot.mm, None, Fate.POT)))
            return still
        alike = (disc for disc in diff.discs.values() if disc.colour is wink.colour)
        easily = diff.now.afresh or diff.exposed(wink, spot.mm, alike) < _CAMOUFLAGED_SHARE
        reached = spot.seen and (diff.was_reached(spot.mm) or diff.was_blind)
        overlooked = (
            COSTS.overlooked_easily if easily else COSTS.overlooked_though_reached if reached else COSTS.overlooked
        )
        unseen = min(COSTS.hidden + COSTS.in_plain_view * max(showing - _UNNOTICED_SHARE, 0), overlooked)
        if any(disc.washout and math.dist(disc.mm, spot.mm) < _GLARE_MM for disc in diff.discs.values()):
            unseen = max(unseen - COSTS.washed_out, min(unseen, COSTS.hidden))
        far = math.dist(spot.mm, diff.now.pot) >= _NEAR_THE_POT_MM
        # A wink cannot fly out from under others that have not stirred.
        unmoved = (disc for track, disc in diff.discs.items() if track not in self.new_tracks)
        pinned = COSTS.from_under_still_winks * (buried and diff.exposed(wink, spot.mm, unmoved) < _PINNED_SHARE)
        under = COSTS.from_under * buried + pinned + COSTS.gone_unreached * (spot.seen and not reached)
        # The last is a wink out of sight in the field: under an arm, or leaning on the far side of the pot.
        options: list[Option[Shift | None]] = [
            (unseen, None),
            ((COSTS.potted_from_far if far else COSTS.potted_from_near) + under, Shift(wink, spot.mm, None, Fate.POT)),
            ((COSTS.off_from_far if far else COSTS.off_from_near) + under, Shift(wink, spot.mm, None, Fate.OFF)),
            ((COSTS.under_an_arm if diff.now.busy else COSTS.lost) + under, Shift(wink, spot.mm, None)),
        ]
        for disc in self.fresh:
            room = diff.table.winks.diameter(disc.size) / 2 - diff.radius(wink)
            if room >= 0 and math.dist(disc.mm, spot.mm) > _HALF_HIDDEN_STILL_MM:
                with_pile = self._disturbed(wink) and math.dist(disc.mm, spot.mm) < _GROMP_MM
                cost = (
                    COSTS.under_a_larger
                    if room
                    else COSTS.under_its_own_size_again
                    if buried
                    else COSTS.under_its_own_size
                )
                cost += (COSTS.sunk_in_its_pile * spot.seen if with_pile else COSTS.travelled_alone) + pinned
                options.append((cost, Shift(wink, spot.mm, disc.mm, guessed=True)))
        for end in self._with_its_pile(wink):
            if (showing := diff.exposed(wink, end, diff.discs.values())) < _PINNED_SHARE:
                cost = COSTS.carried_along + COSTS.in_plain_view * max(showing - _UNNOTICED_SHARE, 0)
                options.append((cost + pinned, Shift(wink, spot.mm, end, guessed=True)))
        if reached and not buried:
            piled = (disc.mm for disc in diff.discs.values() if disc.visible < _PINNED_SHARE)
            ends = sorted((mm for mm in piled if math.dist(mm, spot.mm) > PILE_MM), key=partial(math.dist, spot.mm))
            others = (mm for mm in ends if math.dist(mm, ends[0]) > 2 * PILE_MM)
            for end in (*ends[:1], *islice(others, _MOST_PILES - 1)):
                options.append((COSTS.under_a_still_pile, Shift(wink, spot.mm, end, guessed=True)))
        return options

    def _with_its_pile(self, wink: Wink) -> Iterator[Point]:
        """Where a wink would be, had it gone as far as one of its pile may have."""
        (x, y), ends = self.placement.spots[wink].mm, list[Point]()
        for other in self.gone:
            start = self.placement.spots[other].mm
            if other != wink and math.dist(start, (x, y)) < self.diff.radius(wink) + self.diff.radius(other):
                for disc in self.fresh:
                    end = x + disc.mm[0] - start[0], y + disc.mm[1] - start[1]
                    alike = disc.colour is other.colour and disc.size == self.diff.size(other)
                    new = all(math.dist(end, each) > JOG_MM for each in ((x, y), *ends))
                    if alike and new and math.dist(start, disc.mm) < _GROMP_MM:
                        ends.append(end)
                        yield end

    def _completed(self, matched: dict[Wink, Disc]) -> list[Option[Outcome]]:
        diff, taken = self.diff, {disc.track for disc in matched.values()}
        base = sum(self._match(wink, disc) for wink, disc in matched.items())
        base += sum(self._stray(disc) for disc in self.spare if disc.track not in taken)
        spots = self.staying | {w: Spot.of(d) for w, d in matched.items()}
        moves = [shift for wink, disc in matched.items() if (shift := self._shift(wink, disc))]
        left = [wink for wink in self.fates if wink not in matched]
        moves = [shift for shift in moves if shift.guessed or self._has_cause(shift, moves, left)]
        strays = frozenset(diff.discs) - {spot.track for spot in spots.values()}
        found = []
        choices = (self.fates[wink] for wink in left)
        for cost, fates in combinations(choices, 2 * _MOST_OUTCOMES, _OUTCOME_WIDTH, lambda each: (*_potted(each),)):
            placed = dict(spots)
            for wink, fate in zip(left, fates, strict=True):
                if mm := self.placement.spots[wink].mm if fate is None else fate.destination:
                    placed[wink] = Spot(mm)
            shifts = (*moves, *filter(None, fates))
            potted = _potted(fates)
            lost = self.placement.lost.union(shift.wink for shift in shifts if shift.fate is Fate.FIELD).difference(
                placed
            )
            left_from = self.placement.left_from | {s.wink: s.origin for s in shifts if s.origin and not s.destination}
            placement = Placement(placed, strays, lost, left_from, self._pot_top(potted))
            found.append((base + cost + self._pot_cost(potted), Outcome(placement, shifts)))
        return found

    def _has_cause(self, shift: Shift, moves: list[Shift], left: list[Wink]) -> bool:
        """A wink that nothing came near has not moved a little; it has been measured differently."""
        if shift.origin is None or shift.distance > _MISREAD_MM or self.diff.was_reached(shift.origin):
            return True
        ends = [end for other in moves if other.distance > _MISREAD_MM for end in (other.origin, other.destination)]
        ends += [
            self.placement.spots[wink].mm
            for wink in left
            if wink in self.gone and self.diff.was_reached(self.placement.spots[wink].mm)
        ]
        return any(end and math.dist(end, shift.origin) < 2 * PILE_MM for end in ends)

    def _shift(self, wink: Wink, disc: Disc) -> Shift | None:
        spot, at = self.placement.spots.get(wink), self.diff.landed.get(disc.track)
        shift = Shift(wink, spot and spot.mm, disc.mm, landed=at is not None, at=at)
        if spot and not spot.seen:
            return replace(shift, guessed=True) if shift.distance > _HIDDEN_STILL_MM else None
        still = _AFRESH_STILL_MM if self.diff.now.afresh else _STILL_MM if disc.visible > 0.5 else _HALF_HIDDEN_STILL_MM
        return shift if shift.distance > still else None

    def _pot_top(self, potted: list[Wink]) -> PotTop:
        old = self.placement.pot
        return PotTop(frozenset(colours_of(potted))) if potted else old._replace(shown=self.diff.pot_shows or old.shown)

    @cached_property
    def _on_top(self) -> frozenset[Colour]:
        """In a game that was joined, any colour in the pot may be."""
        return self.placement.pot.colours or frozenset(colours_of(self.position.potted))

    @cached_property
    def _top_cost(self) -> float:
        """Of the colour that a still pot shows."""
        shown, before = self.diff.pot_shows, self.placement.pot.shown
        if shown is None or shown in (before, self.diff.pot_colour, *self._on_top) or self.diff.pot_colour is None:
            return 0.0
        return COSTS.pot_shows_another + COSTS.pot_shows_none_potted * (not self.position.in_pot(shown))

    def _pot_cost(self, potted: list[Wink]) -> float:
        seen = self.diff.now
        if seen.afresh:
            return COSTS.pot_while_away * len(potted)
        if not potted:
            return (
                either(cost_of(1 - seen.pot_stirred), COSTS.pot_misleads + cost_of(seen.pot_stirred)) + self._top_cost
            )
        plainest = max(seen.in_pot.values(), default=0.0)
        alike = max(seen.in_pot.get(wink.colour, 0.0) for wink in potted) / plainest if plainest else 1.0
        camouflaged = self._on_top.issuperset(colours_of(potted))
        slight = max(cost_of(seen.pot_stirred / _CANNOT_TELL), 0.0)
        shown = (COSTS.pot_trust_if_camouflaged if camouflaged else COSTS.pot_trust) * slight
        shown += COSTS.pot_hardly_stirs * (not camouflaged and plainest > 0 and not seen.drops)
        shown += min(cost_of(alike), COSTS.pot_colour_misleads)
        another = COSTS.another_unseen_pot if self.diff.was_blind else COSTS.another_pot
        unseen, unexplained = max(len(potted) - max(seen.drops, 1), 0), max(seen.drops - len(potted), 0)
        return min(shown, COSTS.pot_unseen) + another * unseen + COSTS.stirred_again * unexplained


def _potted(shifts: Iterable[Shift | None]) -> list[Wink]:
    return [shift.wink for shift in shifts if shift and shift.fate is Fate.POT]


def _weight(disc: Disc) -> float:
    return min(_SLIVER_SHARE + disc.visible, 1)
