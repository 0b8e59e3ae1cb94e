"""Finds what is in the way of the table, and tells it from light and from things put down.

It knows nothing of skin or sleeves. A cover is whatever is large and differs from the remembered table in a way that
light alone cannot: by its hue, by a sharp outline, or by more than a shadow takes away.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.vision.watch.reference import CROSS, ReferenceView, closed

SHADOW_TINT = 0.35  # log hue, for each unit of log brightness that a shadow takes away

# How foreign a cell must be. Skin and wood are much alike, and off the mat there is no wink to mistake for a hand.
_PLAIN_ON_PALE = 0.5
_PLAIN_ON_DARK = 1.2
_FAINT_ON_PALE = 0.35
_FAINT_ON_DARK = 0.9
_BOLDLY_FOREIGN = 2.0
_CLEAR_MAT_TIMES = 1.5  # times how foreign the clear mat looks
_DARK_LEVELS = 85
_DARK_CELLS = 5, 5
_FINGER_MM2 = 700  # the least cover, while lining up
_REACHING_MM2 = 1800  # while crossing the mat's edge
_DETACHED_MM2 = 4000  # and at any other time
_ARM_MM = 100
_LINING_UP = 6.0  # seconds; something small at the edge that lies still for longer was put down
_FINGERS_REST = 0.4  # seconds
_STILL_BEFORE_TEST = 2.0  # seconds that a cover lies dead still before it is tested
_STILL_BEFORE_FURNITURE = 90.0  # and before it is let be
_STRAY_SHARE = 0.01  # of a cover, that may move while it is still
_RING_SAMPLES = 200  # of the table round the mat
_SUN_TINT = 0.25  # the most log hue that sunlight adds
_SUN_STILL = 0.9  # seconds
_SUN_SHARE = 0.5  # of a cover
_SCREEN_DEPTH = 0.35  # in log brightness
_SCREEN_SHARE = 0.06  # of the mat
_SWEPT_SHARE = 0.25  # of a cover
_COLOURED_SHARE = 0.25  # of a cover


class CoverFinder:
    def __init__(self, reference: ReferenceView, view: Image) -> None:
        self._reference, self._mat, self._area = reference, reference.mat, reference.cell_mm**2
        self.arm = np.ones((max(round(_ARM_MM / reference.cell_mm), 3) | 1,) * 2, np.uint8)
        self.watched: Image = cv2.dilate(self._mat, self.arm)
        self._outside: Image = 1 - cv2.dilate(self._mat, CROSS)
        pale = cv2.blur(view.max(axis=2), _DARK_CELLS) > _DARK_LEVELS
        self._plain = np.where(self._outside, np.where(pale, _PLAIN_ON_PALE, _PLAIN_ON_DARK), 1).astype(np.float32)
        self._faint = np.where(pale, _FAINT_ON_PALE, _FAINT_ON_DARK).astype(np.float32)
        ring = np.flatnonzero(cv2.bitwise_and(self._outside, self.watched))
        self._ring = ring[:: len(ring) // _RING_SAMPLES + 1]
        self._moved_at = np.zeros(self._mat.shape, np.float32)
        self._swept = np.zeros_like(self._mat)  # covered cells that something travelled over to get where it is
        self.by_the_pot = np.zeros_like(self._mat)
        self.covers: list[Image] = []
        self.cover = np.zeros_like(self._mat)

    def find(self, t: float, foreign: Image, depth: Image, unlike: Image, moving: Image, unease: float) -> None:
        """Above 1, `foreign` is more than light could do, and `unlike` is any plain difference.

        `depth` is the change of brightness, and `unease` how foreign the clear mat looks, as a camera's colours drift.
        """
        self._moved_at[moving.view(bool)] = t
        was, self.covers = self.covers, self._with_screen(depth, self._foreign_things(t, foreign, unlike, unease))
        self.cover = np.bitwise_or.reduce(self.covers) if self.covers else np.zeros_like(self._mat)
        self._swept = (self._swept | (moving if was else 0)) & self.cover

    def furniture(self, t: float, winks: Image) -> Image:
        """The covers, or parts of them, that turn out to belong to the table."""
        furniture = np.zeros_like(self._mat)
        for cover in self.covers:
            moved = np.sort(self._moved_at[cover.view(bool)])
            still = t - float(moved[-1 - int(len(moved) * _STRAY_SHARE)])
            if still > _STILL_BEFORE_TEST and not self._is_in_the_way(
                cover, winks, for_good=still > _STILL_BEFORE_FURNITURE
            ):
                furniture |= cover
            else:
                furniture |= self._sunlit(t, cover, winks)
        return furniture

    def _mm2(self, shape: Image, within: Image) -> float:
        return cv2.countNonZero(cv2.bitwise_and(shape, within)) * self._area

    def _foreign_things(self, t: float, foreign: Image, unlike: Image, unease: float) -> list[Image]:
        watched = self.watched
        if np.count_nonzero(foreign.flat[self._ring] > self._faint.flat[self._ring] + unease) > len(self._ring) / 2:
            watched = 1 - self._reference.beyond  # nobody stands all round a table: the camera's colours have swung
        plain = (foreign > self._plain).view(np.uint8) & watched
        if cv2.countNonZero(plain) * self._area < _FINGER_MM2:
            return []
        covers: list[Image] = []
        for shape in _shapes(plain, 2 * _FINGER_MM2 / self._area):
            if any((shape & cover).any() for cover in covers):
                continue
            least, overhangs = self._plain, self._mm2(shape, self._outside) >= _FINGER_MM2
            if overhangs:
                # Pale skin hardly differs from felt, so faint differences count where they join what reaches in.
                least = np.minimum(self._faint + np.float32(_CLEAR_MAT_TIMES * unease), self._plain)
                faint = (foreign > least).view(np.uint8) & watched
                shape = next((each for each in _shapes(faint, _FINGER_MM2 / self._area) if (each & shape).any()), shape)
            solid = (unlike > least).view(np.uint8)
            # A sleeve the colour of a shadow shows only its two edges: fill between them.
            shape = cv2.bitwise_or(shape, cv2.bitwise_and(cv2.morphologyEx(shape, cv2.MORPH_CLOSE, self.arm), solid))
            bold = self._mm2(shape & self._outside, (foreign > _BOLDLY_FOREIGN).view(np.uint8)) >= 2 * _FINGER_MM2
            if self._is_cover(t, shape, self._mm2(shape, solid), overhangs=overhangs, bold=bold):
                covers.append(closed(shape, 1))
        return covers

    def _is_cover(self, t: float, shape: Image, mm2: float, *, overhangs: bool, bold: bool) -> bool:
        """The smaller a thing is, the more it must look like fingers at work."""
        still = t - cv2.minMaxLoc(self._moved_at, shape)[1]
        entering = still < _FINGERS_REST and (shape & self._reference.beyond).any()
        if mm2 < (_FINGER_MM2 if overhangs and still < _LINING_UP else _REACHING_MM2 if entering else _DETACHED_MM2):
            return False
        if self.by_the_pot[shape.view(bool)].all():
            return False  # a wide cup has been nudged
        on_mat = self._mm2(shape, self._mat)
        # A white squidger on a wink looks like bare mat, but a `bold` hand beyond the edge gives it away.
        return bool(on_mat >= _DETACHED_MM2 or (bold and on_mat)) or self._reference.is_hidden_by(shape)

    def _with_screen(self, depth: Image, covers: list[Image]) -> list[Image]:
        """A broad thing may have just the colour of a shadow, but the table's edges do not show through it."""
        if (depth.flat[self._reference.samples] > _SCREEN_DEPTH).mean() < _SCREEN_SHARE:
            return covers
        dim = (depth > _SCREEN_DEPTH).view(np.uint8)
        for cover in covers:
            dim &= 1 - cover
        dim = closed(dim, 3)
        broad = self._mm2(dim, self._mat) > _SCREEN_SHARE * self._mm2(self._mat, self._mat)
        if not broad or self._reference.shows_through(cv2.dilate(dim, CROSS), self.watched) is not False:
            return covers
        return [np.bitwise_or.reduce([dim, *covers])]

    def _sunlit(self, t: float, cover: Image, winks: Image) -> Image:
        """The parts of a cover that are only brighter, and either show the winks or did not slide in as an arm does."""
        light, first, second = self._reference.now - self._reference.planes
        tint = cv2.max(np.abs(first), np.abs(second))
        lit = ((light > 0) & (tint < _SUN_TINT) & (self._moved_at < t - _SUN_STILL)).view(np.uint8) & cover
        sunlit = np.zeros_like(cover)
        # A hand over a dark floor is brighter too, so only the mat can tell.
        if self._mm2(lit, self._mat) > _SUN_SHARE * self._mm2(cover, self._mat):
            for shape in _shapes(lit, _DETACHED_MM2 / self._area):
                swept = self._mm2(shape, self._swept) > _SWEPT_SHARE * self._mm2(shape, shape)
                clear = self._reference.shows_through(shape, winks)
                if clear or (clear is None and not swept):
                    sunlit |= shape
        return sunlit

    def _is_in_the_way(self, cover: Image, winks: Image, *, for_good: bool) -> bool:
        """Tells an arm at rest, or a thing on top of winks, from a thing put down, light, and where an arm was."""
        reference = self._reference
        if not reference.is_hidden_by(cover):
            return False
        if reference.shows_through(cover, winks) is False:
            return True
        if for_good or not (cover & reference.beyond).any():
            return False
        light, first, second = np.abs(reference.now - reference.planes)[:, cover.view(bool)]
        coloured = (np.maximum(first, second) > _SUN_TINT + SHADOW_TINT * light / 2).mean() > _COLOURED_SHARE
        return bool(coloured) or not reference.shows_through(cover, self.watched)


def _shapes(mask: Image, least_box: float) -> Iterator[Image]:
    """The parts of a mask, largest first. What lies within a finger's width of a hand, as a squidger does, joins it."""
    outlines, tree = cv2.findContours(closed(mask, 2), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    boxes = {i: math.prod(cv2.boundingRect(each)[2:]) for i, each in enumerate(outlines) if tree[0, i, 3] < 0}
    for index in sorted(boxes, key=lambda index: -boxes[index]):
        if boxes[index] >= least_box:
            part = cv2.drawContours(np.zeros_like(mask), outlines, index, 1, cv2.FILLED, hierarchy=tree, maxLevel=1)
            yield cv2.bitwise_and(part, mask)
