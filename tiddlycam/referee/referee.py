"""Follows one game after another, keeping rival hypotheses so that later evidence can revise a call."""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise

from tiddlycam.model.clock import Clock
from tiddlycam.model.lens import Point
from tiddlycam.model.observation import LIKELY_DROP, Observation
from tiddlycam.model.settings import Settings
from tiddlycam.model.table import Table
from tiddlycam.referee.bell import concluded, rung, stopped
from tiddlycam.referee.board import BASELINE_SLACK_MM, FORGOTTEN_TRACK, Board, Spot
from tiddlycam.referee.carry_over import carried_over
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import END, Call, Hypothesis, Key, Stage
from tiddlycam.referee.opening import first_hypotheses, is_set_out
from tiddlycam.referee.put_back import IN_PLACE_MM, MOST_CHANGES, Change, undone
from tiddlycam.referee.squops import other_ways
from tiddlycam.referee.stages import CLEARING, WITHIN, next_hypotheses, refined
from tiddlycam.rules import Game, Position, Rules, Shot, Wink

_MOST_HYPOTHESES, _MOST_RETOLD, _MOST_CONCLUDED = 24, 8, 6
_QUIET_SHARE = 0.6  # of the usual time between shots: footage that ends sooner was cut off
_SPLIT, _SPLIT_BUT_AIMED_AGAIN, _SPLIT_BUT_POTTED_TWICE = 1.0, 4.0, 3.0  # costs of taking two changes for one
_SPLIT_EACH_SECOND = 0.6
_SPLIT_WITHIN = 3.0  # seconds
_UNFINISHED = 4.0  # a recording that goes quiet, or a table that is cleared, with the game still on
_SURPRISE = 3.0  # two changes that cost this much more than joining them may be one
_DOUBTFUL = 3.5  # the cost of the least likely reading of a pair that is always kept in mind
_FALSE_START = 5  # winks sent back to their corners within this many shots were only practice


