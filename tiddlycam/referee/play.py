"""Explains a change during play as shots, with any passes before them, or as handling."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tiddlycam.referee.amend import amended
from tiddlycam.referee.bell import rung
from tiddlycam.referee.board import Look, Shift
from tiddlycam.referee.events import Event, events, fates, handling, players
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.referee.matching import Outcome
from tiddlycam.referee.odds import cheapest, combinations
from tiddlycam.referee.squops import Pair, measures
from tiddlycam.rules import Change, Colour, Fate, IllegalMove, Pass, Position, SetTurn, SetWinks, Shot, Wink

_PASS, _OUT_OF_TURN = 3.8, 7.2
_SQUOPPED_WINK_PLAYED = 6.0
_ANOTHER_SHOT = 1.5  # in the same observation
_NO_CAUSE = 4.5  # a wink moved by a shot that came nowhere near it
_NOT_PUT_BACK = 2.5
_MOST_EVENTS = 4
_KEPT, _WITHIN = 4, 6.5


def explanations(
    hypothesis: Hypothesis, outcome: Outcome, squops: frozenset[Pair], look: Look, limit: float
) -> list[Hypothesis]:
    """Shots that would bring a hypothesis's cost over `limit` are not tried."""
    found = events(outcome.shifts)
    hypothesis = _with_hindsight(hypothesis, outcome, squops)
    telling = _Telling(hypothesis, outcome, squops, look, limit)
    main = [event for event in found if not event.is_slight] or found
    # Slight moves elsewhere are misreadings, unless they are all there is.
    base = hypothesis.paying(0.5 * (len(found) - len(main)))
    hypotheses = []
    if len(main) <= _MOST_EVENTS:
        for order in itertools.permutations(main):
            times = [at for event in order if (at := event.at(look))]
            partial = [base.paying(2.0 * (times != sorted(times)))]
            for event in order:
                partial = _best(new for each in partial for new in telling.tell(each, event, alone=len(main) == 1))
            hypotheses += partial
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
            each,
            board=outcome.board,
            ruled=hypothesis.ruled - moved,
            presumed=hypothesis.presumed - moved,
            put_back=put_back if len(each.shots) == len(hypothesis.shots) else {},
        )
        for each in _best(iter(hypotheses))
    ]


