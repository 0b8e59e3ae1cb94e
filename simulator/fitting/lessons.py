"""Referees a simulated game, and notes each choice that the referee had, with the options that were true."""

from __future__ import annotations

import bisect
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from simulator.fitting.traced import Traced, Vector
from simulator.observed_games import ObservedGame
from simulator.position import Arrangement
from simulator.script import ScriptedMove
from tiddlycam.model.entries import result_key
from tiddlycam.referee.astray import AstraySign
from tiddlycam.referee.beam import Beam
from tiddlycam.referee.contact import APART
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.referee.referee import Referee
from tiddlycam.referee.results import near_misses, weighed_results
from tiddlycam.rules import Game, Shot

_SAME_SHOT_SECONDS = 2.5
_IN_FLIGHT_SECONDS = 0.5
_SAME_WINK_MM = 2.5
_FIRST_COUNTED_SHOT = 30  # before it, the standing is too easy to be like a result


@dataclass(frozen=True)
class Choice:
    costs: Vector  # one for each option, above the least
    gradients: Vector  # options by costs fitted
    true: NDArray[np.bool_]


@dataclass(frozen=True)
class Count:
    """How the game would have been scored at one moment."""

    changes: int  # how many of the game's signs there had been
    chance: float  # that the beam gave the true standing, had it not been astray
    near: float  # and that a near miss would
    potted_out: bool


@dataclass
class Lessons:
    choices: list[Choice] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)
    signs: tuple[AstraySign, ...] = ()
    unforeseen: list[float] = field(default_factory=list)  # the times at which no hypothesis was true


def lessons_of(game: ObservedGame, size: int) -> Lessons:
    """`size` is the number of costs, which must be traced."""
    referee, lessons, table = Referee(game.settings), Lessons(), game.table
    moves = game.script.games[0][1]
    shots = [move for move in moves if isinstance(move.move, Shot)]
    times = [shot.t for shot in shots]
    pairs: dict[Hashable, list[Choice]] = {}
    for seq, observation in enumerate(game.observations, 1):
        referee.tick(observation.t - 0.1)
        before, finished = referee.beam, referee.see(seq, observation, table)
        beam, played = finished or referee.beam, bisect.bisect(times, observation.t - _IN_FLIGHT_SECONDS)
        # A shot that the camera has yet to report is no fault of the referee's.
        if not beam or not before or (played and times[played - 1] > observation.changed_at + 1.5):
            continue
        last = shots[played - 1] if played else None
        over = moves[-1].game if played == len(shots) and observation.t > moves[-1].t else None
        true = [_is_true(each, last, over if finished else None) for each in beam.hypotheses]
        if any(true):
            lessons.choices += _choice([each.cost for each in beam.hypotheses], true, size)
            if not over:
                pairs |= dict(_pairs(beam.hypotheses[true.index(True)], game.script.table(observation.t), size))
        else:
            lessons.unforeseen.append(observation.t)
        if last and played >= min(_FIRST_COUNTED_SHOT, len(shots)) and len(beam.signs) > len(before.signs):
            lessons.signs = beam.signs
            lessons.counts.append(_count(beam, last.game))
        if finished and played == len(shots):
            break
    lessons.choices += [choice for found in pairs.values() for choice in found]
    return lessons


def _is_true(hypothesis: Hypothesis, last: ScriptedMove | None, over: Game | None) -> bool:
    """Winks go by their colours, and piles are judged apart."""
    if not last or not hypothesis.shots:
        return not last and not hypothesis.shots
    own = hypothesis.shots[-1]
    assert isinstance(own.move, Shot) and isinstance(last.move, Shot)
    same_shot = abs(own.at - last.t) < _SAME_SHOT_SECONDS and own.move.colour is last.move.colour
    same_turn = (own.after.turn, own.after.forfeits) == (last.game.turn, last.game.forfeits)
    ended = not over or bool(hypothesis.game.result)
    at_the_end = not own.after.turn or not last.game.turn  # which rests on a bell that the referee cannot hear
    return same_shot and (same_turn or at_the_end) and ended and _tally(hypothesis.game) == _tally(last.game)


def _tally(game: Game) -> list[Counter[str]]:
    return [Counter(wink.colour for wink in winks) for winks in (game.position.potted, game.position.field)]


def _pairs(hypothesis: Hypothesis, table: Arrangement, size: int) -> Iterator[tuple[Hashable, list[Choice]]]:
    """By their tracks, so that each pair is judged once, on its last look."""
    spots = hypothesis.placement.spots
    for pair, contact in hypothesis.contacts.items() if not hypothesis.game.finished else ():
        found = [
            [w for w, mm in table.winks.items() if w.colour is own.colour and math.dist(mm, spot.mm) < _SAME_WINK_MM]
            for own in pair
            if (spot := spots.get(own))
        ]
        if [len(each) for each in found] == [1, 1] and found[0] != found[1]:
            (first,), (second,) = found
            way = 0 if second in table.under(first) else 1 if first in table.under(second) else APART
            key = frozenset(spots[wink].track or spots[wink].mm for wink in pair)
            yield key, _choice(contact.costs, [each == way for each in range(3)], size)


def _choice(costs: Sequence[float], true: list[bool], size: int) -> list[Choice]:
    if all(true):
        return []
    values = np.array([float(cost) for cost in costs])
    gradients = np.array([cost.gradient if isinstance(cost, Traced) else np.zeros(size) for cost in costs])
    return [Choice(values - values.min(), gradients - gradients[0], np.array(true))]


def _count(beam: Beam, true: Game) -> Count:
    key, game = result_key(true.standing()), beam.best.game
    chance = weighed_results(beam, ended=False).get(key, 0.0)
    return Count(len(beam.signs), chance, near_misses(game).get(key, 0.0), bool(game.finished))
