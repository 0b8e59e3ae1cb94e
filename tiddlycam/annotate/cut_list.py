"""Which parts of a match's timeline an export shows, and what is said when."""

from __future__ import annotations

import math
from typing import NamedTuple

from tiddlycam.model.errors import Refusal
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Step

_LEAD_IN = 2.5  # seconds shown before a shot
_LEAD_OUT = 2.0  # and after it
_RESULT_HOLD_SECONDS = 5.0  # the result is held for longer


class Span(NamedTuple):
    start: float
    end: float
    shift: float = 0.0  # takes the match's time to the export's


WHOLE = (Span(0.0, math.inf),)


def moves(record: MatchRecord) -> list[tuple[GameRecord, Step]]:
    return sorted(((game, step) for game in record.games for step in game.steps), key=lambda pair: pair[1].at)


def one_shot(record: MatchRecord, slot: int) -> tuple[Span, ...]:
    for _, step in moves(record):
        if step.slot == slot:
            return _joined([(step.at - 2 * _LEAD_IN, step.at + 2 * _LEAD_OUT)])
    raise Refusal("That shot is no longer in the match.")


def without_waiting(record: MatchRecord) -> tuple[Span, ...]:
    shown = [step for _, step in moves(record) if step.shot or step.after.result]
    if not shown:
        raise Refusal("No shot has been played in this match.")
    return _joined(
        [(step.at - _LEAD_IN, step.at + (_RESULT_HOLD_SECONDS if step.after.result else _LEAD_OUT)) for step in shown]
    )


def _joined(parts: list[tuple[float, float]]) -> tuple[Span, ...]:
    spans: list[Span] = []
    for start, end in parts:
        if spans and start <= spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(end, spans[-1].end))
        else:
            shown = spans[-1].end + spans[-1].shift if spans else 0.0
            spans.append(Span(max(start, 0.0), max(end, 1.0), shown - max(start, 0.0)))
    return tuple(spans)
