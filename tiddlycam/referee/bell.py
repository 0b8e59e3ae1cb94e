"""The bell, and the end. The players may keep their own clock, so who plays last is evidence of when it rang."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.hypothesis import BELL, END, INSTANT, START, Call, Hypothesis, Stage
from tiddlycam.rules import Bell, End, Ending, Game, IllegalMove, Pass, Rules
from tiddlycam.rules.game import LAST_ROUND

_LEEWAY_SECONDS = 100.0  # between the players' clock and ours
_MOST_LAST_PASSES = 2
# Judgements of the chance that a result stands, where the rules did not end the game.
_AS_THEY_LEFT_IT = 0.9
_AS_IT_STOOD = 0.5


def rung(hypothesis: Hypothesis, t: float) -> Hypothesis:
    """With the bell, if it is due by `t`."""
    due, game = hypothesis.clock.runs_out, hypothesis.game
    if due > t or not hypothesis.is_in_play or game.finished or game.round is not None:
        return hypothesis
    return hypothesis.playing(BELL, due, Bell())


def reopened(hypothesis: Hypothesis, t: float) -> Hypothesis | None:
    """The game has ended by our clock; this is the hypothesis in which the bell rang later, and play goes on."""
    result, bell = hypothesis.game.result, hypothesis.bell
    if not result or result.ended not in (Ending.ROUNDS, Ending.TIME) or not bell or bell.ruled:
        return None
    ended_at, start = hypothesis.calls[-1].at, hypothesis.calls.index(bell)
    if t - ended_at > 2 * _LEEWAY_SECONDS:
        return None
    calls = hypothesis.calls
    ends = (n for n in range(start + 1, len(calls)) if calls[n].after.round != calls[n - 1].after.round)
    for moved in _with_bell(hypothesis, ((n + 1, calls[n].at + INSTANT / 2) for n in ends)):
        if not moved.game.result:
            return moved.paying(COSTS.later_bell)
    try:
        unrung = hypothesis.retold(start, calls[start + 1 :])
    except IllegalMove:
        return None
    remarks = tuple(remark for remark in unrung.remarks if remark.key != BELL)
    clock = replace(unrung.clock, rings=False)
    return replace(unrung, clock=clock, overran=ended_at, remarks=remarks).paying(COSTS.overrun)


def reopened_after_passes(hypothesis: Hypothesis, t: float) -> Hypothesis | None:
    """As `reopened`, where by our clock no turns are left but ones that may have been passed without a word."""
    if hypothesis.game.round != LAST_ROUND:
        return None
    ending = _passed_out(hypothesis)
    return reopened(ending, t) if ending.game.result else None


def concluded(hypothesis: Hypothesis) -> Iterator[Hypothesis]:
    """Play has stopped before our last round was over. These are the ways in which the players' was."""
    game, calls, bell = hypothesis.game, hypothesis.calls, hypothesis.bell
    if game.finished:
        return
    if hypothesis.overran is not None:
        at, text = calls[-1].at, "The players kept their own time, and the game is scored as they left it."
        yield hypothesis.playing(END, at, End()).remarking(END, at, text, guess=True, chance=_AS_THEY_LEFT_IT)
    elif game.rules is Rules.TOURNAMENT:
        earlier = reversed(range(1, calls.index(bell) if bell else len(calls)))
        ends = (n for n in earlier if _may_end_a_round(calls[n - 1].after, calls[n].after))
        movable = not bell.ruled if bell else game.round is None
        others = _with_bell(hypothesis, ((n, calls[n].at - INSTANT / 2) for n in ends)) if movable else ()
        for ending in {each.game: each for each in map(_passed_out, reversed([hypothesis, *others]))}.values():
            if ending.game.result:
                text = "The last turn was not seen, and is taken as passed."
                passed = ending.calls[-1].key[0] == "last pass"
                yield ending.remarking(END, ending.calls[-1].at, text, guess=True) if passed else ending


def abandoned(hypothesis: Hypothesis, t: float) -> Iterator[Hypothesis]:
    """The table is cleared in the middle of a game: it is scored as it stood, or it was only practice."""
    text = "The table was cleared, so the game is scored as it stood."
    ended = hypothesis.playing(END, t, End()).remarking(END, t, text, guess=True, chance=_AS_IT_STOOD)
    if hypothesis.shots:
        yield replace(ended, stage=Stage.CLEARING).paying(COSTS.abandoned)
    squidged = all(remark.key != START for remark in hypothesis.remarks)
    cost = COSTS.practice_each_shot * len(hypothesis.shots) + COSTS.practice_after_a_squidge_off * squidged
    practice = replace(hypothesis, stage=Stage.CLEARING, game=hypothesis.calls[0].after, calls=(), remarks=())
    yield replace(practice, contacts={}).paying(COSTS.practice + cost)


def _passed_out(hypothesis: Hypothesis) -> Hypothesis:
    for n in range(_MOST_LAST_PASSES):
        if hypothesis.game.turn:
            passed = Pass(hypothesis.game.turn, hypothesis.game.nominated)
            hypothesis = hypothesis.playing(("last pass", 0, n), 0, passed).paying(COSTS.last_pass)
    return hypothesis


def _may_end_a_round(before: Game, after: Game) -> bool:
    """Whether the turn may have gone past the starter's."""
    colour = before.turn
    while colour and colour is not after.turn and colour is not before.starter:
        colour = before.variant.after(colour)
    return colour is before.starter and (colour is not after.turn or colour is before.turn)


def _with_bell(hypothesis: Hypothesis, places: Iterator[tuple[int, float]]) -> Iterator[Hypothesis]:
    """Each place is the index of the call that the bell comes before, and a time. They lead away from our own."""
    calls, bell, due = hypothesis.calls, hypothesis.bell, hypothesis.clock.runs_out
    for place, at in places:
        if abs(at - due) > _LEEWAY_SECONDS:
            return
        start = min(place, calls.index(bell) if bell else place)
        moved = (*calls[start:place], Call(BELL, at, Bell(), hypothesis.game), *calls[place:])
        try:
            retold = hypothesis.retold(start, (call for call in moved if call is not bell))
        except IllegalMove:
            return
        retold = retold.paying(COSTS.other_bell + COSTS.other_bell_each_minute * abs(at - due) / 60)
        yield retold.remarking(BELL, calls[-1].at, "The bell is moved to fit who played last.")
