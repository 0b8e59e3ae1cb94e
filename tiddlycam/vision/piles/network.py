"""What the inputs and outputs of the reader's networks mean.

Millimetres here are those of a set whose small wink is 16 mm: any other set is scaled to that.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from tiddlycam.vision.inference import Floats, infer

SMALL_MM = 16.0
PX_PER_MM = 1.25
FINE = 2  # the pair network looks at a picture with this many times as many pixels each way
CELL_PX = 2  # the pile network answers once for each square of this side
CELL_MM = CELL_PX / PX_PER_MM
POT_PX = 48

# The pile network's planes. Each cell describes the whole of the disc that shows there, hidden parts included.
KIND = slice(0, 6)  # logits: blue, green, red, yellow, some other disc, no disc
TO_X = 6  # millimetres to the centre
TO_Y = 7
RADIUS = 8  # millimetres, less SMALL_MM / 2
SPREAD = 9  # the logarithm of the error to be expected in those
SWELL = 10  # with the next two, see layers.py
OVAL_X = 11
OVAL_Y = 12
HEIGHT = 13  # of its centre
RIM = slice(14, 16)  # the outward normal of a rim that passes through the cell, times the chance that one does
SHADE = slice(16, 19)  # see log_shade
PLANES = 19

_SIDE_STEP_PX = 8
_LEAST_SIDE_STEPS = 2
_GAIN_STRIDE_PX = 3  # between the samples that give a change of exposure

# The inputs' scaling. Any change here needs the networks fitted again.
_BLACK = 12.0  # grey levels; darker than this, a ratio is all noise
_DIM = 30.0  # grey levels; keeps a dark cloth from magnifying its winks without limit
_CHANGE_GAIN = 3.0  # a wink on its own colour is faint
_CONTRAST_GAIN = 2  # for a difference from the mat, as a share of the mat's brightness
_LARGER_GAIN = 3  # for the share by which a large wink exceeds a small one
_MAT_UNIT_LEVELS = 64  # with the next, brings a mat's colour to about 0
_USUAL_MAT_UNITS = 2.5
_SHADE_OFFSET = 0.5  # does the same for the logarithm of a wink's shade
_POT_REACH_RADII = 1.1  # leaves some mat round the rim


def whole_side(px: float) -> int:
    """The least side that the pile network takes and that holds this many pixels."""
    return max(_LEAST_SIDE_STEPS, math.ceil(px / _SIDE_STEP_PX)) * _SIDE_STEP_PX


def log_shade(colour: ArrayLike, mat: ArrayLike) -> Floats:
    """The logarithm of B, G, R as a share of the mat's, which the light's colour and strength hardly change."""
    return np.asarray(np.log(np.add(colour, _BLACK) / np.add(mat, _BLACK)), np.float32)


def contrast(pictures: ArrayLike, mat: Floats) -> Floats:
    """Pictures (..., rows, columns, 3) and their mats (..., 3), as the networks take them: the mat is 0."""
    mat = mat[..., None, None, :]
    gain = _CONTRAST_GAIN / (mat.mean(-1, keepdims=True) + _DIM)
    return np.asarray((np.asarray(pictures, np.float32) - mat) * gain, np.float32)


def pile_context(mat: Floats, slant: complex, radii: tuple[float, ...]) -> Floats:
    """`radii` are the set's, smallest first; none if the scale is unknown."""
    larger = radii[-1] / radii[0] - 1 if radii else 0
    colour = mat / _MAT_UNIT_LEVELS - _USUAL_MAT_UNITS
    return np.array((slant.real, slant.imag, bool(radii), len(radii) == 1, _LARGER_GAIN * larger, *colour), np.float32)


def pot_reach(top: float, height: float, slant: float) -> float:
    """Half the side of the pot network's picture, for a pot of this radius at the top."""
    return _POT_REACH_RADII * top + slant * height / 2


def pot_planes(before: Floats, after: Floats, mat: Floats) -> Floats:
    """Pictures (..., rows, columns, 3), and how they differ once a change of exposure is taken out."""
    sampled = np.s_[..., ::_GAIN_STRIDE_PX, ::_GAIN_STRIDE_PX, :]
    gain = np.median((before[sampled] + _BLACK) / (after[sampled] + _BLACK), (-3, -2), keepdims=True)
    before, after = contrast(before, mat), contrast((after + _BLACK) * gain - _BLACK, mat)
    return np.concatenate([before, after, _CHANGE_GAIN * (after - before)], -1)


def pot_context(mat: Floats, shades: Floats, top: float, base: float, height: float, slant: float) -> Floats:
    """`shades` (4, 3) are logarithms."""
    reach = pot_reach(top, height, slant)
    shape = np.array((top, base, slant * height, SMALL_MM)) / reach
    colour = mat / _MAT_UNIT_LEVELS - _USUAL_MAT_UNITS
    return np.concatenate([2 * shape - 1, colour, shades.ravel() + _SHADE_OFFSET]).astype(np.float32)


def pile_planes(picture: Floats, mat: Floats, slant: complex, radii: tuple[float, ...], turns: int = 1) -> Floats:
    """The mean of what the pile network says of a picture at up to four quarter turns, which err differently."""
    said, picture = [], contrast(picture, mat)
    for turn in range(turns):
        planes = run("piles", np.rot90(picture, turn), pile_context(mat, slant / 1j**turn, radii))
        planes = np.rot90(planes, -turn, (1, 2))
        for x, way in ((TO_X, 1j), (RIM.start, 1j), (OVAL_X, -1)) if turn else ():
            vectors = (planes[x] + 1j * planes[x + 1]) * way**turn
            planes[x], planes[x + 1] = vectors.real, vectors.imag
        said.append(planes)
    every = np.array(said)
    mean, weights = every.mean(0), np.exp(2 * (every[:, [SPREAD]].min(0) - every[:, [SPREAD]]))
    mean[TO_X : RADIUS + 1] = (every[:, TO_X : RADIUS + 1] * weights).sum(0) / weights.sum(0)  # the surer, the more say
    return np.asarray(mean)


def run(name: str, picture: Floats, context: Floats) -> Floats:
    """The planes that a network gives for one picture of shape (rows, columns, channels)."""
    cells = picture.shape[0] // CELL_PX, picture.shape[1] // CELL_PX
    context = np.tile(context[:, None, None], (1, 1, *cells))  # OpenCV 5 does not broadcast
    return np.asarray(infer(name, picture=picture.transpose(2, 0, 1)[None], context=context)[0])
