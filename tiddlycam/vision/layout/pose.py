"""Where the camera is, and the mat's true shape, from the way that perspective skews it."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from tiddlycam.model.layout import Mat
from tiddlycam.model.lens import Lens, Points
from tiddlycam.vision.layout.edges import straight_corners

FOCAL_SPREAD = 0.3  # of its logarithm, among cameras that people hang over a table
SKEW_SPREAD = 0.001  # radians by which a cut mat's corners miss being square
_CENTRE_SPREAD = 0.004  # of the diagonal, by which a lens's axis misses the middle of the picture
ASPECT_SPREAD = 0.002  # share by which a standard mat misses its nominal shape
_MEASURED_SPREAD = 0.01  # share by which an aspect from round winks errs, from above
_SPREAD_PER_SLANT = 0.025  # and more for each unit of slant
STANDARD_ASPECTS = (2.0, 1.8)  # length over width
TOY_ASPECTS = (2.0,)  # length over width
_USUAL_FOCALS = (0.42, 0.66)  # in diagonals, of lenses with these k1: strong barrel distortion marks a wide one
_USUAL_BENDS = (-0.12, -0.03)
_PLAUSIBLE = 6.0  # the most by which a fit's cost may exceed the best's: 2.5 spreads, squared
_MOST_STRETCH = 0.015  # a share of a standard aspect, within which it is that mat
_EXACT_ASPECT_SHARE = 0.004  # and within which it is exactly so
_FOCAL_RATIOS = np.exp(np.linspace(-1.1, 1.1, 221))  # that are tried, to the usual focal length
_MISFIT_WEIGHT = 3  # makes the cost Student's t with two degrees of freedom, whose tails are heavy


class Shape(NamedTuple):
    focal_px: float
    aspect: float  # the mat's length over its width
    known: bool  # that aspect was given, or is a standard one
    doubt: float  # the share by which perspective alone leaves it open


def shape(
    lens: Lens, mat: Mat, given: float | None = None, measured: float | None = None, *, full_size: bool = True
) -> Shape:
    """The aspect may be `given` for certain, or `measured` roughly by other means."""
    diagonal = math.hypot(*lens.size)
    usual = diagonal * float(np.interp(lens.distortion[0], _USUAL_BENDS, _USUAL_FOCALS))
    focals = usual * _FOCAL_RATIOS
    axes = _axes(lens, focals)
    sizes, skews = np.linalg.norm(axes[..., :2], axis=1), _skews(axes)
    decentred = [_skews(_axes(lens, focals, shift)) - skews for shift in np.eye(2) * _CENTRE_SPREAD * diagonal]
    skew_spread = np.sqrt(SKEW_SPREAD**2 + np.square(decentred).sum(0))
    aspects = mat.length_mm / mat.width_mm * sizes[:, 0] / sizes[:, 1]
    cost = (np.log(focals / usual) / FOCAL_SPREAD) ** 2 + (skews / skew_spread) ** 2
    doubt = float(np.ptp(np.log(aspects[cost < cost.min() + _PLAUSIBLE])))
    if measured:
        x, y, z = np.cross(*axes[np.abs(aspects - measured).argmin()].T[:2])  # the mat's normal
        spread = _MEASURED_SPREAD + _SPREAD_PER_SLANT * math.hypot(x, y) / abs(z)
        cost += (np.log(aspects / measured) / spread) ** 2
    for aspect in (given,) if given else STANDARD_ASPECTS if full_size else TOY_ASPECTS:
        misfit = np.log(aspects / aspect)
        # Felt stretches, so a mat 1% out of shape is still a standard one, and says little about the lens.
        best = int((cost + _MISFIT_WEIGHT * np.log1p((misfit / ASPECT_SPREAD) ** 2 / 2)).argmin())
        if given or (abs(misfit[best]) < _MOST_STRETCH and cost[best] < cost.min() + _PLAUSIBLE):
            nominal = abs(misfit[best]) < _EXACT_ASPECT_SHARE
            return Shape(float(focals[best]), aspect if nominal else float(aspects[best]), True, doubt)
    best = int(cost.argmin())
    return Shape(float(focals[best]), float(aspects[best]), False, doubt)


def placed(lens: Lens, mat: Mat, focal: float) -> Lens:
    """`lens` with the camera where its homography puts it."""
    x, y, shift = _axes(lens, np.array([focal]))[0].T
    scale = math.sqrt(np.linalg.norm(x) * np.linalg.norm(y))
    left, _, right = np.linalg.svd(np.column_stack([x / scale, y / scale, np.cross(x, y) / scale**2]))
    turn, shift = cv2.solvePnPRefineLM(
        np.column_stack([mat.corners, np.zeros(4)]),
        straight_corners(lens, mat) - (np.array(lens.size) - 1) / 2,
        np.diag([focal, focal, 1.0]),
        np.zeros(4),
        cv2.Rodrigues(left @ right)[0],
        (shift / scale).reshape(3, 1),
    )
    along, across, up = (-cv2.Rodrigues(turn)[0].T @ shift).ravel().tolist()
    return replace(lens, camera_mm=(along, across, abs(up)))


def focal_length(lens: Lens) -> float:
    """In pixels: the distance to where the camera points, times the scale there that tilt does not shorten."""
    x, y = lens.to_mm((np.array(lens.size) - 1) / 2)
    return math.dist((x, y, 0), lens.camera_mm) * float(np.linalg.norm(lens.jacobian((x, y)), 2))


def _skews(axes: Points) -> Points:
    """The cosine of the angle between the mat's sides."""
    skews: Points = (axes[..., 0] * axes[..., 1]).sum(1) / np.linalg.norm(axes[..., :2], axis=1).prod(1)
    return skews


def _axes(lens: Lens, focals: Points, decentre_px: Points | float = 0.0) -> Points:
    """For each focal length, columns for the mat's x, y and centre as the camera sees them, to a common scale."""
    centred = np.array(lens.homography)
    centred[:2] -= np.outer((np.array(lens.size) - 1) / 2 + decentre_px, centred[2])
    axes: Points = centred / np.stack([focals, focals, np.ones_like(focals)], axis=1)[:, :, None]
    return axes
