"""Gathers changes until they make a whole shot: a wink is seen to land before the hand has left its old place."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from tiddlycam.model.lens import Point
from tiddlycam.model.observation import HINT, Evidence, Touch
from tiddlycam.model.reading import SURE, Disc, Reading
from tiddlycam.model.wink_set import WinkSet

_PATIENCE = 5.0  # seconds to wait for a hand to uncover the other end of a shot
_BRIEF_PATIENCE = 1.5  # and to uncover winks that it may only have jogged
_TIP_MM = 45.0


@dataclass
class Episode:
    """All that has changed since the last observation."""

    before: Reading
    since: float
    began: float = math.inf  # when the first change was measured
    landed: dict[Point, float] = field(default_factory=dict)
    reached: set[Point] = field(default_factory=set)  # places that a hand covered before their winks left
    uncovered: float = -math.inf  # when a hand last left a place that changed
    pot_stirred: float = 0.0
    pot_at: float | None = None  # when its contents were seen to change
    pot_seen: float = -math.inf
    evidence: list[Evidence] = field(default_factory=list)
    searched: bool = False

    def arrivals(self, now: Reading) -> list[Disc]:
        return _not_in(now, self.before)

    def departures(self, now: Reading) -> list[Disc]:
        return _not_in(self.before, now)

    def happened(self, now: Reading) -> bool:
        return now is not self.before and bool(
            self.arrivals(now) or self.departures(now) or _squops(now) != _squops(self.before)
        )

    def doubtful(self, now: Reading) -> list[Disc]:
        """New winks that deserve a second look, once the picture has sharpened behind the hand."""
        new = self.arrivals(now)
        pairs = ((now.discs[each.upper], now.discs[each.lower], each) for each in now.overlaps)
        odd = [(upper, lower) for upper, lower, each in pairs if not each.sure or (each.squops and upper not in new)]
        return [disc for disc in new if disc.chance < SURE or any(disc in pair for pair in odd)]

    def idle(self, t: float, *, busy: bool) -> None:
        """No wink has changed. Once every wink is seen to be in its place, a change in the pot was only the light."""
        self.began = math.inf
        if (not busy or self.pot_stirred <= HINT) and t - self.pot_seen > _BRIEF_PATIENCE:
            self.pot_stirred, self.pot_at, self.evidence = 0.0, None, []

    def missing(self, now: Reading, winks: WinkSet) -> int:
        """How many winks have been made to leave, without arriving, dropping into the pot or being buried."""
        arrivals = self.arrivals(now)
        left = Counter(
            disc.colour
            for disc in self.departures(now)
            if (disc.mm in self.reached or any(math.dist(each.mm, disc.mm) < _TIP_MM for each in arrivals))
            and not any(
                each.colour is not disc.colour and math.dist(each.mm, disc.mm) < winks.diameter(each.size) / 3
                for each in arrivals
            )
        )
        return (left - Counter(disc.colour for disc in arrivals)).total() - (self.pot_stirred > HINT)

    def is_whole(
        self, t: float, now: Reading, winks: WinkSet, covered: Sequence[Disc], busy: bool, touches: Sequence[Touch]
    ) -> bool:
        if t - self.began > _PATIENCE:
            return True
        extra = Counter(disc.colour for disc in self.arrivals(now)) - Counter(d.colour for d in self.departures(now))
        missing = self.missing(now, winks)
        if any(disc.colour in extra for disc in covered) or (missing < 0 and covered):
            return False
        if missing > 0 and busy:
            return self.pot_stirred >= HINT and t - self.began > _BRIEF_PATIENCE
        at = self.changed_at(now, touches)
        shooting = [touch for touch in touches if self.since - 1 <= touch.since <= at <= touch.until + 1]
        jogged = any(math.dist(disc.mm, touch.mm) < _TIP_MM for disc in covered for touch in shooting)
        return not jogged or t - self.began > _BRIEF_PATIENCE

    def changed_at(self, now: Reading, touches: Sequence[Touch]) -> float:
        seen = [self.landed[disc.mm] for disc in self.arrivals(now) if disc.mm in self.landed]
        if self.pot_at is not None and len(self.departures(now)) > len(self.arrivals(now)):
            seen.append(self.pot_at)
        if seen:
            return min(seen)
        changed = self.departures(now) or self.arrivals(now)
        near = [touch.until for touch in touches if any(math.dist(touch.mm, disc.mm) < _TIP_MM for disc in changed)]
        return min(max(near, default=self.uncovered if self.uncovered > self.since else self.began), self.began)


def _squops(reading: Reading) -> set[tuple[Point, Point]]:
    return {(reading.discs[each.upper].mm, reading.discs[each.lower].mm) for each in reading.overlaps if each.squops}


def _not_in(reading: Reading, other: Reading) -> list[Disc]:
    places = {disc.mm for disc in other.discs}
    return [disc for disc in reading.discs if disc.mm not in places]
