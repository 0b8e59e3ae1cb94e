"""Works out the slant of a photograph from its winks' oval outlines."""

from __future__ import annotations

import cv2
import numpy as np

from tiddlycam.model.lens import Points

_HALF_THICKNESS = 0.085  # half a wink's thickness, as a share of its radius
_SQUARE_EDGED = 0.3  # from 0 for a fully rounded rim to 1 for a square one
_OBLONG_ERROR = 0.015  # how far from round a flat wink may be measured
_LEVEL_PULL = 0.03  # a weight, towards a phone that is held level
_LENS_PULL = 0.1  # a weight, towards its usual lens
_USUAL_LENS = 1.0  # the picture's diagonal over the focal length; half-way between a whole frame's and a crop's
_LIMITS = (-1.3, -1.3, 0.05), (1.3, 1.3, 2)
_STARTS = (0.6, 0), (0.2, 0.5), (0.2, -0.5)  # radians; the far side of a table is up
_MOST_EVALUATIONS = 25  # from each start


def slant(outlines: Points, trust: Points, size: tuple[int, int]) -> tuple[Points, Points]:
    """A homography from the table to pixels that makes the winks round, and the camera's place, in the same units.

    `outlines` are pixels of shape (winks, points, 2), and `trust` is from 0 to 1 for each.
    """

    def misses(guess: Points) -> Points:
        homography, camera = _camera(guess, size)
        flat = flattened(homography, outlines) @ (1, 1j)
        middles = flat.mean(1)
        flat -= middles[:, None]
        # From a slant, a wink's side shows, and lengthens it.
        away = (middles - complex(*camera[:2])) / camera[2]
        longer = _HALF_THICKNESS * ((1 - _SQUARE_EDGED) * (np.hypot(1, abs(away)) - 1) + _SQUARE_EDGED * abs(away))
        oblong = trust * ((flat**2).sum(1) / (abs(flat) ** 2).sum(1) - longer * np.exp(2j * np.angle(away)))
        return np.concatenate(
            [oblong.real, oblong.imag, _LEVEL_PULL * guess[:2], _LENS_PULL * (guess[2:] - _USUAL_LENS)]
        )

    from scipy.optimize import least_squares  # slow to import, and no other reading needs it

    fits = [
        least_squares(
            misses,
            (*start, _USUAL_LENS),
            bounds=_LIMITS,
            loss="soft_l1",
            f_scale=_OBLONG_ERROR,
            max_nfev=_MOST_EVALUATIONS,
        )
        for start in _STARTS
    ]
    return _camera(min(fits, key=lambda fit: fit.cost).x, size)


def flattened(homography: Points, px: Points) -> Points:
    flat = cv2.perspectiveTransform(np.asarray(px, float).reshape(1, -1, 2), np.linalg.inv(homography))
    return np.asarray(flat, float).reshape(np.shape(px))


def _camera(guess: Points, size: tuple[int, int]) -> tuple[Points, Points]:
    """`guess` is the tilt about x and y, and the picture's diagonal over the focal length."""
    focal = np.hypot(*size) / guess[2]
    turn = np.asarray(cv2.Rodrigues(np.array((-guess[0], guess[1], 0.0)))[0] @ np.diag((1, -1, -1)), float)
    lens = np.array([(focal, 0, (size[0] - 1) / 2), (0, focal, (size[1] - 1) / 2), (0, 0, 1)])
    return lens @ np.column_stack([turn[:, :2], (0, 0, focal)]) / focal, -focal * turn[2]
