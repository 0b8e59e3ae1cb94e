"""What to do about winks that have vanished: search the mat for one, and disbelieve many."""

from __future__ import annotations

import math

from tiddlycam.model.observation import PotDrop
from tiddlycam.model.reading import Disc
from tiddlycam.vision.watch.sampler import Sample

MOST_UNTOUCHED = 4  # winks that may vanish with no hand near

_PLAINLY_POTTED = 0.9  # a chance
_SEARCH_PATIENCE = 2.0  # seconds
_ONE_PILE_MM = 96.0
_WORTH_SAYING = 1.0  # seconds of a fault before the players are told
_RECOVERY = 1.5  # seconds without it before play goes on
_TRUSTED_AFTER = 20.0  # seconds


class SearchScheduler:
    """The mat is searched once for a wink that has left, and has neither landed nor dropped into the pot."""

    def __init__(self) -> None:
        self._accounted = 0  # the winks on the mat when it was last at rest
        self._accounted_at = self._potted_at = self.until = -math.inf

    def is_due(self, sample: Sample, winks: int, drop: PotDrop | None, *, at_rest: bool) -> bool:
        if drop and drop.chance > _PLAINLY_POTTED:
            self._potted_at = sample.t
        if winks >= self._accounted or sample.whole_mat:
            self.until = -math.inf
        if not at_rest or sample.t < self.until:
            return False
        due = winks < self._accounted - (self._potted_at > self._accounted_at) and not sample.whole_mat
        self._accounted_at = sample.t
        self._accounted = self._accounted if due else winks
        self.until = sample.t + _SEARCH_PATIENCE if due else -math.inf
        return due


class MassLossGuard:
    """Many winks that go by themselves, in several places, are a fault of sight."""

    def __init__(self) -> None:
        self._since = self._latest = -math.inf

    def since(self, t: float) -> float | None:
        """When it began, if it has lasted long enough to speak of."""
        return self._since if t - self._latest < _RECOVERY and self._latest - self._since >= _WORTH_SAYING else None

    def doubts(self, t: float, vanished: list[Disc]) -> bool:
        spread = max((math.dist(a.mm, b.mm) for a in vanished for b in vanished), default=0.0)
        if len(vanished) <= MOST_UNTOUCHED or spread <= _ONE_PILE_MM:
            return False
        self._since, self._latest = self._since if t - self._latest < _RECOVERY else t, t
        return t - self._since < _TRUSTED_AFTER
