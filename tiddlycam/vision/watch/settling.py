"""Which cells need another look, and when they have settled."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.vision.watch.activity import Activity
from tiddlycam.vision.watch.grid import CELL_MM, Cells, Grid
from tiddlycam.vision.watch.reference import CROSS

SETTLE_SECONDS = 0.19  # seconds with no cover and no motion
_CLEARANCE_MM = 10.0


@dataclass(frozen=True)
class Settled:
    cells: Cells
    mask: Image  # its own cells among them


@dataclass(frozen=True, eq=False)
class CellHistory:
    """For each cell, as at one frame."""

    last_covered: Image
    first_changed: Image  # since it was last measured
    unsteady: Image

    def covered_at(self, cells: Cells) -> float:
        return float(self.last_covered[cells].max())

    def appeared_at(self, cells: Cells) -> float | None:
        """When a change showed here, if no hand was there to make it."""
        changed = float(self.first_changed[cells].min())
        return changed if self.covered_at(cells) + 2 * SETTLE_SECONDS < changed < np.inf else None


class SettleDetector:
    def __init__(self, grid: Grid) -> None:
        self._clearance = np.ones((2 * max(round(_CLEARANCE_MM / CELL_MM), 1) + 1,) * 2, np.uint8)
        self.reach: Image = np.zeros_like(grid.mat)  # covered, or too near a cover to read
        self._doubtful = np.zeros_like(grid.mat)
        self._stirred_at = np.full(grid.mat.shape, -np.inf, np.float32)
        self._covered_at = self._stirred_at.copy()
        self._changed_at = -self._stirred_at
        self._t = 0.0

    def follow(self, t: float, activity: Activity, occupied: Image, out_of_view: Image) -> None:
        """`occupied` marks the winks and the pot: a hand may move those by too little to show in the small view."""
        self._t = t
        if activity.covers:
            self.reach = cv2.dilate(activity.cover, self._clearance)
            self._covered_at[self.reach.view(bool)] = t
            self._doubtful |= self.reach & (occupied > 0).view(np.uint8)
        else:
            self.reach = activity.cover
        self._stirred_at[(self.reach | activity.moving | out_of_view).view(bool)] = t
        if activity.changed.any():
            self._changed_at[activity.changed.view(bool) & (self._changed_at > t)] = t
            self._doubtful |= activity.changed

    @property
    def unsteady(self) -> Image:
        return (self._stirred_at > self._t - SETTLE_SECONDS).view(np.uint8)

    @property
    def is_settling(self) -> bool:
        return bool((self._doubtful > self.reach).any())

    def settled(self) -> list[Settled]:
        if not self._doubtful.any():
            return []
        waiting = cv2.bitwise_and(self._doubtful, cv2.dilate(self.unsteady, CROSS))
        ready = (self._doubtful > cv2.dilate(waiting, self._clearance, iterations=2)).view(np.uint8)
        if not ready.any():
            return []
        count, labels = cv2.connectedComponents(cv2.dilate(ready, CROSS))  # its statistics cost seven times as much
        parts = []
        for label in range(1, count):
            own = labels == label
            x, y, width, height = cv2.boundingRect(own.view(np.uint8))
            cells = np.s_[y : y + height, x : x + width]
            parts.append(Settled(cells, own[cells] & ready[cells].view(bool)))
        return parts

    def is_steady(self, cells: Cells) -> bool:
        return bool(self._stirred_at[cells].max() <= self._t - SETTLE_SECONDS)

    def is_quiet(self, cells: Cells) -> bool:
        return self.is_steady(cells) and not self._doubtful[cells].any()

    def doubt(self, cells: Cells) -> None:
        self._doubtful[cells] = 1

    def clear(self, part: Settled) -> None:
        self._doubtful[part.cells][part.mask] = 0
        self._changed_at[part.cells][part.mask] = np.inf

    @property
    def doubtful(self) -> Image:
        return self._doubtful.copy()

    def history(self) -> CellHistory:
        return CellHistory(self._covered_at.copy(), self._changed_at.copy(), self.unsteady)
