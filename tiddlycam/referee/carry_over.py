"""Carries the rival hypotheses across a ruling, which fixes the fact ruled on and no other."""

from __future__ import annotations

from dataclasses import replace

from tiddlycam.referee.hypothesis import Call, Hypothesis, Key
from tiddlycam.rules import IllegalMove, Move

_RUNNER_UP = 0.01  # the log's own account stays the best until there is new evidence


def carried_over(hypotheses: list[Hypothesis], calls: tuple[Call, ...]) -> list[Hypothesis]:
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
    kept = []
    for agreed in (new, old):
        alike = [h for h in hypotheses if all(_moves(h.calls).get(key) == agreed.get(key) for key in keys)]
        for each in (h for h in alike if h.calls and h.calls[0].after == calls[0].after):
            told = [fixed.get(c.key, c) for c in each.calls[1:] if c.key in fixed or c.key not in keys]
            told += [call for call in calls[1:] if call.key in fixed and call.key not in _moves(each.calls)]
            try:
                retold = replace(each, calls=calls[:1]).retold(1, sorted(told, key=lambda call: call.at))
            except IllegalMove:
                continue
            kept.append(replace(retold, cost=each.cost - alike[0].cost))
    own = next((each for each in kept if _moves(each.calls) == new), None)
    if own is None:
        return []
    return [own, *(replace(each, cost=max(each.cost, own.cost + _RUNNER_UP)) for each in kept if each is not own)]


def _moves(calls: tuple[Call, ...]) -> dict[Key, Move]:
    return {call.key: call.move for call in calls}