class Referee:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.hypotheses: list[Hypothesis] = []  # cheapest first
        self._diff: ObservationDiff | None = None
        self._earlier: Change | None = None  # the last change, which the next may belong with
        self._recent: list[Change] = []

    @property
    def best(self) -> Hypothesis | None:
        return self.hypotheses[0] if self.hypotheses else None

    @property
    def in_pause(self) -> bool:
        """Whether the turn has just passed to another player, or nobody was over the mat when it was last seen."""
        last = self.best.calls[-1] if self.best and self.best.calls else None
        turn_over = last is not None and isinstance(last.move, Shot) and last.after.turn is not last.move.colour
        return turn_over or self._diff is None or not self._diff.now.busy

    def chance(self, key: Key) -> float:
        """The share of belief held by the hypotheses that agree with the best about one call."""
        moves = [
            next((call.move for call in reversed(each.calls) if call.key == key), None) for each in self.hypotheses
        ]
        weights = [math.exp(self.hypotheses[0].cost - each.cost) for each in self.hypotheses]
        return sum(weight for weight, move in zip(weights, moves, strict=True) if move == moves[0]) / sum(weights)

    def see(self, seq: int, observation: Observation, table: Table) -> Hypothesis | None:
        """Returns the final hypothesis of the game before, if this observation shows the winks set out for the next."""
        best = self.best
        if observation.afresh and observation.unseen_since is None and best and best.shots:
            observation = replace(observation, unseen_since=best.calls[-1].at)  # as after a power cut
        diff = self._diff = ObservationDiff(seq, table, observation, self._diff.now if self._diff else None)
        if best is None or (observation.afresh and not best.calls and not best.squidges):
            self.hypotheses, self._earlier = first_hypotheses(diff, self.settings), None
            return None
        self.hypotheses = [
            replace(each, board=each.board.refined(diff.discs), turn_in_doubt=each.turn_in_doubt or diff.was_blind)
            for each in self.hypotheses
        ]
        if diff.previous and not diff.arrivals and not diff.departures and best.board.is_tracked:
            self._keep([new for each in self.hypotheses for new in refined(each, diff)])
            return None
        earlier, self._earlier = self._earlier, None
        if not self._is_reset(best, diff):
            self._follow(diff, earlier)
            if not self._is_reset(best := self.hypotheses[0], diff):
                return None
        last = self._final(cleared_at=observation.changed_at)
        fresh = first_hypotheses(diff, self.settings)
        self.hypotheses = [replace(each, squidges={}, calls=()) for each in fresh if each.stage is fresh[0].stage]
        self._earlier = None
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
        if quiet > _QUIET_SHARE * pace:
            endings = [
                ending
                for hypothesis in self.hypotheses[:_MOST_CONCLUDED]
                if hypothesis.shots and (ending := concluded(hypothesis))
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
        """The players have spoken, and this is the game. The winks lie where they did."""
        old, self._earlier = self.best, None
        rivals = carried_over(self.hypotheses, calls) if old and old.stage is Stage.PLAYING else []
        if rivals:
            own = replace(rivals.pop(0), game=game, calls=calls)
        elif old:
            board = self._diff.named() if self._diff and old.stage is Stage.CLEARING else old.board
            stage = old.stage if len(calls) == 1 and old.stage is not Stage.CLEARING else Stage.PLAYING
            own = replace(old, stage=stage, game=game, board=board, calls=calls, doodles=0)
        else:
            places = next((call.places for call in reversed(calls) if call.places), {})
            placed = (wink for wink in game.position.winks() if str(wink) in places)
            board = Board({wink: Spot(places[str(wink)], FORGOTTEN_TRACK) for wink in placed})
            own = Hypothesis(Stage.PLAYING, game, board, clock, calls=calls)
            if len(calls) == 1:
                # Taken up between the squidge-off and the first shot.
                squidges = {colour: 0.0 if colour is game.starter else math.inf for colour in game.variant.colours}
                own = replace(own, stage=Stage.SQUIDGE_OFF, squidges=squidges)
        self._keep([_after_ruling(each, clock, ruled, put_back) for each in (own, *rivals)])

    def forget(self) -> None:
        """Drops every hypothesis, so that the next one adopted brings its own winks' names."""
        self.hypotheses, self._earlier = [], None

    def begin_again(self) -> None:
        """Forgets the game, and takes the table as it was last seen."""
        self.hypotheses, self._earlier = first_hypotheses(self._diff, self.settings) if self._diff else [], None

    def _follow(self, diff: ObservationDiff, earlier: Change | None) -> None:
        before = self.hypotheses
        hypotheses = list(next_hypotheses(before, diff))
        self._earlier, recent = (before, diff), self._recent if earlier else []
        self._recent = [*recent, (before[:_MOST_RETOLD], diff)][-MOST_CHANGES:]
        least = min(hypothesis.cost for hypothesis in hypotheses)
        # A hand that lingers, or a wink that rolls on, splits one shot between two observations.
        split = _split_cost(earlier[1], diff) if earlier else math.inf
        if earlier and least > earlier[0][0].cost + split + _SURPRISE:
            whole = earlier[1].continued(diff)
            joined = [
                hypothesis.paying(split)
                for hypothesis in next_hypotheses(earlier[0][:_MOST_RETOLD], whole, least - split - WITHIN / 2)
            ]
            if any(hypothesis.cost < least for hypothesis in joined):
                self._earlier = earlier[0], whole
            hypotheses += joined
        # Under family rules a wink that goes off also comes back to its own place.
        if earlier and before[0].game.rules is Rules.TOURNAMENT and _lifted_and_replaced(earlier[1], diff):
            whole = earlier[1].continued(diff)
            hypotheses += next_hypotheses(
                earlier[0][:_MOST_RETOLD], replace(whole, now=replace(whole.now, touches=(), reached=()))
            )
        self._keep([*hypotheses, *undone(recent, diff)])

    def _is_reset(self, hypothesis: Hypothesis, diff: ObservationDiff) -> bool:
        if hypothesis.stage is Stage.SQUIDGE_OFF:
            return False
        spread = any(len(call.after.position.field | call.after.position.potted) > 1 for call in hypothesis.calls)
        over = hypothesis.stage is Stage.CLEARING or hypothesis.game.result is not None
        mat = diff.table.layout.mat
        if (
            hypothesis.shots
            and not over
            and any(mat.behind_baseline(disc.mm) < -BASELINE_SLACK_MM for disc in diff.arrivals)
        ):
            return False  # a short shot, which leaves its wink near the corner
        if not over and _are_still_potted(hypothesis.game.position, diff):
            return False
        return (spread or hypothesis.stage is Stage.JOINING or over) and is_set_out(
            diff, nearly=over and any(diff.in_corner(disc.mm) for disc in diff.arrivals)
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
        # However long ago a doubtful squop fell out of the beam, it can still be asked about.
        hypotheses = [*hypotheses, *other_ways(min(hypotheses, key=lambda each: each.cost), _DOUBTFUL)]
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


def _after_ruling(
    hypothesis: Hypothesis, clock: Clock, ruled: frozenset[Wink], put_back: dict[Wink, Point]
) -> Hypothesis:
    board, potted = hypothesis.board, hypothesis.game.position.potted
    spots = {wink: spot for wink, spot in board.spots.items() if wink not in potted}
    strays = board.strays | {spot.track for wink, spot in board.spots.items() if wink in potted and spot.seen}
    put_back = {w: mm for w, mm in put_back.items() if w not in spots or math.dist(spots[w].mm, mm) > IN_PLACE_MM}
    board = replace(board, spots=spots, strays=strays)
    return replace(hypothesis, board=board, clock=clock, ruled=ruled | hypothesis.ruled, put_back=put_back)


def _are_still_potted(position: Position, diff: ObservationDiff) -> bool:
    """A game that opens with pots from the corner looks set out, but for the winks that have not come back."""
    shown = Counter(disc.colour for disc in diff.discs.values())
    unpotted = Counter(wink.colour for wink in position.winks() if wink not in position.potted)
    return bool(position.potted) and all(shown[wink.colour] <= unpotted[wink.colour] for wink in position.potted)


def _lifted_and_replaced(first: ObservationDiff, second: ObservationDiff) -> bool:
    """As when a wink is cleaned."""
    if len(first.departures) != 1 or len(second.arrivals) != 1 or first.arrivals or second.landed:
        return False
    return math.dist(first.departures[0].mm, second.arrivals[0].mm) < IN_PLACE_MM


def _split_cost(first: ObservationDiff, second: ObservationDiff) -> float:
    """Taken as one, two changes would hide the signs of a second shot."""
    if not (first.now.busy or second.now.t - first.now.t < _SPLIT_WITHIN) or second.now.afresh or len(first.later) > 1:
        return math.inf
    places = [disc.mm for disc in second.departures]
    aimed_again = any((touch := second.touch_at(mm)) and touch.since > first.now.changed_at for mm in places)
    potted_twice = min(first.now.pot_stirred, second.now.pot_stirred) > LIKELY_DROP
    pause = max(second.now.changed_at - first.now.t, 0.0)
    return (
        _SPLIT
        + _SPLIT_EACH_SECOND * pause
        + _SPLIT_BUT_AIMED_AGAIN * aimed_again
        + _SPLIT_BUT_POTTED_TWICE * potted_twice
    )
