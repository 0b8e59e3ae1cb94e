"""When to look again at a doubtful wink, and what a look at an unchanged pile may alter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tiddlycam.model.reading import Disc
from tiddlycam.vision.track.tracks import Association, WinkTracker

# Seconds between looks. They lengthen, because a compressed picture of a still table changes only now and then.
_WAITS = (0.15, 1.0, 2.5, 5.0, 10.0, 20.0)


@dataclass
class _NextLook:
    due: float
    looks: int = 0
    asked: bool = False


class RepeatScheduler:
    def __init__(self, tracker: WinkTracker) -> None:
        self._tracker = tracker
        self._plans: dict[int, _NextLook] = {}
        self._proposed: dict[frozenset[int], object] = {}

    def watch(self, t: float, discs: Iterable[Disc]) -> None:
        """These have just been measured after a change."""
        self._plans |= {disc.track: _NextLook(t + _WAITS[0]) for disc in discs if self._tracker.is_doubtful(disc.track)}
        self._proposed = {}

    def due(self, t: float) -> list[Disc]:
        """Each is given once, until it has been looked at."""
        if not any(plan.due <= t and not plan.asked for plan in self._plans.values()):
            return []
        discs = {disc.track: disc for disc in self._tracker.reading.discs}
        self._plans = {k: plan for k, plan in self._plans.items() if k in discs and self._tracker.is_doubtful(k)}
        wanted = [track for track, plan in self._plans.items() if plan.due <= t and not plan.asked]
        for track in wanted:
            self._plans[track].asked = True
        return [discs[track] for track in wanted]

    def is_wanted(self, t: float, disc: Disc) -> bool:
        """Not if a look at its neighbour has just served for it."""
        return disc.track in self._plans and self._plans[disc.track].due <= t

    def vetted(self, t: float, look: Association) -> Association:
        """Winks come or go if the pile had been seen only once, while the picture sharpened, or if two looks agree."""
        seen = frozenset((*look.ended, *(track for index, track in look.same.items() if index in look.looked_at)))
        for track in seen & self._plans.keys():
            plan = self._plans.pop(track)
            if plan.looks + 1 < len(_WAITS):
                self._plans[track] = _NextLook(t + _WAITS[plan.looks + 1], plan.looks + 1)
        begun = (look.found.discs[index] for index in look.begun)
        proposal = look.ended, Counter((disc.colour, disc.size) for disc in begun)
        earlier, self._proposed[seen] = self._proposed.get(seen), proposal
        young = [self._tracker.looks_at(track) == 1 for track in look.ended or seen]
        if proposal == earlier or (all(young) if look.ended else any(young)):
            return look
        return replace(look, ended=(), begun=())
