"""The bell. The players may keep their own clock, so who plays last is evidence of when it rang."""

from __future__ import annotations

from tiddlycam.referee.hypothesis import BELL, END, Call, Hypothesis, Stage
from tiddlycam.rules import Bell, End, Ending, IllegalMove, Pass, Rules

_LEEWAY = 100.0  # seconds between the players' clock and ours
_LAST_PASS = 2.0
_STOPPED = 4.5


def rung(hypothesis: Hypothesis, t: float) -> Hypothesis:
    """With the bell, if it is due by `t`."""
    due, game = hypothesis.clock.runs_out, hypothesis.game
    if due > t or hypothesis.stage is not Stage.PLAYING or game.result or game.finished or game.round is not None:
        return hypothesis
    return hypothesis.playing(BELL, due, Bell())


def reopened(hypothesis: Hypothesis, t: float) -> Hypothesis | None:
    """The game has ended by our clock; this is the hypothesis in which the bell rang later, and play goes on."""
    result, bell = hypothesis.game.result, hypothesis.bell
    if not result or result.ended is not Ending.ROUNDS or not bell or t - hypothesis.calls[-1].at > 2 * _LEEWAY:
        return None
    for moved in _with_other_bells(hypothesis):
        if not moved.game.result:
            return moved.paying(0.7)
    return None


def concluded(hypothesis: Hypothesis) -> Hypothesis | None:
    """Play has stopped; this is the cheapest hypothesis in which that is because rounds were over."""
    if hypothesis.game.result:
        return hypothesis
    if hypothesis.game.rules is Rules.FAMILY or hypothesis.game.finished:
        return None
    endings = []
    for ending in (hypothesis, *_with_other_bells(hypothesis)):
        for n in range(2):
            if ending.game.turn:
                ending = ending.playing(("last pass", 0, n), 0, Pass(ending.game.turn)).paying(_LAST_PASS)
        if ending.game.result:
            endings.append(ending)
    return min(endings, key=lambda ending: ending.cost, default=None)


def stopped(hypothesis: Hypothesis, t: float) -> Hypothesis:
    """The table is being cleared, so the game is over one way or another."""
    ending = concluded(hypothesis)
    if ending and ending.cost < hypothesis.cost + _STOPPED:
        return ending
    hypothesis = hypothesis.playing(END, t, End()).paying(_STOPPED)
    return hypothesis.remarking(END, t, "The table was cleared, so the game is scored as it stood.")


def _with_other_bells(hypothesis: Hypothesis) -> list[Hypothesis]:
    """Nearest our own time first. A bell or round that the players have declared does not move."""
    bell, due = hypothesis.bell, hypothesis.clock.runs_out
    if bell.ruled if bell else hypothesis.game.round is not None:
        return []
    calls = [call for call in hypothesis.calls if call is not bell]
    times = [(min(max(due, calls[i - 1].at + 0.001), call.at - 0.001), i) for i, call in enumerate(calls) if i]
    first = hypothesis.calls.index(bell) if bell else len(calls)
    hypotheses = []
    for at, place in sorted(times, key=lambda each: abs(each[0] - due)):
        if abs(at - due) > _LEEWAY or place == first:
            continue
        start = min(place, first)
        try:
            moved = hypothesis.retold(
                start, (*calls[start:place], Call(BELL, at, Bell(), hypothesis.game), *calls[place:])
            )
        except IllegalMove:
            continue
        moved = moved.paying(0.5 + abs(at - due) / 60)
        hypotheses.append(moved.remarking(BELL, hypothesis.calls[-1].at, "The bell is moved to fit who played last."))
    return hypotheses
