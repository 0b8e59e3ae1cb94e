"""Sorts the winks that moved into events, and weighs each event as a shot and as handling."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tiddlycam.referee.board import BASELINE_SLACK_MM, EDGE_MM, JOG_MM, TIP_MM, Board, Shift
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.referee.odds import Option
from tiddlycam.rules import Fate, Rules, Wink

_CONTACT_MM = 40.0  # a wink that starts or lands this near another may have moved it, through a pile
_ADJUSTED_MM, _RIGHTED_MM = 100.0, 25.0  # how far a hand moves a wink along the edge, and one that leans on the pot
_OVERLAP_MM, _CROWDED_MM = -0.3, 2.5  # gaps between rims

# The rest are costs; see odds.py. Of a wink found at the edge, where a hand did or did not rest:
_STAYED_ON_THOUGH_TOUCHED, _WENT_OFF_UNTOUCHED = 2.5, 1.5

# Of saying that a wink was played.
_ONLY_REACHED, _NO_HAND_NEAR = 0.6, 2.2
_HARDLY_MOVED, _A_PLAIN_MOVE_MM = 2.0, 4.0
_PLAYED_BUT_CARRIED, _PLAYED_WHILE_AWAY, _PLAYED_FROM_A_PARTED_PILE, _PLAYED_INSTEAD_OF_PUT_BACK = 2.5, 2.0, 2.5, 3.0
_LANDED_FROM_NOWHERE, _APPEARED_FROM_NOWHERE = 1.0, 5.0

# Of saying that it was handled.
_MISREAD, _JOGGED_BY_A_PLAYER, _JOGGED = 0.7, 2.4, 0.3
_IN_FLIGHT = 3.0  # a hand does not throw winks
_SENT_HOME, _PUT_BACK_ELSEWHERE, _PUT_DOWN_ELSEWHERE = 0.3, 2.0, 3.0
_DROPPED_IN_THE_POT, _TAKEN_AWAY = 8.0, 6.0
_ADJUSTED, _CARRIED, _MOVED_FOR_NO_REASON = 3.0, 5.0, 7.5


@dataclass(frozen=True)
class Event:
    """Winks that could all have been moved by one shot."""

    shifts: tuple[Shift, ...]

    @property
    def is_slight(self) -> bool:
        return all(shift.distance < (3 * JOG_MM if shift.guessed else JOG_MM) for shift in self.shifts)

    def pots_apart(self) -> list[Event]:
        """A pot earns another shot, which may be played at once from beside the first."""
        pots = [Event((shift,)) for shift in self.shifts if shift.fate is Fate.POT]
        rest = Event(tuple(shift for shift in self.shifts if shift.fate is not Fate.POT))
        return [self] if not pots else [*pots, rest] if rest.shifts else pots

    def at(self, diff: ObservationDiff) -> float | None:
        """When a hand last rested on it."""
        return max((touch.until for shift in self.shifts if (touch := diff.touch_at(shift.origin))), default=None)


def events(shifts: tuple[Shift, ...], *, apart: bool = False) -> list[Event]:
    """With `apart`, each wink that went far was played by a shot of its own."""
    groups: list[list[Shift]] = []
    for shift in sorted(shifts, key=lambda shift: shift.distance <= _CONTACT_MM) if apart else shifts:
        linked = [group for group in groups if any(_linked(shift, other) for other in group)]
        linked = linked[: shift.distance <= _CONTACT_MM] if apart else linked
        groups = [group for group in groups if group not in linked]
        groups.append([other for group in linked for other in group] + [shift])
    return [Event(tuple(group)) for group in groups]


def _linked(first: Shift, second: Shift) -> bool:
    ends = ((first.origin, second.origin), (first.destination, second.origin), (first.origin, second.destination))
    return any(a and b and math.dist(a, b) < _CONTACT_MM for a, b in ends)


def fates(shift: Shift, hypothesis: Hypothesis, diff: ObservationDiff) -> list[Option[Fate]]:
    """What a shot did to a wink, from where it ended."""
    mat, end = diff.table.layout.mat, shift.destination
    if end is None:
        return [(0.0, shift.fate)]
    if shift.wink not in hypothesis.game.position.field:
        home = shift.origin if shift.origin and diff.in_corner(shift.origin) else end
        if mat.behind_baseline(end) > min(mat.behind_baseline(home), 0) - BASELINE_SLACK_MM and diff.in_corner(end):
            return [(0.0, Fate.HOME)]
    elif mat.behind_baseline(end) > BASELINE_SLACK_MM or mat.inside_edge(end) < 0:
        return [(0.0, Fate.OFF)]
    at_the_edge = mat.inside_edge(end) < EDGE_MM and hypothesis.game.rules is Rules.TOURNAMENT
    if at_the_edge and not shift.landed and shift.distance > 2 * TIP_MM:
        # It may have gone off and been put back before the table ever settled.
        if diff.touch_at(end):
            return [(0.0, Fate.OFF), (_STAYED_ON_THOUGH_TOUCHED, Fate.FIELD)]
        return [(0.0, Fate.FIELD), (_WENT_OFF_UNTOUCHED, Fate.OFF)]
    return [(0.0, Fate.FIELD)]


def players(event: Event, hypothesis: Hypothesis, diff: ObservationDiff) -> list[Option[Wink]]:
    """The winks that may have been played, before asking whose turn it was."""
    position, options = hypothesis.game.position, []
    for shift in event.shifts:
        cost = _touch_cost(shift, diff) + _PLAYED_BUT_CARRIED * _was_carried(shift, diff)
        cost += _HARDLY_MOVED * max(1 - shift.distance / _A_PLAIN_MOVE_MM, 0)
        if diff.now.afresh and not diff.was_blind:
            cost += _PLAYED_WHILE_AWAY
        if shift.origin is None:
            cost += _LANDED_FROM_NOWHERE if shift.landed else _APPEARED_FROM_NOWHERE
        if hypothesis.game.finished and _in_a_pile(shift, hypothesis.board, diff):
            cost += _PLAYED_FROM_A_PARTED_PILE
        options.append((cost + _PLAYED_INSTEAD_OF_PUT_BACK * (shift.wink in hypothesis.put_back), shift.wink))
    moved = {shift.wink for shift in event.shifts}
    # In a boondock or a lunch, the wink played may hardly stir.
    for upper in sorted({upper for upper, lower in position.squops if lower in moved} - moved):
        if spot := hypothesis.board.spots.get(upper):
            options.append((_HARDLY_MOVED + _touch_cost(Shift(upper, spot.mm, spot.mm), diff), upper))
    return options


def handling(event: Event, hypothesis: Hypothesis, diff: ObservationDiff) -> float:
    """The cost of saying that nobody played these winks."""
    if event.is_slight:
        reached = any(diff.was_reached(shift.origin) for shift in event.shifts)
        return _JOGGED_BY_A_PLAYER if reached and not hypothesis.game.finished else _MISREAD
    return sum(_handled(shift, hypothesis, diff) for shift in event.shifts)


def _handled(shift: Shift, hypothesis: Hypothesis, diff: ObservationDiff) -> float:
    mat, position = diff.table.layout.mat, hypothesis.game.position
    start, end = shift.origin, shift.destination
    flight = _IN_FLIGHT * shift.landed
    if shift.distance < JOG_MM:
        return _JOGGED
    if shift.wink in hypothesis.put_back:
        return 0.0 if end and math.dist(end, hypothesis.put_back[shift.wink]) < TIP_MM else _PUT_BACK_ELSEWHERE
    if end is None:
        return _DROPPED_IN_THE_POT if shift.fate is Fate.POT else _TAKEN_AWAY
    if shift.wink not in position.field and diff.in_corner(end):
        return _SENT_HOME + flight
    if start is None:
        expected = mat.inside_edge(end) < 2 * EDGE_MM or shift.wink in hypothesis.board.lost
        expected |= hypothesis.game.rules is Rules.FAMILY  # it goes back to where it was played from
        return flight / 2 + (0.0 if expected or diff.in_corner(end) else _PUT_DOWN_ELSEWHERE)
    if shift.wink in position.field and (mat.behind_baseline(start) > BASELINE_SLACK_MM or mat.inside_edge(start) < 0):
        return flight
    if (
        hypothesis.game.finished
        and _in_a_pile(shift, hypothesis.board, diff, margin=_CROWDED_MM)
        and shift.distance < 2 * TIP_MM
    ):
        return flight / 2
    leaning = math.dist(start, diff.now.pot) < diff.table.layout.pot.top_mm / 2 + diff.radius(shift.wink)
    adjusted = max(mat.inside_edge(start), mat.inside_edge(end)) < EDGE_MM and shift.distance < _ADJUSTED_MM
    if (leaning and shift.distance < _RIGHTED_MM) or adjusted:
        return _ADJUSTED + flight
    return (_CARRIED if _was_carried(shift, diff) else _MOVED_FOR_NO_REASON) + flight


def _touch_cost(shift: Shift, diff: ObservationDiff) -> float:
    if diff.touch_at(shift.origin):
        return 0.0
    return _ONLY_REACHED if diff.was_blind or diff.was_reached(shift.origin) else _NO_HAND_NEAR


def _was_carried(shift: Shift, diff: ObservationDiff) -> bool:
    """A hand rested at both ends, and the wink was not seen to land. At the edge, that is a wink put back."""
    if shift.landed or not shift.destination or shift.distance < 2 * TIP_MM:
        return False
    at_the_edge = diff.table.layout.mat.inside_edge(shift.destination) < EDGE_MM
    return bool(diff.touch_at(shift.destination)) and (not at_the_edge or diff.in_corner(shift.destination))


def _in_a_pile(shift: Shift, board: Board, diff: ObservationDiff, margin: float = _OVERLAP_MM) -> bool:
    return any(
        shift.origin and math.dist(shift.origin, spot.mm) < diff.radius(shift.wink) + diff.radius(wink) + margin
        for wink, spot in board.spots.items()
        if wink != shift.wink
    )
