"""Learns the set again when the table was first seen before it had been laid."""

from __future__ import annotations

from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Points
from tiddlycam.model.reading import Reading
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules.winks import COLOURS
from tiddlycam.vision.piles import learn_set

_BASELINE_SLACK_MM = 10.0


class SetLearner:
    def __init__(self, table: Table, reading: Reading) -> None:
        self._mat = table.layout.mat
        self._from_opening = self._is_set_out(reading)
        self._winks = len(reading.discs)
        self._corner_changed = self._asked = False
        standard = WinkSet.large + WinkSet.small
        self._is_complete = self._from_opening and all(table.winks.count(colour) == standard for colour in COLOURS)

    def notice(self, corners_mm: Points) -> None:
        """Something has changed between these points."""
        x, y = corners_mm.mean(axis=0).tolist()
        self._corner_changed |= self._mat.behind_baseline((x, y)) > -_BASELINE_SLACK_MM

    def asks(self, reading: Reading) -> bool:
        """Whether to ask for a picture of the whole mat. They are large, so only one is asked for at a time."""
        asks = not self._asked and self._is_due(reading)
        self._asked |= asks
        return asks

    def receives(self, reading: Reading) -> bool:
        """One has come. Is it still wanted?"""
        self._asked = False
        return self._is_due(reading)

    def _is_due(self, reading: Reading) -> bool:
        set_out = self._is_set_out(reading) and len(reading.discs) >= self._winks
        return self._corner_changed and set_out and not self._is_complete

    def better(self, table: Table, picture: Image) -> Table | None:
        """A wink may lie hidden under another in its corner, so a later count is believed only if it is higher."""
        self._corner_changed = False
        try:
            relearnt = table.relearnt(learn_set(picture, table.layout))
        except Refusal:
            return None
        return relearnt if _total(relearnt.winks) > _total(table.winks) - (not self._from_opening) else None

    def _is_set_out(self, reading: Reading) -> bool:
        return bool(reading.discs) and all(self._mat.behind_baseline(d.mm) > -_BASELINE_SLACK_MM for d in reading.discs)


def _total(winks: WinkSet) -> int:
    return sum(map(winks.count, winks.colours))
