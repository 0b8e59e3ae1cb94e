"""Arithmetic on costs, which are negative logarithms of chances.

A cost only ever meets sums, products and comparisons, so that the fit can follow it through the referee.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from operator import itemgetter
from typing import TypeVar

T = TypeVar("T")
Option = tuple[float, T]

IMPOSSIBLE_COST = 40.0
RARE_KIND_WIDTH = 4.0  # how much more the only option of its kind may cost, and still be kept


def cost_of(chance: float) -> float:
    return -math.log(max(chance, 1e-9))


def either(first: float, second: float) -> float:
    """The cost that one of two things happens: -log(exp(-first) + exp(-second))."""
    low, high = (first, second) if first <= second else (second, first)
    gap = float(high) - float(low)
    if gap > IMPOSSIBLE_COST:
        return low
    share = 1 / (1 + math.exp(gap))
    return low + share * (high - low) - (share * gap + math.log1p(math.exp(-gap)))


def any_of(costs: Iterable[float]) -> float:
    return reduce(either, costs)


def limited(log_odds: float, limit: float) -> float:
    """Log-odds from a source that is plain wrong now and then, so that they never pass the limit."""
    return either(0.0, limit - log_odds) - either(-log_odds, limit)


def cheapest(
    options: Iterable[Option[T]], most: int, within: float, kind: Callable[[T], Hashable] | None = None
) -> list[Option[T]]:
    """With `kind`, also the cheapest of some kinds that would be left out, so that near twins do not crowd them out."""
    ranked = sorted(options, key=itemgetter(0))
    if not ranked:
        return []
    limit = float(ranked[0][0]) + within
    kept = [option for option in ranked[:most] if option[0] <= limit]
    if kind and len(kept) < len(ranked):
        kinds = {kind(value) for _, value in kept}
        for option in ranked[len(kept) :]:
            if option[0] > limit + RARE_KIND_WIDTH or len(kinds) >= most:
                break
            if (new := kind(option[1])) not in kinds:
                kinds.add(new)
                kept.append(option)
    return kept


def combinations(
    choices: Iterable[Sequence[Option[T]]],
    most: int,
    within: float,
    kind: Callable[[tuple[T, ...]], Hashable] | None = None,
) -> list[Option[tuple[T, ...]]]:
    """The cheapest ways of taking one option from each choice."""
    taken: list[Option[tuple[T, ...]]] = [(0.0, ())]
    for options in choices:
        grown = ((a + b, (*values, value)) for a, values in taken for b, value in options)
        taken = cheapest(grown, most, within, kind)
    return taken
