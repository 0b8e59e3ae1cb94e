"""Chances as log-odds, in which evidence adds."""

import math

_LEAST_DOUBT = 0.001  # no one measurement is believed beyond this


def log_odds(chance: float) -> float:
    chance = min(max(chance, _LEAST_DOUBT), 1 - _LEAST_DOUBT)
    return math.log(chance / (1 - chance))


def probability(odds: float) -> float:
    """The inverse of `log_odds`."""
    return 0.5 + 0.5 * math.tanh(odds / 2)
