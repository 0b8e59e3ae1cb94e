"""The rival hypotheses and their weights. Those that reach the same position merge, and the lightest are dropped."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

from tiddlycam.referee.amend import as_believed, branches
from tiddlycam.referee.astray import AstraySign, astray_chance, running_odds
from tiddlycam.referee.contact import in_order, way_in
from tiddlycam.referee.cost_arithmetic import any_of, cheapest, either
from tiddlycam.referee.hypothesis import Hypothesis, Key, Stage
from tiddlycam.rules import SetWinks, Shot

BEAM_WIDTH = 9.0  # a hypothesis that costs this much more than the best is dropped
_MOST_HYPOTHESES = 12  # and the heaviest of each further tally
_BRANCHING_WIDTH = 4.0
_GOING_ON_COST = 8.0  # the most that it costs to say that a game which seems over is not
_TOO_LIGHT_TO_MIX = 9.0


@dataclass(frozen=True)
class Beam:
    hypotheses: tuple[Hypothesis, ...]  # heaviest first
    signs: tuple[AstraySign, ...] = ()  # of each change in the game so far

    @classmethod
    def of(cls, hypotheses: Iterable[Hypothesis]) -> Beam:
        return cls(tuple(sorted(hypotheses, key=_cost)))

    @property
    def best(self) -> Hypothesis:
        return self.hypotheses[0]

    @cached_property
    def weights(self) -> list[float]:
        """They add up to one."""
        total = _total(self.hypotheses)
        return [math.exp(total - float(each.cost)) for each in self.hypotheses]

    def __iter__(self) -> Iterator[tuple[float, Hypothesis]]:
        return zip(self.weights, self.hypotheses, strict=True)

    def share(self, hypotheses: Iterable[Hypothesis]) -> float:
        """Of the beam's weight."""
        return math.exp(_total(self.hypotheses) - _total(hypotheses))

    @property
    def astray(self) -> float:
        """The chance that no hypothesis is right."""
        *_, odds = running_odds((AstraySign(), *self.signs))
        return astray_chance(odds, potted_out=bool(self.best.game.finished))

    def chance(self, key: Key) -> float:
        """That one of the best hypothesis's calls is right."""
        best, own = self.best, self.best.call(key)
        move = own and own.move
        chance = sum(weight for weight, each in self if (call := each.call(key)) and call.move == move)
        moved = {change.wink for change in move.changes} if isinstance(move, Shot | SetWinks) else set()
        for pair, contact in best.contacts.items():
            chance *= 1.0 if moved.isdisjoint(pair) else contact.chances[way_in(pair, best.game.position)]
        return chance

    def after(
        self, successors: Iterable[Hypothesis], *, blind: bool = False, buried: bool = False, change: bool = True
    ) -> Beam:
        """Without a `change`, the successors were only looked at again, or ruled on."""
        merged = _merged(successors)
        near = float(merged[0].cost) + _BRANCHING_WIDTH
        ranked = _merged(
            branch
            for each in _heaviest(merged)
            for settled in [as_believed(each)]
            for branch in (branches(settled) if settled.cost < near and settled.stage is Stage.PLAYING else [settled])
        )
        kept = _heaviest(ranked)
        # However surely the game seemed to be over, play may go on.
        if not kept[0].is_in_play and kept[0].game.result and not any(each.is_in_play for each in kept):
            playing = next((each for each in merged if each.is_in_play), None)
            kept += [replace(playing, cost=kept[0].cost + _GOING_ON_COST)] if playing else []
        if not kept[0].shots:
            return Beam(tuple(kept))
        if not (change and (self.best.is_in_play or kept[0].is_in_play or not self.best.shots)):
            return Beam(tuple(kept), self.signs)
        dropped = 1 - math.exp(_total(merged) - _total(_heaviest(merged))) * math.exp(_total(ranked) - _total(kept))
        tallies, total = {each.tally for each in kept}, _total(merged)
        unlike = sum(math.exp(total - float(each.cost)) for each in merged if each.tally not in tallies)
        sign = AstraySign(max(dropped, 0.0), unlike, total - _total(self.hypotheses), blind, buried)
        return Beam(tuple(kept), (*self.signs, sign))


def _cost(hypothesis: Hypothesis) -> float:
    return hypothesis.cost


def _total(hypotheses: Iterable[Hypothesis]) -> float:
    return any_of(float(each.cost) for each in hypotheses)


def _heaviest(ranked: list[Hypothesis]) -> list[Hypothesis]:
    options = ((each.cost, each) for each in ranked)
    return [each for _, each in cheapest(options, _MOST_HYPOTHESES, BEAM_WIDTH, attrgetter("tally"))]


def _merged(hypotheses: Iterable[Hypothesis]) -> list[Hypothesis]:
    """Heaviest first. Of those with one future, the heaviest tells the story and takes the others' weight."""
    distinct: dict[Hashable, Hypothesis] = {}
    for each in sorted(hypotheses, key=_cost):
        known = distinct.get(future := each.future)
        distinct[future] = _together(known, each) if known else each
    return sorted(distinct.values(), key=_cost)


def _together(heavier: Hypothesis, lighter: Hypothesis) -> Hypothesis:
    cost, contacts = either(heavier.cost, lighter.cost), dict(heavier.contacts)
    if lighter.cost < float(heavier.cost) + _TOO_LIGHT_TO_MIX and lighter.contacts is not heavier.contacts:
        names = lighter.placement.names_for(heavier.placement)
        for pair, own in heavier.contacts.items():
            first, second = (names.get(wink, wink) for wink in pair)
            if (other := lighter.contacts.get(in_order(first, second))) and other is not own:
                other = other if first < second else other.turned()
                contacts[pair] = own.mixed(other, heavier.cost - cost, lighter.cost - cost)
    return replace(heavier, cost=cost, contacts=contacts)
