"""A calibration: everything learnt about one table."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tiddlycam.model.errors import Refusal
from tiddlycam.model.layout import Layout
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules.position import MOST_WINKS
from tiddlycam.rules.winks import COLOURS, Colour

Counts = dict[Colour, tuple[int, int]]  # large and small winks


@dataclass(frozen=True)
class Table:
    layout: Layout
    winks: WinkSet
    counted: Counts | None = None  # what the camera had counted, if the players have since given the true counts

    def corrected(self, winks: WinkSet) -> Table:
        """With the set as the players say that it is."""
        return replace(self, winks=winks, counted=self.counted or counts_of(self.winks))

    def relearnt(self, winks: WinkSet) -> Table:
        """With a set that the camera has learnt afresh. The players' counts stand until it sees something new."""
        if self.counted and counts_of(winks) in (self.counted, counts_of(self.winks)):
            return replace(self, winks=winks.with_counts(counts_of(self.winks)))
        return replace(self, winks=winks, counted=None)


def counts_of(winks: WinkSet) -> Counts:
    return {colour: (winks.count(colour, "large"), winks.count(colour, "small")) for colour in COLOURS}


def recounted(table: Table | None, counts: Counts) -> WinkSet:
    """The table's set with the counts that the players give."""
    if table is None:
        raise Refusal("The winks can be counted once the mat has been found.")
    if not all(min(pair) >= 0 and sum(pair) <= MOST_WINKS for pair in counts.values()):
        raise Refusal(f"A colour can have from 0 to {MOST_WINKS} winks.")
    if sum(map(any, counts.values())) < 2:
        raise Refusal("A game needs winks of at least two colours.")
    return table.winks.with_counts(counts)
