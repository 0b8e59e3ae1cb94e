"""Takes each hypothesis through one change, according to the stage that it has reached."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from dataclasses import replace

from tiddlycam.referee.bell import reopened, rung, stopped
from tiddlycam.referee.board import Look, named
from tiddlycam.referee.hypothesis import Hypothesis, Stage
from tiddlycam.referee.matching import Outcome, outcomes
from tiddlycam.referee.odds import Option
from tiddlycam.referee.opening import beginnings, squidged
from tiddlycam.referee.play import explanations
from tiddlycam.referee.squops import Pair, readings

WITHIN = 11.0  # a hypothesis this much dearer than the best is given up
CLEARING = 6.0  # clearing the table before the game is over
_DOODLE = 2.5  # a shot played for fun, after the game


def next_hypotheses(hypotheses: list[Hypothesis], look: Look, to_beat: float = math.inf) -> Iterator[Hypothesis]:
    """With `to_beat`, hypotheses much dearer than that may be left out."""
    return _Round(look, to_beat).next_hypotheses(hypotheses)


class _Round:
    """Takes every hypothesis through one observation, sharing the work that hypotheses have in common."""

    def __init__(self, look: Look, to_beat: float) -> None:
        self._look = look
        self._outcomes: dict[Hashable, list[Option[Outcome]]] = {}
        self._least = to_beat
        self._seems_over = False

    def next_hypotheses(self, hypotheses: list[Hypothesis]) -> Iterator[Hypothesis]:
        self._seems_over = hypotheses[0].game.result is not None
        for rank, hypothesis in enumerate(hypotheses):
            for new in self._after(hypothesis, may_stop=rank < 4):
                self._least = min(self._least, new.cost)
                yield new

    def _after(self, hypothesis: Hypothesis, *, may_stop: bool) -> Iterator[Hypothesis]:
        look = self._look
        hypothesis = rung(hypothesis, look.seen.changed_at)
        if hypothesis.stage is Stage.CLEARING:
            yield self._cleared(hypothesis)
        elif hypothesis.stage is Stage.PLAYING and hypothesis.game.result:
            yield self._cleared(hypothesis)
            yield from self._played(hypothesis)
            if may_stop and (resumed := reopened(hypothesis, look.seen.changed_at)):
                yield from (each for each in self._played(resumed) if len(each.shots) > len(hypothesis.shots))
        elif hypothesis.stage is Stage.PLAYING:
            yield from self._played(hypothesis)
            if may_stop and hypothesis.shots and self._looks_like_clearing(hypothesis):
                yield replace(stopped(hypothesis, look.seen.changed_at), stage=Stage.CLEARING).paying(CLEARING)
        else:
            yield from self._opened(hypothesis)

    def _opened(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        look = self._look
        if hypothesis.stage is Stage.JOINING:
            idle = 0.5 + self._doodle() * (1.2 if look.landed else 0.6) + 3.0 * look.seen.pot_stirred**3
            yield replace(hypothesis, board=named(look)).paying(idle + min(self._matched(hypothesis)[0][0], 3.0))
        for cost, outcome in self._matched(hypothesis):
            if hypothesis.stage is Stage.SQUIDGE_OFF:
                yield squidged(hypothesis.paying(cost), outcome, look)
            for begun in beginnings(hypothesis, outcome, look):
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
            self._outcomes[key] = outcomes(hypothesis.board, position, self._look, hypothesis.presumed)
        return self._outcomes[key]

    def _played(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        for n, (cost, outcome) in enumerate(self._matched(hypothesis)):
            if not n or hypothesis.cost + cost < self._least + WITHIN:
                yield from self._explained(hypothesis.paying(cost), outcome)

    def _explained(self, hypothesis: Hypothesis, outcome: Outcome) -> Iterator[Hypothesis]:
        options: list[Option[frozenset[Pair]]] = [(0.0, frozenset())]
        if not hypothesis.game.finished:
            options = readings(outcome, hypothesis.game.position, self._look, hypothesis.ruled)
        for cost, squops in options:
            # Once the game seems over, a hypothesis in which it goes on is kept at any price.
            limit = math.inf if self._seems_over else self._least + WITHIN
            if not cost or hypothesis.cost + cost < self._least + WITHIN - 3:
                yield from explanations(hypothesis.paying(cost), outcome, squops, self._look, limit)

    def _cleared(self, hypothesis: Hypothesis) -> Hypothesis:
        """One shot for fun is likely enough. Many, one after another, are a game."""
        cost = self._doodle()
        hypothesis = hypothesis.paying(cost * min(1 + hypothesis.doodles / 2, 2.4))
        return replace(hypothesis, stage=Stage.CLEARING, doodles=hypothesis.doodles + 1 if cost else hypothesis.doodles)

    def _doodle(self) -> float:
        """The cost of calling this change no part of a game."""
        look = self._look
        into_field = [disc for disc in look.arrivals if not look.in_corner(disc.mm)]
        potted = (
            look.seen.pot_stirred > 0.5 and look.previous and len(look.previous.reading.discs) == len(look.discs) + 1
        )
        return _DOODLE * (not look.seen.afresh and (0 < len(into_field) < 5 or bool(potted)))

    def _looks_like_clearing(self, hypothesis: Hypothesis) -> bool:
        look, field = self._look, hypothesis.game.position.field
        gone = [wink for wink, spot in hypothesis.board.spots.items() if spot.seen and spot.mm not in look.discs]
        going_home = any(look.in_corner(disc.mm) for disc in look.arrivals) and any(wink in field for wink in gone)
        return not look.seen.afresh and (going_home or len(gone) - len(look.arrivals) > 2 or len(gone) > 8)
