"""Which parts of the small view are covered, moving or changed.

It knows nothing of skin or sleeves. A cover is whatever is large and differs from the remembered table in a way that
light alone cannot: by its hue, by a sharp outline, or by more than a shadow takes away.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.vision.light import ScanLines, colours, gain_between, middle, shades

_HUE, _DEPTH, _OUTLINE, _SOLID = 0.11, 1.0, 0.2, 0.09
_SHADOW_TINT = 0.35
_DARK = 85  # grey levels
_FINGER_MM2, _LINING_UP = 700, 6.0
_FINGERS_REST = 0.4  # seconds; something small at the edge that lies still for longer has been put down
_FAINTEST_CHANGE, _MOTION = 0.045, 0.09
_REACHING_MM2, _DETACHED_MM2 = 1800, 4000  # the least area of fingers that cross the mat's edge, and of any other cover
_ARM_MM, _CLUTTER_MM = 100, 60
_SAME = 8  # grey levels; a view no further than this from the last is not worth comparing
_REFRESH = 0.5  # seconds between updates of the remembered table
_SUSPECT, _FURNITURE = 2.0, 90.0  # how long a cover lies dead still before it is tested, and before it is let be
_TONE_STEP, _TONES = 0.3, 20  # in log brightness, and how many steps there are
_FASTEST_TONE = 0.12  # the most that one moves at a refresh
_RING_SAMPLES = 200  # of the table round the mat
_TONE_SAMPLES, _FEWEST_OF_A_TONE = 1201, 15
_SUN_TINT, _SUN_STILL, _SUN_SHARE = 0.25, 0.9, 0.5  # the most log hue that sunlight adds, seconds, and of a cover
_WAVERING, _FLICKER_FADING = 2.0, 0.98  # hue for each unit of flicker and of colourfulness; and a frame
_SCREEN_DEPTH, _SCREEN_SHARE = 0.35, 0.06  # in log brightness, and of the mat
_SHIMMER = 0.22  # of the contrast of an edge
_SWEPT_SHARE = 0.25
_SAME_EDGE, _MOST_MARKS = 0.4, 0.7  # how far a gradient may be off, as a share of its square; and of the marks
_FEWEST_MARKS = 4  # cells
_CROSS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Activity:
    """Masks of 0 and 1, the size of the view that was watched."""

    cover: Image
    moving: Image
    changed: Image  # small differences from the remembered table, clear of any cover
    covers: tuple[Image, ...]  # each cover by itself


class ActivityDetector:
    def __init__(self, view: Image, mat: Image, mm_per_px: float) -> None:
        """`mat` is a mask of the playing area, and `view` shows it as it is to be remembered."""
        self.mat = mat
        self._area = mm_per_px**2
        self._arm = np.ones((max(round(_ARM_MM / mm_per_px), 3) | 1,) * 2, np.uint8)
        self._watched: Image = cv2.dilate(mat, self._arm)
        self._beyond = 1 - cv2.erode(mat, _CROSS, borderValue=0)
        self._outside: Image = 1 - cv2.dilate(mat, _CROSS)
        # Skin and wood are much alike, and off the mat there is no wink to mistake for a hand. Dark is noisy.
        pale = cv2.blur(view.max(axis=2), (5, 5)) > _DARK
        self._plain = np.where(self._outside, np.where(pale, 0.5, 1.2), 1).astype(np.float32)
        self._faint = np.where(pale, 0.35, 0.9).astype(np.float32)
        inside = np.flatnonzero(cv2.erode(mat, _CROSS))
        self._samples = inside[np.linspace(0, len(inside) - 1, 401).astype(int)]
        self._table = self._now = shades(view)
        self._table = self._table.copy()
        self._find_edges()
        self._light, self._detail = np.zeros_like(self._table), np.zeros_like(self._table)  # of the last difference
        self._cover, self._occupied = np.zeros_like(mat), np.zeros_like(mat)
        self._swept = np.zeros_like(mat)  # covered cells that something travelled over to get where it is
        ring = np.flatnonzero(self._outside & self._watched)
        self._ring = ring[:: len(ring) // _RING_SAMPLES + 1]
        self._flicker = 0.0  # its depth, lately
        self._gain: Image = np.ones(3, np.float32)
        self._spread = np.linspace(0, mat.size - 1, _TONE_SAMPLES).astype(int)
        self._moved_at = np.zeros(mat.shape, np.float32)
        self._refreshed = -np.inf
        self._view = view
        self._last: Activity | None = None

    def look(self, t: float, view: Image, occupied: Image | None = None, lines: ScanLines | None = None) -> Activity:
        """`occupied` marks the winks and the pot."""
        self._occupied = self._occupied if occupied is None else occupied
        if self._last and t - self._refreshed < _REFRESH and cv2.norm(view, self._view, cv2.NORM_INF) < _SAME:
            return replace(self._last, moving=np.zeros_like(self.mat))
        self._view, self._last = view, self._compare(t, view, lines)
        return self._last

    def remember(self, where: tuple[slice, slice]) -> None:
        """This part has been measured, so what it shows now is the table."""
        self._table[:, *where] += self._detail[:, *where] * (self._cover[where] == 0)
        self._detail[:, *where] = 0
        if self._last:
            self._last.changed[where] = 0

    def clutter(self, occupied: Image) -> Image:
        """Where things far bigger than a wink lie, such as beer mats. `occupied` marks the winks and the pot."""
        mat = np.sort(self._table.reshape(3, -1)[:, self._samples], axis=1)[:, len(self._samples) // 2]
        light, first, second = np.abs(self._table - mat[:, None, None])
        unlike = ((light > 0.8) | (first > 0.3) | (second > 0.3)).view(np.uint8) & self.mat & (1 - occupied)
        side = round(_CLUTTER_MM / self._area**0.5)
        body = cv2.erode(
            cv2.morphologyEx(unlike, cv2.MORPH_CLOSE, _CROSS, iterations=2), np.ones((side, side), np.uint8)
        )
        around = cv2.dilate(body, np.ones((2 * side, 2 * side), np.uint8))
        return cv2.bitwise_and(around, cv2.dilate(unlike, _CROSS, iterations=2))

    def _compare(self, t: float, view: Image, lines: ScanLines | None) -> Activity:
        clear = self._samples[self._cover.flat[self._samples] == 0]
        clear = clear if len(clear) > len(self._samples) // 4 else self._samples
        remembered = colours(self._table.reshape(3, -1)[:, clear])
        self._gain, believed = gain_between(remembered, view.reshape(-1, 3)[clear], self._gain)
        clear = clear[believed]
        previous, self._now = self._now, shades(view, self._gain)
        difference = self._now - self._table
        if lines and (flicker := lines.flicker(difference[0], self._cover)) is not None:
            self._now[0] -= flicker
            difference[0] -= flicker
            self._flicker = max(self._flicker, cv2.norm(flicker, cv2.NORM_INF))
        self._flicker *= _FLICKER_FADING
        light, size = difference[0], np.abs(difference)
        depth, hue = size[0], cv2.max(size[1], size[2])
        shimmer = self._shimmer
        if self._flicker > _FAINTEST_CHANGE / 2:
            # Where a camera's brightness swings and its colour does not, strong colours seem to change hue.
            wavering = self._colourful * np.float32(_WAVERING * self._flicker)
            hue, shimmer = np.maximum(hue - wavering, 0), shimmer + wavering
        noise = 1.5 * middle(size[2].flat[clear])  # of hue, because shadows would swell that of brightness
        outline = cv2.morphologyEx(light, cv2.MORPH_GRADIENT, _CROSS)
        # A shadow takes on the colour of the light that is left, and deepens the table's own edges.
        tinted = cv2.scaleAdd(np.minimum(light + 0.1, 0), _SHADOW_TINT, hue) - np.float32(2 * noise)
        outlined = cv2.scaleAdd(self._edges, -0.5, outline) - np.float32(3 * noise)
        foreign = cv2.max(cv2.max(tinted / _HUE, outlined / _OUTLINE), np.maximum(4 * (depth - _DEPTH) + 1, 0))
        step: Image = reduce(cv2.max, map(cv2.absdiff, self._now, previous))
        moving = (step - shimmer > _MOTION + 4 * noise).view(np.uint8) & self._watched
        self._moved_at[moving.view(bool)] = t
        unease = float(np.sort(foreign.flat[clear])[len(clear) * 3 // 4])
        covers = self._covers(t, foreign, cv2.max(hue, depth) / _SOLID, unease)
        covers = self._with_screen(depth, covers)
        was, self._cover = self._cover, np.bitwise_or.reduce(covers) if covers else np.zeros_like(self.mat)
        self._swept = (self._swept | (moving if cv2.countNonZero(was) else 0)) & self._cover
        # Against its surroundings, so that a soft shadow is no change.
        self._light = _broad(difference)
        self._detail = difference - self._light
        detail = reduce(cv2.max, np.abs(self._detail))
        near: Image = cv2.dilate(self._cover, _CROSS, iterations=3)
        changed = (detail - shimmer > max(_FAINTEST_CHANGE, 5 * noise)).view(np.uint8) & self.mat & (1 - near)
        if t - self._refreshed >= _REFRESH:
            changed |= self._refresh(t, covers, changed | near | moving) & self.mat
        return Activity(self._cover, moving, changed, tuple(covers))

    def _covers(self, t: float, foreign: Image, unlike: Image, unease: float) -> list[Image]:
        """Above 1, `foreign` is more than light could do, and `unlike` is any plain difference.

        `unease` is how foreign the clear mat itself looks, as a camera's colours drift.
        """
        watched = self._watched
        if np.count_nonzero(foreign.flat[self._ring] > self._faint.flat[self._ring] + unease) > len(self._ring) / 2:
            watched = 1 - self._beyond  # nobody stands all round a table: the camera's colours have swung
        plain = (foreign > self._plain).view(np.uint8) & watched
        if np.count_nonzero(plain) * self._area < _FINGER_MM2:
            return []
        covers: list[Image] = []
        for shape in _shapes(plain, 2 * _FINGER_MM2 / self._area):
            if any((shape & cover).any() for cover in covers):
                continue
            least = self._plain
            overhangs = cv2.countNonZero(cv2.bitwise_and(shape, self._outside)) * self._area >= _FINGER_MM2
            if overhangs:
                # Pale skin hardly differs from felt, so faint differences count where they join what reaches in.
                least = np.minimum(self._faint + np.float32(1.5 * unease), self._plain)
                faint = (foreign > least).view(np.uint8) & watched
                shape = next((each for each in _shapes(faint, _FINGER_MM2 / self._area) if (each & shape).any()), shape)
            solid = (unlike > least).view(np.uint8)
            # A sleeve the colour of a shadow shows only its two edges: fill between them.
            shape = cv2.bitwise_or(shape, cv2.bitwise_and(cv2.morphologyEx(shape, cv2.MORPH_CLOSE, self._arm), solid))
            bold = (foreign[cv2.bitwise_and(shape, self._outside) > 0] > 2).sum() * self._area >= 2 * _FINGER_MM2
            if self._is_cover(
                t, shape, cv2.countNonZero(cv2.bitwise_and(shape, solid)) * self._area, overhangs=overhangs, bold=bold
            ):
                covers.append(cv2.morphologyEx(shape, cv2.MORPH_CLOSE, _CROSS))
        return covers

    def _with_screen(self, depth: Image, covers: list[Image]) -> list[Image]:
        """A broad thing may have just the colour of a shadow, but the table's edges do not show through it."""
        if np.count_nonzero(depth.flat[self._samples] > _SCREEN_DEPTH) < _SCREEN_SHARE * len(self._samples):
            return covers
        dim = (depth > _SCREEN_DEPTH).view(np.uint8)
        for cover in covers:
            dim &= 1 - cover
        dim = cv2.morphologyEx(dim, cv2.MORPH_CLOSE, _CROSS, iterations=3)
        broad = cv2.countNonZero(cv2.bitwise_and(dim, self.mat)) > _SCREEN_SHARE * cv2.countNonZero(self.mat)
        if not broad or self._showing_through(cv2.dilate(dim, _CROSS), self._watched) is not False:
            return covers
        return [np.bitwise_or.reduce([dim, *covers])]

    def _is_cover(self, t: float, shape: Image, mm2: float, *, overhangs: bool, bold: bool) -> bool:
        """The smaller a thing is, the more it must look like fingers at work."""
        still = t - cv2.minMaxLoc(self._moved_at, shape)[1]
        entering = still < _FINGERS_REST and (shape & self._beyond).any()
        if mm2 < (_FINGER_MM2 if overhangs and still < _LINING_UP else _REACHING_MM2 if entering else _DETACHED_MM2):
            return False
        on_mat = np.count_nonzero(shape & self.mat) * self._area
        # A white squidger on a wink looks like bare mat, but a `bold` hand beyond the edge gives it away.
        return bool(on_mat >= _DETACHED_MM2 or (bold and on_mat)) or self._hides_mat(shape)

    def _refresh(self, t: float, covers: list[Image], unsettled: Image) -> Image:
        """Follows slow changes. Returns the covers that turn out to be part of the table, and need measuring."""
        self._refreshed, furniture = t, np.zeros_like(self.mat)
        settled = 1 - cv2.dilate(unsettled, _CROSS, iterations=2)
        self._table += self._detail * (settled * np.float32(0.25))
        # Slowly, or the shadow of a player would soon be the table.
        clear = cv2.blur((1 - cv2.dilate(self._cover, self._arm)).astype(np.float32), self._arm.shape)
        self._table += self._light * (clear * 0.04)
        self._follow_tone()
        self._find_edges()
        for cover in covers:
            moved = np.sort(self._moved_at[cover.view(bool)])
            still = t - float(moved[-1 - len(moved) // 100])
            if still > _SUSPECT and not self._is_in_the_way(cover, for_good=still > _FURNITURE):
                furniture |= cover
            else:
                furniture |= self._sunlit(t, cover)
        if furniture.any():
            self._detail[:] = 0
            np.copyto(self._table, self._now, where=cv2.dilate(furniture, _CROSS, iterations=2) > 0)
        return furniture

    def _find_edges(self) -> None:
        """An edge shimmers as the camera moves, however well the frames are registered."""
        edges = [cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _CROSS) for plane in self._table]
        self._edges, self._shimmer = edges[0], reduce(cv2.max, edges) * np.float32(_SHIMMER)
        self._colourful = cv2.max(*(np.abs(plane - middle(plane.flat[self._samples])) for plane in self._table[1:]))

    def _follow_tone(self) -> None:
        """Cameras bend their tone curves, so things darker and paler than the mat do not keep step with it."""
        tones = np.minimum(self._table[0] * np.float32(1 / _TONE_STEP), _TONES - 1).astype(np.uint8)
        # Covers off the mat are not left out, or a table that has once been taken for one could never recover.
        clear = self._spread[(self._cover.flat[self._spread] & self.mat.flat[self._spread]) == 0]
        changes = self._now.reshape(3, -1)[:, clear] - self._table.reshape(3, -1)[:, clear]
        steps, theirs = np.zeros((3, 256), np.float32), tones.flat[clear]
        for tone in np.flatnonzero(np.bincount(theirs) >= _FEWEST_OF_A_TONE):
            alike = np.sort(changes[:, theirs == tone], axis=1)
            steps[:, tone] = np.clip(alike[:, alike.shape[1] // 2] * 0.8, -_FASTEST_TONE, _FASTEST_TONE)
        for plane, step in zip(self._table, steps, strict=True):
            plane += cv2.blur(cv2.LUT(tones, step), (3, 3))

    def _sunlit(self, t: float, cover: Image) -> Image:
        """The parts of a cover that are only brighter, and either show the winks or did not slide in as an arm does."""
        light, first, second = self._now - self._table
        tint = cv2.max(np.abs(first), np.abs(second))
        lit = ((light > 0) & (tint < _SUN_TINT) & (self._moved_at < t - _SUN_STILL)).view(np.uint8) & cover
        sunlit = np.zeros_like(cover)
        if cv2.countNonZero(lit) > _SUN_SHARE * cv2.countNonZero(cover):
            for shape in _shapes(lit, _DETACHED_MM2 / self._area):
                swept = cv2.countNonZero(cv2.bitwise_and(shape, self._swept)) > _SWEPT_SHARE * cv2.countNonZero(shape)
                clear = self._showing_through(shape, self._occupied & 1)
                if clear or (clear is None and not swept):
                    sunlit |= shape
        return sunlit

    def _hides_mat(self, shape: Image) -> bool:
        """Whether something has come on to the mat here, rather than left it."""
        within = np.flatnonzero(shape & self.mat)
        around = np.flatnonzero(cv2.dilate(shape, _CROSS, iterations=4) & (1 - (shape | self._beyond)))
        if not len(within) or not len(around):
            return False
        now, then = (planes.reshape(3, -1) for planes in (self._now, self._table))
        mat = np.sort(now[:, around], axis=1)[:, len(around) // 2, None]
        return bool(np.abs(now[:, within] - mat).sum() > 0.7 * np.abs(then[:, within] - mat).sum())

    def _is_in_the_way(self, cover: Image, *, for_good: bool) -> bool:
        """Tells an arm at rest, or a thing on top of winks, from a thing put down, light, and where an arm was."""
        if not self._hides_mat(cover):
            return False
        if self._showing_through(cover, self._occupied & 1) is False:
            return True
        if for_good or not (cover & self._beyond).any():
            return False
        light, first, second = np.abs(self._now - self._table)[:, cover.view(bool)]
        coloured = (np.maximum(first, second) > _SUN_TINT + _SHADOW_TINT * light / 2).mean() > _SWEPT_SHARE
        return bool(coloured) or not self._showing_through(cover, self._watched)

    def _showing_through(self, cover: Image, marks: Image) -> bool | None:
        """Whether nearly all the table's own edges still show in the `marks` under a cover; None if there are none."""
        within = cv2.erode(cv2.morphologyEx(cover, cv2.MORPH_CLOSE, _CROSS, iterations=2), _CROSS) & marks
        within[[0, -1]], within[:, [0, -1]] = 0, 0
        cells, width = np.flatnonzero(within), within.shape[1]
        then, now = (
            np.concatenate([flat[:, cells + step] - flat[:, cells - step] for step in (1, width)])
            for flat in (self._table.reshape(3, -1), self._now.reshape(3, -1))
        )
        strength = np.square(then).sum(axis=0)
        beneath = strength > _OUTLINE**2
        if beneath.sum() < _FEWEST_MARKS:
            return None
        return bool((np.square(now - then).sum(axis=0) < _SAME_EDGE * strength)[beneath].mean() > _MOST_MARKS)


def _shapes(mask: Image, least_box: float) -> Iterator[Image]:
    """The parts of a mask, largest first. What lies within a finger's width of a hand, as a squidger does, joins it."""
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _CROSS, iterations=2)
    outlines, tree = cv2.findContours(joined, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    boxes = {i: math.prod(cv2.boundingRect(each)[2:]) for i, each in enumerate(outlines) if tree[0, i, 3] < 0}
    for index in sorted(boxes, key=lambda index: -boxes[index]):
        if boxes[index] >= least_box:
            part = cv2.drawContours(np.zeros_like(mask), outlines, index, 1, cv2.FILLED, hierarchy=tree, maxLevel=1)
            yield cv2.bitwise_and(part, mask)


def _broad(planes: Image) -> Image:
    """What light could have done. A median follows a shadow's edge, and steps over a wink."""
    size = planes.shape[:0:-1]
    coarse = (cv2.medianBlur(np.ascontiguousarray(plane[::2, ::2]), 5) for plane in planes)
    return np.stack([cv2.resize(plane, size, interpolation=cv2.INTER_LINEAR) for plane in coarse])
