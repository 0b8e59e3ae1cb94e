"""What all the looks at one pair of winks add up to."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tiddlycam.model.odds import log_odds, probability
from tiddlycam.model.reading import Overlap

# Looks through one lens at one pile share most of their errors, so n of them are worth n / (1 + SHARED (n - 1)).
SHARED = 0.7
_MAY_OVERLAP = 0.25  # from this chance on, a look has its full say in the order
_SAME_GAP_SIGMAS = 1.5
_SETTLED_LOG_ODDS = 5.0  # beyond this, another look is not worth its time


@dataclass(frozen=True)
class PairBelief:
    """Sums over looks. Order is the log-odds that the first wink lies on the second."""

    looks: float = 0.0
    gap_mm: float = 0.0
    sigma_mm: float = 0.0
    overlap: float = 0.0
    order: float = 0.0
    order_looks: float = 0.0  # a look that sees the rims apart says nothing about their order

    def after(self, look: Overlap, *, first_is_upper: bool) -> PairBelief:
        order = log_odds(look.order_chance) * (1 if first_is_upper else -1)
        weight = min(look.chance / _MAY_OVERLAP, 1.0)
        return PairBelief(
            self.looks + 1,
            self.gap_mm + look.gap_mm,
            self.sigma_mm + look.sigma_mm,
            self.overlap + log_odds(look.chance),
            self.order + weight * order,
            self.order_looks + weight,
        )

    def agrees_with(self, look: Overlap) -> bool:
        """Whether the pair may be lying as it did, though it has been hit or handled."""
        sigma = math.hypot(self.sigma_mm / self.looks, look.sigma_mm)
        return abs(self.gap_mm / self.looks - look.gap_mm) < _SAME_GAP_SIGMAS * sigma

    def as_one_look(self) -> PairBelief:
        sums = self.gap_mm, self.sigma_mm, self.overlap, self.order, self.order_looks
        return PairBelief(1.0, *(each / self.looks for each in sums))

    @property
    def is_doubtful(self) -> bool:
        overlap, order = _pooled(self.overlap, self.looks), _pooled(self.order, self.order_looks)
        return overlap > -_SETTLED_LOG_ODDS and min(overlap, abs(order)) < _SETTLED_LOG_ODDS

    def as_overlap(self, first: int, second: int) -> Overlap:
        upper, lower = (first, second) if self.order >= 0 else (second, first)
        sigma = self.sigma_mm / self.looks / math.sqrt(_pooled(self.looks, self.looks))
        chance, order = probability(_pooled(self.overlap, self.looks)), abs(_pooled(self.order, self.order_looks))
        return Overlap(upper, lower, self.gap_mm / self.looks, sigma, chance, probability(order))


def _pooled(total: float, looks: float) -> float:
    return total / (1 + SHARED * max(looks - 1, 0))
