"""A Pi camera's focus, exposure and white balance: settled, then locked, so that an arm in view changes nothing.

Each step is a generator that is resumed once a frame, so the pictures keep coming and every wait is a count of frames.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tiddlycam.model.frame import Image

_MANUAL_FOCUS = 0  # AfMode
_AUTO_FOCUS = 1  # AfMode
_START_SCAN = 0  # AfTrigger
_SCANNING = 1  # AfState
_FOCUSED = 2  # AfState
_GIVEN_PERIOD = 1  # AeFlickerMode

_SENSOR_LAG_FRAMES = 5  # from a control's reaching the sensor to its showing in the picture, with some to spare
_STEADY_FRAMES = 8
_LONGEST_STEP_FRAMES = 100
_LIGHT_CHANGE_FRAMES = 70  # about five seconds, which outlasts a passing shadow
_ALIKE = 0.02  # the share by which two exposures or gains may differ and count as one
_LINE_MICROSECONDS = 50  # the sensor rounds an exposure down to whole lines
_USUAL_DIOPTRES = 1 / 1.5  # for a camera 1.5 m up

_SAMPLE_EVERY_PX = 12
_DARKEST_LEVEL = 4.0  # of 255; below it, a ratio of brightnesses is noise
_LIGHT_CHANGE = (0.6, 1.3)  # of the locked brightness; less is allowed upwards, where colours bleach
_CLIPPED_LEVEL = 250  # of 255, in any channel
_CLIPPED_SHARE = 0.03  # of the picture; the winks and the pot together cover far less
_DIMMINGS = (0.7, 0.5, 0.35)  # of the automatic exposure, tried in turn while too much is clipped

_SIXTY_HERTZ = ("America/", "US/", "Canada/", "Honolulu", "Seoul", "Taipei", "Manila", "Riyadh")
_FIFTY_HERTZ_AMERICAS = ("Argentina", "Santiago", "Montevideo", "Asuncion", "La_Paz", "Jamaica", "Barbados")


def flicker_period(zone: str | None = None) -> float:
    """Microseconds. libcamera cannot detect the mains frequency, but the time zone nearly always gives it."""
    zone = zone or Path("/etc/localtime").resolve().as_posix()
    sixty = any(place in zone for place in _SIXTY_HERTZ) and not any(place in zone for place in _FIFTY_HERTZ_AMERICAS)
    return 1e6 / (2 * (60 if sixty else 50))


def frame_duration(most_fps: float, period: float) -> int:
    """Microseconds, in whole cycles of flicker.

    A bright room needs an exposure shorter than one cycle, which cannot average the flicker out. Its bands then at
    least stand still, because every frame begins at the same point of the cycle.
    """
    return round(math.ceil(round(1e6 / most_fps / period, 2)) * period)


class Brightness(NamedTuple):
    median: float  # 0 to 255
    clipped: float  # the share of the picture

    @classmethod
    def of(cls, picture: Image) -> Brightness:
        levels = picture[::_SAMPLE_EVERY_PX, ::_SAMPLE_EVERY_PX].max(axis=2)
        return cls(max(float(np.median(levels)), _DARKEST_LEVEL), float(np.mean(levels >= _CLIPPED_LEVEL)))


class LockedControls:
    def __init__(self, camera: Any, lens_position: float | None) -> None:
        self.ready = False  # worth showing
        self.lens_position = lens_position  # dioptres, once focused
        self._camera = camera
        self._offered = camera.camera_controls
        # A control rides on the next request, which queues behind all the others.
        self._lag_frames = camera.camera_configuration()["buffer_count"] + _SENSOR_LAG_FRAMES
        self._period = flicker_period()
        self._metadata: dict[str, Any] = {}
        self._brightness = Brightness(_DARKEST_LEVEL, 0.0)
        self._steps = self._run()

    def follow(self, metadata: dict[str, Any], brightness: Brightness) -> None:
        self._metadata, self._brightness = metadata, brightness
        next(self._steps)

    def start_again(self) -> None:
        self.ready = False  # the table is about to be learnt, and must not be learnt from a blur
        self.lens_position = None
        self._steps = self._run()

    def _run(self) -> Iterator[None]:
        self._set(AeFlickerMode=_GIVEN_PERIOD, AeFlickerPeriod=round(self._period))
        while True:
            self._set(ExposureTime=0, AnalogueGain=0.0, ColourGains=(0.0, 0.0))  # zero is automatic
            yield from self._until_steady()
            yield from self._lock_focus()
            yield from self._lock_light()
            self.ready = True
            yield from self._until_the_light_changes()

    def _until_steady(self) -> Iterator[None]:
        recent: deque[list[float]] = deque(maxlen=_STEADY_FRAMES)
        for count in range(_LONGEST_STEP_FRAMES):
            yield
            seen = self._metadata
            recent.append([seen["ExposureTime"] * seen["AnalogueGain"], *seen.get("ColourGains", ())])
            if count >= self._lag_frames + _STEADY_FRAMES and np.allclose(recent, recent[-1], rtol=_ALIKE):
                return

    def _lock_focus(self) -> Iterator[None]:
        if "AfMode" not in self._offered:
            return
        if self.lens_position is None:
            self._set(AfMode=_AUTO_FOCUS, AfTrigger=_START_SCAN)
            for count in range(_LONGEST_STEP_FRAMES):
                yield
                if count >= self._lag_frames and self._metadata.get("AfState") != _SCANNING:
                    break
            if self._metadata.get("AfState") == _FOCUSED:
                self.lens_position = self._metadata["LensPosition"]
        # In the dark, or over a bare table, focusing fails: assume the usual height until the light next changes.
        position = _USUAL_DIOPTRES if self.lens_position is None else self.lens_position
        self._set(AfMode=_MANUAL_FOCUS, LensPosition=position)

    def _lock_light(self) -> Iterator[None]:
        """Automatic exposure aims at the mean, and will burn out a sunlit part of the mat to get it."""
        automatic = self._metadata
        if "ColourGains" in automatic:
            self._set(ColourGains=tuple(automatic["ColourGains"]))
        for share in (1.0, *_DIMMINGS):
            yield from self._expose(automatic, share)
            if self._brightness.clipped < _CLIPPED_SHARE:
                return
        yield from self._expose(automatic, 1.0)  # a lamp or a window is in view, and no exposure will hold it

    def _expose(self, automatic: dict[str, Any], share: float) -> Iterator[None]:
        total = automatic["ExposureTime"] * automatic["AnalogueGain"] * share
        least_gain = self._offered["AnalogueGain"][0] or 1.0
        exposure = round(min(automatic["ExposureTime"], total / least_gain))
        if cycles := int(exposure / self._period + _ALIKE):
            exposure = round(cycles * self._period)
        self._set(ExposureTime=exposure, AnalogueGain=total / exposure)
        for count in range(_LONGEST_STEP_FRAMES):
            yield
            error = abs(self._metadata["ExposureTime"] - exposure)
            if count >= self._lag_frames and error <= _ALIKE * exposure + _LINE_MICROSECONDS:
                return

    def _until_the_light_changes(self) -> Iterator[None]:
        locked, changed = self._brightness, 0
        while changed < _LIGHT_CHANGE_FRAMES:
            yield
            now = self._brightness
            as_bright = _LIGHT_CHANGE[0] < now.median / locked.median < _LIGHT_CHANGE[1]
            changed = 0 if as_bright and now.clipped < locked.clipped + _CLIPPED_SHARE else changed + 1

    def _set(self, **controls: object) -> None:
        self._camera.set_controls({name: value for name, value in controls.items() if name in self._offered})
