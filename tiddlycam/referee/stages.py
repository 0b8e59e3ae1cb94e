"""Takes each hypothesis through one change, according to the stage that it has reached."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from dataclasses import replace

from tiddlycam.model.observation import LIKELY_DROP
from tiddlycam.referee.amend import Pair
from tiddlycam.referee.bell import reopened, reopened_after_passes, rung, stopped
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import Hypothesis, Stage
from tiddlycam.referee.matching import Outcome, outcomes
from tiddlycam.referee.odds import Option
from tiddlycam.referee.opening import beginnings, squidged
from tiddlycam.referee.play import explanations, with_hindsight
from tiddlycam.referee.squops import readings

WITHIN = 11.0  # a hypothesis this much dearer than the best is given up
CLEARING = 6.0  # clearing the table before the game is over
_GATHERED = 2  # winks; a shot seldom makes more than this vanish
_DOODLE = 2.5  # a shot played for fun, after the game
_MORE_DOODLES, _DEAREST_DOODLE = 0.5, 2.4  # times that: for each one before it, and at most
_TIPPED_OUT = 5  # winks; as many arriving in the field at once are no shot
# Costs, while no game is being followed: of any change, of a shot for fun with and without a flight, and of a pot.
_IDLE, _IDLE_FLIGHT, _IDLE_MOVE, _IDLE_POT, _IDLE_MATCHING = 0.5, 3.0, 1.5, 3.0, 3.0
_MAY_STOP = 4  # of the best hypotheses
_OTHER_SQUOPS_WITHIN = 8.0


def next_hypotheses(
    hypotheses: list[Hypothesis], diff: ObservationDiff, to_beat: float = math.inf
) -> Iterator[Hypothesis]:
    """With `to_beat`, hypotheses much dearer than that may be left out."""
    return _Round(diff, to_beat).next_hypotheses(hypotheses)


def refined(hypothesis: Hypothesis, diff: ObservationDiff) -> Iterator[Hypothesis]:
    """No wink has moved, but pairs have been looked at again."""
    if hypothesis.stage is not Stage.PLAYING or hypothesis.game.finished:
        yield hypothesis
        return
    outcome = Outcome(hypothesis.board, ())
    options, contacts = readings(hypothesis, outcome, diff)
    found = [(cost, squops, with_hindsight(hypothesis, outcome, squops)) for cost, squops in options]
    possible = [(cost, each) for cost, squops, each in found if each.game.position.squops == squops]
    for cost, each in possible or [(options[-1][0], hypothesis)]:
        yield replace(each, cost=hypothesis.cost + cost, contacts=contacts)


class _Round:
    """Takes every hypothesis through one observation, sharing the work that hypotheses have in common."""

    def __init__(self, diff: ObservationDiff, to_beat: float) -> None:
        self._diff = diff
        self._outcomes: dict[Hashable, list[Option[Outcome]]] = {}
        self._least = to_beat
        self._seems_over = False

    def next_hypotheses(self, hypotheses: list[Hypothesis]) -> Iterator[Hypothesis]:
        self._seems_over = hypotheses[0].game.result is not None
        for rank, hypothesis in enumerate(hypotheses):
            for new in self._after(hypothesis, may_stop=rank < _MAY_STOP):
                self._least = min(self._least, new.cost)
                yield new

    def _after(self, hypothesis: Hypothesis, *, may_stop: bool) -> Iterator[Hypothesis]:
        diff = self._diff
        hypothesis = rung(hypothesis, diff.now.changed_at)
        if hypothesis.stage is Stage.CLEARING:
            yield self._cleared(hypothesis)
        elif hypothesis.stage is Stage.PLAYING and hypothesis.game.result:
            yield self._cleared(hypothesis)
            yield from self._played(hypothesis)
            if may_stop:
                yield from self._shot_after(reopened(hypothesis, diff.now.changed_at))
        elif hypothesis.stage is Stage.PLAYING:
            yield from self._played(hypothesis)
            if may_stop:
                yield from self._shot_after(reopened_after_passes(hypothesis, diff.now.changed_at))
            if may_stop and hypothesis.shots and self._looks_like_clearing(hypothesis):
                yield replace(stopped(hypothesis, diff.now.changed_at), stage=Stage.CLEARING).paying(CLEARING)
        else:
            yield from self._opened(hypothesis)

    def _shot_after(self, resumed: Hypothesis | None) -> Iterator[Hypothesis]:
        """Only a shot shows that play goes on."""
        if resumed:
            yield from (each for each in self._played(resumed) if len(each.shots) > len(resumed.shots))

    def _opened(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        diff = self._diff
        if hypothesis.stage is Stage.JOINING:
            idle = _IDLE + (_IDLE_FLIGHT if diff.landed else _IDLE_MOVE) * self._is_doodle()
            idle += _IDLE_POT * (diff.now.pot_stirred > LIKELY_DROP)
            idle += min(self._matched(hypothesis)[0][0], _IDLE_MATCHING)
            yield replace(hypothesis, board=diff.named()).paying(idle)
        for cost, outcome in self._matched(hypothesis):
            if hypothesis.stage is Stage.SQUIDGE_OFF:
                yield squidged(hypothesis.paying(cost), outcome, diff)
            for begun in beginnings(hypothesis, outcome, diff):
                yield from (each for each in self._explained(begun.paying(cost), outcome) if each.shots)

    def _matched(self, hypothesis: Hypothesis) -> list[Option[Outcome]]:
        position = hypothesis.game.position
        key = (
            hypothesis.board.signature,
            hypothesis.board.strays,
            hypothesis.board.lost,
            position.potted,
            position.squopped,
        )
        if key not in self._outcomes:
            self._outcomes[key] = outcomes(hypothesis.board, position, self._diff, hypothesis.presumed)
        return self._outcomes[key]

    def _played(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        for n, (cost, outcome) in enumerate(self._matched(hypothesis)):
            if not n or hypothesis.cost + cost < self._least + WITHIN:
                yield from self._explained(hypothesis.paying(cost), outcome)

    def _explained(self, hypothesis: Hypothesis, outcome: Outcome) -> Iterator[Hypothesis]:
        options: list[Option[frozenset[Pair]]] = [(0.0, frozenset())]
        if not hypothesis.game.finished:
            options, contacts = readings(hypothesis, outcome, self._diff)
            hypothesis = replace(hypothesis, contacts=contacts)
        for n, (cost, squops) in enumerate(options):
            # Once the game seems over, a hypothesis in which it goes on is kept at any price.
            limit = math.inf if self._seems_over else self._least + WITHIN
            if not n or hypothesis.cost + cost < self._least + _OTHER_SQUOPS_WITHIN:
                yield from explanations(hypothesis.paying(cost), outcome, squops, self._diff, limit)

    def _cleared(self, hypothesis: Hypothesis) -> Hypothesis:
        """One shot for fun is likely enough. Many, one after another, are a game."""
        cost = _DOODLE * self._is_doodle()
        hypothesis = hypothesis.paying(cost * min(1 + _MORE_DOODLES * hypothesis.doodles, _DEAREST_DOODLE))
        return replace(hypothesis, stage=Stage.CLEARING, doodles=hypothesis.doodles + 1 if cost else hypothesis.doodles)

    def _is_doodle(self) -> bool:
        """Whether this change, if it is no part of a game, was a shot for fun."""
        diff = self._diff
        into_field = [disc for disc in diff.arrivals if not diff.in_corner(disc.mm)]
        potted = (
            diff.now.pot_stirred > LIKELY_DROP
            and diff.previous
            and len(diff.previous.reading.discs) == len(diff.discs) + 1
        )
        return not diff.now.afresh and (0 < len(into_field) < _TIPPED_OUT or bool(potted))

    def _looks_like_clearing(self, hypothesis: Hypothesis) -> bool:
        diff, field = self._diff, hypothesis.game.position.field
        gone = [wink for wink, spot in hypothesis.board.spots.items() if spot.seen and spot.track not in diff.discs]
        going_home = any(diff.in_corner(disc.mm) for disc in diff.arrivals) and any(wink in field for wink in gone)
        # Winks that vanish by themselves, or out of sight, are a fault of sight and no cleared table.
        taken = sum(diff.was_reached(hypothesis.board.spots[wink].mm) for wink in gone) * (not diff.was_blind)
        taken -= diff.now.drops
        return not diff.now.afresh and (going_home or taken - len(diff.arrivals) > _GATHERED or taken > 4 * _GATHERED)
