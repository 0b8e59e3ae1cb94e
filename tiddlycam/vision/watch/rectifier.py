"""Takes the grid's cells and full-resolution crops from a frame, as the key frame's camera would have seen them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tiddlycam.model.frame import Box, Frame, Image, cropped
from tiddlycam.model.layout import Layout
from tiddlycam.model.lens import Lens, Point, Points
from tiddlycam.vision.boxes import corners_of, holding
from tiddlycam.vision.layout.pose import focal_length, placed
from tiddlycam.vision.light import ScanLines
from tiddlycam.vision.watch.grid import CELL_MM, Grid

_KERNEL_PX = 6  # room for the interpolation, and for a local correction
_WHOLE_PX = 0.03  # a warp this near to a shift by whole pixels needs no resampling
_EDGE_MM = 12.0
_NEARBY_MM = 150.0
_NEARBY_TRUST = 0.15  # felt slides on its table, and the floor moves with parallax
_SMOOTHING_MM = CELL_MM / 3
_KERNEL_SIGMAS = 1.4
_SCAN_LINES = 120
_SCAN_SAMPLES = 32  # along each


@dataclass(eq=False)
class Crop:
    """A copy of part of a frame, not yet resampled."""

    box: Box  # what it covers, in the key frame
    raw: Image
    to_raw: Points  # a homography from the key frame

    def pixels(self, box: Box, shift: Point = (0.0, 0.0), *, smooth: bool = False) -> Image:
        """`box` of the key frame, taken from `shift` pixels further on. A `smooth` one is far quicker to make."""
        size = box.right - box.left, box.bottom - box.top
        warp = self.to_raw @ _translation(box.left + shift[0], box.top + shift[1])
        ends = corners_of(Box(0, 0, *size))
        moves = transformed(warp, ends) - ends
        left, top = np.rint(moves[0]).astype(int)
        part = self.raw[max(top, 0) : top + size[1], max(left, 0) : left + size[0]]
        if np.abs(moves - (left, top)).max() < _WHOLE_PX and part.shape[1::-1] == size:
            return part
        flags = (cv2.INTER_LINEAR if smooth else cv2.INTER_CUBIC) | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(self.raw, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def straightened(self) -> Image:
        """The pixels of the whole box. They replace the raw ones, so that a whole mat is not held twice."""
        self.raw, self.to_raw = self.pixels(self.box), _translation(-self.box.left, -self.box.top)
        return self.raw


class Rectifier:
    def __init__(self, layout: Layout, grid: Grid, small_size: tuple[int, int]) -> None:
        self._layout, self._grid, self._small_size = layout, grid, small_size
        self._to_small = to_small_view(layout.lens.size, small_size)
        self._cells = transformed(self._to_small, layout.lens.to_px(grid.centres)).astype(np.float32)
        self._corners, self._px_per_mm = layout.lens.to_px(layout.mat.corners), layout.lens.px_per_mm()
        self._smoothing = max(_SMOOTHING_MM * self._px_per_mm * self._to_small[0, 0], 0.5)
        self._homography: Points = np.zeros((3, 3))
        self._at_first = cv2.inRange(self._cells, (-1.0, -1.0), small_size)
        self.follow(np.eye(3))
        self.scan_lines = self._scan_lines()

    def follow(self, homography: Points) -> None:
        """`homography` takes the key frame's small view to the present one."""
        if np.array_equal(homography, self._homography):
            return
        self._homography = homography
        self.to_frame: Points = np.linalg.inv(self._to_small) @ homography @ self._to_small
        self._map = cv2.perspectiveTransform(self._cells, homography)
        inside = cv2.inRange(self._map, (-1.0, -1.0), self._small_size)
        self.out_of_view: Image = (inside < self._at_first).view(np.uint8)  # cells that have left the picture
        furthest = np.linalg.norm(transformed(self.to_frame, self._corners) - self._corners, axis=1).max()
        self.displacement_mm = float(furthest) / self._px_per_mm  # of the mat's corners in the picture

    def cells(self, small: Image) -> Image:
        side = 2 * math.ceil(_KERNEL_SIGMAS * self._smoothing) + 1
        # OpenCV resamples four channels twice as fast as three.
        smooth = cv2.cvtColor(cv2.GaussianBlur(small, (side, side), self._smoothing), cv2.COLOR_BGR2BGRA)
        cells = cv2.remap(smooth, self._map, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload,unused-ignore]
        return cv2.cvtColor(cells, cv2.COLOR_BGRA2BGR)

    def crop(self, frame: Frame, box: Box) -> Crop:
        source = holding(transformed(self.to_frame, corners_of(box)), frame.size, _KERNEL_PX)
        return Crop(box, cropped(frame, source), _translation(-source.left, -source.top) @ self.to_frame)

    def trust(self) -> Image:
        """For a Registrar: how surely each pixel of the small view moves with the mat."""
        weights = np.zeros(self._small_size[::-1], np.float32)
        corners = np.array(self._layout.mat.corners)
        for margin, weight in ((_NEARBY_MM, _NEARBY_TRUST), (_EDGE_MM, 1.0)):
            outline = corners + margin * np.sign(corners)
            outline = np.linspace(outline, np.roll(outline, -1, axis=0), 8, endpoint=False).swapaxes(0, 1)
            px = transformed(self._to_small, self._layout.lens.to_px(outline.reshape(-1, 2)))
            cv2.fillPoly(weights, [np.rint(np.clip(px, -1e4, 1e4)).astype(np.int32)], (weight,))
        return weights

    def moved_layout(self) -> Layout:
        """The layout for which the present frame is the key frame."""
        old, mat = self._layout.lens, self._layout.mat
        mm = np.mgrid[-1:1:7j, -1:1:5j].reshape(2, -1).T * mat.corners[1]
        px = transformed(self.to_frame, old.to_px(mm))
        straight = replace(old, distortion=(0.0, 0.0)).to_px(old.to_mm(px))
        first, second, third = (tuple(row) for row in cv2.findHomography(mm, straight)[0].tolist())
        lens: Lens = placed(replace(old, homography=(first, second, third)), mat, focal_length(old))
        return replace(self._layout, lens=lens)

    def _scan_lines(self) -> ScanLines:
        """A picture that is taller than it is wide has been turned, and the sensor's rows run down it."""
        along, down = np.moveaxis(self._cells, 2, 0)[:: 1 if self._small_size[0] >= self._small_size[1] else -1]
        bands = np.clip(down / min(self._small_size) * _SCAN_LINES, 0, _SCAN_LINES - 1).astype(np.int32)
        lines = np.zeros((_SCAN_LINES, _SCAN_SAMPLES), np.intp)
        for band in range(_SCAN_LINES):
            if len(cells := np.flatnonzero(bands == band)):
                cells = cells[np.argsort(along.flat[cells], kind="stable")]
                lines[band] = cells[np.linspace(0, len(cells) - 1, _SCAN_SAMPLES).astype(int)]
        return ScanLines(lines, bands)


def to_small_view(size: tuple[int, int], small_size: tuple[int, int]) -> Points:
    x, y = np.divide(small_size, size)
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def transformed(homography: Points, points: Points) -> Points:
    moved = cv2.perspectiveTransform(np.asarray(points, float).reshape(-1, 1, 2), homography)
    return np.asarray(moved, float).reshape(np.shape(points))


def _translation(x: float, y: float) -> Points:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)
