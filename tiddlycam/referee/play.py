"""Explains a change during play as shots, with any passes before them, or as handling."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tiddlycam.referee.amend import Pair, amended
from tiddlycam.referee.bell import rung
from tiddlycam.referee.board import JOG_MM, Shift
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.events import Event, events, fates, handling, players
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.referee.matching import Outcome
from tiddlycam.referee.odds import cheapest, combinations
from tiddlycam.referee.squops import measures
from tiddlycam.referee.turns import freed, turns, unruly
from tiddlycam.rules import Change, Colour, Fate, IllegalMove, Position, SetWinks, Shot, Wink

_ANOTHER_SHOT = 1.5  # in the same observation
_NO_CAUSE = 4.5  # a wink moved by a shot that came nowhere near it
_NOT_PUT_BACK = 2.5
_SLIGHT_MOVE, _OUT_OF_ORDER = 0.5, 2.0  # a misreading elsewhere, and events in another order than the hands suggest
_FOUL, _STILL_AT_HOME, _ILLEGAL_HANDLING = 3.0, 2.0, 3.0
_MOST_EVENTS, _MOST_UNSEEN_EVENTS = 4, 16
_KEPT, _WITHIN, _ORDERS_KEPT, _FATES_KEPT, _PLAYERS_KEPT = 4, 6.5, 6, 3, 8  # the widths of the search


def explanations(
    hypothesis: Hypothesis, outcome: Outcome, squops: frozenset[Pair], diff: ObservationDiff, limit: float
) -> list[Hypothesis]:
    """Shots that would bring a hypothesis's cost over `limit` are not tried."""
    found = events(outcome.shifts)
    hypothesis = with_hindsight(hypothesis, outcome, squops)
    telling = _Telling(hypothesis, outcome, squops, diff, limit)
    main = [event for event in found if not event.is_slight] or found
    # Slight moves elsewhere are misreadings, unless they are all there is.
    base = hypothesis.paying(_SLIGHT_MOVE * (len(found) - len(main)))
    hypotheses = telling.in_any_order(base, main)
    if diff.was_blind and len(apart := [e for e in events(outcome.shifts, apart=True) if not e.is_slight]) > len(main):
        hypotheses += telling.in_any_order(base, apart)
    if len(quick := [part for event in main for part in event.pots_apart()]) > len(main):
        hypotheses += telling.in_any_order(base, quick)
    if len(main) > 1:
        whole = Event(tuple(shift for event in main for shift in event.shifts))
        hypotheses += telling.shots(base.paying(_NO_CAUSE * (len(main) - 1)), whole, alone=True)
        hypotheses += telling.handled(base, whole)
    moved = {shift.wink for shift in outcome.shifts}
    put_back = {
        wink: mm for wink, mm in hypothesis.put_back.items() if wink not in moved or wink not in outcome.board.spots
    }
    return [
        replace(
            _owning_up(each, len(hypothesis.calls), diff),
            board=outcome.board,
            ruled=hypothesis.ruled - moved,
            presumed=hypothesis.presumed - moved,
            put_back=put_back if len(each.shots) == len(hypothesis.shots) else {},
        )
        for each in _best(iter(hypotheses))
    ]


def _owning_up(hypothesis: Hypothesis, known: int, diff: ObservationDiff) -> Hypothesis:
    """Says which of the calls from index `known` on were worked out rather than seen."""
    new = hypothesis.calls[known:]
    colours = [str(call.move.colour) for call in new if call.inferred and isinstance(call.move, Shot)]
    if not colours and not (diff.was_blind and any(isinstance(call.move, SetWinks) for call in new)):
        return hypothesis
    listed = " and ".join(filter(None, (", ".join(colours[:-1]), *colours[-1:])))
    text = f"A shot by {listed} was not seen, and is worked out from the table."
    if len(colours) != 1:
        text = f"Shots by {listed} were not seen, and are worked out from the table."
    text = text if colours else "Winks were moved out of sight. Play goes on from where they lie."
    game = hypothesis.game
    # A missed shot costs nothing once the winks are seen again, unless it was one of the last.
    guess = diff.was_blind and (game.result is not None or game.round is not None)
    return hypothesis.remarking(("unseen", diff.seq, 0), diff.now.changed_at, text, guess=guess)


