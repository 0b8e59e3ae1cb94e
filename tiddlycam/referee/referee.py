"""Follows one game after another, keeping rival hypotheses so that later evidence can revise a call."""

from __future__ import annotations

import math
import statistics
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise

from tiddlycam.model.clock import Clock
from tiddlycam.model.lens import Point
from tiddlycam.model.observation import Observation
from tiddlycam.model.settings import Settings
from tiddlycam.model.table import Table
from tiddlycam.referee.bell import concluded, rung, stopped
from tiddlycam.referee.board import BASELINE_SLACK_MM, Board, Look, Spot, named
from tiddlycam.referee.hypothesis import END, Call, Hypothesis, Key, Stage
from tiddlycam.referee.opening import first_hypotheses, is_set_out
from tiddlycam.referee.stages import CLEARING, WITHIN, next_hypotheses
from tiddlycam.rules import Colour, Game, Rules, Wink

_MOST_HYPOTHESES = 24
_UNFINISHED = 4.0  # a recording that goes quiet, or a table that is cleared, with the game still on
_SURPRISE = 3.0  # two changes that cost this much more than joining them may be one
_IN_PLACE_MM = 10.0
_FALSE_START = 5  # winks sent back to their corners within this many shots were only practice


class Referee:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.hypotheses: list[Hypothesis] = []  # cheapest first
        self._look: Look | None = None
        self._earlier: tuple[list[Hypothesis], Look] | None = None  # the last change, and the hypotheses before it

    @property
    def best(self) -> Hypothesis | None:
        return self.hypotheses[0] if self.hypotheses else None

    def chance(self, key: Key) -> float:
        """The share of belief held by the hypotheses that agree with the best about one call."""
        moves = [
            next((call.move for call in reversed(each.calls) if call.key == key), None) for each in self.hypotheses
        ]
        weights = [math.exp(self.hypotheses[0].cost - each.cost) for each in self.hypotheses]
        return sum(weight for weight, move in zip(weights, moves, strict=True) if move == moves[0]) / sum(weights)

    def see(self, seq: int, seen: Observation, table: Table) -> Hypothesis | None:
        """Returns the final hypothesis of the game before, if this observation shows the winks set out for the next."""
        look = self._look = Look(seq, table, seen, self._look.seen if self._look else None)
        best, earlier, self._earlier = self.best, self._earlier, None
        if best is None or (seen.afresh and not best.calls and not best.squidges):
            self.hypotheses = first_hypotheses(look, self.settings)
            return None
        if not self._is_reset(best, look):
            self._follow(look, earlier)
            if not self._is_reset(best := self.hypotheses[0], look):
                return None
        last = self._final(cleared_at=seen.changed_at)
        self.hypotheses, self._earlier = (
            [replace(first_hypotheses(look, self.settings)[0], squidges={}, calls=())],
            None,
        )
        played_out = best.game.result and all(call.key != END for call in best.calls)
        practice = not last.shots or (len(last.shots) <= _FALSE_START and not played_out)
        return replace(last, calls=(), remarks=()) if practice or last.stage is Stage.JOINING else last

    def tick(self, t: float) -> bool:
        """Rings the bell when it is due. Returns whether the best hypothesis changed."""
        best = self.best
        if best is None or rung(best, t) is best:
            return False
        self.hypotheses = [rung(hypothesis, t) for hypothesis in self.hypotheses]
        return True

    def finish(self, t: float, quiet: float) -> None:
        """The footage ends at `t`, and nobody has been over the mat for the last `quiet` seconds."""
        if not self.hypotheses or len(shots := self.hypotheses[0].shots) < 2:
            return
        pace = statistics.median(second.at - first.at for first, second in pairwise(shots))
        # A recording that was cut off in the middle of play says nothing about how the game ended.
        if quiet > 0.6 * pace:
            endings = [
                ending for hypothesis in self.hypotheses[:6] if hypothesis.shots and (ending := concluded(hypothesis))
            ]
            self._keep(
                endings
                + [hypothesis.paying(_UNFINISHED * (not hypothesis.game.result)) for hypothesis in self.hypotheses]
            )

    def keep_time(self, clock: Clock) -> None:
        self.hypotheses, self._earlier = [replace(hypothesis, clock=clock) for hypothesis in self.hypotheses], None

    def adopt(
        self, calls: tuple[Call, ...], game: Game, clock: Clock, ruled: frozenset[Wink], put_back: dict[Wink, Point]
    ) -> None:
        """The players have spoken: this is the game, and the rivals are dropped. The winks lie where they did."""
        old, self._earlier = self.best, None
        if old:
            board = named(self._look) if self._look and old.stage is Stage.CLEARING else old.board
        else:
            places = next((call.places for call in reversed(calls) if call.places), {})
            board = Board({wink: Spot(places[str(wink)]) for wink in game.position.winks() if str(wink) in places})
        potted = {wink: spot for wink, spot in board.spots.items() if wink in game.position.potted}
        board = Board(
            {wink: spot for wink, spot in board.spots.items() if wink not in potted},
            board.strays | {spot.mm for spot in potted.values() if spot.seen},
            board.last_potted,
        )
        spots = board.spots
        put_back = {w: mm for w, mm in put_back.items() if w not in spots or math.dist(spots[w].mm, mm) > _IN_PLACE_MM}
        hypothesis = Hypothesis(Stage.PLAYING, game, board, clock, calls=calls, ruled=ruled, put_back=put_back)
        if old:
            hypothesis = replace(hypothesis, ruled=ruled | old.ruled, presumed=old.presumed, remarks=old.remarks)
        if len(calls) == 1 and old is None:
            # Taken up between the squidge-off and the first shot.
            squidges = {colour: 0.0 if colour is game.starter else math.inf for colour in Colour}
            hypothesis = replace(hypothesis, stage=Stage.SQUIDGE_OFF, squidges=squidges)
        elif len(calls) == 1 and old and old.stage in (Stage.JOINING, Stage.SQUIDGE_OFF):
            hypothesis = replace(hypothesis, stage=old.stage, squidges=old.squidges)
        self.hypotheses = [hypothesis]

    def forget(self) -> None:
        """Drops every hypothesis, so that the next one adopted brings its own winks' names."""
        self.hypotheses, self._earlier = [], None

    def begin_again(self) -> None:
        """Forgets the game, and takes the table as it was last seen."""
        self.hypotheses, self._earlier = first_hypotheses(self._look, self.settings) if self._look else [], None

    def _follow(self, look: Look, earlier: tuple[list[Hypothesis], Look] | None) -> None:
        before = self.hypotheses
        hypotheses = list(next_hypotheses(before, look))
        self._earlier = before, look
        least = min(hypothesis.cost for hypothesis in hypotheses)
        # A hand that lingers, or a wink that rolls on, splits one shot between two observations.
        split = _split_cost(earlier[1], look) if earlier else math.inf
        if earlier and least > earlier[0][0].cost + split + _SURPRISE:
            whole = earlier[1].continued(look)
            joined = [
                hypothesis.paying(split)
                for hypothesis in next_hypotheses(earlier[0][:8], whole, least - split - WITHIN / 2)
            ]
            if any(hypothesis.cost < least for hypothesis in joined):
                self._earlier = earlier[0], whole
            hypotheses += joined
        # Under family rules a wink that goes off also comes back to its own place.
        if earlier and self.settings.rules is Rules.TOURNAMENT and _lifted_and_replaced(earlier[1], look):
            whole = earlier[1].continued(look)
            hypotheses += next_hypotheses(
                earlier[0][:8], replace(whole, seen=replace(whole.seen, touches=(), reached=()))
            )
        self._keep(hypotheses)

    def _is_reset(self, hypothesis: Hypothesis, look: Look) -> bool:
        if hypothesis.stage is Stage.SQUIDGE_OFF:
            return False
        spread = any(len(call.after.position.field | call.after.position.potted) > 1 for call in hypothesis.calls)
        over = hypothesis.stage is Stage.CLEARING or hypothesis.game.result is not None
        mat = look.table.layout.mat
        if (
            hypothesis.shots
            and not over
            and any(mat.behind_baseline(disc.mm) < -BASELINE_SLACK_MM for disc in look.arrivals)
        ):
            return False  # a short shot, which leaves its wink near the corner
        return (spread or hypothesis.stage is Stage.JOINING or over) and is_set_out(
            look, nearly=over and any(look.in_corner(disc.mm) for disc in look.arrivals)
        )

    def _final(self, cleared_at: float) -> Hypothesis:
        endings = (
            hypothesis
            if hypothesis.game.result or not hypothesis.shots
            else stopped(hypothesis, cleared_at).paying(CLEARING)
            for hypothesis in self.hypotheses
        )
        return min(endings, key=lambda hypothesis: hypothesis.cost)

    def _keep(self, hypotheses: list[Hypothesis]) -> None:
        distinct: dict[Hashable, Hypothesis] = {}
        for hypothesis in sorted(hypotheses, key=lambda hypothesis: hypothesis.cost):
            distinct.setdefault(hypothesis.future, hypothesis)
        ranked = list(distinct.values())
        kept = [hypothesis for hypothesis in ranked[:_MOST_HYPOTHESES] if hypothesis.cost < ranked[0].cost + WITHIN]
        # However surely the game seemed to be over, play may go on.
        playing = next(
            (hypothesis for hypothesis in ranked if hypothesis.stage is Stage.PLAYING and not hypothesis.game.result),
            None,
        )
        if kept[0].game.result and playing and playing not in kept:
            kept.append(replace(playing, cost=min(playing.cost, kept[0].cost + WITHIN - 2)))
        self.hypotheses = kept


def _lifted_and_replaced(first: Look, second: Look) -> bool:
    """As when a wink is cleaned."""
    gone = [disc.mm for disc in first.previous.reading.discs if disc.mm not in first.discs] if first.previous else []
    if len(gone) != 1 or len(second.arrivals) != 1 or first.arrivals or second.landed:
        return False
    return math.dist(gone[0], second.arrivals[0].mm) < _IN_PLACE_MM


def _split_cost(first: Look, second: Look) -> float:
    """Taken as one, two changes would hide the signs of a second shot."""
    if not (first.seen.busy or second.seen.t - first.seen.t < 3) or second.seen.afresh or len(first.later) > 1:
        return math.inf
    places = first.discs.keys() - second.discs.keys()
    aimed_again = any((touch := second.touch_at(mm)) and touch.since > first.seen.changed_at for mm in places)
    return 1.0 + 4.0 * aimed_again + 3.0 * min(first.seen.pot_stirred, second.seen.pot_stirred)
