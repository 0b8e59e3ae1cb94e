"""Players often put a foul back without telling anybody. The table then lies as it did, and there was no shot."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tiddlycam.model.reading import Disc
from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.referee.placement import Spot

IN_PLACE_MM = 10.0
MOST_CHANGES = 3  # a shot, and up to two steps in undoing it before the last

_NOTE = "The winks were put back, so that was no shot."

Change = tuple[list[Hypothesis], ObservationDiff]  # the hypotheses before it, and what changed


def undone(recent: Sequence[Change], diff: ObservationDiff) -> Iterator[Hypothesis]:
    """The hypotheses in which `diff` finishes putting back one of the `recent` changes."""
    for before, shot in recent if diff.arrivals and not diff.landed else ():
        elsewhere = any(
            all(math.dist(new.mm, old.mm) > IN_PLACE_MM for old in shot.departures) for new in shot.arrivals
        )
        if not (elsewhere and shot.previous and shot.departures):
            continue
        if (now := _as_before(shot.previous.reading.discs, diff)) is None:
            continue
        for each in (hypothesis for hypothesis in before if hypothesis.is_in_play):
            spots = {wink: Spot.of(now[s.track]) if s.track in now else s for wink, s in each.placement.spots.items()}
            strays = frozenset(diff.discs) - {spot.track for spot in spots.values()}
            restored = replace(each, placement=replace(each.placement, spots=spots, strays=strays)).paying(
                COSTS.put_back
            )
            yield restored.remarking(("put back", shot.seq, 0), diff.now.t, _NOTE)


def _as_before(old: Sequence[Disc], diff: ObservationDiff) -> dict[int, Disc] | None:
    """The present disc for each old track, if every one is in its place and there are no others."""
    now = {disc.track: diff.discs[disc.track] for disc in old if disc.track in diff.discs}
    spare = [disc for track, disc in diff.discs.items() if track not in now]
    for gone in (disc for disc in old if disc.track not in diff.discs):
        alike = [disc for disc in spare if disc.colour is gone.colour and math.dist(disc.mm, gone.mm) < IN_PLACE_MM]
        if not alike:
            return None
        now[gone.track] = min(alike, key=lambda disc: math.dist(disc.mm, gone.mm))
        spare.remove(now[gone.track])
    return None if any(disc.chance > 0.5 for disc in spare) else now
