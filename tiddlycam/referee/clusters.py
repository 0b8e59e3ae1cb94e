"""Sorts the winks that moved into clusters, each of which one shot could have moved."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.placement import JOG_MM, Shift
from tiddlycam.rules import Fate

_CONTACT_MM = 40.0  # a wink that starts or lands this near another may have moved it, through a pile
_POT_HIDDEN_SECONDS = 5.0


@dataclass(frozen=True)
class Cluster:
    """Winks that could all have been moved by one shot."""

    shifts: tuple[Shift, ...]

    @property
    def is_slight(self) -> bool:
        return all(shift.distance < (3 * JOG_MM if shift.guessed else JOG_MM) for shift in self.shifts)

    def pots_apart(self) -> list[Cluster]:
        """A pot earns another shot, which may be played at once from beside the first."""
        pots = [Cluster((shift,)) for shift in self.shifts if shift.fate is Fate.POT]
        rest = Cluster(tuple(shift for shift in self.shifts if shift.fate is not Fate.POT))
        return [self] if not pots else [*pots, rest] if rest.shifts else pots

    def at(self, diff: ObservationDiff) -> float | None:
        """When it was seen to land or to drop into the pot, or else when a hand last rested on it."""
        if landed := [shift.at for shift in self.shifts if shift.at is not None]:
            return min(landed)
        touched = self.touched_at(diff)
        if len(drops := diff.now.dropped_at) == 1 and any(shift.fate is Fate.POT for shift in self.shifts):
            # A drop is seen late if a hand hides the pot.
            return touched if touched and 0 < drops[0] - touched < _POT_HIDDEN_SECONDS else drops[0]
        return touched

    def touched_at(self, diff: ObservationDiff) -> float | None:
        return max((touch.until for shift in self.shifts if (touch := diff.touch_at(shift.origin))), default=None)


def clusters(shifts: tuple[Shift, ...], *, apart: bool = False) -> list[Cluster]:
    """With `apart`, each wink that went far was played by a shot of its own."""
    groups: list[list[Shift]] = []
    for shift in sorted(shifts, key=lambda shift: shift.distance <= _CONTACT_MM) if apart else shifts:
        linked = [group for group in groups if any(_linked(shift, other) for other in group)]
        linked = linked[: shift.distance <= _CONTACT_MM] if apart else linked
        groups = [group for group in groups if group not in linked]
        groups.append([other for group in linked for other in group] + [shift])
    return [Cluster(tuple(group)) for group in groups]


def _linked(first: Shift, second: Shift) -> bool:
    ends = ((first.origin, second.origin), (first.destination, second.origin), (first.origin, second.destination))
    return any(a and b and math.dist(a, b) < _CONTACT_MM for a, b in ends)
