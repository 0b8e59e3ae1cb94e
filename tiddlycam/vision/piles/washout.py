"""Glare and haze wash the colour out of winks. This measures how much is left, and puts the rest back.

A pixel's *chroma* is its B, G, R as shares of the mat's, less their luma. A veil of white shortens it, and leaves its
direction alone. *Vividness* is its length against that of the set's own colour in that direction.
"""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Points
from tiddlycam.vision.inference import Floats
from tiddlycam.vision.piles.network import log_shade
from tiddlycam.vision.piles.patch import RectifiedPatch

PALE = 0.55  # a vividness; the network has learnt to read anything above it
FAINTEST = 0.12  # a vividness; bare felt gives as much
_SAME_HUE = 0.93  # the cosine between two chromas
_FEWEST_PX = 16  # that must be so vivid: a twentieth of a small wink
_LUMA = np.array((0.114, 0.587, 0.299), np.float32)


def vividness(patch: RectifiedPatch, shades: Points) -> float:
    """Of the most colourful thing in a patch; 1 if it is not pale, or has no wink's hue. `shades` are logarithms."""
    pixels, plastics = np.exp(log_shade(cv2.blur(patch.picture, (3, 3))[patch.seen], patch.mat)), np.exp(shades)
    own, usual = _chroma(pixels), _chroma(plastics)
    lengths = np.linalg.norm(usual, axis=1) + 1e-6
    along = own @ (usual.T / lengths)
    alike = along > _SAME_HUE * np.linalg.norm(own, axis=1, keepdims=True)
    lit = np.minimum(np.outer(pixels @ _LUMA, 1 / (plastics @ _LUMA)), 1)  # a shadow shortens chroma too, but darkens
    shares = np.sort((along * alike / lengths / lit).max(axis=1))
    share = float(shares[-_FEWEST_PX]) if len(shares) >= _FEWEST_PX else 0.0
    return share if FAINTEST < share < PALE else 1.0


def colourfulness(pixels: Image, mat: Points) -> float:
    """The typical length of these pixels' chroma."""
    return float(np.median(np.linalg.norm(_chroma(np.exp(log_shade(pixels, mat))), axis=1)))


def restored(picture: Floats, mat: Floats, vivid: float) -> Floats:
    return np.asarray((picture + _chroma(picture / mat) * mat * (1 / vivid - 1)).clip(0, 255), np.float32)


def with_colour(patch: RectifiedPatch, vivid: float) -> RectifiedPatch:
    picture, fine = (restored(each, patch.mat, vivid) for each in (patch.picture, patch.fine))
    return replace(patch, picture=picture, fine=fine)


def _chroma(shares: Floats | Points) -> Points:
    return np.asarray(shares - (shares @ _LUMA)[..., None])
