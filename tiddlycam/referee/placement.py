"""Where each wink is believed to lie, and what became of one that moved."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from tiddlycam.model.lens import Point
from tiddlycam.model.reading import Disc
from tiddlycam.rules import Colour, Fate, Wink

TIP_MM = 45.0  # how near a hand's tip comes to the wink that it plays or holds
JOG_MM = 3.5  # a move this small may be a misreading, or a sleeve
EDGE_MM = 45.0  # a wink that went off is put back within this of the edge
BASELINE_SLACK_MM = 8.0  # a wink this near a baseline stays on the side where it was
PILE_MM = 24.0  # winks whose centres are this near may touch
FORGOTTEN_TRACK = -1  # of a wink that was in view, but whose place is known only from the log


class Spot(NamedTuple):
    mm: Point
    track: int = 0  # that of its disc in the last observation, if it had one

    @classmethod
    def of(cls, disc: Disc) -> Spot:
        return cls(disc.mm, disc.track)

    @property
    def seen(self) -> bool:
        return self.track != 0


class PotTop(NamedTuple):
    colours: frozenset[Colour] = frozenset()  # of the winks last potted
    shown: Colour | None = None  # by the last look since; looks that repeat it tell nothing new


@dataclass(frozen=True, eq=False)
class Placement:
    """A wink with no spot is in the pot, or away: off the mat, in a hand, or lost."""

    spots: dict[Wink, Spot]
    strays: frozenset[int] = frozenset()  # tracks that are taken for no wink
    lost: frozenset[Wink] = frozenset()  # away, but never off the mat
    left_from: dict[Wink, Point] = field(default_factory=dict)  # where each last lay before it vanished
    pot: PotTop = field(default_factory=PotTop)

    @cached_property
    def signature(self) -> frozenset[tuple[Wink, Spot]]:
        return frozenset(self.spots.items())

    @property
    def is_tracked(self) -> bool:
        return all(spot.track != FORGOTTEN_TRACK for spot in self.spots.values())

    def refined(self, discs: dict[int, Disc]) -> Placement:
        """With the latest measurement of each track."""
        moved = {w: Spot.of(disc) for w, s in self.spots.items() if (disc := discs.get(s.track)) and disc.mm != s.mm}
        return replace(self, spots=self.spots | moved) if moved else self

    @cached_property
    def outline(self) -> dict[Wink, Spot | int]:
        """A wink out of sight is known only by its pile, which goes by the least track in it."""
        seen = [spot for spot in self.spots.values() if spot.seen]
        found: dict[Wink, Spot | int] = dict(self.spots)
        for wink, spot in self.spots.items():
            pile = [] if spot.seen else [spot]
            for member in pile:
                pile += [each for each in seen if math.dist(each.mm, member.mm) < PILE_MM and each not in pile]
            found[wink] = min((each.track for each in pile[1:]), default=spot)
        return found

    def names_for(self, other: Placement) -> dict[Wink, Wink]:
        """This placement's name for each of another's winks that lies in the same place under another name."""
        own = {(wink.colour, spot): wink for wink, spot in self.outline.items()}
        renamed = ((wink, spot) for wink, spot in other.outline.items() if self.outline.get(wink) != spot)
        return {wink: own[wink.colour, spot] for wink, spot in renamed if (wink.colour, spot) in own}

    @cached_property
    def places(self) -> dict[str, Point]:
        return {str(wink): (round(spot.mm[0], 2), round(spot.mm[1], 2)) for wink, spot in sorted(self.spots.items())}


@dataclass(frozen=True)
class Shift:
    """What became of one wink."""

    wink: Wink
    origin: Point | None
    destination: Point | None
    fate: Fate = Fate.FIELD
    landed: bool = False  # it arrived in the open
    at: float | None = None  # when it was seen to
    guessed: bool = False  # one end was out of sight

    @property
    def distance(self) -> float:
        return math.dist(self.origin, self.destination) if self.origin and self.destination else math.inf
