"""Where a point above the mat appears in the picture.

Millimetres are from the mat's centre: x along its length, y to the left of x as seen from above, height upwards.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Point = tuple[float, float]
Points = NDArray[np.float64]
Row = tuple[float, float, float]

_MOST_STEPS = 8
_SETTLED = 1e-4  # a step of Newton's this small leaves an error of its square
_LEAST_SLOPE = 0.2  # far outside the picture the distortion folds back, and has no inverse
_MOST_STRETCH = 3.0  # a ratio of radii


@dataclass(frozen=True)
class Lens:
    """A homography for the mat's plane, radial distortion about the picture's centre, and the camera's place."""

    size: tuple[int, int]
    homography: tuple[Row, Row, Row]  # mat millimetres to undistorted pixels
    distortion: tuple[float, float]  # k1, k2, with the radius in half-diagonals
    camera_mm: Row

    def to_px(self, mm: ArrayLike, height: float = 0.0) -> Points:
        """Projects points of shape (..., 2) that lie `height` above the mat."""
        on_mat = np.asarray(mm, float)
        if np.ndim(height) or height:
            on_mat = self._slid(on_mat, self.camera_mm[2] / (self.camera_mm[2] - height))
        offset = _transform(_matrices(self.homography)[0], on_mat) - (centre := self._centre)
        square, (k1, k2) = self._square(offset), self.distortion
        return centre + offset * (1 + square * (k1 + square * k2))

    def to_mm(self, px: ArrayLike, height: float = 0.0) -> Points:
        """The inverse of `to_px`."""
        seen = np.asarray(px, float) - (centre := self._centre)
        seen_square, (k1, k2) = self._square(seen), self.distortion
        share = np.ones_like(seen_square)  # the undistorted radius over the seen one, by Newton's method
        for _ in range(_MOST_STEPS):
            square = seen_square * share**2
            slope = np.maximum(1 + square * (3 * k1 + 5 * k2 * square), _LEAST_SLOPE)
            step = (share * (1 + square * (k1 + square * k2)) - 1) / slope
            share = np.minimum(np.maximum(share - step, 1 / _MOST_STRETCH), _MOST_STRETCH)
            if not (np.abs(step) > _SETTLED).any():
                break
        on_mat = _transform(_matrices(self.homography)[1], seen * share + centre)
        raised = np.ndim(height) or height
        return self._slid(on_mat, (self.camera_mm[2] - height) / self.camera_mm[2]) if raised else on_mat

    def jacobian(self, mm: Point, height: float = 0.0) -> Points:
        """The 2 x 2 matrix that takes a small step in millimetres to a step in pixels."""
        x, y = mm
        px = self.to_px([(x + 0.5, y), (x - 0.5, y), (x, y + 0.5), (x, y - 0.5)], height)
        return np.stack([px[0] - px[1], px[2] - px[3]], axis=1)

    def px_per_mm(self, mm: Point = (0.0, 0.0)) -> float:
        return math.sqrt(abs(np.linalg.det(self.jacobian(mm))))

    @property
    def _centre(self) -> Points:
        return np.array([(side - 1) / 2 for side in self.size])

    def _square(self, offset: Points) -> Points:
        """Of the distance from the picture's centre, in half-diagonals."""
        square: Points = (offset**2).sum(-1, keepdims=True) / (math.hypot(*self.size) / 2) ** 2
        return square

    def _slid(self, mm: Points, factor: float) -> Points:
        """Away from the camera's foot, as parallax does."""
        below = np.array(self.camera_mm[:2])
        slid: Points = below + (mm - below) * factor
        return slid


@lru_cache(maxsize=64)
def _matrices(homography: tuple[Row, Row, Row]) -> tuple[Points, Points]:
    """The homography and its inverse."""
    matrix = np.array(homography, float)
    return matrix, np.asarray(np.linalg.inv(matrix) if np.linalg.det(matrix) else matrix * np.nan, float)


def _transform(matrix: Points, points: Points) -> Points:
    lifted: Points = points @ matrix[:, :2].T + matrix[:, 2]
    return lifted[..., :2] / lifted[..., 2:]
