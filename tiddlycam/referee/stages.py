"""Takes each hypothesis through one change, according to the stage that it has reached."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from tiddlycam.model.observation import LIKELY_DROP
from tiddlycam.referee.beam import BEAM_WIDTH
from tiddlycam.referee.bell import abandoned, concluded, reopened, reopened_after_passes, rung
from tiddlycam.referee.cost_arithmetic import RARE_KIND_WIDTH, Option
from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import Hypothesis, Stage, colours_of
from tiddlycam.referee.matching import Outcome, outcomes
from tiddlycam.referee.opening import beginnings, is_set_out, squidged
from tiddlycam.referee.placement import JOG_MM, PILE_MM, TIP_MM
from tiddlycam.referee.play import explanations
from tiddlycam.rules.game import LAST_ROUND

_GATHERED_WINKS = 2  # winks; a shot seldom makes more than this vanish
_TIPPED_OUT_WINKS = 4  # winks; as many arriving in the field from nowhere are no shot
_MOST_FOR_FUN = 3  # further shots for fun cost no more
_IDLE_MATCHING = 3.0  # the most that an odd sight costs, if it is no shot and no game is being followed
_MOST_AFTER_BLINDNESS = 6  # hypotheses; each is searched for the order of the shots that were missed
_MOST_WORK = 1500  # in pairs of winks that moved; past it, each hypothesis is given only its likeliest matching
_OUTCOME_WIDTH = 6.0  # of the other things that may have become of a hypothesis's winks
_ENDING_WIDTH = 7.0  # of the hypotheses for which other ends of the game are tried


def successors(
    hypotheses: Sequence[Hypothesis], diff: ObservationDiff, to_beat: float = math.inf
) -> Iterator[Hypothesis]:
    """With `to_beat`, hypotheses much dearer than that may be left out."""
    return iter(_Expansion(hypotheses, diff, to_beat))


class _Expansion:
    """Takes every hypothesis through one observation, sharing the work that hypotheses have in common."""

    def __init__(self, before: Sequence[Hypothesis], diff: ObservationDiff, to_beat: float) -> None:
        self._before, self._diff = before[: _MOST_AFTER_BLINDNESS if diff.was_blind else None], diff
        self._outcomes: dict[Hashable, list[Option[Outcome]]] = {}
        self._least = to_beat
        self._work = 0
        self._least_by_pot: dict[Hashable, float] = {}

    def __iter__(self) -> Iterator[Hypothesis]:
        for hypothesis in self._before:
            for new in self._after(hypothesis, may_end=hypothesis.cost < self._before[0].cost + _ENDING_WIDTH):
                self._least = min(self._least, float(new.cost))
                yield new

    def _after(self, hypothesis: Hypothesis, *, may_end: bool) -> Iterator[Hypothesis]:
        t = self._diff.now.changed_at
        hypothesis = rung(hypothesis, t)
        if hypothesis.stage is Stage.CLEARING:
            yield self._cleared(hypothesis)
        elif hypothesis.is_in_play:
            if may_end:
                yield from self._stopped(hypothesis)
            yield from self._played(hypothesis)
            if may_end and hypothesis.shots:
                yield from self._shot_after(reopened_after_passes(hypothesis, t))
        elif hypothesis.stage is Stage.PLAYING:
            yield self._cleared(hypothesis)
            yield from self._played(hypothesis)
            yield from self._shot_after(reopened(hypothesis, t) if may_end else None)
        else:
            yield from self._opened(hypothesis)

    def _shot_after(self, resumed: Hypothesis | None) -> Iterator[Hypothesis]:
        """Only a shot shows that play goes on."""
        if resumed:
            yield from (each for each in self._played(resumed) if len(each.shots) > len(resumed.shots))

    def _stopped(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """The game was over before this change, though not by our rules and clock."""
        game, gathering = hypothesis.game, self._may_be_gathering(hypothesis)
        at_a_round_s_end = game.turn is game.starter or game.turn is game.variant.after(game.starter)
        if hypothesis.shots and (gathering or (at_a_round_s_end and (game.round or 0) > LAST_ROUND // 2)):
            yield from (self._cleared(each.paying(COSTS.ended_unnoticed)) for each in concluded(hypothesis))
        if gathering:
            yield from abandoned(hypothesis, self._diff.now.changed_at)

    def _opened(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        diff = self._diff
        if hypothesis.stage is not Stage.SQUIDGE_OFF:
            yield self._idle(hypothesis)
        elif self._is_for_fun and not (hypothesis.calls and hypothesis.calls[0].ruled):
            warming_up = replace(hypothesis, stage=Stage.WARMING_UP, calls=(), remarks=(), squidges={})
            yield self._idle(warming_up.paying(COSTS.warm_up))
        for cost, outcome in self._matched(hypothesis):
            if hypothesis.stage is Stage.SQUIDGE_OFF:
                yield from squidged(hypothesis.paying(cost), outcome, diff)
            for begun in beginnings(hypothesis, outcome, diff):
                yield from (each for each in self._explained(begun.paying(cost), outcome) if each.shots)

    def _idle(self, hypothesis: Hypothesis) -> Hypothesis:
        diff = self._diff
        cost = COSTS.idle + (COSTS.idle_flight if diff.landed else COSTS.idle_move) * self._is_for_fun
        cost += COSTS.idle_pot * (diff.now.pot_stirred > LIKELY_DROP)
        sight = self._matched(hypothesis)[0][0]
        cost += sight if self._is_for_fun else min(sight, _IDLE_MATCHING)
        return replace(hypothesis, placement=diff.named()).paying(cost)

    def _matched(self, hypothesis: Hypothesis) -> list[Option[Outcome]]:
        placement, position = hypothesis.placement, hypothesis.game.position
        key = placement.signature, placement.strays, placement.lost, placement.pot, position.potted, position.squopped
        if key not in self._outcomes:
            self._outcomes[key] = outcomes(placement, position, self._diff, hypothesis.presumed)
        return self._outcomes[key]

    def _played(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        for n, (cost, outcome) in enumerate(self._matched(hypothesis)):
            so_far, pot = float(hypothesis.cost + cost), colours_of((*hypothesis.game.position.potted, *outcome.potted))
            # The likeliest way to each count of the pot is followed further.
            leads = so_far < self._least_by_pot.get(pot, math.inf)
            width = BEAM_WIDTH + RARE_KIND_WIDTH if leads else _OUTCOME_WIDTH
            if not n or (self._work < _MOST_WORK and so_far < self._least + width):
                self._least_by_pot[pot] = so_far if leads else self._least_by_pot[pot]
                self._work += len(outcome.shifts) ** (3 if self._diff.was_blind else 2)
                yield from self._explained(hypothesis.paying(cost), outcome, RARE_KIND_WIDTH * leads)

    def _explained(self, hypothesis: Hypothesis, outcome: Outcome, further: float = 0.0) -> list[Hypothesis]:
        limit = min(self._least, float(hypothesis.cost) + BEAM_WIDTH) + BEAM_WIDTH + further
        return explanations(hypothesis, outcome, self._diff, limit)

    def _cleared(self, hypothesis: Hypothesis) -> Hypothesis:
        """One shot for fun is likely enough. Many, one after another, are a game."""
        cost = COSTS.for_fun + COSTS.for_fun_again * min(hypothesis.shots_for_fun, _MOST_FOR_FUN)
        shot = self._is_for_fun and not self._is_a_slide
        cost = cost if shot else self._slide if self._is_for_fun else COSTS.handled_after_the_end
        if self._is_for_fun:  # it is as odd a sight as if it were played in earnest
            cost += self._sight + COSTS.for_fun_each_wink * max(self._moved - 1, 0)
        return replace(hypothesis.paying(cost), stage=Stage.CLEARING, shots_for_fun=hypothesis.shots_for_fun + shot)

    @cached_property
    def _sight(self) -> float:
        """The least that it costs a hypothesis which still follows the winks to tell which went where."""
        following = (each for each in self._before if each.stage is Stage.PLAYING)
        return min((self._matched(each)[0][0] for each in following), default=0.0)

    @cached_property
    def _moved(self) -> int:
        diff = self._diff
        return sum(all(math.dist(old.mm, new.mm) > JOG_MM for new in diff.arrivals) for old in diff.departures)

    @cached_property
    def _is_a_slide(self) -> bool:
        diff = self._diff
        near = (any(math.dist(new.mm, old.mm) < TIP_MM for old in diff.departures) for new in diff.arrivals)
        return len(diff.arrivals) >= max(len(diff.departures), 1) and all(near)

    @cached_property
    def _slide(self) -> float:
        """The cost of one after the end, when piles are parted to be counted."""
        diff = self._diff
        before = diff.previous.reading.discs if diff.previous else ()
        others = (*before, *(disc for disc in diff.arrivals if len(diff.arrivals) > len(diff.departures)))
        piled = any(0 < math.dist(old.mm, each.mm) < PILE_MM for old in diff.departures for each in others)
        cost = COSTS.slid_after_the_end + COSTS.slid_from_no_pile * (not piled)
        return cost + COSTS.slid_though_landed * bool(diff.landed)

    @cached_property
    def _is_for_fun(self) -> bool:
        """Whether this change, if it is no part of a game, was a shot."""
        diff = self._diff
        into_field = [disc for disc in diff.arrivals if not diff.in_corner(disc.mm)]
        potted = (
            diff.now.pot_stirred > LIKELY_DROP and 0 < len(diff.departures) - len(diff.arrivals) < _TIPPED_OUT_WINKS
        )
        return not diff.now.afresh and (0 < len(into_field) < len(diff.departures) + _TIPPED_OUT_WINKS or potted)

    def _may_be_gathering(self, hypothesis: Hypothesis) -> bool:
        diff, field = self._diff, hypothesis.game.position.field
        to_a_corner = any(diff.in_corner(disc.mm) for disc in diff.arrivals)
        gone = [wink for wink, spot in hypothesis.placement.spots.items() if spot.seen and spot.track not in diff.discs]
        going_home = to_a_corner and (any(wink in field for wink in gone) or is_set_out(diff))
        # Winks that vanish by themselves, or out of sight, are a fault of sight and no cleared table.
        taken = sum(diff.was_reached(hypothesis.placement.spots[wink].mm) for wink in gone) * (not diff.was_blind)
        taken -= diff.now.drops
        if diff.now.afresh:
            return is_set_out(diff)
        return going_home or taken - len(diff.arrivals) > _GATHERED_WINKS or taken > 4 * _GATHERED_WINKS
