"""Which parts of the small view are covered, moving or changed. Differences are in log brightness and log hue."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.vision.light import ScanLines, colours, gain_between, middle, shades
from tiddlycam.vision.watch.covers import SHADOW_TINT, CoverFinder
from tiddlycam.vision.watch.reference import CROSS, OUTLINE, ReferenceView

OCCUPIED = 1  # a flag for a cell that holds a wink or the pot
LATELY_CHANGED = 2  # for a recent change
BY_THE_POT = 4  # for where the pot may be

_FOREIGN_HUE = 0.11  # in log hue
_FOREIGN_DEPTH = 1.0  # in log brightness
_PLAIN_DIFFERENCE = 0.09  # in log brightness or hue
_DEPTH_SLOPE = 4.0  # foreignness for each unit of log brightness
_UNTINTED_DEPTH = 0.1  # in log brightness
_FAINTEST_CHANGE = 0.045  # in log brightness or hue
_MOTION = 0.09  # in log brightness or hue, between two frames
_NOISE_MEDIANS = 1.5
_TINT_SIGMAS = 2
_OUTLINE_SIGMAS = 3
_MOTION_SIGMAS = 4
_CHANGE_SIGMAS = 5
_BLOTCHY_SHARE = 0.9  # of the clear mat
_CHANGE_OVER_BLOTCHES = 2.2  # a change is this many times what that share stays under
_UNEASY_SHARE = 0.75
_FEWEST_CLEAR = 0.25  # a share of the mat's samples
_HUE_PER_FLICKER = 2.0  # log hue for each unit of flicker and of colourfulness
_FLICKER_FADING = 0.98  # the share left after a frame
_FORGOTTEN_FLICKER = 0.001  # in log brightness
_SAME_LEVELS = 8  # a view no further than this from the last is not worth comparing
_REFRESH = 0.5  # seconds between updates of the remembered table
_IDLE_REFRESH = 2.0  # and while the view is the same, and nothing covers it
_BLINDING_SHARE = 0.25  # of the mat
_DETAIL_RATE = 0.25  # the share followed at each refresh
_LIGHT_RATE = 0.04  # likewise; slow, or the shadow of a player would soon be the table
# Faint changes on bare mat are noise, and a patch that keeps giving them is trusted less. A search finds a faint wink.
_FAINT_CHANGE = 0.11  # in log brightness or hue
_RESTLESS_STEP = 0.015  # in log brightness or hue
_RESTLESS_FADING = 0.995  # the share left after a refresh
_RESTLESS_CELLS = 5
_MEDIAN_CELLS = 5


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
        self.mat, self.reference = mat, ReferenceView(shades(view), mat, mm_per_px)
        self._covers = CoverFinder(self.reference, view)
        self._light, self._detail = np.zeros((2, 3, *mat.shape), np.float32)  # of the last difference
        self._occupied = np.zeros_like(mat)
        self._restless = np.zeros(mat.shape, np.float32)  # the least change that is believed, where some were false
        self._flicker = 0.0  # its depth, lately
        self._gain: Image = np.ones(3, np.float32)
        self._refreshed = -np.inf
        self._view = view
        self._last: Activity | None = None

    def look(self, t: float, view: Image, occupied: Image | None = None, lines: ScanLines | None = None) -> Activity:
        """`occupied` holds each cell's flags."""
        self._occupied = self._occupied if occupied is None else occupied
        due = t - self._refreshed >= (_REFRESH if self._covers.covers else _IDLE_REFRESH)
        if self._last and not due and cv2.norm(view, self._view, cv2.NORM_INF) < _SAME_LEVELS:
            return replace(self._last, moving=np.zeros_like(self.mat))
        self._view, self._last = view, self._compare(t, view, lines)
        return self._last

    def remember(self, where: tuple[slice, slice]) -> None:
        """This part has been measured, so what it shows now is the table."""
        peak = float(np.abs(self._detail[:, *where]).max())
        if peak < _FAINT_CHANGE and not (self._occupied[where] & OCCUPIED).any():
            around = tuple(slice(max(each.start - _RESTLESS_CELLS, 0), each.stop + _RESTLESS_CELLS) for each in where)
            self._restless[around] = np.minimum(
                np.maximum(self._restless[around], peak) + _RESTLESS_STEP, _FAINT_CHANGE
            )
        self.reference.planes[:, *where] += self._detail[:, *where] * (self._covers.cover[where] == 0)
        self._detail[:, *where] = 0
        if self._last:
            self._last.changed[where] = 0

    def _compare(self, t: float, view: Image, lines: ScanLines | None) -> Activity:
        reference, covers, previous = self.reference, self._covers, self.reference.now
        refresh = t - self._refreshed >= _REFRESH
        # Most rooms have no flicker, so it is only looked for now and then.
        difference, clear = self._relit(view, lines if refresh or self._flicker > _FORGOTTEN_FLICKER else None)
        # This is most of the watcher's work, so each plane is used again as soon as it is free.
        depth, hue, spare = np.abs(difference)
        # Of hue, because shadows would swell that of brightness.
        noise = _NOISE_MEDIANS * middle(spare.take(clear))
        hue, shimmer, noisiness = cv2.max(hue, spare, hue), reference.shimmer, reference.noisiness
        if self._flicker > _FAINTEST_CHANGE / 2:
            # Where a camera's brightness swings and its colour does not, strong colours seem to change hue.
            wavering = reference.colourfulness() * np.float32(_HUE_PER_FLICKER * self._flicker)
            hue, shimmer = np.maximum(hue - wavering, 0), shimmer + wavering
        step = cv2.absdiff(reference.now[0], previous[0])
        for now, then in zip(reference.now[1:], previous[1:], strict=True):
            cv2.max(step, cv2.absdiff(now, then, spare), step)
        step -= shimmer
        moving = (cv2.scaleAdd(noisiness, -_MOTION_SIGMAS * noise, step, step) > _MOTION).view(np.uint8)
        moving &= covers.watched
        foreign = _foreign(difference[0], depth, hue, reference, noise)
        unease = _quantile(foreign.take(clear), _UNEASY_SHARE)
        covers.by_the_pot = self._occupied & BY_THE_POT
        covers.find(t, foreign, depth, np.divide(cv2.max(hue, depth, hue), _PLAIN_DIFFERENCE, out=hue), moving, unease)
        # Against its surroundings, so that a soft shadow is no change.
        detail, self._detail = np.zeros_like(spare), difference
        for plane, light in zip(difference, self._light, strict=True):
            plane -= _broad(plane, light)
            cv2.max(detail, np.abs(plane, out=spare), detail)
        detail -= shimmer
        # Compression leaves blotches on a dark cloth.
        blotches = _CHANGE_OVER_BLOTCHES * _quantile(detail.take(clear), _BLOTCHY_SHARE)
        least = cv2.max(np.multiply(noisiness, _CHANGE_SIGMAS * noise, out=spare), self._restless, spare)
        near: Image = cv2.dilate(covers.cover, CROSS, iterations=3)
        changed = ((detail > least) & (detail > max(_FAINTEST_CHANGE, blotches)) & (self.mat > near)).view(np.uint8)
        if refresh:
            changed |= self._refresh(t, changed | near | moving) & self.mat
        return Activity(covers.cover, moving, changed, tuple(covers.covers))

    def _relit(self, view: Image, lines: ScanLines | None) -> tuple[Image, Image]:
        """Takes exposure and flicker out of the view. Returns how it then differs, and some clear cells of the mat."""
        reference, cover = self.reference, self._covers.cover
        clear = reference.samples[cover.take(reference.samples) == 0]
        clear = clear if len(clear) > _FEWEST_CLEAR * len(reference.samples) else reference.samples
        remembered = colours(reference.planes.reshape(3, -1).take(clear, 1))
        self._gain, believed = gain_between(remembered, view.reshape(-1, 3).take(clear, 0), self._gain)
        reference.now = shades(view, self._gain)
        difference = reference.now - reference.planes
        if lines and (flicker := lines.flicker(difference[0], cover)) is not None:
            reference.now[0] -= flicker
            difference[0] -= flicker
            self._flicker = max(self._flicker, cv2.norm(flicker, cv2.NORM_INF))
        self._flicker *= _FLICKER_FADING
        return difference, clear[believed]

    def _refresh(self, t: float, unsettled: Image) -> Image:
        """Follows slow changes. Returns the covers that turn out to be part of the table, and need measuring."""
        self._refreshed, reference, covers = t, self.reference, self._covers
        # Whatever hides that much of the mat hides the table round it too, which would take on its colour.
        if covers.cover.take(reference.samples).mean() < _BLINDING_SHARE:
            self._follow_slow_changes(unsettled)
        self._restless *= (self._occupied & OCCUPIED == 0) * np.float32(_RESTLESS_FADING)
        reference.find_edges()
        furniture = covers.furniture(t, self._occupied & OCCUPIED)
        if furniture.any():
            self._detail[:] = 0
            np.copyto(reference.planes, reference.now, where=cv2.dilate(furniture, CROSS, iterations=2) > 0)
        return furniture

    def _follow_slow_changes(self, unsettled: Image) -> None:
        reference, covers = self.reference, self._covers
        settled = (1 - cv2.dilate(unsettled, CROSS, iterations=2)) * np.float32(_DETAIL_RATE)
        clear = cv2.boxFilter(1 - cv2.dilate(covers.cover, covers.arm), cv2.CV_32F, covers.arm.shape) * _LIGHT_RATE
        for plane, detail, light in zip(reference.planes, self._detail, self._light, strict=True):
            cv2.accumulateProduct(detail, settled, plane)
            cv2.accumulateProduct(light, clear, plane)
        reference.follow_tone(covers.cover)


