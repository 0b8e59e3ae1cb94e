"""Club ratings, fitted to results. They are TiddlyCam's own, and not the Association's.

A side rated d above its opponents expects 7 / (1 + 10^(-d / 800)) points, and a pair rates as its mean. That curve
passes through both published points: 100 is about 4–3, and 450 about 5½–1½.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from statistics import fmean

from tiddlycam.events.scores import GAME_POINTS
from tiddlycam.events.standings import P, ScoredGame

NEWCOMER_RATING = 1500.0
_POINTS_PER_LOG_ODDS = 800 / math.log(10)  # rating points to one unit of log-odds
_PRIOR_SIGMA = 300.0  # rating points by which a player may differ from their starting rating
_GAME_WEIGHT = 3.0  # tosses of a coin that say as much as one game: its points vary by about 2 either way
_SCRATCH_RATING = 1200.0  # has a handicap of 0
_RATING_PER_HANDICAP = 100.0  # either is worth half a point between lone players
_EXACTLY = {"ftol": 1e-14, "gtol": 1e-8}  # so that the order of the games cannot change a rounded rating


def expected_points(ours: Sequence[float], theirs: Sequence[float]) -> float:
    return float(GAME_POINTS) / (1 + math.exp((fmean(theirs) - fmean(ours)) / _POINTS_PER_LOG_ODDS))


def predicted_points(ours: Sequence[float], theirs: Sequence[float]) -> Fraction:
    """To the nearest half."""
    return Fraction(round(2 * expected_points(ours, theirs)), 2)


def suggested_handicap(rating: float) -> int:
    return max(0, round((rating - _SCRATCH_RATING) / _RATING_PER_HANDICAP))


def fit_ratings(games: Iterable[ScoredGame[P]], starting: Mapping[P, float]) -> dict[P, float]:
    """The likeliest ratings given raw scores, each drawn towards its starting one. Forfeits say nothing."""
    played = [game for game in games if not game.score.forfeit]
    if not played:
        return dict(starting)
    # Imported here, as a draw or a table of standings takes less time than loading these.
    import numpy as np
    from numpy.typing import NDArray
    from scipy.optimize import minimize
    from scipy.special import expit

    players = list(dict.fromkeys([*starting, *(player for game in played for player in game.left + game.right)]))
    index = {player: number for number, player in enumerate(players)}
    seats = np.array([[index[side[n]] for side in (game.left, game.right) for n in (0, -1)] for game in played])
    signs = np.array([0.5, 0.5, -0.5, -0.5])
    shares = np.array([float(game.score.left / GAME_POINTS) for game in played])
    prior = np.array([starting.get(player, NEWCOMER_RATING) for player in players]) / _POINTS_PER_LOG_ODDS
    stiffness = (_POINTS_PER_LOG_ODDS / _PRIOR_SIGMA) ** 2

    def misfit(strengths: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        lead, drift = strengths[seats] @ signs, strengths - prior
        cost = _GAME_WEIGHT * np.sum(np.logaddexp(0, lead) - shares * lead) + stiffness * drift @ drift / 2
        pulls = np.outer(_GAME_WEIGHT * (expit(lead) - shares), signs)
        return float(cost), np.bincount(seats.ravel(), pulls.ravel(), len(players)) + stiffness * drift

    fitted = minimize(misfit, prior, jac=True, method="L-BFGS-B", options=_EXACTLY).x * _POINTS_PER_LOG_ODDS
    return dict(zip(players, fitted.tolist(), strict=True))
