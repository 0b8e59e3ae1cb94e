"""Squares a shot with the rules: whose turn it was, and whether its wink was free to be played."""

from __future__ import annotations

from collections.abc import Iterator

from tiddlycam.referee.amend import Pair, amended
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.referee.squops import cost_of_parting
from tiddlycam.rules import Change, Colour, Fate, Pass, Rules, SetWinks, Shot, Wink

_PASS, _UNSEEN_SHOT = 3.8, 1.2  # a turn that left no trace: with the camera watching, and with it blind
_OUT_OF_TURN = 4.2  # on top of the cost of any foul
_MOST_PASSES = 2
_JUST_BEFORE = 0.01  # seconds
_MISREAD_SQUOP, _UNEXPLAINED_SQUOP = 5.5, 6.0  # the most that it costs to free a wink: by hindsight, and by fiat


def unruly(hypothesis: Hypothesis, wink: Wink) -> float:
    """The least that it can cost to square a shot of this wink with the rules."""
    game = hypothesis.game
    in_turn = game.nominating or wink.colour is game.turn
    return _pass_cost(hypothesis) * (not in_turn) + _parting_cost(hypothesis, _pinning(hypothesis, wink))


def freed(hypothesis: Hypothesis, wink: Wink, seq: int, at: float) -> Hypothesis:
    """A wink that is played was free, whatever was called before."""
    position, pinning = hypothesis.game.position, _pinning(hypothesis, wink)
    if not pinning and wink not in position.potted:
        return hypothesis
    if len(pinning) == 1 and (revised := amended(hypothesis, frozenset(pinning[0]), None)):
        return revised.paying(_parting_cost(hypothesis, pinning))
    uppers = sorted({upper for upper, _ in pinning})
    parted = (
        Change(up, Fate.FIELD, frozenset(low for low in position.under(up) if (up, low) not in pinning))
        for up in uppers
    )
    changes = tuple(parted) or (Change(wink),)
    return hypothesis.playing(("freed", seq, 0), at - 2 * _JUST_BEFORE, SetWinks(changes)).paying(_UNEXPLAINED_SQUOP)


def turns(
    hypothesis: Hypothesis, colour: Colour, seq: int, at: float
) -> Iterator[tuple[Hypothesis, Colour | None, bool]]:
    """Ways for `colour` to be the one played: the game up to the shot, any nomination, and whether it is a foul."""
    passed, most = hypothesis, _MOST_PASSES + hypothesis.turn_in_doubt
    for n in range(most + 1):
        game = passed.game
        if game.turn is None:
            break
        if game.nominating and game.nominated in (None, colour) and (game.nominated or colour is not game.turn):
            yield passed, colour, False
            return
        if game.turn is colour and not game.nominated:
            yield passed, None, False
            if n and _played_last(hypothesis, colour):
                break  # it may have played twice by mistake, and then the turn that was due still is
            return
        if n < most:
            key = ("pass", seq, len(passed.calls))
            passed = passed.playing(key, at - _JUST_BEFORE, Pass(game.turn, game.nominated)).paying(
                _pass_cost(hypothesis)
            )
    if hypothesis.game.turn:
        yield hypothesis.paying(_OUT_OF_TURN), None, True


def _played_last(hypothesis: Hypothesis, colour: Colour) -> bool:
    last = hypothesis.calls[-1].move
    return isinstance(last, Shot) and last.colour is colour


def _pass_cost(hypothesis: Hypothesis) -> float:
    return _UNSEEN_SHOT if hypothesis.turn_in_doubt else _PASS


def _pinning(hypothesis: Hypothesis, wink: Wink) -> list[Pair]:
    """The squops that stop a wink from being played."""
    game = hypothesis.game
    either = game.rules is Rules.FAMILY
    return sorted(pair for pair in game.position.squops if pair[1] == wink or (either and pair[0] == wink))


def _parting_cost(hypothesis: Hypothesis, pinning: list[Pair]) -> float:
    return min(sum(cost_of_parting(hypothesis, pair) for pair in pinning), _MISREAD_SQUOP)
