"""Carries the rival hypotheses across a ruling, which fixes the fact ruled on and no other."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from tiddlycam.model.clock import Clock
from tiddlycam.model.lens import Point
from tiddlycam.referee.contact import Contact, in_order, way_in, ways
from tiddlycam.referee.cost_arithmetic import IMPOSSIBLE_COST
from tiddlycam.referee.facts import YES, Fact, LiesOn
from tiddlycam.referee.hypothesis import Call, Hypothesis, Key
from tiddlycam.referee.put_back import IN_PLACE_MM
from tiddlycam.rules import IllegalMove, Move, Wink

_RUNNER_UP = 0.01  # the log's own account stays the best until there is new evidence


def answered(hypotheses: Sequence[Hypothesis], fact: Fact, answer: str) -> list[Hypothesis]:
    """Those that agree with an answer. Each still tells the rest of that shot in its own way."""
    kept = []
    for each in hypotheses:
        if isinstance(fact, LiesOn) and (pair := in_order(*(squop := fact.named_by(each)))) in each.contacts:
            way = ways(pair).index(squop)
            cost, belief = each.contacts[pair].ruled(*({way} if answer == YES else {0, 1, 2} - {way}))
            kept.append(each.believing(pair, belief, cost))
        elif fact.answer(each) == answer:
            kept.append(each)
    return kept


def carried_over(hypotheses: Sequence[Hypothesis], calls: tuple[Call, ...]) -> list[Hypothesis]:
    """Each hypothesis with the changes that turn the first into `calls`, if it can take them. The log's own is first.

    One that had foreseen the ruling knows best where the winks lie, so it is preferred.
    """
    best, old, new = hypotheses[0], _moves(hypotheses[0].calls), _moves(calls)
    if not old or len(new) < len(calls) or best.calls[0].after != calls[0].after:
        return []
    ruled = {call.key for call in best.calls if call.ruled}
    fixed = {
        call.key: call for call in calls if old.get(call.key) != call.move or (call.ruled and call.key not in ruled)
    }
    keys = fixed.keys() | (old.keys() - new.keys())
    kept, told_as = [], [_moves(each.calls) for each in hypotheses]
    for agreed in (new, old) if any(old.get(key) != new.get(key) for key in keys) else (new,):
        alike = [
            h for h, own in zip(hypotheses, told_as, strict=True) if all(own.get(k) == agreed.get(k) for k in keys)
        ]
        for each in (h for h in alike if h.calls and h.calls[0].after == calls[0].after):
            told = [fixed.get(c.key, c) for c in each.calls[1:] if c.key in fixed or c.key not in keys]
            told += [call for call in calls[1:] if call.key in fixed and not each.call(call.key)]
            with suppress(IllegalMove):
                retold = replace(each, calls=calls[:1]).retold(1, sorted(told, key=lambda call: call.at))
                kept.append(replace(retold, cost=each.cost - alike[0].cost))
    own = next((each for each in kept if _moves(each.calls) == new), None)
    if own is None:
        return []
    rivals = (replace(each, cost=max(each.cost, own.cost + _RUNNER_UP)) for each in kept if each is not own)
    return [own, *sorted(rivals, key=lambda each: each.cost)]


def after_ruling(
    hypothesis: Hypothesis, clock: Clock, ruled: frozenset[Wink], put_back: dict[Wink, Point]
) -> Hypothesis:
    """The `ruled` winks surely lie as the hypothesis now has them, until they move."""
    placement, position = hypothesis.placement, hypothesis.game.position
    spots = {wink: spot for wink, spot in placement.spots.items() if wink not in position.potted}
    strays = placement.strays | {
        spot.track for wink, spot in placement.spots.items() if wink not in spots and spot.seen
    }
    put_back = {w: mm for w, mm in put_back.items() if w not in spots or math.dist(spots[w].mm, mm) > IN_PLACE_MM}
    contacts = {
        pair: contact if ruled.isdisjoint(pair) else _as_ruled(contact, way_in(pair, position))
        for pair, contact in hypothesis.contacts.items()
        if position.potted.isdisjoint(pair)
    }
    placement = replace(placement, spots=spots, strays=strays)
    return replace(hypothesis, placement=placement, clock=clock, contacts=contacts, put_back=put_back)


def taken_back(hypothesis: Hypothesis, winks: frozenset[Wink]) -> Hypothesis:
    """With the doubts about these winks that there were before a ruling on them."""
    before = {pair: each.unruled for pair, each in hypothesis.contacts.items() if each.unruled and winks & set(pair)}
    return replace(hypothesis, contacts=hypothesis.contacts | before)


def _as_ruled(contact: Contact, way: int) -> Contact:
    """Sure, even of a way that the play had seemed to rule out."""
    return replace(contact, costs=(0.0, 0.0, 0.0), unruled=contact.unruled or contact).given(
        IMPOSSIBLE_COST * (each != way) for each in range(3)
    )[1]


def _moves(calls: tuple[Call, ...]) -> dict[Key, Move]:
    return {call.key: call.move for call in calls}