def _with_hindsight(hypothesis: Hypothesis, outcome: Outcome, squops: frozenset[Pair]) -> Hypothesis:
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
    look: Look
    limit: float

    def tell(self, hypothesis: Hypothesis, event: Event, *, alone: bool) -> list[Hypothesis]:
        return [*self.handled(hypothesis, event), *self.shots(hypothesis, event, alone=alone)]

    def handled(self, hypothesis: Hypothesis, event: Event) -> list[Hypothesis]:
        hypothesis = hypothesis.paying(handling(event, self.before, self.look))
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
        key = ("set", self.look.seq, len(hypothesis.calls) - len(self.before.calls))
        try:
            places = self.outcome.board.places
            return [hypothesis.playing(key, self.look.seen.changed_at, SetWinks(changes), places, (), self.look.cites)]
        except IllegalMove:
            return [hypothesis.paying(3.0)]

    def _handled_fate(self, shift: Shift, position: Position) -> Fate | None:
        if shift.destination is None:
            return Fate.POT if shift.fate is Fate.POT else None
        at_home = shift.wink not in position.field and self.look.in_corner(shift.destination)
        return Fate.HOME if at_home else Fate.FIELD

    def shots(self, hypothesis: Hypothesis, event: Event, *, alone: bool) -> list[Hypothesis]:
        look = self.look
        earlier = sum(isinstance(call.move, Shot) for call in hypothesis.calls[len(self.before.calls) :])
        at = look.seen.changed_at if alone else (event.at(look) or look.seen.changed_at)
        hypothesis = rung(hypothesis, at).paying(_ANOTHER_SHOT * bool(earlier))
        if hypothesis.game.result:
            return []
        hypothesis = self._with_winks_overdue(hypothesis)
        if not any(look.was_reached(shift.origin) for shift in event.shifts):
            hypothesis = hypothesis.remarking(
                ("unseen", look.seq, 0), at, "A shot was not seen, and is worked out from the table."
            )
        choices = combinations((fates(shift, self.before, look) for shift in event.shifts), 3, _WITHIN)
        found, limit = [], self.limit
        for least, (cost, wink) in cheapest(
            ((c + _unruly(hypothesis, w), (c, w)) for c, w in players(event, self.before, look)), 8, 2 * _WITHIN
        ):
            if hypothesis.cost + least > limit:
                break
            for ready, nominated, foul in _turns(
                self._freed(hypothesis.paying(cost), wink, at), wink.colour, look.seq, at
            ):
                for more, ends in (choice for choice in choices if ready.cost + choice[0] <= limit):
                    fated = dict(zip((shift.wink for shift in event.shifts), ends, strict=True))
                    if shot := self._shot(ready.paying(more), wink, fated, nominated, foul, at, earlier):
                        found.append(shot)
                        limit = min(limit, shot.cost + _WITHIN)
        return found

    def _with_winks_overdue(self, hypothesis: Hypothesis) -> Hypothesis:
        """Players put a wink back before the next shot. If it has not come, perhaps it never went off."""
        away = hypothesis.game.position.field - self.before.board.spots.keys() - self.outcome.board.spots.keys()
        if not away:
            return replace(hypothesis, overdue=0) if hypothesis.overdue else hypothesis
        return replace(hypothesis, overdue=hypothesis.overdue + 1).paying(_NOT_PUT_BACK * (hypothesis.overdue < 2))

    def _freed(self, hypothesis: Hypothesis, wink: Wink, at: float) -> Hypothesis:
        """A wink that is played was free, whatever was called before."""
        position = hypothesis.game.position
        if wink not in position.squopped and wink not in position.potted:
            return hypothesis
        uppers = sorted(upper for upper, lower in position.squops if lower == wink)
        if len(uppers) == 1 and (revised := amended(hypothesis, frozenset((wink, *uppers)), None)):
            return revised.paying(_SQUOPPED_WINK_PLAYED - 0.5)
        changes = tuple(Change(upper, Fate.FIELD, position.under(upper) - {wink}) for upper in uppers) or (
            Change(wink),
        )
        return hypothesis.playing(("freed", self.look.seq, 0), at - 0.02, SetWinks(changes)).paying(
            _SQUOPPED_WINK_PLAYED
        )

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
        game, look = hypothesis.game, self.look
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
                ("shot", look.seq, n), at, shot, board.places, measures(board, set(ends), look), look.cites
            )
        except IllegalMove:
            return None
        return hypothesis.paying(2.0 * (ends[wink] is Fate.HOME) + 3.0 * foul)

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


def _unruly(hypothesis: Hypothesis, wink: Wink) -> float:
    """The least that it can cost to square a shot of this wink with the rules."""
    game = hypothesis.game
    in_turn = game.nominating or wink.colour is game.turn
    return _PASS * (not in_turn) + (_SQUOPPED_WINK_PLAYED - 0.5) * (wink in game.position.squopped)


def _alters(change: Change, position: Position) -> bool:
    wink = change.wink
    was = Fate.POT if wink in position.potted else Fate.FIELD if wink in position.field else Fate.HOME
    return change.fate is not was or change.on != position.under(wink)


def _turns(
    hypothesis: Hypothesis, colour: Colour, seq: int, at: float
) -> Iterator[tuple[Hypothesis, Colour | None, bool]]:
    """Ways for `colour` to be the one played: the game up to the shot, any nomination, and whether it is a foul."""
    passed = hypothesis
    for n in range(3):
        game = passed.game
        if game.turn is None:
            break
        if game.nominating and game.nominated in (None, colour) and (game.nominated or colour is not game.turn):
            yield passed, colour, False
            return
        if game.turn is colour and not game.nominated:
            yield passed, None, False
            return
        if n < 2:
            key = ("pass", seq, len(passed.calls))
            passed = passed.playing(key, at - 0.01, Pass(game.turn, game.nominated)).paying(_PASS)
    if hypothesis.game.turn is colour.next:
        # Jumping all the way round the table would use up a round that was never played.
        hypothesis = hypothesis.playing(("turn", seq, 0), at - 0.01, SetTurn(colour))
    if hypothesis.game.turn:
        yield hypothesis.paying(_OUT_OF_TURN - 3.0), None, True
