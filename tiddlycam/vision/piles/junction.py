"""Looks closely at where two discs meet: which is on top, and how far apart their rims are.

The pair network sees the pair turned to lie along x, sharpest at the join and coarser away from it, so that one
small picture holds both the overlap and the faces and shadows that show a tilt.
"""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from tiddlycam.model.lens import Points
from tiddlycam.vision.inference import Floats, infer
from tiddlycam.vision.piles import network
from tiddlycam.vision.piles.network import FINE, PX_PER_MM
from tiddlycam.vision.piles.patch import Places, RectifiedPatch
from tiddlycam.vision.piles.votes import Candidate

# What the network says of a pair. Its gap is an addition to the one that it was shown.
ON_TOP, GAP, LOG_SCALE, FIRST_HEIGHT, SECOND_HEIGHT = range(5)
# What it is shown. Any change here needs it fitted again.
SHAPE = 32, 40  # rows and columns
_FINEST_MM = 0.55  # between samples, at the join
_COARSENING_PX = 9.6  # away from it, the spacing grows e times in this many samples
_BATCH = 32  # views at once, which bounds the memory that a cluttered picture takes

_Y, _X = (_FINEST_MM * _COARSENING_PX * np.sinh((np.arange(n) - (n - 1) / 2) / _COARSENING_PX) for n in SHAPE)
_GRID = (_X + 1j * _Y[:, None]).astype(np.complex64)


def planes(
    pictures: Sequence[Floats], mats: Floats, slants: Places | complex, centres: Places, radii: Points
) -> Floats:
    """(n, 7, rows, columns): colour, the two outlines and the slant. `centres` and `radii` have shape (n, 2)."""
    offsets = centres[:, 1] - centres[:, 0]
    ways, gaps = np.exp(1j * np.angle(offsets)), abs(offsets) - radii.sum(1)
    along = (radii + gaps[:, None] / 2) * (-1, 1)
    joins = (centres[:, 0] - along[:, 0] * ways) * FINE * PX_PER_MM + (FINE - 1) / 2 * (1 + 1j)
    maps = (joins[:, None, None] + (ways * FINE * PX_PER_MM)[:, None, None] * _GRID).astype(np.complex64)
    seen = [
        cv2.remap(picture, at.real, at.imag, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for picture, at in zip(pictures, maps, strict=True)
    ]
    stack = np.empty((len(seen), *SHAPE, 7), np.float32)
    stack[..., :3] = network.contrast(seen, mats)
    depths = radii.astype(np.float32)[:, None, None] - abs(_GRID[..., None] - along.astype(np.float32)[:, None, None])
    stack[..., 3:5] = np.tanh(depths / 2)
    stack[..., 5:] = (slants / ways).view(float).reshape(-1, 1, 1, 2)
    return stack.transpose(0, 3, 1, 2)


def mirrored(views: Floats) -> Floats:
    """About the line between the two centres."""
    views = views[:, :, ::-1].copy()
    views[:, -1] *= -1
    return views


def look(patch: RectifiedPatch, pairs: Sequence[tuple[Candidate, Candidate]]) -> Points:
    """(pairs, 2, 5): what the network says from each disc's side. The gap is whole, in millimetres."""
    both = [side for pair in pairs for side in (pair, pair[::-1])]
    centres, radii = np.array([(a.centre, b.centre) for a, b in both]), np.array([(a.due, b.due) for a, b in both])
    batches = ((centres[n : n + _BATCH], radii[n : n + _BATCH]) for n in range(0, len(both), _BATCH))
    shown = (planes([patch.fine] * len(at), patch.mat, patch.slant, at, own) for at, own in batches)
    said = np.vstack([_said(each, patch.turns > 1) for each in shown]).astype(float)
    said[:, GAP] += abs(centres[:, 1] - centres[:, 0]) - radii.sum(1)
    return said.reshape(len(pairs), 2, -1)


def _said(views: Floats, also_mirrored: bool) -> Floats:
    said = infer("pairs", picture=views)
    return (said + infer("pairs", picture=mirrored(views))) / 2 if also_mirrored else said
