"""Whether the camera holds still."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from tiddlycam.model.advice import Advice
from tiddlycam.model.frame import Image
from tiddlycam.vision.resample import shrunk

_VIEW_PX = 960
_MOST_POINTS = 200
_FEWEST_POINTS = 8
_LEAST_CORNER = 0.003  # a share of the best corner's strength
_APART_PX = 16  # between points
_STRAY_PX = 0.7  # a point that misses the others' motion by more is on a hand or a shadow
_LEAST_SHARE = 0.4  # of the points, that must move as one for the motion to be the camera's
_STEADY_MM = 0.6  # a range under this is noise
_STEADY_PX = 0.3  # and so is one under this
_MARK_SHARES = 0.2, 0.8  # of the picture, each way: where the motion is measured
_FOLLOWED_SHARE = 0.5  # of the frames; more must be followed for anything to be said

# Dividing out the light.
_BLACK_LEVELS = 20  # added before a logarithm, to quieten the shadows
_LIGHT_PX = 15  # anything wider is light, not detail
_MID_LEVELS = 128  # for no detail
_DETAIL_GAIN_LEVELS = 200  # for each unit of the detail's logarithm


def steadiness(frames: Sequence[Image], across_mm: float) -> list[Advice]:
    """From successive frames whose longer side spans `across_mm`. Nothing, if there is nothing in them to follow."""
    views = [_detail(frame) for frame in frames]
    points = cv2.goodFeaturesToTrack(views[0], _MOST_POINTS, _LEAST_CORNER, _APART_PX)
    if points is None or len(points) < _FEWEST_POINTS:
        return []
    rows, columns = views[0].shape
    marks = np.array([(x * columns, y * rows, 1) for x in _MARK_SHARES for y in _MARK_SHARES])
    places = [marks[:, :2]]
    for view in views[1:]:
        moved, found, _ = cv2.calcOpticalFlowPyrLK(views[0], view, points, points.copy())
        if found.sum() >= _FEWEST_POINTS:
            kept = found.ravel() > 0
            motion, agree = cv2.estimateAffinePartial2D(points[kept], moved[kept], ransacReprojThreshold=_STRAY_PX)
            if motion is not None and agree.sum() >= _LEAST_SHARE * len(points):
                places.append(marks @ motion.T)
    if len(places) <= len(views) * _FOLLOWED_SHARE:
        return []
    range_px = float(np.linalg.norm(np.ptp(places, axis=0), axis=1).mean())
    range_mm = range_px * across_mm / max(rows, columns)
    if range_mm < _STEADY_MM or range_px < _STEADY_PX:
        return [Advice("mount", True, "The camera is steady.")]
    found_text = f"The camera shakes: the picture moves by {max(range_mm, 1):.0f} mm."
    cost = "That is followed, but it blurs the rims, so more calls will be too close."
    return [Advice("mount", False, f"{found_text} {cost} Tighten or shorten the mount, and keep it off the table.")]


def _detail(frame: Image) -> Image:
    """Grey, with the light divided out, so that flicker and a change of exposure are not taken for motion."""
    shade = np.log(cv2.cvtColor(shrunk(frame, _VIEW_PX), cv2.COLOR_BGR2GRAY).astype(np.float32) + _BLACK_LEVELS)
    light = cv2.blur(shade, (_LIGHT_PX, _LIGHT_PX))
    detail: Image = np.clip(_MID_LEVELS + _DETAIL_GAIN_LEVELS * (shade - light), 0, 255).astype(np.uint8)
    return detail