def _foreign(light: Image, depth: Image, hue: Image, reference: ReferenceView, noise: float) -> Image:
    """Above 1 is more than light could do. A shadow takes on the colour of the light that is left."""
    tinted = light + _UNTINTED_DEPTH
    cv2.threshold(tinted, 0, 0, cv2.THRESH_TRUNC, tinted)
    cv2.scaleAdd(tinted, SHADOW_TINT, hue, tinted)
    cv2.addWeighted(tinted, 1 / _FOREIGN_HUE, reference.noisiness, -_TINT_SIGMAS * noise / _FOREIGN_HUE, 0, tinted)
    outlined = cv2.morphologyEx(light, cv2.MORPH_GRADIENT, CROSS)
    cv2.scaleAdd(reference.edges, -0.5, outlined, outlined)
    cv2.addWeighted(outlined, 1 / OUTLINE, reference.noisiness, -_OUTLINE_SIGMAS * noise / OUTLINE, 0, outlined)
    foreign = cv2.max(tinted, outlined, tinted)
    deep = cv2.addWeighted(depth, _DEPTH_SLOPE, depth, 0, 1 - _DEPTH_SLOPE * _FOREIGN_DEPTH, outlined)
    return cv2.threshold(cv2.max(foreign, deep, foreign), 0, 0, cv2.THRESH_TOZERO, foreign)[1]


def _quantile(values: Image, share: float) -> float:
    return float(np.sort(values)[int(len(values) * share)])


def _broad(plane: Image, out: Image) -> Image:
    """What light could have done. A median follows a shadow's edge, and steps over a wink."""
    return cv2.resize(cv2.medianBlur(plane[::2, ::2], _MEDIAN_CELLS), plane.shape[::-1], out)
