"""Keeps the winks' identities: which wink each new disc is, and what became of each wink that has none."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from tiddlycam.model.reading import Disc
from tiddlycam.referee.board import EDGE_MM, Board, Shift, Spot
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.odds import Option, cheapest, combinations, cost_of
from tiddlycam.rules import Fate, Position, Wink

_NEVER = 1e4
_WRONG_COLOUR, _WRONG_SIZE = 7.0, 2.5
_OUT_OF_THE_POT = 9.5
_PILE_MM, _MISREAD_MM = 24.0, 10.0
_POT_MISLEADS, _COLOUR_MISLEADS = 0.03, 0.15  # chances: a look into the pot is wrong, and its colour is
_MOST_OUTCOMES, _WITHIN = 6, 7.0


@dataclass(frozen=True)
class Outcome:
    board: Board
    shifts: tuple[Shift, ...]


def outcomes(
    board: Board, position: Position, diff: ObservationDiff, doubtful: frozenset[Wink]
) -> list[Option[Outcome]]:
    """`doubtful` holds winks that were only presumed to be in the pot."""
    return _Matching(board, position, diff, doubtful).outcomes()


class _Matching:
    def __init__(self, board: Board, position: Position, diff: ObservationDiff, doubtful: frozenset[Wink]) -> None:
        self.board, self.position, self.diff, self.doubtful = board, position, diff, doubtful
        self.staying = {wink: spot for wink, spot in board.spots.items() if spot.track in diff.discs}
        held = {spot.track for spot in self.staying.values()}
        self.spare = [disc for track, disc in diff.discs.items() if track not in held]
        self.fresh = [disc for disc in self.spare if disc.track not in board.strays]
        self.gone = [wink for wink, spot in board.spots.items() if spot.seen and wink not in self.staying]
        self.fates = {wink: self._fates(wink) for wink in board.spots if wink not in self.staying}

    def outcomes(self) -> list[Option[Outcome]]:
        colours = {disc.colour for disc in self.spare}
        winks = [wink for wink in self.position.winks() if wink in self.fates or wink.colour in colours]
        unmatched = [min(cost for cost, _ in self.fates.get(wink, [(0.0, None)])) for wink in winks]
        costs = np.full((len(self.spare), len(winks) + len(self.spare)), _NEVER)
        for row, disc in enumerate(self.spare):
            costs[row, : len(winks)] = [self._match(w, disc) - saved for w, saved in zip(winks, unmatched, strict=True)]
            costs[row, len(winks) + row] = self._stray(disc)
        best = list(zip(*linear_sum_assignment(costs), strict=True))
        assignments = [best]
        # The runner-up for each new disc: another wink, or no wink at all.
        for row, column in best if len(self.fresh) <= 4 else []:
            barred = costs.copy()
            barred[row, column] = _NEVER
            other = list(zip(*linear_sum_assignment(barred), strict=True))
            if other not in assignments and sum(barred[each] for each in other) < sum(costs[each] for each in best) + 4:
                assignments.append(other)
        found = [
            option
            for assignment in assignments
            for option in self._completed({winks[c]: self.spare[r] for r, c in assignment if c < len(winks)})
        ]
        return cheapest(found, _MOST_OUTCOMES, _WITHIN)

    def _stray(self, disc: Disc) -> float:
        if disc.track in self.board.strays:
            return 0.0
        belief = disc.chance * min(0.35 + disc.visible, 1)
        if self.diff.now.afresh:
            return 1 + 3 * belief
        put_down = disc.track not in self.diff.landed and self.diff.touch_at(disc.mm)
        return 1 + belief * (3.5 if put_down else 7 if self.gone and disc.track in self.diff.landed else 4.5)

    def _match(self, wink: Wink, disc: Disc) -> float:
        diff, spot = self.diff, self.board.spots.get(wink)
        if wink.colour is not disc.colour and wink not in self.gone:
            return _NEVER
        cost = _WRONG_COLOUR * (wink.colour is not disc.colour) + 2.5 * (disc.track in self.board.strays)
        cost += _WRONG_SIZE * (diff.size(wink) != disc.size) * min(0.3 + disc.visible, 1) + cost_of(disc.chance) / 2
        if spot is None:
            put_back = diff.table.layout.mat.inside_edge(disc.mm) < EDGE_MM and disc.track not in diff.landed
            cost += 3.5 * (put_back and wink in self.board.lost)
            return cost + (_OUT_OF_THE_POT if wink in self.position.potted - self.doubtful else 0.3)
        distance = math.dist(spot.mm, disc.mm)
        cost += 0.15 * math.log1p(distance / 3)
        touched = diff.touch_at(spot.mm) is not None
        if wink in self.staying:
            if spot.track in diff.covered:
                return cost + (1.5 if touched else 4)
            # What was taken for this wink may have been something else.
            return cost + 5 + 3 * diff.discs[spot.track].chance
        if spot.seen or distance < 8:
            return cost
        return cost + (1 if touched or self._disturbed(wink) or distance < _PILE_MM else 7.5)

    def _disturbed(self, wink: Wink) -> bool:
        mm = self.board.spots[wink].mm
        return any(math.dist(self.board.spots[other].mm, mm) < _PILE_MM for other in self.gone if other != wink)

    def _fates(self, wink: Wink) -> list[Option[Shift | None]]:
        """For a wink that no disc is matched to. None means that it is still there, out of sight."""
        diff, spot = self.diff, self.board.spots[wink]
        if not spot.seen and not self._disturbed(wink):
            return [(0.0, None)]
        buried = not spot.seen or wink in self.position.squopped
        showing = diff.exposed(wink, spot.mm, diff.discs.values() if buried else self.fresh)
        camouflaged = diff.exposed(wink, spot.mm, (d for d in diff.discs.values() if d.colour is wink.colour)) < 0.3
        reached = spot.seen and (diff.was_reached(spot.mm) or diff.was_blind)
        overlooked = 2.0 if diff.now.afresh or camouflaged else 6.0 if reached else 4.0
        unseen = min(0.1 + 9 * max(showing - 0.15, 0), overlooked)
        near = math.dist(spot.mm, diff.now.pot) < 300
        # A wink cannot fly out from under others that have not stirred.
        pinned = buried and diff.exposed(wink, spot.mm, (d for d in diff.discs.values() if d not in self.fresh)) < 0.6
        under = 0.8 * buried + 3.5 * pinned
        # The last is a wink out of sight in the field: under an arm, or leaning on the far side of the pot.
        options: list[Option[Shift | None]] = [
            (unseen, None),
            (1.0 + 1.3 * (not near) + under, Shift(wink, spot.mm, None, Fate.POT)),
            (2.3 + 0.8 * near + under, Shift(wink, spot.mm, None, Fate.OFF)),
            ((3.4 if diff.now.busy else 4.4) + under, Shift(wink, spot.mm, None)),
        ]
        for disc in self.fresh:
            room = diff.table.winks.diameter(disc.size) / 2 - diff.radius(wink)
            if room >= 0 and math.dist(disc.mm, spot.mm) > 2:
                with_pile = self._disturbed(wink) and math.dist(disc.mm, spot.mm) < 150
                cost = (
                    (1.0 if room else 2.5 if buried else 3.5) + (0.5 * spot.seen if with_pile else 2.5) + 3.5 * pinned
                )
                options.append((cost, Shift(wink, spot.mm, disc.mm, guessed=True)))
        return options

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
        for cost, fates in combinations((self.fates[wink] for wink in left), 3 * _MOST_OUTCOMES, _WITHIN + 3):
            placed = dict(spots)
            for wink, fate in zip(left, fates, strict=True):
                if mm := self.board.spots[wink].mm if fate is None else fate.destination:
                    placed[wink] = Spot(mm)
            shifts = (*moves, *filter(None, fates))
            potted = [shift.wink for shift in shifts if shift.fate is Fate.POT]
            lost = self.board.lost.union(shift.wink for shift in shifts if shift.fate is Fate.FIELD).difference(placed)
            board = Board(placed, strays, lost)
            found.append((base + cost + self._pot_cost(potted), Outcome(board, shifts)))
        return found

    def _has_cause(self, shift: Shift, moves: list[Shift], left: list[Wink]) -> bool:
        """A wink that nothing came near has not moved a little; it has been measured differently."""
        if shift.origin is None or shift.distance > _MISREAD_MM or self.diff.was_reached(shift.origin):
            return True
        ends = [end for other in moves if other.distance > _MISREAD_MM for end in (other.origin, other.destination)]
        ends += [
            self.board.spots[wink].mm
            for wink in left
            if wink in self.gone and self.diff.was_reached(self.board.spots[wink].mm)
        ]
        return any(end and math.dist(end, shift.origin) < 2 * _PILE_MM for end in ends)

    def _shift(self, wink: Wink, disc: Disc) -> Shift | None:
        spot = self.board.spots.get(wink)
        shift = Shift(wink, spot and spot.mm, disc.mm, landed=disc.track in self.diff.landed)
        if spot and not spot.seen:
            return replace(shift, guessed=True) if shift.distance > 1.5 else None
        still = 4.0 if self.diff.now.afresh else 0.8 if disc.visible > 0.5 else 2.0
        return shift if shift.distance > still else None

    def _pot_cost(self, potted: list[Wink]) -> float:
        seen = self.diff.now
        if seen.afresh:
            return 0.5 * len(potted)
        if not potted:
            return cost_of(1 - (1 - _POT_MISLEADS) * seen.pot_stirred)
        plainest = max(seen.in_pot.values(), default=0.0)
        alike = max(seen.in_pot.get(wink.colour, 0.0) for wink in potted) / plainest if plainest else 1.0
        shown = seen.pot_stirred * max(alike, _COLOUR_MISLEADS)
        return cost_of(max(shown, _POT_MISLEADS)) + (0.3 if self.diff.was_blind else 1.5) * (len(potted) - 1)
