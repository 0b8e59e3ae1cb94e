"""Whether the camera can see the table, and if not, why not."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.vision.watch.activity import Activity
from tiddlycam.vision.watch.registration import Alignment


class Fault(StrEnum):
    COVERED = "Something is between the camera and the mat."
    BLURRED = "The picture is blurred: wipe the lens, or let the camera focus."
    DARK = "It is too dark to see the winks."
    FROZEN = "The picture has frozen."
    MOVED = "The camera has moved, or is covered, and cannot find the mat."
    CUT_OFF = "Part of the mat is out of the picture: turn the camera back."
    NO_PICTURES = "The camera is giving no pictures."
    WINKS_MISSING = "Winks that nobody touched are not where they were."


@dataclass(frozen=True)
class BlindSpell:
    fault: Fault
    since: float


LONGEST_GAP = 3.0  # seconds without a new picture, in which play could be missed
_WORTH_SAYING = 1.0  # seconds of a fault before the players are told
_RECOVERY = 0.35  # seconds without it before play goes on
_DARKEST_LEVEL = 30.0  # grey levels of the mat's brightest channel
_DARKEST_SHARE = 0.3  # of its usual level
_BLURRED_SHARPNESS = 0.86  # a share of the usual sharpness
_SOFT_SHARPNESS = 0.955  # a share of the usual sharpness
_FOCUSING = 1.5  # seconds to wait for a soft picture to sharpen
_ADAPTING_RATE = 0.01  # a frame
_LEANING = {0.45: 0.0, 0.25: 9.0, 0.1: 40.0}  # shares of the mat, and the seconds for which a player may cover each
_CUT_OFF_SHARE = 0.08  # of the mat
_SAME_SHAPES = 0.93  # the correlation between two views that have lost all their detail
_SHAPES_CELLS = 24, 12
_FROZEN_FOR = 6.0  # seconds; and twice as long as this source has been seen to repeat itself
_REPEAT_LEVELS = 4  # between two views that are alike
_JUMP_PLACES = 3
_TIME_LAPSE = 0.4  # seconds between frames, from which everything jumps
_ONE_PLACE = np.ones((5, 5), np.uint8)  # cells


class HealthMonitor:
    def __init__(self, t: float, cells: Image, mat: Image) -> None:
        self._mat, self._area = mat, cv2.countNonZero(mat)
        self._good, self._level, self.usual_sharpness = cells, self._level_of(cells), 1.0
        self._last, self._t, self._present_level = cells, t, self._level
        self._identical_since = self._alike_since = self._well_since = t
        self._soft_since = math.inf
        self._covered_since = dict.fromkeys(_LEANING, math.inf)
        self._longest_repeat = 0.0
        self._ailing: BlindSpell | None = None
        self.spell: BlindSpell | None = None  # a fault that has lasted long enough to speak of
        self.missed: BlindSpell | None = None  # one that only this frame has revealed, and that is over

    @property
    def can_see(self) -> bool:
        return self._ailing is None

    @property
    def in_focus(self) -> bool:
        return not 0 <= self._t - self._soft_since < _FOCUSING

    def of_picture(self, cells: Image, alignment: Alignment, out_of_view: Image) -> Fault | None:
        self._present_level = self._present_level if cells is self._last else self._level_of(cells)
        if self._present_level < min(_DARKEST_LEVEL, _DARKEST_SHARE * self._level):
            return Fault.DARK
        if not alignment.holds:
            return Fault.BLURRED if _correlation(cells, self._good) > _SAME_SHAPES else Fault.MOVED
        if cv2.countNonZero(cv2.bitwise_and(out_of_view, self._mat)) > _CUT_OFF_SHARE * self._area:
            return Fault.CUT_OFF
        return Fault.BLURRED if alignment.sharpness < _BLURRED_SHARPNESS * self.usual_sharpness else None

    def of_activity(self, t: float, activity: Activity) -> Fault | None:
        covered = cv2.countNonZero(cv2.bitwise_and(activity.cover, self._mat)) / self._area if activity.covers else 0.0
        since = {share: min(at, t) if covered > share else math.inf for share, at in self._covered_since.items()}
        self._covered_since = since
        return Fault.COVERED if self._overstayed(t) else None

    def _overstayed(self, t: float) -> list[float]:
        return [since for share, since in self._covered_since.items() if t - since >= _LEANING[share]]

    def follow(self, t: float, cells: Image, sharpness: float, fault: Fault | None, activity: Activity | None) -> None:
        since = min(self._overstayed(t)) if fault is Fault.COVERED else t
        self.missed = BlindSpell(Fault.NO_PICTURES, self._t) if t - self._t > LONGEST_GAP else None
        if self._is_frozen(t, cells, activity) and not fault:
            fault, since = Fault.FROZEN, self._alike_since
        self._t, self._last = t, cells
        if fault:
            self._well_since = math.inf
            self._ailing = BlindSpell(fault, self._ailing.since if self._ailing else since)
            if self.spell is None and t - self._ailing.since >= _WORTH_SAYING:
                self.spell = self._ailing
            return
        self._well_since = min(self._well_since, t)
        if self.spell is None or self.spell.fault is Fault.FROZEN or t - self._well_since >= _RECOVERY:
            self._ailing = self.spell = None
        self._soft_since = min(self._soft_since, t) if sharpness < _SOFT_SHARPNESS * self.usual_sharpness else math.inf
        self._good = cells
        self._level += _ADAPTING_RATE * (self._present_level - self._level)
        self.usual_sharpness += _ADAPTING_RATE * (sharpness - self.usual_sharpness)

    def _is_frozen(self, t: float, cells: Image, activity: Activity | None) -> bool:
        """A compressed picture of a still table also repeats itself, but does not end in a jump."""
        change = cv2.norm(cells, self._last, cv2.NORM_INF)
        if change > _REPEAT_LEVELS:
            sudden = t - self._alike_since > LONGEST_GAP and t - self._t < _TIME_LAPSE
            jumped = sudden and activity is not None and self._jumped(activity)
            if jumped and not self.spell and not self.missed:
                self.missed = BlindSpell(Fault.FROZEN, self._alike_since)
            elif not jumped:
                self._longest_repeat = max(self._longest_repeat, self._t - self._identical_since)
            self._alike_since = t
        if change > (_REPEAT_LEVELS if self.spell and self.spell.fault is Fault.FROZEN else 0):
            self._identical_since = t
        return t - self._identical_since > max(_FROZEN_FOR, 2 * self._longest_repeat)

    def _jumped(self, activity: Activity) -> bool:
        """Whether things changed at once in several places where no hand is."""
        joined = cv2.dilate(cv2.bitwise_and(activity.moving, self._mat), _ONE_PLACE)
        count, labels = cv2.connectedComponents(joined)
        return count - len(np.unique(labels * activity.cover)) >= _JUMP_PLACES

    def _level_of(self, cells: Image) -> float:
        return max(cv2.mean(cells[::4, ::4], self._mat[::4, ::4]))


def _correlation(first: Image, second: Image) -> float:
    first, second = (cv2.resize(each, _SHAPES_CELLS, interpolation=cv2.INTER_AREA) for each in (first, second))
    return float(cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED)[0, 0])
