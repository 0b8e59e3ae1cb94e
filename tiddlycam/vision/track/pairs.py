"""What all the looks at one pair of winks add up to."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tiddlycam.model.odds import log_odds, probability
from tiddlycam.model.reading import Overlap

# Looks through one lens at one pile share most of their errors, so n of them are worth n / (1 + share (n - 1)).
SHARED_ERROR_SHARE = 0.7
_MAY_OVERLAP = 0.25  # from this chance on, a look has its full say in the order
_SAME_GAP_SIGMAS = 1.5
_SETTLED_LOG_ODDS = 5.0  # beyond this, another look is not worth its time


@dataclass(frozen=True)
class LogOdds:
    """The evidence on one question."""

    total: float = 0.0
    looks: float = 0.0
    earlier: float = 0.0  # from before the pile last changed, which may have hidden what could be seen

    def after(self, log_odds: float, weight: float = 1.0) -> LogOdds:
        return LogOdds(self.total + weight * log_odds, self.looks + weight, self.earlier)

    def banked(self) -> LogOdds:
        return LogOdds(earlier=self.value)

    @property
    def value(self) -> float:
        now = _pooled(self.total, self.looks)
        return now + self.earlier if now * self.earlier < 0 else max(now, self.earlier, key=abs)


@dataclass(frozen=True)
class PairBelief:
    looks: int = 0
    gaps_mm: float = 0.0  # summed over the looks
    sigmas_mm: float = 0.0
    overlap: LogOdds = LogOdds()
    order: LogOdds = LogOdds()  # that the first wink lies on the second

    def after(self, look: Overlap, *, first_is_upper: bool) -> PairBelief:
        order = log_odds(look.order_chance) * (1 if first_is_upper else -1)
        return PairBelief(
            self.looks + 1,
            self.gaps_mm + look.gap_mm,
            self.sigmas_mm + look.sigma_mm,
            self.overlap.after(log_odds(look.chance)),
            self.order.after(order, weight=min(look.chance / _MAY_OVERLAP, 1.0)),
        )

    def disturbed(self, look: Overlap) -> PairBelief:
        """The pile has been hit or handled. That can part two rims, but cannot turn over winks that have not moved."""
        sigma = math.hypot(self.sigmas_mm / self.looks, look.sigma_mm)
        same_gap = abs(self.gaps_mm / self.looks - look.gap_mm) < _SAME_GAP_SIGMAS * sigma
        return PairBelief(overlap=self.overlap.banked() if same_gap else LogOdds(), order=self.order.banked())

    @property
    def is_doubtful(self) -> bool:
        overlap, order = self.overlap.value, self.order.value
        return overlap > -_SETTLED_LOG_ODDS and min(overlap, abs(order)) < _SETTLED_LOG_ODDS

    def as_overlap(self, first: int, second: int) -> Overlap:
        upper, lower = (first, second) if self.order.value >= 0 else (second, first)
        sigma = self.sigmas_mm / self.looks / math.sqrt(_pooled(self.looks, self.looks))
        chance, order = probability(self.overlap.value), probability(abs(self.order.value))
        return Overlap(upper, lower, self.gaps_mm / self.looks, sigma, chance, order)


def _pooled(total: float, looks: float) -> float:
    return total / (1 + SHARED_ERROR_SHARE * max(looks - 1, 0))
