"""One observation set against the one before, with what the referee needs to read it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import chain, repeat

from tiddlycam.model.lens import Point
from tiddlycam.model.observation import Observation, Touch
from tiddlycam.model.reading import Disc, Overlap
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import Size
from tiddlycam.referee.placement import TIP_MM, Placement, Spot
from tiddlycam.rules import Colour, Wink

_CORNER_SLACK = 0.033  # of the mat's length; baselines are often judged by eye
_SAME_PLACE_MM = 1.0
_SHADOW_MM = 0.5
_STILL_POT = 0.35  # the chance of a drop is less
_PLAINLY_ONE_COLOUR = 0.8  # a chance, of what the pot shows
_POT_SLICES = 0.0, 0.25, 0.5, 0.75, 1.0  # of its height
# Points spread evenly over a unit disc, by the golden angle.
_FACE = [(r * math.cos(n * 2.4), r * math.sin(n * 2.4)) for n in range(32) for r in [math.sqrt((n + 0.5) / 32)]]


@dataclass(frozen=True, eq=False)
class ObservationDiff:
    seq: int
    table: Table
    now: Observation
    previous: Observation | None
    later: tuple[int, ...] = ()  # further observations that `now` takes in
    pot_colour: Colour | None = None  # what the pot showed at first, before anything was in it

    def continued(self, diff: ObservationDiff) -> ObservationDiff:
        """This and the next as one change."""
        first, second = self.now, diff.now
        plainer = max(first, second, key=lambda each: each.pot_stirred)
        times = self.landed | diff.landed
        landed = {i: times[disc.track] for i, disc in enumerate(second.reading.discs) if disc.track in times}
        whole = replace(
            second,
            changed_at=first.changed_at,
            landed=tuple(landed),
            landed_at=tuple(landed.values()),
            dropped_at=first.dropped_at + second.dropped_at,
            reached=first.reached + second.reached,
            touches=first.touches + second.touches,
            pot_stirred=plainer.pot_stirred,
            drops=first.drops + second.drops,
            in_pot=plainer.in_pot,
            unseen_since=second.unseen_since if first.unseen_since is None else first.unseen_since,
        )
        return ObservationDiff(self.seq, diff.table, whole, self.previous, (*self.later, diff.seq), diff.pot_colour)

    @property
    def cites(self) -> tuple[int, ...]:
        return self.seq, *self.later

    @property
    def was_blind(self) -> bool:
        """Whether any number of shots may have been played out of sight."""
        return self.now.unseen_since is not None

    @cached_property
    def pot_shows(self) -> Colour | None:
        """When nothing has dropped in, the look into the pot names the colour on top, or the pot's own."""
        colours = self.now.in_pot if self.now.pot_stirred < _STILL_POT else {}
        return next((colour for colour, chance in colours.items() if chance > _PLAINLY_ONE_COLOUR), None)

    @cached_property
    def discs(self) -> dict[int, Disc]:
        return {disc.track: disc for disc in self.now.reading.discs}

    @cached_property
    def covered(self) -> set[int]:
        return {self.now.reading.discs[i].track for i in self.now.covered}

    @cached_property
    def landed(self) -> dict[int, float]:
        """When, by track."""
        times = chain(self.now.landed_at, repeat(self.now.changed_at))
        return {self.now.reading.discs[i].track: at for i, at in zip(self.now.landed, times, strict=False)}

    @cached_property
    def arrivals(self) -> list[Disc]:
        old = {disc.track for disc in self.previous.reading.discs} if self.previous else set()
        return [disc for track, disc in self.discs.items() if track not in old]

    @cached_property
    def departures(self) -> list[Disc]:
        return [disc for disc in self.previous.reading.discs if disc.track not in self.discs] if self.previous else []

    @cached_property
    def overlaps(self) -> dict[tuple[int, int], Overlap]:
        """By the tracks of the upper disc and the lower."""
        return overlaps_in(self.now)

    def size(self, wink: Wink) -> Size:
        return "large" if wink.number <= self.table.winks.count(wink.colour, "large") else "small"

    @cached_property
    def radius(self) -> Callable[[Wink], float]:
        return cache(lambda wink: self.table.winks.diameter(self.size(wink)) / 2)

    def in_corner(self, mm: Point) -> bool:
        mat = self.table.layout.mat
        return mat.behind_baseline(mm) > -_CORNER_SLACK * mat.length_mm

    def touch_at(self, mm: Point | None, within: float = TIP_MM) -> Touch | None:
        """The last time that a hand rested here."""
        near = (touch for touch in self.now.touches if mm and math.dist(touch.mm, mm) < within)
        return max(near, key=lambda touch: touch.until, default=None)

    def was_reached(self, mm: Point | None) -> bool:
        """Whether a hand has been where it could move the wink that lay here."""
        if mm is None:
            return False
        places = (*self.now.reached, *(self.discs[track].mm for track in self.covered))
        return any(math.dist(mm, each) < _SAME_PLACE_MM for each in places) or bool(self.touch_at(mm, 2 * TIP_MM))

    def exposed(self, wink: Wink, mm: Point, above: Iterable[Disc]) -> float:
        """The share of a wink's face that would show here, under these discs and behind the pot."""
        radius = self.radius(wink)
        shields = [*self._pot_shadow, *((d.mm, self.table.winks.diameter(d.size) / 2 + _SHADOW_MM) for d in above)]
        return _share_outside(mm, radius, tuple(each for each in shields if math.dist(each[0], mm) < each[1] + radius))

    @cached_property
    def _pot_shadow(self) -> list[tuple[Point, float]]:
        """Circles that make up the mat which the pot hides from the camera."""
        pot, camera = self.table.layout.pot, self.table.layout.lens.camera_mm
        circles = []
        for share in _POT_SLICES:
            lift = camera[2] / (camera[2] - share * pot.height_mm)
            x, y = (eye + (base - eye) * lift for eye, base in zip(camera, self.now.pot, strict=False))
            circles.append(((x, y), (pot.base_mm + share * (pot.top_mm - pot.base_mm)) / 2 * lift))
        return circles

    def named(self) -> Placement:
        """Gives names to the discs, with no history to go on."""
        spots: dict[Wink, Spot] = {}
        discs = sorted(self.discs.values(), key=lambda disc: (-round(disc.chance, 1), disc.mm))
        for any_size in (False, True):
            for disc in discs:
                names = (Wink(disc.colour, n + 1) for n in range(self.table.winks.count(disc.colour)))
                free = next((w for w in names if w not in spots and (any_size or self.size(w) == disc.size)), None)
                if free and Spot.of(disc) not in spots.values():
                    spots[free] = Spot.of(disc)
        return Placement(spots, frozenset(self.discs) - {spot.track for spot in spots.values()})


@lru_cache(maxsize=256)  # rival hypotheses ask the same
def _share_outside(mm: Point, radius: float, circles: tuple[tuple[Point, float], ...]) -> float:
    points = ((mm[0] + radius * x, mm[1] + radius * y) for x, y in _FACE)
    return sum(all(math.dist(point, centre) > reach for centre, reach in circles) for point in points) / len(_FACE)


def overlaps_in(observation: Observation) -> dict[tuple[int, int], Overlap]:
    discs = observation.reading.discs
    return {(discs[each.upper].track, discs[each.lower].track): each for each in observation.reading.overlaps}