def with_hindsight(hypothesis: Hypothesis, outcome: Outcome, squops: frozenset[Pair]) -> Hypothesis:
    """Winks that have not moved, and now read differently, have lain that way all along."""
    moved = {shift.wink for shift in outcome.shifts if not (shift.guessed and Event((shift,)).is_slight)}
    misread = {frozenset(pair) for pair in squops ^ hypothesis.game.position.squops if not moved.intersection(pair)}
    for winks in sorted(misread, key=sorted):
        hypothesis = (
            amended(hypothesis, winks, next((pair for pair in squops if frozenset(pair) == winks), None)) or hypothesis
        )
    return hypothesis


def _best(hypotheses: Iterator[Hypothesis]) -> list[Hypothesis]:
    return [
        hypothesis
        for _, hypothesis in cheapest(((hypothesis.cost, hypothesis) for hypothesis in hypotheses), _KEPT, _WITHIN)
    ]


@dataclass(frozen=True)
class _Telling:
    before: Hypothesis
    outcome: Outcome
    squops: frozenset[Pair]
    diff: ObservationDiff
    limit: float

    def in_any_order(self, hypothesis: Hypothesis, found: list[Event]) -> list[Hypothesis]:
        """A beam search over the order of events, and over what each one was."""
        if len(found) > (_MOST_UNSEEN_EVENTS if self.diff.was_blind else _MOST_EVENTS):
            return []
        times = [event.at(self.diff) for event in found]
        beam = {frozenset(range(len(found))): [hypothesis]}
        for _ in found:
            grown: dict[frozenset[int], list[Hypothesis]] = {}
            for left, partial in beam.items():
                for index in sorted(left):
                    early = any((at := times[index]) and (times[other] or at) < at for other in left)
                    later = {shift.wink for other in left - {index} for shift in found[other].shifts}
                    for each in partial:
                        told = self._before(later, each).tell(
                            each.paying(_OUT_OF_ORDER * early), found[index], alone=len(found) == 1
                        )
                        grown.setdefault(left - {index}, []).extend(told)
            ranked = sorted(((left, _best(iter(all_))) for left, all_ in grown.items()), key=lambda it: it[1][0].cost)
            beam = dict(ranked[:_ORDERS_KEPT])
        return beam[frozenset()]

    def _before(self, later: set[Wink], hypothesis: Hypothesis) -> _Telling:
        """With only the squops that there can be while the `later` winks have yet to move."""
        if not later:
            return self
        moved = {shift.wink for shift in self.outcome.shifts if shift.distance > JOG_MM} - later
        kept = {
            pair for pair in hypothesis.game.position.squops if not later.isdisjoint(pair) and moved.isdisjoint(pair)
        }
        return replace(self, squops=frozenset(kept | {pair for pair in self.squops if later.isdisjoint(pair)}))

    def tell(self, hypothesis: Hypothesis, event: Event, *, alone: bool) -> list[Hypothesis]:
        return [*self.handled(hypothesis, event), *self.shots(hypothesis, event, alone=alone)]

    def handled(self, hypothesis: Hypothesis, event: Event) -> list[Hypothesis]:
        hypothesis = hypothesis.paying(handling(event, self.before, self.diff))
        if event.is_slight or hypothesis.game.result:
            return [hypothesis]
        position = hypothesis.game.position
        ends = {s.wink: self._handled_fate(s, position) for s in event.shifts if s.wink not in hypothesis.put_back}
        changes = self._changes(
            position, {wink: fate for wink, fate in ends.items() if fate}, parted=bool(hypothesis.game.finished)
        )
        changes = tuple(change for change in changes if _alters(change, position))
        if not changes:
            return [hypothesis]
        key = ("set", self.diff.seq, len(hypothesis.calls) - len(self.before.calls))
        try:
            places = self.outcome.board.places
            return [hypothesis.playing(key, self.diff.now.changed_at, SetWinks(changes), places, (), self.diff.cites)]
        except IllegalMove:
            return [hypothesis.paying(_ILLEGAL_HANDLING)]

    def _handled_fate(self, shift: Shift, position: Position) -> Fate | None:
        if shift.destination is None:
            return Fate.POT if shift.fate is Fate.POT else None
        at_home = shift.wink not in position.field and self.diff.in_corner(shift.destination)
        return Fate.HOME if at_home else Fate.FIELD

    def shots(self, hypothesis: Hypothesis, event: Event, *, alone: bool) -> list[Hypothesis]:
        diff = self.diff
        earlier = sum(isinstance(call.move, Shot) for call in hypothesis.calls[len(self.before.calls) :])
        at = diff.now.changed_at if alone else (event.at(diff) or diff.now.changed_at)
        inferred = not any(diff.was_reached(shift.origin) for shift in event.shifts)
        if (since := diff.now.unseen_since) is not None and event.at(diff) is None:
            share = (earlier + 0.5) / max(len(self.outcome.shifts), earlier + 1)
            inferred, at = True, since + (diff.now.t - since) * share
        expected = diff.was_blind or earlier <= diff.now.drops  # a pot earns another shot, often played at once
        hypothesis = rung(hypothesis, at).paying(_ANOTHER_SHOT * (not expected))
        if hypothesis.game.result:
            return []
        hypothesis = self._with_winks_overdue(hypothesis)
        choices = combinations((fates(shift, self.before, diff) for shift in event.shifts), _FATES_KEPT, _WITHIN)
        found, limit = [], self.limit
        for least, (cost, wink) in cheapest(
            ((c + unruly(hypothesis, w), (c, w)) for c, w in players(event, self.before, diff)),
            _PLAYERS_KEPT,
            2 * _WITHIN,
        ):
            if hypothesis.cost + least > limit:
                break
            for ready, nominated, foul in turns(
                freed(hypothesis.paying(cost), wink, diff.seq, at), wink.colour, diff.seq, at
            ):
                for more, ends in (choice for choice in choices if ready.cost + choice[0] <= limit):
                    fated = dict(zip((shift.wink for shift in event.shifts), ends, strict=True))
                    if shot := self._shot(ready.paying(more), wink, fated, nominated, foul, at, earlier):
                        calls = (*shot.calls[:-1], replace(shot.calls[-1], inferred=inferred))
                        found.append(replace(shot, calls=calls, turn_in_doubt=inferred and diff.was_blind))
                        limit = min(limit, shot.cost + _WITHIN)
        return found

    def _with_winks_overdue(self, hypothesis: Hypothesis) -> Hypothesis:
        """Players put a wink back before the next shot. If it has not come, perhaps it never went off."""
        away = hypothesis.game.position.field - self.before.board.spots.keys() - self.outcome.board.spots.keys()
        if not away:
            return replace(hypothesis, overdue=0) if hypothesis.overdue else hypothesis
        return replace(hypothesis, overdue=hypothesis.overdue + 1).paying(_NOT_PUT_BACK * (hypothesis.overdue < 2))

    def _shot(
        self,
        hypothesis: Hypothesis,
        wink: Wink,
        ends: dict[Wink, Fate],
        nominated: Colour | None,
        foul: bool,
        at: float,
        n: int,
    ) -> Hypothesis | None:
        game, diff = hypothesis.game, self.diff
        assert game.turn
        ends = {wink: Fate.FIELD if wink in game.position.field else Fate.HOME} | ends
        changes = self._changes(game.position, ends, parted=bool(game.finished))
        changes = (
            changes[0],
            *(
                c
                for c in changes[1:]
                if c.wink not in game.position.potted and (c.wink in ends or _alters(c, game.position))
            ),
        )
        foul = foul or wink not in game.playable(wink.colour)
        shot = Shot(game.turn if nominated else wink.colour, changes, nominated, foul)
        board = self.outcome.board
        try:
            hypothesis = hypothesis.playing(
                ("shot", diff.seq, n), at, shot, board.places, measures(board, set(ends), diff), diff.cites
            )
        except IllegalMove:
            return None
        return hypothesis.paying(_STILL_AT_HOME * (ends[wink] is Fate.HOME) + _FOUL * foul)

    def _changes(self, position: Position, ends: dict[Wink, Fate], *, parted: bool) -> tuple[Change, ...]:
        """One for each wink that moved, then one for each that only lies on something else."""
        squops = frozenset() if parted else self.squops
        # Winks in their corners lie as they were tipped out, which is no squop.
        playing = (position.field | {wink for wink, fate in ends.items() if fate is Fate.FIELD}) - {
            wink for wink, fate in ends.items() if fate is not Fate.FIELD
        }
        others = sorted({upper for upper, _ in squops ^ position.squops} & playing - ends.keys())
        return tuple(
            Change(
                wink,
                fate,
                frozenset(
                    low for up, low in squops if up == wink and fate is Fate.FIELD and low not in position.potted
                ),
            )
            for wink, fate in (*ends.items(), *((wink, Fate.FIELD) for wink in others))
        )


def _alters(change: Change, position: Position) -> bool:
    wink = change.wink
    was = Fate.POT if wink in position.potted else Fate.FIELD if wink in position.field else Fate.HOME
    return change.fate is not was or change.on != position.under(wink)
