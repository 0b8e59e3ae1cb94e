"""Fits the referee's costs to simulated games, and writes tiddlycam/referee/costs.json.

python -m simulator.fitting

The costs are those that give the true hypotheses, and the true way that each pair lies, the most weight. Each is drawn
towards its value in priors.json, which is a judgement of real play, since simulated players are not real ones.
"""

from __future__ import annotations

import argparse
import gc
import json
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from simulator.fitting.lessons import Choice, Lessons, lessons_of
from simulator.fitting.traced import Vector, traced
from simulator.observed_games import observed_game
from tiddlycam.referee import costs
from tiddlycam.referee.astray import astray_chance, running_odds

PRIORS: dict[str, float] = json.loads(Path(__file__).with_name("priors.json").read_text(encoding="utf-8"))
NAMES, PRIOR = list(PRIORS), np.array(list(PRIORS.values()))
ASTRAY = np.array([name.startswith("astray") or name == "surprising" for name in NAMES])
FITTED = Path(costs.__file__).with_suffix(".json")

# The simulator's games say too little of these, or of how dear it is to be wrong about them.
_NOT_FITTED = (
    *("just_begun", "joined", "ignoring_corners", "overrun", "unfinished", "abandoned", "dropped_in_the_pot"),
    *("practice", "practice_each_shot", "practice_after_a_squidge_off", "tie_played_off", "tie_ignored"),
    *("no_squidge_off", "part_of_a_squidge_off", "loser_starts", "loser_starts_each_cm", "loser_starts_at_most"),
    *("still_at_home", "washed_out", "further", "left_out", "second_squidge", "squidge_off_again"),
    *("not_put_back", "still_not_put_back", "idle", "idle_flight", "idle_move", "idle_pot"),
)
_SPREAD = 0.15 + 0.1 * PRIOR  # the prior's standard deviation
_LEAST_SHARE = 0.3  # of its prior; nothing unusual becomes free, and the search relies on no cost being negative
_ASTRAY_SPREAD = 1.0
_BY_LUCK = 0.2  # the chance of any one standing, for a referee that is wholly astray
_AS_ONE = 5  # lessons; successive ones in a game share their errors
_TOY_EVERY = 7  # seeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, nargs="+", default=[42, 70, 77], help="in each round")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the games")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--resume", action="store_true", help="start from the present costs, and not from the priors")
    options = parser.parse_args()
    if sum(options.games) >= 1000:
        parser.error("seeds from 1000 up are held out")
    values = np.array([getattr(costs.COSTS, name) for name in NAMES]) if options.resume else PRIOR
    first, choices = 1, list[Choice]()
    for number, count in enumerate(options.games, 1):
        last = number == len(options.games)  # how often the referee is astray depends on all the other costs
        with ProcessPoolExecutor(options.jobs) as pool:
            games = list(pool.map(partial(_lessons, values, options.cache, not last), range(first, first + count)))
        first += count
        # Earlier rounds' choices are kept, or each round would bring back the mistakes that the last had cured.
        every = (choice for game in games for choice in game.choices if not last)
        choices += (replace(each, costs=each.costs + each.gradients @ (PRIOR - values)) for each in every)
        values = _fit_astray(games, values) if last else _fit_choices(choices, values)
        FITTED.write_text(json.dumps(dict(zip(NAMES, values.round(2).tolist(), strict=True)), indent=1) + "\n")
        print(f"{count} games; the truth was in no hypothesis after {sum(len(g.unforeseen) for g in games)} changes")


def _lessons(values: Vector, cache: Path | None, tracing: bool, seed: int) -> Lessons:
    gc.set_threshold(100_000)  # traced costs are many, and make no cycles
    for name, value, gradient, plain in zip(NAMES, values, np.eye(len(NAMES)), ASTRAY, strict=True):
        setattr(costs.COSTS, name, float(value) if plain or not tracing else traced(value, gradient))
    return lessons_of(observed_game(seed, None if seed % _TOY_EVERY else "toy", cache), len(NAMES))


def _fit_choices(choices: list[Choice], start: Vector) -> Vector:
    """Each option's cost is given at the priors, and taken as linear, which is why there are several rounds."""
    base, slopes = np.concatenate([c.costs for c in choices]), np.concatenate([c.gradients for c in choices])
    true = np.concatenate([choice.true for choice in choices])
    group = np.repeat(np.arange(len(choices)), [len(choice.costs) for choice in choices])

    def loss(values: Vector) -> tuple[float, Vector]:
        weights = np.exp(np.clip(-(base + slopes @ (values - PRIOR)), -200, 200))
        every, right = np.bincount(group, weights), np.bincount(group, weights * true)
        pull = (values - PRIOR) / _SPREAD
        gradient = (weights * (true / right[group] - 1 / every[group])) @ slopes / _AS_ONE + pull / _SPREAD
        return float(np.log(every / right).sum() / _AS_ONE + pull @ pull / 2), gradient

    return _minimised(loss, start, ~ASTRAY & ~np.isin(NAMES, _NOT_FITTED), gradient=True)


def _fit_astray(games: list[Lessons], start: Vector) -> Vector:
    def loss(values: Vector) -> float:
        for name, value in zip(NAMES, values, strict=True):
            setattr(costs.COSTS, name, float(value))
        total, nearly = 0.0, 1 - np.exp(-costs.COSTS.astray_wholly)
        for game in games:
            odds = list(running_odds(game.signs))
            for count in (each for each in game.counts if each.changes <= len(odds)):
                astray = astray_chance(odds[count.changes - 1], potted_out=count.potted_out)
                total -= np.log((1 - astray) * count.chance + astray * (nearly * count.near + (1 - nearly) * _BY_LUCK))
        return total / _AS_ONE + float((((values - PRIOR) * ASTRAY / _ASTRAY_SPREAD) ** 2).sum()) / 2

    return _minimised(loss, start, ASTRAY, gradient=False)


def _minimised(loss: Callable[[Vector], object], start: Vector, free: Vector, *, gradient: bool) -> Vector:
    bounds = [
        (_LEAST_SHARE * prior, None) if moves else (value, value)
        for value, prior, moves in zip(start, PRIOR, free, strict=True)
    ]
    found = minimize(loss, start, jac=gradient or None, method="L-BFGS-B", bounds=bounds)
    print(f"loss {np.atleast_1d(np.array(loss(start), dtype=object))[0]:.1f} to {found.fun:.1f}", flush=True)
    return np.asarray(found.x)
