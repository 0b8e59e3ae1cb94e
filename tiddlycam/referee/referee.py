"""Follows one game after another, keeping rival hypotheses so that later evidence can revise a call."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise

from tiddlycam.model.clock import Clock
from tiddlycam.model.lens import Point
from tiddlycam.model.observation import LIKELY_DROP, Observation
from tiddlycam.model.settings import Settings
from tiddlycam.model.table import Table
from tiddlycam.referee.astray import AstraySign
from tiddlycam.referee.beam import BEAM_WIDTH, Beam
from tiddlycam.referee.bell import concluded, rung
from tiddlycam.referee.carry_over import after_ruling, answered, carried_over, taken_back
from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.facts import Fact, LiesOn
from tiddlycam.referee.hypothesis import Call, Hypothesis, Stage
from tiddlycam.referee.opening import first_hypotheses, is_set_out
from tiddlycam.referee.placement import FORGOTTEN_TRACK, Placement, Spot
from tiddlycam.referee.put_back import MOST_CHANGES, Change, undone
from tiddlycam.referee.squops import looked_again
from tiddlycam.referee.stages import successors
from tiddlycam.rules import Game, Shot, Wink

_MOST_RETOLD = 8  # hypotheses for which earlier changes are read again
_QUIET_SHARE = 0.6  # of the usual time between shots: footage that ends sooner was cut off
_SPLIT_WITHIN_SECONDS = 3.0
_SURPRISE_COST = 3.0  # two changes that cost this much more than joining them may be one


class Referee:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.beam: Beam | None = None
        self._diff: ObservationDiff | None = None
        self._earlier: Change | None = None  # the last change, which the next may belong with
        self._recent: list[Change] = []
        self._answered_away = 0.0  # the weight that the last answer ruled out
        self._unclosed: Beam | None = None  # as it was before the players agreed the result

    @property
    def best(self) -> Hypothesis | None:
        return self.beam.best if self.beam else None

    @property
    def in_pause(self) -> bool:
        """Whether the turn has just passed to another player, or nobody was over the mat when it was last seen."""
        last = self.best.calls[-1] if self.best and self.best.calls else None
        turn_over = last is not None and isinstance(last.move, Shot) and last.after.turn is not last.move.colour
        return turn_over or self._diff is None or not self._diff.now.busy

    def see(self, seq: int, observation: Observation, table: Table) -> Beam | None:
        """Returns the last word on the game before, if this observation shows the winks set out for the next."""
        best = self.best
        if observation.afresh and observation.unseen_since is None and best and best.shots:
            observation = replace(observation, unseen_since=best.calls[-1].at)  # as after a power cut
        old = self._diff
        empty = not (best and best.game.position.potted)
        pot_colour = (old.pot_colour or (old.pot_shows if empty else None)) if old else None
        diff = self._diff = ObservationDiff(seq, table, observation, old.now if old else None, pot_colour=pot_colour)
        if not self.beam or not best or (observation.afresh and not best.calls and not best.squidges):
            self.begin_again()
            return None
        before = Beam(tuple(_seen(each, diff) for each in self.beam.hypotheses), self.beam.signs)
        if diff.previous and not diff.arrivals and not diff.departures and best.placement.is_tracked:
            self.beam = before.after(before.hypotheses, change=False)
            return None
        followed, buried = (
            self._follow(list(before.hypotheses), diff),
            len(diff.departures) > max(len(diff.arrivals), 1),
        )
        self.beam = last = before.after(followed, blind=diff.was_blind, buried=buried)
        idle = (weight for weight, each in last if not each.is_in_play and each.stage is not Stage.SQUIDGE_OFF)
        hurried = last.best.stage is Stage.CLEARING and any(diff.in_corner(disc.mm) for disc in diff.arrivals)
        if sum(idle) < 0.5 or last.best.is_in_play or not is_set_out(diff, nearly=hurried):
            return None
        fresh = first_hypotheses(diff, self.settings)
        self.beam = Beam.of(replace(each, squidges={}, calls=()) for each in fresh if each.stage is fresh[0].stage)
        self._earlier = self._unclosed = None
        return last if last.best.shots else Beam((replace(last.best, calls=(), remarks=()),))

    def tick(self, t: float) -> bool:
        """Rings the bell when it is due. Returns whether the best hypothesis changed."""
        best = self.best
        if best is None or rung(best, t) is best:
            return False
        self._change_each(lambda hypothesis: rung(hypothesis, t))
        return True

    def finish(self, t: float, quiet: float) -> None:
        """The footage ends at `t`, and nobody has been over the mat for the last `quiet` seconds."""
        if not self.beam or len(shots := self.beam.best.shots) < 2:
            return
        pace = statistics.median(second.at - first.at for first, second in pairwise(shots))
        # A recording that was cut off in the middle of play says nothing about how the game ended.
        if quiet > _QUIET_SHARE * pace:
            hypotheses = self.beam.hypotheses
            endings = [ending for each in hypotheses if each.is_in_play and each.shots for ending in concluded(each)]
            self._keep([*endings, *(each.paying(COSTS.unfinished * (not each.game.result)) for each in hypotheses)])

    def keep_time(self, clock: Clock) -> None:
        self._change_each(lambda hypothesis: replace(hypothesis, clock=clock))
        self._earlier = None

    def adopt(
        self, calls: tuple[Call, ...], game: Game, clock: Clock, ruled: frozenset[Wink], put_back: dict[Wink, Point]
    ) -> None:
        """The players have spoken, and this is the game. The winks lie where they did, and `ruled` as it has them."""
        beam, old, self._earlier = self.beam, self.best, None
        rivals = carried_over(beam.hypotheses, calls) if beam and beam.best.stage is Stage.PLAYING else []
        signs = beam.signs if beam else ()
        if rivals:
            own = replace(rivals.pop(0), game=game, calls=calls)
        elif beam and old:
            placement = self._diff.named() if self._diff and old.stage is Stage.CLEARING else old.placement
            waiting = len(calls) == 1 and old.stage in (Stage.JOINING, Stage.SQUIDGE_OFF)
            stage = old.stage if waiting else Stage.PLAYING
            if len(calls) == 1 and old.stage is Stage.WARMING_UP:
                stage = Stage.SQUIDGE_OFF
            own = replace(old, stage=stage, game=game, placement=placement, calls=calls, shots_for_fun=0)
            signs += (AstraySign(dropped=1 - beam.weights[0]),)
        else:
            own, signs = _from_the_log(calls, game, clock), (AstraySign(blind=True),)
        hypotheses = [after_ruling(each, clock, ruled, put_back) for each in (own, *rivals)]
        self.beam = Beam(tuple(hypotheses), signs)

    def foresees(self, fact: Fact, answer: str) -> bool:
        return bool(self.beam and answered(self.beam.hypotheses, fact, answer))

    def answer(self, fact: Fact, answer: str) -> None:
        """Keeps the hypotheses that agree with an answer, which one of them `foresees`."""
        assert self.beam
        agreeing = answered(self.beam.hypotheses, fact, answer)
        share = 1.0 if isinstance(fact, LiesOn) else self.beam.share(agreeing)
        self._answered_away, self._earlier = 1 - share, None
        self.beam = Beam(self.beam.hypotheses, (*self.beam.signs, AstraySign(foreseen=share)))
        self._keep(agreeing)

    def take_back(self, winks: frozenset[Wink]) -> None:
        """A ruling on these winks no longer stands, so what it settled is in doubt again."""
        if self.beam:
            signs = (*self.beam.signs, AstraySign(dropped=self._answered_away))
            self.beam = Beam(tuple(taken_back(each, winks) for each in self.beam.hypotheses), signs)
            self._answered_away = 0.0

    def reopen(self) -> None:
        """The players no longer agree the result."""
        if self._unclosed and self.best:
            ended = (each for each in self._unclosed.hypotheses if each.game.result)
            stage = self._unclosed.best.stage if self._earlier is None else Stage.CLEARING
            self.beam = Beam(tuple(replace(each, stage=stage) for each in ended), self._unclosed.signs)
        self._unclosed = None

    def close(self) -> None:
        """The players have agreed the result, and nothing that happens on the table can change it."""
        if self.beam and self.beam.best.game.result and not self._unclosed:
            self._unclosed = self.beam
            self.beam, self._earlier = Beam((replace(self.beam.best, stage=Stage.CLEARING, contacts={}),)), None

    def forget(self) -> None:
        """Drops every hypothesis, so that the next one adopted brings its own winks' names."""
        self.beam = self._earlier = self._unclosed = None

    def begin_again(self) -> None:
        """Forgets the game, and takes the table as it was last seen."""
        self.forget()
        self.beam = Beam.of(first_hypotheses(self._diff, self.settings)) if self._diff else None

    def _keep(self, hypotheses: Iterable[Hypothesis]) -> None:
        self.beam = self.beam and self.beam.after(hypotheses, change=False)

    def _change_each(self, change: Callable[[Hypothesis], Hypothesis]) -> None:
        self.beam = self.beam and Beam(tuple(map(change, self.beam.hypotheses)), self.beam.signs)

    def _follow(self, before: list[Hypothesis], diff: ObservationDiff) -> list[Hypothesis]:
        earlier, self._earlier = self._earlier, (before, diff)
        recent = self._recent if earlier else []
        self._recent = [*recent, (before[:_MOST_RETOLD], diff)][-MOST_CHANGES:]
        hypotheses = list(successors(before, diff))
        least = min(float(hypothesis.cost) for hypothesis in hypotheses)
        # A hand that lingers, or a wink that rolls on, splits one shot between two observations.
        split = _split_cost(earlier[1], diff) if earlier else math.inf
        if earlier and least > earlier[0][0].cost + split + _SURPRISE_COST:
            whole, to_beat = earlier[1].continued(diff), least - float(split) - BEAM_WIDTH / 2
            playing = [each for each in earlier[0][:_MOST_RETOLD] if each.stage in (Stage.PLAYING, Stage.SQUIDGE_OFF)]
            joined = [each.paying(split) for each in successors(playing, whole, to_beat)] if playing else []
            if any(hypothesis.cost < least for hypothesis in joined):
                self._earlier = earlier[0], whole
            hypotheses += joined
        return [*hypotheses, *undone(recent, diff)]


