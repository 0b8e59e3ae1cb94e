"""The chance that the truth is in none of the hypotheses: it was dropped, or sight was simply wrong."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tiddlycam.model.odds import probability
from tiddlycam.referee.costs import COSTS


class AstraySign(NamedTuple):
    """What one change took out of the beam."""

    dropped: float = 0.0  # the share of the weight
    unlike: float = 0.0  # the part of that whose tally no hypothesis has any more
    surprise: float = 0.0  # the cost of the change, over all its explanations
    blind: bool = False
    buried: bool = False  # a wink vanished from a pile
    foreseen: float = 1.0  # if it was an answer, the share of the weight that agreed


def running_odds(signs: Iterable[AstraySign]) -> Iterator[float]:
    """Of being astray after each change. Most of a doubt fades, as play goes on and fits."""
    dropped, unlike, surprised, blind, buried, fades, lasts = (
        math.exp(-cost)
        for cost in (
            COSTS.astray_dropped,
            COSTS.astray_unlike,
            COSTS.astray_surprised,
            COSTS.astray_blind,
            COSTS.astray_buried,
            COSTS.astray_fades,
            COSTS.astray_lasts,
        )
    )
    passing, lasting = 0.0, math.exp(-COSTS.astray)
    for sign in signs:
        new = dropped * sign.dropped + blind * sign.blind
        new += surprised * probability(sign.surprise - COSTS.surprising)
        passing, lasting = (
            fades * passing + new,
            lasting + lasts * new + unlike * sign.unlike + buried * sign.buried,
        )
        # Astray, the beam would foresee an answer half the time, and otherwise toss a coin.
        doubted = max(0.5 + 0.25 / sign.foreseen, 1.0)
        passing, lasting = doubted * passing, doubted * lasting
        yield passing + lasting


def astray_chance(odds: float, *, potted_out: bool) -> float:
    odds *= math.exp(-COSTS.astray_after_a_pot_out * potted_out)
    return odds / (1 + odds)
