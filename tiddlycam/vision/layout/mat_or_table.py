"""Tells the mat's outline from the table's, which runs beside it and has the mat's edges within."""

from __future__ import annotations

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Mat
from tiddlycam.model.lens import Lens
from tiddlycam.vision.layout.edges import sample
from tiddlycam.vision.light import LOG

_DEPTHS = np.geomspace(0.005, 0.3, 30)  # inwards from a side, as shares of the mat's width
_STATIONS = np.linspace(0.2, 0.8, 41)  # along it, clear of the winks in the corners
_HALO_PX = 4.0  # how far an edge's own blur, sharpening and colour fringe reach
_LEAST_STEP = 0.1  # of the logarithm of the colour, between two surfaces
_STEP_DEPTHS = 4  # depths, which allows for a mat that lies a little askew
_MOST_LIGHT_DRIFT = 1.5  # the most by which uneven light changes that logarithm across the mat's width
_FIRST_DEPTH = 3  # the index of the first at which a step may start; those before it show whether the shade is level
_MOST_DRIFT_SHARE = 0.5  # of the step
_FEWEST_SIDES = 2


def encloses_another(image: Image, lens: Lens, mat: Mat) -> bool:
    """Whether the surface changes a little way inside at least two of the sides. A sleeve could do that to one."""
    corners = np.array(mat.corners)
    allowed = _LEAST_STEP + _MOST_LIGHT_DRIFT * (_DEPTHS[_STEP_DEPTHS:] - _DEPTHS[:-_STEP_DEPTHS])
    changes = 0
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        inward = -(start + end) / np.linalg.norm(start + end) * mat.width_mm
        mm = start + (end - start) * _STATIONS[:, None] + inward * _DEPTHS[:, None, None]
        px, edge = lens.to_px(mm), lens.to_px((start + end) / 2)
        clear = np.linalg.norm(px[:, len(_STATIONS) // 2] - edge, axis=1) > _HALO_PX
        shades = np.median(cv2.LUT(sample(image, px), LOG), axis=1)
        # A crease or a drawn line has the same felt on both sides.
        shades = np.median([shades, np.roll(shades, 1, axis=0), np.roll(shades, -1, axis=0)], axis=0)
        starts = slice(_FIRST_DEPTH, -1 - _STEP_DEPTHS)
        outermost, outer, inner = (
            shades[1 : -_FIRST_DEPTH - _STEP_DEPTHS],
            shades[starts],
            shades[_FIRST_DEPTH + _STEP_DEPTHS : -1],
        )
        steps, drifts = np.abs(inner - outer).max(1), np.abs(outer - outermost).max(1)
        # A blurred edge tails off inwards, where a strip of table is level up to its step.
        changes += ((steps > allowed[_FIRST_DEPTH:-1]) & (drifts < steps * _MOST_DRIFT_SHARE) & clear[starts]).any()
    return changes >= _FEWEST_SIDES
