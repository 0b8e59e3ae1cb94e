"""One group of winks, straightened and scaled so that a small wink is a circle 20 pixels wide."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from tiddlycam.model.lens import Points
from tiddlycam.vision.inference import Floats
from tiddlycam.vision.piles import network
from tiddlycam.vision.piles.network import CELL_MM, CELL_PX, PX_PER_MM

Mask = NDArray[np.bool_]
Places = NDArray[np.complex128]

_LAST_CELL = 1.001  # cells from the far edge, so that interpolation always has a next one


@dataclass(frozen=True, eq=False)
class RectifiedPatch:
    """Places are x + iy from the first pixel, in the network's millimetres. Cells are the network's too."""

    picture: Floats  # (rows, columns, 3)
    fine: Floats  # the same, network.FINE times as large
    mat: Floats  # B, G, R
    seen: Mask  # neither pot, hand, another group nor beyond the mat
    slant: complex  # how far a point seems to move for each millimetre upwards
    radii: tuple[float, ...]  # of the set's sizes, smallest first; none if they are unknown
    blur_mm: float  # the width to be expected of an edge
    affine: Points  # (2, 3): places to the picture's pixels
    turns: int = 1  # how many ways round the network is shown it

    @property
    def camera_px_per_mm(self) -> float:
        return math.sqrt(np.linalg.det(self.affine[:, :2]))

    def to_px(self, places: Places) -> Points:
        return np.asarray(np.stack([places.real, places.imag], -1) @ self.affine[:, :2].T + self.affine[:, 2])

    def to_places(self, px: Points) -> Places:
        return np.asarray((px - self.affine[:, 2]) @ np.linalg.inv(self.affine[:, :2]).T @ (1, 1j))

    @cached_property
    def planes(self) -> Floats:
        """(network.PLANES, rows, columns) of cells."""
        return network.pile_planes(self.picture, self.mat, self.slant, self.radii, self.turns)

    @cached_property
    def kinds(self) -> Floats:
        """(6, rows, columns): each cell's chance of each of network.KIND."""
        odds = np.exp(self.planes[network.KIND] - self.planes[network.KIND].max(0))
        return np.asarray(odds / odds.sum(0))

    @cached_property
    def cells(self) -> Places:
        """(rows, columns): their middles."""
        y, x = ((np.arange(count) * CELL_PX + (CELL_PX - 1) / 2) / PX_PER_MM for count in self.planes.shape[1:])
        return np.asarray(x + 1j * y[:, None])

    @cached_property
    def cell_colours(self) -> Floats:
        """(cells, 3)."""
        colours: Floats = np.asarray(cv2.resize(self.picture, self.cells.shape[::-1], interpolation=cv2.INTER_AREA))
        return colours.reshape(-1, 3)

    @cached_property
    def cells_seen(self) -> Mask:
        return np.asarray(self.seen[::CELL_PX, ::CELL_PX] & self.seen[CELL_PX - 1 :: CELL_PX, CELL_PX - 1 :: CELL_PX])

    def rim_along(self, places: Places, outwards: Places) -> tuple[Points, Mask]:
        """How surely a rim that faces `outwards` passes through each place, from -1 to 1, and whether it is in view."""
        at = (places - self.cells[0, 0]) / CELL_MM
        rows, columns = self.cells.shape
        x, y = at.real.clip(0, columns - _LAST_CELL), at.imag.clip(0, rows - _LAST_CELL)
        left, top = x.astype(np.intp), y.astype(np.intp)
        field, x, y = self._rims, x - left, y - top
        upper, lower = (field[row, left] * (1 - x) + field[row, left + 1] * x for row in (top, top + 1))
        seen = self.cells_seen[top, left] & (abs(at - (left + x) - 1j * (top + y)) < 0.5)
        return ((upper + (lower - upper) * y) * outwards.conj()).real * seen, seen

    @cached_property
    def _rims(self) -> Places:
        x, y = self.planes[network.RIM]
        return np.asarray(x + 1j * y)