def _seen(hypothesis: Hypothesis, diff: ObservationDiff) -> Hypothesis:
    """With the latest measurements of whatever has not moved."""
    placement, in_doubt = hypothesis.placement.refined(diff.discs), hypothesis.turn_in_doubt or diff.was_blind
    return looked_again(replace(hypothesis, placement=placement, turn_in_doubt=in_doubt), diff)


def _from_the_log(calls: tuple[Call, ...], game: Game, clock: Clock) -> Hypothesis:
    places = next((call.places for call in reversed(calls) if call.places), {})
    placed = (wink for wink in game.position.winks() if str(wink) in places)
    placement = Placement({wink: Spot(places[str(wink)], FORGOTTEN_TRACK) for wink in placed})
    if len(calls) > 1:
        return Hypothesis(Stage.PLAYING, game, placement, clock, calls=calls)
    # Taken up between the squidge-off and the first shot.
    squidges = {colour: 0.0 if colour is game.starter else math.inf for colour in game.variant.colours}
    return Hypothesis(Stage.SQUIDGE_OFF, game, placement, clock, calls=calls, squidges=squidges)


def _split_cost(first: ObservationDiff, second: ObservationDiff) -> float:
    """Taken as one, two changes would hide the signs of a second shot."""
    if (
        not (first.now.busy or second.now.t - first.now.t < _SPLIT_WITHIN_SECONDS)
        or second.now.afresh
        or len(first.later) > 1
    ):
        return math.inf
    places = [disc.mm for disc in second.departures]
    aimed_again = any((touch := second.touch_at(mm)) and touch.since > first.now.changed_at for mm in places)
    potted_twice = min(first.now.pot_stirred, second.now.pot_stirred) > LIKELY_DROP
    pause = max(second.now.changed_at - first.now.t, 0.0)
    return (
        COSTS.split
        + COSTS.split_each_second * pause
        + COSTS.split_but_aimed_again * aimed_again
        + COSTS.split_but_potted_twice * potted_twice
    )
