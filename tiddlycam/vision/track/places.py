"""Where things on the mat are, in the key frame's pixels and in the grid's cells."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from tiddlycam.model.frame import Box, Image
from tiddlycam.model.lens import Points
from tiddlycam.model.reading import Disc
from tiddlycam.model.table import Table
from tiddlycam.vision.boxes import around, corners_of, grown, holding
from tiddlycam.vision.watch.grid import Cells, Grid
from tiddlycam.vision.watch.sampler import Circle
from tiddlycam.vision.watch.settling import CellHistory

NEIGHBOURS_MM = 24.0  # a crop holds the whole of any wink that touches a changed one
_MAT_STRIDE = 7  # cells between the samples that give the mat's outline
_RIM_MM = 3.0  # a cell that holds no more of a thing than this is not one of its cells


class Places:
    def __init__(self, table: Table, grid: Grid) -> None:
        self._lens, self._winks, self.grid = table.layout.lens, table.winks, grid
        self.px_per_mm = self._lens.px_per_mm()
        self._of_tracks: dict[int, tuple[Box, Cells]] = {}

    def circle(self, disc: Disc) -> Circle:
        return disc.mm, self._winks.diameter(disc.size) / 2

    def box(self, disc: Disc) -> Box:
        return self._place(disc)[0]

    def cells(self, disc: Disc) -> Cells:
        return self._place(disc)[1]

    def forget(self, track: int) -> None:
        self._of_tracks.pop(track, None)

    def corners(self, box: Box) -> Points:
        return self._lens.to_mm(corners_of(box))

    def cells_of(self, box: Box) -> Cells:
        return self.grid.holding(self.corners(box))

    def circle_of(self, box: Box) -> Circle:
        corners = self.corners(box)
        x, y = corners.mean(axis=0).tolist()
        return (x, y), float((corners.max(axis=0) - corners.min(axis=0)).max()) / 2 - _RIM_MM

    def grown(self, box: Box, mm: float) -> Box:
        return grown(box, round(mm * self.px_per_mm), self._lens.size)

    def strips(self, height_mm: float, overlap_mm: float) -> list[Box]:
        """Boxes that together hold the whole mat."""
        whole = holding(self._lens.to_px(self.grid.centres[self.grid.mat > 0][::_MAT_STRIDE]), self._lens.size)
        left, top, right, bottom = self.grown(whole, NEIGHBOURS_MM)
        count = math.ceil((bottom - top) / (height_mm * self.px_per_mm))
        rows = np.linspace(top, bottom, count + 1).astype(int).tolist()
        return [self.grown(Box(left, upper, right, lower), overlap_mm / 2) for upper, lower in pairwise(rows)]

    def unsteady(self, history: CellHistory, box: Box) -> Image | None:
        """The pixels of `box` that a hand may be in."""
        return self.grid.enlarged(history.unsteady, self.corners(box), (box.right - box.left, box.bottom - box.top))

    def _place(self, disc: Disc) -> tuple[Box, Cells]:
        if disc.track in self._of_tracks:
            return self._of_tracks[disc.track]
        mm, radius = self.circle(disc)
        place = around(self._lens, mm, radius, disc.height_mm), self.grid.around(mm, radius - _RIM_MM)
        return self._of_tracks.setdefault(disc.track, place) if disc.track else place
