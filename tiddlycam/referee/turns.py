"""Squares a shot with the rules: whose turn it was, and whether its wink was free to be played."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from tiddlycam.referee.amend import amended
from tiddlycam.referee.contact import APART, Contacts, Pair, in_order, ways
from tiddlycam.referee.cost_arithmetic import either
from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.rules import Change, Colour, Fate, IllegalMove, Pass, Rules, SetWinks, Shot, Wink

_MOST_PASSES = 2
_JUST_BEFORE_SECONDS = 0.01


def least_turn_cost(hypothesis: Hypothesis, colour: Colour) -> float:
    game = hypothesis.game
    return 0.0 if game.nominating or colour is game.turn else _pass_cost(hypothesis)


def known_free(hypothesis: Hypothesis, wink: Wink) -> tuple[float, Contacts]:
    """A wink that is played was free. The cost of that, and what it shows of the pairs that it was in."""
    if hypothesis.game.finished:
        return 0.0, {}
    total, contacts = 0.0, {}
    for pair, contact in hypothesis.contacts.items():
        if wink in pair:
            on_top = () if hypothesis.game.rules is Rules.FAMILY else (pair.index(wink),)
            cost, contacts[pair] = contact.only(APART, *on_top)
            total += cost
    if any(in_order(*squop) not in contacts for squop in _pinning(hypothesis, wink)):
        return COSTS.played_though_squopped, contacts
    return either(total, COSTS.played_though_squopped) if contacts else 0.0, contacts


def freed(hypothesis: Hypothesis, wink: Wink, contacts: Contacts, seq: int, at: float) -> Hypothesis:
    """With the calls put right, so that the wink can be played. `contacts` are from `known_free`."""
    for pair in (in_order(*squop) for squop in _pinning(hypothesis, wink)):
        with suppress(IllegalMove):
            way = contacts[pair].likeliest if pair in contacts else APART
            hypothesis = amended(hypothesis, pair, ways(pair)[way]) or hypothesis
    position, pinning = hypothesis.game.position, _pinning(hypothesis, wink)
    if hypothesis.game.result or (not pinning and wink not in position.potted):
        return hypothesis
    uppers = sorted({upper for upper, _ in pinning})
    parted = (
        Change(up, Fate.FIELD, frozenset(low for low in position.under(up) if (up, low) not in pinning))
        for up in uppers
    )
    changes = SetWinks(tuple(parted) or (Change(wink),))
    return hypothesis.playing(("freed", seq, 0), at - 2 * _JUST_BEFORE_SECONDS, changes).paying(COSTS.against_the_play)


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
            yield passed.paying(COSTS.nominated * (not game.nominated)), colour, False
            return
        if game.turn is colour and not game.nominated:
            yield passed, None, False
            if n and _played_last(hypothesis, colour):
                break  # a second shot by mistake jumps nobody, so it is another game than passes make
            return
        if n < most:
            key = ("pass", seq, len(passed.calls))
            passed = passed.playing(key, at - _JUST_BEFORE_SECONDS, Pass(game.turn, game.nominated))
            passed = passed.paying(_pass_cost(hypothesis))
    if hypothesis.game.turn:
        yield hypothesis.paying(COSTS.out_of_turn), None, True


def _played_last(hypothesis: Hypothesis, colour: Colour) -> bool:
    last = hypothesis.calls[-1].move
    return isinstance(last, Shot) and last.colour is colour


def _pass_cost(hypothesis: Hypothesis) -> float:
    return COSTS.unseen_shot if hypothesis.turn_in_doubt else COSTS.silent_pass


def _pinning(hypothesis: Hypothesis, wink: Wink) -> list[Pair]:
    """The squops that stop a wink from being played."""
    game = hypothesis.game
    on_top_too = game.rules is Rules.FAMILY
    return sorted(pair for pair in game.position.squops if pair[1] == wink or (on_top_too and pair[0] == wink))
