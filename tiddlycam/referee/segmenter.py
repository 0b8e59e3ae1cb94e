"""Decides which changes belong together: a wink is seen to land before the hand has left its old place."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tiddlycam.model.observation import LIKELY_DROP, Evidence, Observation, PotDrop, Touch, TrackUpdate
from tiddlycam.model.odds import log_odds
from tiddlycam.model.reading import Disc, Reading
from tiddlycam.model.wink_set import Size, WinkSet
from tiddlycam.referee.placement import TIP_MM
from tiddlycam.rules import Colour

_PATIENCE_SECONDS = 5.0  # to wait for a hand to uncover the other end of a shot
_BRIEF_PATIENCE_SECONDS = 1.5  # and to uncover winks that it may only have jogged
_CATCHING_UP_SECONDS = 1.0  # and to check every wink, after the camera could not see
_RATTLING_SECONDS = 0.7  # two changes in the pot this close together are one wink
_LINGERING_SECONDS = 0.7  # for which a hand that was there before the last observation may still be the cause
_NEWS_LOG_ODDS = 0.6  # the least change of belief in a pair that is worth the log's space
_SETTLED_LOG_ODDS = 5.0  # beyond this, a belief has no news
_MAY_OVERLAP = 0.1  # a chance
_SLIVER = 0.25  # of a face; a disc that shows less comes and goes with no wink moving
_MOST_EVIDENCE = 12


@dataclass(frozen=True)
class Segment:
    observation: Observation
    evidence: tuple[Evidence, ...] = ()


@dataclass
class _Pending:
    """All that has changed since the last observation."""

    before: Reading
    since: float
    began: float = math.inf  # when the first change was measured
    landed: dict[int, float] = field(default_factory=dict)
    reached: set[int] = field(default_factory=set)  # tracks that a hand covered before they ended
    uncovered: float = -math.inf  # when a hand last left a place that changed
    drops: list[PotDrop] = field(default_factory=list)  # the likely ones, in order
    hint: PotDrop = field(default_factory=lambda: PotDrop(0.0))  # the likeliest of the rest
    pot_seen: float = -math.inf  # when the latest likely one was
    evidence: list[Evidence] = field(default_factory=list)
    unseen_since: float | None = None


class ShotSegmenter:
    def __init__(self) -> None:
        self._pending = _Pending(Reading(), 0.0)
        self._update = TrackUpdate(0.0, Reading())

    def add(self, update: TrackUpdate, winks: WinkSet) -> Segment | None:
        """Returns an observation once the changes since the last one are whole."""
        pending, self._update = self._pending, update
        self._gather(update)
        if update.afresh:
            return self._release()
        if not self._has_moved():
            return self._idle()
        pending.began = min(pending.began, update.t)
        return self._release() if self._is_whole(winks) else None

    def flush(self) -> Segment | None:
        """Whatever has changed and not been reported, because no more frames are coming."""
        return self._release() if self._has_moved() else None

    def _gather(self, update: TrackUpdate) -> None:
        pending = self._pending
        pending.landed |= update.landed
        pending.reached |= {track for track, at in update.reached.items() if at > pending.since - _LINGERING_SECONDS}
        pending.uncovered = max(pending.uncovered, update.uncovered)
        pending.evidence = [*pending.evidence, *update.evidence][-_MOST_EVIDENCE:]
        if update.unseen_since is not None and pending.unseen_since is None:
            pending.unseen_since = update.unseen_since
        if (drop := update.pot_drop) and drop.chance > LIKELY_DROP:
            if pending.drops and update.t - pending.pot_seen < _RATTLING_SECONDS:
                first = pending.drops.pop()
                drop = replace(max(first, drop, key=lambda each: each.chance), at=first.at)
            pending.drops.append(drop)
            pending.pot_seen = update.t
        elif drop and drop.chance > pending.hint.chance:
            pending.hint = drop

    def _idle(self) -> Segment | None:
        """No wink has moved. Once every wink is seen to be in its place, a change in the pot was only the light."""
        pending, update = self._pending, self._update
        pending.began = math.inf
        busy = update.busy or update.unsettled
        if not (busy and pending.drops) and update.t - pending.pot_seen > _BRIEF_PATIENCE_SECONDS:
            pending.drops, pending.evidence = [], []
            pending.hint = pending.hint if busy else PotDrop(0.0)
        caught_up = pending.unseen_since is not None and update.unseen_since is None
        if not caught_up and (update.reading is pending.before or not _is_news(pending.before, update.reading)):
            return None
        unseen, pending.unseen_since = (pending.unseen_since, None) if caught_up else (None, pending.unseen_since)
        pending.before = update.reading
        return Segment(Observation(update.t, update.t, update.reading, update.pot, unseen_since=unseen))

    @property
    def _arrivals(self) -> list[Disc]:
        return _not_in(self._update.reading, self._pending.before)

    @property
    def _departures(self) -> list[Disc]:
        return _not_in(self._pending.before, self._update.reading)

    @property
    def _touches(self) -> list[Touch]:
        return [touch for touch in self._update.touches if touch.until >= self._pending.since]

    def _has_moved(self) -> bool:
        return self._update.reading is not self._pending.before and bool(self._arrivals or self._departures)

    def _missing(self, winks: WinkSet) -> int:
        """How many winks have been made to leave, without arriving, dropping into the pot or being buried."""
        arrivals = self._arrivals
        left = Counter(
            disc.colour
            for disc in self._departures
            if (disc.track in self._pending.reached or any(math.dist(each.mm, disc.mm) < TIP_MM for each in arrivals))
            and not any(
                each.colour is not disc.colour and math.dist(each.mm, disc.mm) < winks.diameter(each.size) / 3
                for each in arrivals
            )
        )
        return (left - Counter(disc.colour for disc in arrivals)).total() - len(self._pending.drops)

    def _is_whole(self, winks: WinkSet) -> bool:
        pending, update = self._pending, self._update
        waited = update.t - pending.began
        if waited > _PATIENCE_SECONDS:
            return True
        if update.unseen_since is not None and update.unsettled and waited < _CATCHING_UP_SECONDS:
            return False
        covered = [disc for disc in update.reading.discs if disc.track in update.covered]
        extra = {colour for colour, _ in _kinds(self._arrivals) - _kinds(self._departures)}
        missing = self._missing(winks)
        # A wink that comes from nowhere may have been buried in a pile that the hand still hides.
        unburied = Counter(d.colour for d in self._arrivals) - Counter(d.colour for d in self._departures)
        if any(disc.colour in extra for disc in covered) or ((missing < 0 or unburied) and covered):
            return False
        if missing > 0 and (update.busy or update.unsettled or update.searching):
            return bool(pending.drops) and waited > _BRIEF_PATIENCE_SECONDS
        at = self._changed_at()
        shooting = [touch for touch in self._touches if pending.since - 1 <= touch.since <= at <= touch.until + 1]
        jogged = any(math.dist(disc.mm, touch.mm) < TIP_MM for disc in covered for touch in shooting)
        return not jogged or waited > _BRIEF_PATIENCE_SECONDS

    def _changed_at(self) -> float:
        pending, arrivals, departures = self._pending, self._arrivals, self._departures
        seen = [pending.landed[disc.track] for disc in arrivals if disc.track in pending.landed]
        if len(departures) > len(arrivals):
            seen += [drop.at for drop in pending.drops if drop.at is not None]
        if seen:
            return min(seen)
        changed = departures or arrivals
        near = [touch.until for touch in self._touches if any(math.dist(touch.mm, d.mm) < TIP_MM for d in changed)]
        uncovered = pending.uncovered if pending.uncovered > pending.since else pending.began
        return min(max(near, default=uncovered), pending.began, self._update.t)

    def _release(self) -> Segment:
        pending, update = self._pending, self._update
        discs = update.reading.discs
        # A wink may be seen to drop in while the hand still hides the place that it left.
        gone, come = (sum(d.visible > _SLIVER for d in each) for each in (self._departures, self._arrivals))
        told = max(gone - come, 0) if update.covered else len(pending.drops)
        drops, later = pending.drops[:told], pending.drops[told:]
        plainest = max([*drops, pending.hint], key=lambda drop: drop.chance)
        observation = Observation(
            update.t,
            update.t if update.afresh else self._changed_at(),
            update.reading,
            update.pot,
            covered=_indices(discs, update.covered),
            busy=update.busy,
            landed=_indices(discs, frozenset(pending.landed)),
            landed_at=tuple(pending.landed[disc.track] for disc in discs if disc.track in pending.landed),
            reached=tuple(disc.mm for disc in self._departures if disc.track in pending.reached),
            touches=tuple(self._touches),
            pot_stirred=plainest.chance,
            drops=len(drops),
            dropped_at=tuple(drop.at for drop in drops if drop.at is not None),
            in_pot=plainest.colours,
            afresh=update.afresh,
            unseen_since=pending.unseen_since,
        )
        self._pending = _Pending(update.reading, update.t, drops=later, pot_seen=pending.pot_seen)
        return Segment(observation, tuple(pending.evidence))


def _kinds(discs: Sequence[Disc]) -> Counter[tuple[Colour, Size]]:
    return Counter((disc.colour, disc.size) for disc in discs)


def _indices(discs: Sequence[Disc], tracks: frozenset[int]) -> tuple[int, ...]:
    return tuple(index for index, disc in enumerate(discs) if disc.track in tracks)


def _not_in(reading: Reading, other: Reading) -> list[Disc]:
    tracks = {disc.track for disc in other.discs}
    return [disc for disc in reading.discs if disc.track not in tracks]


def _is_news(before: Reading, now: Reading) -> bool:
    old, new = _beliefs(before), _beliefs(now)
    apart = -_SETTLED_LOG_ODDS, 0.0
    return any(
        abs(first - second) > _NEWS_LOG_ODDS or first * second < 0
        for pair in old.keys() | new.keys()
        for first, second in zip(old.get(pair, apart), new.get(pair, apart), strict=True)
    )


def _beliefs(reading: Reading) -> dict[frozenset[int], tuple[float, float]]:
    """For each pair, the log-odds that it overlaps, and if it may, that the older track is on top."""
    found = {}
    for each in reading.overlaps:
        upper, lower = reading.discs[each.upper].track, reading.discs[each.lower].track
        order = log_odds(each.order_chance) * (1 if upper < lower else -1) * (each.chance > _MAY_OVERLAP)
        first, second = (
            min(max(odds, -_SETTLED_LOG_ODDS), _SETTLED_LOG_ODDS) for odds in (log_odds(each.chance), order)
        )
        found[frozenset((upper, lower))] = first, second
    return found
