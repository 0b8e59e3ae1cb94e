"""The bell. The players may keep their own clock, so who plays last is evidence of when it rang."""

from __future__ import annotations

from dataclasses import replace

from tiddlycam.referee.hypothesis import BELL, END, INSTANT, Call, Hypothesis, Stage
from tiddlycam.rules import Bell, End, Ending, IllegalMove, Pass, Rules
from tiddlycam.rules.game import LAST_ROUND

_LEEWAY = 100.0  # seconds between the players' clock and ours
_LAST_PASS, _MOST_LAST_PASSES = 2.0, 2
_STOPPED = 4.5
_LATER_BELL, _OVERRUN = 0.7, 3.5  # the players' clock is a little behind ours, or they have stopped it for long
_OTHER_BELL, _EACH_SECOND_OUT = 0.5, 1 / 60
_SMALL_MOVE = 30.0  # seconds; a bell moved by less is no guess


def rung(hypothesis: Hypothesis, t: float) -> Hypothesis:
    """With the bell, if it is due by `t`."""
    due, game = hypothesis.clock.runs_out, hypothesis.game
    if due > t or hypothesis.stage is not Stage.PLAYING or game.result or game.finished or game.round is not None:
        return hypothesis
    return hypothesis.playing(BELL, due, Bell())


def reopened(hypothesis: Hypothesis, t: float) -> Hypothesis | None:
    """The game has ended by our clock; this is the hypothesis in which the bell rang later, and play goes on."""
    result, bell = hypothesis.game.result, hypothesis.bell
    if not result or result.ended not in (Ending.ROUNDS, Ending.TIME) or not bell or bell.ruled:
        return None
    ended_at = hypothesis.calls[-1].at
    if t - ended_at > 2 * _LEEWAY:
        return None
    for moved in _with_other_bells(hypothesis):
        if not moved.game.result:
            return moved.paying(_LATER_BELL)
    start = hypothesis.calls.index(bell)
    try:
        unrung = hypothesis.retold(start, hypothesis.calls[start + 1 :])
    except IllegalMove:
        return None
    remarks = tuple(remark for remark in unrung.remarks if remark.key != BELL)
    return replace(unrung, clock=replace(unrung.clock, rings=False), overran=ended_at, remarks=remarks).paying(_OVERRUN)


def reopened_after_passes(hypothesis: Hypothesis, t: float) -> Hypothesis | None:
    """As `reopened`, where by our clock no turns are left but ones that may have been passed without a word."""
    if hypothesis.game.round != LAST_ROUND:
        return None
    ending = _passed_out(hypothesis)
    return reopened(ending, t) if ending.game.result else None


def concluded(hypothesis: Hypothesis) -> Hypothesis | None:
    """Play has stopped; this is the cheapest hypothesis in which that is because rounds were over."""
    if hypothesis.game.result:
        return hypothesis
    if hypothesis.game.finished:
        return None
    if hypothesis.overran is not None:
        at, text = hypothesis.calls[-1].at, "The players kept their own time, and the game is scored as they left it."
        return hypothesis.playing(END, at, End()).remarking(END, at, text, guess=True)
    if hypothesis.game.rules is Rules.FAMILY:
        return None
    endings = []
    for ending in map(_passed_out, (hypothesis, *_with_other_bells(hypothesis))):
        if ending.game.result:
            text = "The last turn was not seen, and is taken as passed."
            passed = ending.calls[-1].key[0] == "last pass"
            endings.append(ending.remarking(END, ending.calls[-1].at, text, guess=True) if passed else ending)
    return min(endings, key=lambda ending: ending.cost, default=None)


def stopped(hypothesis: Hypothesis, t: float) -> Hypothesis:
    """The table is being cleared, so the game is over one way or another."""
    ending = concluded(hypothesis)
    if ending and ending.cost < hypothesis.cost + _STOPPED:
        return ending
    hypothesis = hypothesis.playing(END, t, End()).paying(_STOPPED)
    return hypothesis.remarking(END, t, "The table was cleared, so the game is scored as it stood.", guess=True)


def _passed_out(hypothesis: Hypothesis) -> Hypothesis:
    for n in range(_MOST_LAST_PASSES):
        if hypothesis.game.turn:
            hypothesis = hypothesis.playing(("last pass", 0, n), 0, Pass(hypothesis.game.turn)).paying(_LAST_PASS)
    return hypothesis


def _with_other_bells(hypothesis: Hypothesis) -> list[Hypothesis]:
    """Nearest our own time first. A bell or round that the players have declared does not move."""
    bell, due = hypothesis.bell, hypothesis.clock.runs_out
    if bell.ruled if bell else hypothesis.game.round is not None:
        return []
    calls = [call for call in hypothesis.calls if call is not bell]
    times = [(min(max(due, calls[i - 1].at + INSTANT), call.at - INSTANT), i) for i, call in enumerate(calls) if i]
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
        moved = moved.paying(_OTHER_BELL + _EACH_SECOND_OUT * abs(at - due))
        hypotheses.append(
            moved.remarking(
                BELL,
                hypothesis.calls[-1].at,
                "The bell is moved to fit who played last.",
                guess=abs(at - due) > _SMALL_MOVE,
            )
        )
    return hypotheses
