"""Keeps the winks' identities: which wink each new disc is, and what became of each wink that has none."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from tiddlycam.model.reading import Disc
from tiddlycam.referee.board import EDGE_MM, JOG_MM, Board, Shift, Spot
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.odds import Option, cheapest, combinations, cost_of
from tiddlycam.rules import Fate, Position, Wink

# Numbers without a unit are costs; see odds.py.
_NEVER = 1e4
_RUNNER_UP, _MOST_FRESH = 4.0, 4  # another matching is kept if it costs less, and there are no more new discs

# Of calling a new disc no wink: the least, and more for a sure one, by how it arrived.
_STRAY, _STRAY_AFRESH, _STRAY_PUT_DOWN, _STRAY_APPEARED, _STRAY_LANDED = 1.0, 3.0, 3.5, 4.5, 7.0
_SLIVER_SHARE = 0.35  # of a whole disc's weight, for one that hardly shows

# Of taking a disc for a wink.
_WRONG_COLOUR, _WRONG_SIZE, _WAS_A_STRAY = 7.0, 2.5, 2.5
_COMES_BACK, _PUT_BACK_THOUGH_NEVER_OFF, _OUT_OF_THE_POT = 0.3, 3.5, 9.5
_FURTHER = 0.15  # for each e-fold of the distance, so that of two like winks the nearer is taken
_COVERED_AND_TOUCHED, _COVERED = 1.5, 4.0  # its old disc has not been checked
_STILL_SHOWS, _SURELY_STILL_SHOWS = 5.0, 3.0  # its old disc was something else
_UNBURIED, _UNBURIED_BY_NOTHING = 1.0, 7.5

# Of each end for a wink that has no disc. The second of a pair is for one that lay far from the pot.
_POTTED, _OFF = (1.0, 2.3), (3.1, 2.3)
_UNDER_AN_ARM, _LOST = 3.4, 4.4
_FROM_UNDER, _FROM_UNDER_STILL_WINKS = 0.8, 3.5
_HIDDEN, _IN_PLAIN_VIEW = 0.1, 9.0  # it is where it was; the second is for each whole face that should show
_OVERLOOKED_EASILY, _OVERLOOKED, _OVERLOOKED_THOUGH_REACHED = 2.0, 4.0, 6.0  # the most that this costs
_UNDER_A_LARGER, _UNDER_ITS_OWN_SIZE_AGAIN, _UNDER_ITS_OWN_SIZE = 1.0, 2.5, 3.5
_SUNK_IN_ITS_PILE, _TRAVELLED_ALONE = 0.5, 2.5
_SLID_RIGHT_UNDER = 4.5  # of a wink that was only jogged: so deep a sub, from clear of it, would have pushed it away
_ANOTHER_POT, _ANOTHER_UNSEEN_POT, _POT_WHILE_AWAY = 1.5, 0.3, 0.5
_STIRRED_AGAIN = 1.5  # a further change in the pot, with no wink to account for it
_UNNOTICED_SHARE, _CAMOUFLAGED_SHARE, _PINNED_SHARE = 0.15, 0.3, 0.6  # of a face, showing

_PILE_MM, _MISREAD_MM, _RESURFACED_MM = 24.0, 10.0, 8.0
_NEAR_THE_POT_MM, _GROMP_MM = 300.0, 150.0
_STILL_MM, _HALF_HIDDEN_STILL_MM, _HIDDEN_STILL_MM, _AFRESH_STILL_MM = 0.8, 2.0, 1.5, 4.0
_POT_MISLEADS, _COLOUR_MISLEADS = 0.03, 0.15  # chances: a look into the pot is wrong, and its colour is
_CAMOUFLAGED_IN_THE_POT = 0.6  # tempers a small chance, since a wink on its own colour may not show at all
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
        for row, column in best if len(self.fresh) <= _MOST_FRESH else []:
            barred = costs.copy()
            barred[row, column] = _NEVER
            other = list(zip(*linear_sum_assignment(barred), strict=True))
            more = sum(barred[each] for each in other) - sum(costs[each] for each in best)
            if other not in assignments and more < _RUNNER_UP:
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
        belief = disc.chance * _weight(disc)
        if self.diff.now.afresh:
            return _STRAY + _STRAY_AFRESH * belief
        if disc.track in self.diff.landed:
            return _STRAY + belief * (_STRAY_LANDED if self.gone else _STRAY_APPEARED)
        return _STRAY + belief * (_STRAY_PUT_DOWN if self.diff.touch_at(disc.mm) else _STRAY_APPEARED)

    def _match(self, wink: Wink, disc: Disc) -> float:
        diff, spot = self.diff, self.board.spots.get(wink)
        if wink.colour is not disc.colour and wink not in self.gone:
            return _NEVER
        cost = _WRONG_COLOUR * disc.chance * (wink.colour is not disc.colour)
        cost += _WAS_A_STRAY * (disc.track in self.board.strays)
        cost += _WRONG_SIZE * (diff.size(wink) != disc.size) * _weight(disc) + cost_of(disc.chance) / 2
        if spot is None:
            put_back = diff.table.layout.mat.inside_edge(disc.mm) < EDGE_MM and disc.track not in diff.landed
            cost += _PUT_BACK_THOUGH_NEVER_OFF * (put_back and wink in self.board.lost)
            return cost + (_OUT_OF_THE_POT if wink in self.position.potted - self.doubtful else _COMES_BACK)
        distance = math.dist(spot.mm, disc.mm)
        cost += _FURTHER * math.log1p(distance / JOG_MM)
        touched = diff.touch_at(spot.mm) is not None
        if wink in self.staying:
            if spot.track in diff.covered:
                return cost + (_COVERED_AND_TOUCHED if touched else _COVERED)
            return cost + _STILL_SHOWS + _SURELY_STILL_SHOWS * diff.discs[spot.track].chance
        if spot.seen or distance < _RESURFACED_MM:
            return cost
        stirred = touched or self._disturbed(wink) or distance < _PILE_MM
        return cost + (_UNBURIED if stirred else _UNBURIED_BY_NOTHING)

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
        alike = (disc for disc in diff.discs.values() if disc.colour is wink.colour)
        easily = diff.now.afresh or diff.exposed(wink, spot.mm, alike) < _CAMOUFLAGED_SHARE
        reached = spot.seen and (diff.was_reached(spot.mm) or diff.was_blind)
        overlooked = _OVERLOOKED_EASILY if easily else _OVERLOOKED_THOUGH_REACHED if reached else _OVERLOOKED
        unseen = min(_HIDDEN + _IN_PLAIN_VIEW * max(showing - _UNNOTICED_SHARE, 0), overlooked)
        far = math.dist(spot.mm, diff.now.pot) >= _NEAR_THE_POT_MM
        # A wink cannot fly out from under others that have not stirred.
        still = (disc for disc in diff.discs.values() if disc not in self.fresh)
        pinned = _FROM_UNDER_STILL_WINKS * (buried and diff.exposed(wink, spot.mm, still) < _PINNED_SHARE)
        under = _FROM_UNDER * buried + pinned
        # The last is a wink out of sight in the field: under an arm, or leaning on the far side of the pot.
        options: list[Option[Shift | None]] = [
            (unseen, None),
            (_POTTED[far] + under, Shift(wink, spot.mm, None, Fate.POT)),
            (_OFF[far] + under, Shift(wink, spot.mm, None, Fate.OFF)),
            ((_UNDER_AN_ARM if diff.now.busy else _LOST) + under, Shift(wink, spot.mm, None)),
        ]
        for disc in self.fresh:
            room = diff.table.winks.diameter(disc.size) / 2 - diff.radius(wink)
            if room >= 0 and math.dist(disc.mm, spot.mm) > _HALF_HIDDEN_STILL_MM:
                with_pile = self._disturbed(wink) and math.dist(disc.mm, spot.mm) < _GROMP_MM
                cost = _UNDER_A_LARGER if room else _UNDER_ITS_OWN_SIZE_AGAIN if buried else _UNDER_ITS_OWN_SIZE
                cost += (_SUNK_IN_ITS_PILE * spot.seen if with_pile else _TRAVELLED_ALONE) + pinned
                cost += _SLID_RIGHT_UNDER * (math.dist(disc.mm, spot.mm) > _PILE_MM and self._lay_there(disc))
                options.append((cost, Shift(wink, spot.mm, disc.mm, guessed=True)))
        return options

    def _lay_there(self, disc: Disc) -> bool:
        places = (self.board.spots[wink].mm for wink in self.gone if wink.colour is disc.colour)
        return any(math.dist(mm, disc.mm) < JOG_MM for mm in places)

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
            return replace(shift, guessed=True) if shift.distance > _HIDDEN_STILL_MM else None
        still = _AFRESH_STILL_MM if self.diff.now.afresh else _STILL_MM if disc.visible > 0.5 else _HALF_HIDDEN_STILL_MM
        return shift if shift.distance > still else None

    def _pot_cost(self, potted: list[Wink]) -> float:
        seen = self.diff.now
        if seen.afresh:
            return _POT_WHILE_AWAY * len(potted)
        if not potted:
            return cost_of(1 - (1 - _POT_MISLEADS) * seen.pot_stirred)
        plainest = max(seen.in_pot.values(), default=0.0)
        alike = max(seen.in_pot.get(wink.colour, 0.0) for wink in potted) / plainest if plainest else 1.0
        # With no change, the plainest colour is the one that would hardly have shown.
        shown = max(seen.pot_stirred, _CAMOUFLAGED_IN_THE_POT * math.sqrt(seen.pot_stirred)) * max(
            alike, _COLOUR_MISLEADS
        )
        another = _ANOTHER_UNSEEN_POT if self.diff.was_blind else _ANOTHER_POT
        unseen, unexplained = max(len(potted) - max(seen.drops, 1), 0), max(seen.drops - len(potted), 0)
        return cost_of(max(shown, _POT_MISLEADS)) + another * unseen + _STIRRED_AGAIN * unexplained


def _weight(disc: Disc) -> float:
    return min(_SLIVER_SHARE + disc.visible, 1)
