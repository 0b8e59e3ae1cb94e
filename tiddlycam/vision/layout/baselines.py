"""Baselines, where they are drawn."""

from __future__ import annotations

import math

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout
from tiddlycam.vision.layout.edges import sample
from tiddlycam.vision.light import LOG

_STEP_SHARE = 0.0005  # of the way from the centre to a corner
SHARES = np.arange(0.7, 0.96, _STEP_SHARE)
_LINE_OVER_FELT = 8.0  # times the felt's own unevenness, for a line
_FAINTEST_LINE = 0.004  # a share of the felt's shade
_RULING_STEPS = 6  # lines ruled by hand differ by a few millimetres from corner to corner
_PEAK_STEPS = 2 * _RULING_STEPS, 3 * _RULING_STEPS  # before and after where the corners first agree
_STATIONS = np.linspace(0.06, 0.94, 40)  # shares of a line, clear of the mat's edges
# A ridge is the difference of two blurs across the line: each a kernel, and a standard deviation in steps.
_LINE_BLUR = ((1, 9), 1.5)  # a kernel and its sigma, in samples
_FELT_BLUR = ((1, 41), 7)  # a kernel and its sigma, in samples


def drawn_share(image: Image, layout: Layout) -> float | None:
    """How far the baselines are from the centre towards the corners, if at least three corners have one there."""
    ridges = []
    for x, y in layout.mat.corners:
        # The ends of a line square to the diagonal, on the long side and on the short.
        short = (1 - SHARES) * math.hypot(x, y) ** 2
        one = np.column_stack([x - short / x, np.full_like(short, y)])
        other = np.column_stack([np.full_like(short, x), y - short / y])
        px = layout.lens.to_px(one[:, None] + (other - one)[:, None] * _STATIONS[:, None])
        shade = cv2.LUT(sample(image, px), LOG).mean(-1)
        ridge = np.median(cv2.GaussianBlur(shade, *_LINE_BLUR) - cv2.GaussianBlur(shade, *_FELT_BLUR), axis=1)
        clearness = np.abs(ridge) / (_LINE_OVER_FELT * np.median(np.abs(ridge)) + _FAINTEST_LINE)
        ridges.append(clearness)
    near = cv2.dilate(np.array(ridges), np.ones((1, 2 * _RULING_STEPS + 1), np.uint8))
    third = np.sort(near, axis=0)[1]
    best = int(third.argmax())
    if third[best] < 1:
        return None
    first, last = max(best - _PEAK_STEPS[0], 0), best + _PEAK_STEPS[1] + 1
    return float(np.median([SHARES[first + ridge[first:last].argmax()] for ridge in ridges if ridge.max() >= 1]))
