"""The table as the small view remembers it, and what the present view has in common with it.

Views are the three planes of `light.shades`, so differences are in log brightness and log hue.
"""

from __future__ import annotations

from functools import reduce

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.vision.light import middle

CROSS = np.ones((3, 3), np.uint8)
OUTLINE = 0.2  # a step that is too sharp for a shadow

_MAT_SAMPLES = 401
_TONE_SAMPLES = 1201
_FEWEST_OF_A_TONE = 15  # samples
_SHIMMER_SHARE = 0.22  # of the contrast of an edge
_TONE_STEP = 0.3  # in log brightness
_TONE_RATE = 0.8  # the share of its change that a tone follows at each refresh
_FASTEST_TONE = 0.12  # in log brightness, at each refresh
_CLUTTER_MM = 60
_CLUTTER_DEPTH = 0.8  # in log brightness
_CLUTTER_HUE = 0.3  # in log hue
_HIDING_SHARE = 0.7  # of how unlike the mat a place was, for it to be no less hidden now
_AROUND_CELLS = 4
_SAME_WAY = 0.7  # the least cosine between two gradients
_LEAST_CONTRAST_SHARE = 0.22  # the least share of the contrast that glare leaves
_MOST_MARKS = 0.7  # a share
_FEWEST_MARKS = 4  # cells


class ReferenceView:
    def __init__(self, planes: Image, mat: Image, cell_mm: float) -> None:
        self.planes, self.now, self.mat, self.cell_mm = planes.copy(), planes, mat, cell_mm
        self.beyond: Image = 1 - cv2.erode(mat, CROSS, borderValue=0)  # the mat's own edge, and all outside it
        inside = np.flatnonzero(cv2.erode(mat, CROSS))
        self.samples = inside[np.linspace(0, len(inside) - 1, _MAT_SAMPLES).astype(int)]
        self._spread = np.linspace(0, mat.size - 1, _TONE_SAMPLES).astype(int)
        self.find_edges()

    def find_edges(self) -> None:
        """An edge shimmers as the camera moves, however well the frames are registered."""
        edges = [cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, CROSS) for plane in self.planes]
        # A sensor's noise is a larger share of a dark channel.
        darkest = cv2.scaleAdd(cv2.max(*np.abs(self.planes[1:])), -0.5, self.planes[0])
        darker = np.subtract(middle(darkest.take(self.samples)), darkest, out=darkest)
        self.noisiness = cv2.exp(cv2.threshold(darker, 0, 0, cv2.THRESH_TOZERO, darker)[1], darker)
        self.edges, self.shimmer = edges[0], reduce(cv2.max, edges) * np.float32(_SHIMMER_SHARE)

    def colourfulness(self) -> Image:
        first, second = (np.abs(plane - middle(plane.take(self.samples))) for plane in self.planes[1:])
        return np.asarray(cv2.max(first, second))

    def follow_tone(self, cover: Image) -> None:
        """Cameras bend their tone curves, so things darker and paler than the mat do not keep step with it."""
        tones = (self.planes[0] * np.float32(1 / _TONE_STEP)).astype(np.uint8)
        # Covers off the mat are not left out, or a table that has once been taken for one could never recover.
        clear = self._spread[(cover.take(self._spread) & self.mat.take(self._spread)) == 0]
        changes = self.now.reshape(3, -1).take(clear, 1) - self.planes.reshape(3, -1).take(clear, 1)
        steps, theirs = np.zeros((3, 256), np.float32), tones.take(clear)
        for tone in np.flatnonzero(np.bincount(theirs) >= _FEWEST_OF_A_TONE):
            steps[:, tone] = _middles(changes[:, theirs == tone]) * _TONE_RATE
        for plane, step in zip(self.planes, steps.clip(-_FASTEST_TONE, _FASTEST_TONE), strict=True):
            plane += cv2.blur(cv2.LUT(tones, step), (3, 3))

    def clutter(self, occupied: Image) -> Image:
        """Where things far bigger than a wink lie, such as beer mats. `occupied` marks the winks and the pot."""
        mat = _middles(self.planes.reshape(3, -1)[:, self.samples])
        light, first, second = (np.abs(plane - level) for plane, level in zip(self.planes, mat, strict=True))
        unlike = (light > _CLUTTER_DEPTH) | (cv2.max(first, second) > _CLUTTER_HUE)
        unlike = unlike.view(np.uint8) & self.mat & (1 - occupied)
        side = round(_CLUTTER_MM / self.cell_mm)
        body = cv2.erode(closed(unlike, 2), np.ones((side, side), np.uint8))
        around = cv2.dilate(body, np.ones((2 * side, 2 * side), np.uint8))
        return cv2.bitwise_and(around, cv2.dilate(unlike, CROSS, iterations=2))

    def is_hidden_by(self, shape: Image) -> bool:
        """Whether something has come on to the mat here, rather than left it."""
        within = np.flatnonzero(shape & self.mat)
        around = np.flatnonzero(cv2.dilate(shape, CROSS, iterations=_AROUND_CELLS) > (shape | self.beyond))
        if not len(within) or not len(around):
            return False
        now, then = (planes.reshape(3, -1) for planes in (self.now, self.planes))
        mat = _middles(now.take(around, 1))[:, None]
        unlike_now, unlike_then = (np.abs(each.take(within, 1) - mat).sum() for each in (now, then))
        return bool(unlike_now > _HIDING_SHARE * unlike_then)

    def shows_through(self, cover: Image, marks: Image) -> bool | None:
        """Whether nearly all the table's own edges still show in the `marks` under a cover; None if there are none."""
        within = cv2.erode(closed(cover, 2), CROSS) & marks
        within[[0, -1]], within[:, [0, -1]] = 0, 0
        cells, width = np.flatnonzero(within), within.shape[1]
        then, now = (
            np.concatenate([flat[:, cells + step] - flat[:, cells - step] for step in (1, width)])
            for flat in (self.planes.reshape(3, -1), self.now.reshape(3, -1))
        )
        strength = np.square(then).sum(axis=0)
        beneath = strength > OUTLINE**2
        if beneath.sum() < _FEWEST_MARKS:
            return None
        least = np.maximum(_LEAST_CONTRAST_SHARE * strength, _SAME_WAY * np.sqrt(strength * np.square(now).sum(axis=0)))
        return bool(((now * then).sum(axis=0) > least)[beneath].mean() > _MOST_MARKS)


def closed(mask: Image, cells: int) -> Image:
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, CROSS, iterations=cells)


def _middles(rows: Image) -> Image:
    return np.sort(rows, axis=1)[:, rows.shape[1] // 2]
