"""Goes back to the shot that made a pair of winks lie as they do, when later evidence shows it was misread."""

from __future__ import annotations

from dataclasses import replace

from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.rules import Change, Fate, IllegalMove, SetWinks, Shot, Wink

Pair = tuple[Wink, Wink]  # upper, lower


def amended(hypothesis: Hypothesis, winks: frozenset[Wink], squop: Pair | None) -> Hypothesis | None:
    """The hypothesis in which these two have lain as `squop` says since one last moved, if the play since allows it."""
    for index in reversed(range(1, len(hypothesis.calls))):
        call = hypothesis.calls[index]
        if isinstance(call.move, Shot | SetWinks) and any(change.wink in winks for change in call.move.changes):
            break
    else:
        return None
    position = call.after.position
    if call.ruled or not winks <= position.field:
        return None
    changes = {change.wink: change for change in call.move.changes}
    for wink in sorted(winks):
        under = position.under(wink) - winks | ({squop[1]} if squop and squop[0] == wink else set())
        if under != position.under(wink):
            changes[wink] = Change(wink, Fate.FIELD, under)
    revised = replace(call, move=replace(call.move, changes=tuple(changes.values())))
    try:
        return hypothesis.retold(index, (revised, *hypothesis.calls[index + 1 :]))
    except IllegalMove:
        return None
