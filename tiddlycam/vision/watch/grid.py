"""The coarse grid on which the table is watched. It is fixed to the mat, so it is the same from any camera."""

from __future__ import annotations

import math

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Mat
from tiddlycam.model.lens import Point, Points

Cells = tuple[slice, slice]

CELL_MM = 6.5  # a small wink must span two cells
_SURROUND_MM = 60.0


class Grid:
    """Columns run along x and rows against y, as the mat is seen from above."""

    def __init__(self, mat: Mat) -> None:
        self.shape = tuple(math.ceil((side + 2 * _SURROUND_MM) / CELL_MM) for side in (mat.width_mm, mat.length_mm))
        self._middle = (np.array(self.shape[::-1]) - 1) / 2
        self.centres = self.mm(np.indices(self.shape, float)[::-1].transpose(1, 2, 0))
        on_mat = np.abs(self.centres) <= (mat.length_mm / 2, mat.width_mm / 2)
        self.mat: Image = np.asarray(on_mat.all(axis=2), np.uint8)

    def mm(self, cell: Point | Points) -> Points:
        found: Points = (np.asarray(cell) - self._middle) * (CELL_MM, -CELL_MM)
        return found

    def cell(self, mm: Point | Points) -> Points:
        found: Points = np.asarray(mm) / (CELL_MM, -CELL_MM) + self._middle
        return found

    def holding(self, mm: Points) -> Cells:
        """The least block that holds these points; at least one cell."""
        cells = self.cell(mm)
        return self._block(*cells.min(axis=0), *cells.max(axis=0))

    def around(self, mm: Point, radius_mm: float) -> Cells:
        (x, y), reach = self.cell(mm).tolist(), radius_mm / CELL_MM
        return self._block(x - reach, y - reach, x + reach, y + reach)

    def widened(self, cells: Cells, margin_mm: float) -> Cells:
        return self.holding(self.corners(cells, margin_mm))

    def corners(self, cells: Cells, margin_mm: float = 0.0) -> Points:
        """Of a block, in millimetres."""
        rows, columns = cells
        reach = 0.5 + margin_mm / CELL_MM
        left, right, top, bottom = (
            columns.start - reach,
            columns.stop - 1 + reach,
            rows.start - reach,
            rows.stop - 1 + reach,
        )
        return self.mm(np.array([(left, top), (right, top), (right, bottom), (left, bottom)]))

    def enlarged(self, mask: Image, corners_mm: Points, size: tuple[int, int]) -> Image | None:
        """A mask of cells as the pixels of a crop with these corners, or None if none of them is set."""
        if not mask[self.holding(corners_mm)].any():
            return None
        pixels = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size - 0.5
        to_cell = cv2.getPerspectiveTransform(pixels.astype(np.float32), self.cell(corners_mm).astype(np.float32))
        return cv2.warpPerspective(mask, to_cell, size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP) > 0

    def _block(self, left: float, top: float, right: float, bottom: float) -> Cells:
        first, second = (
            slice(start := min(max(round(low), 0), side - 1), min(max(round(high) + 1, start + 1), side))
            for low, high, side in ((top, bottom, self.shape[0]), (left, right, self.shape[1]))
        )
        return first, second
