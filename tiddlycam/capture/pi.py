"""Raspberry Pi camera modules, through picamera2: the whole sensor and a small stream from every frame."""

from __future__ import annotations

import errno
import logging
import os
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from tiddlycam.capture.device import BACKLOG, WAIT_SECONDS
from tiddlycam.capture.pi_controls import Brightness, LockedControls, flicker_period, frame_duration
from tiddlycam.capture.pi_tuning import use_steady_tuning
from tiddlycam.capture.shrink import fitted, shrink
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import PREVIEW_PX, SMALL_VIEW, Box, Frame, Image

_log = logging.getLogger(__name__)

CHECK_THE_RIBBON = "No Pi camera was found; switch off, check its ribbon cable at both ends, and switch on again"
_SLOWEST_FPS = 9
_FASTEST_FPS = 15
_ENOUGH_BITS = 10
_WORKING_BUFFERS = 4  # beside those waiting: one lent, one on its way back, and two for the camera to fill
_REMEMBERED_FRAMES = 60  # whose metadata is kept, for a set-up report


@dataclass
class LastOpening:
    """Outlives a device, because another focus or mode after a loose cable would change the picture's scale."""

    lens_position: float | None = None
    pixels: int | None = None


def pi_camera_model() -> str | None:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError: a compiled module met the wrong NumPy
        raise Refusal(
            f"picamera2 is installed but does not load ({error}); ask whoever set up the table to reinstall."
        ) from error
    return next((camera["Model"] for camera in Picamera2.global_camera_info() if "/usb" not in camera["Id"]), None)


class PiFrame:
    """Crops come straight from the camera's buffer: copying all of it would take most of a frame's time."""

    t = 0.0

    def __init__(self, request: Any) -> None:
        self.size: tuple[int, int] = request.config["main"]["size"]
        self._request = request
        self._lock = threading.Lock()
        self._kept: Image | None = None
        # Rows are padded, so the picture can only be trimmed after converting.
        padded = cv2.cvtColor(request.make_array("lores"), cv2.COLOR_YUV2BGR_I420)
        self._preview = np.ascontiguousarray(padded[:, : request.config["lores"]["size"][0]])

    def small(self) -> Image:
        return shrink(self._preview, fitted(self.size, SMALL_VIEW))

    def preview(self) -> Image:
        return self._preview

    def crop(self, box: Box) -> Image:
        from picamera2 import MappedArray

        part = np.s_[box.top : box.bottom, box.left : box.right]
        with self._lock:
            if self._kept is not None:
                return self._kept[part].copy()
            with MappedArray(self._request, "main", write=False) as mapped:
                return np.array(mapped.array[part])

    def release(self, keep_pixels: bool = False) -> None:
        with self._lock:
            if keep_pixels:
                self._kept = self._request.make_array("main")
            request, self._request = self._request, None
        request.release()


class PiDevice:
    def __init__(self, last: LastOpening) -> None:
        if (model := pi_camera_model()) is None:
            raise Refusal(f"{CHECK_THE_RIBBON}.")
        steady = use_steady_tuning(model)
        self._camera = _acquire()
        self._last = last
        self._out: list[PiFrame] = []
        self._metadata: deque[dict[str, Any]] = deque(maxlen=_REMEMBERED_FRAMES)
        try:
            self.backlog = _start(self._camera, last)
            self._controls = LockedControls(self._camera, last.lens_position)
            self._facts = {
                "kind": "picamera",
                "steady_tuning": steady,
                "properties": self._camera.camera_properties,
                "modes": self._camera.sensor_modes,
                "configuration": self._camera.camera_configuration(),
                "controls": self._camera.camera_controls,
            }
        except Exception as error:
            self._camera.close()
            raise Refusal(f"The Pi camera cannot be started ({error}).") from error

    def facts(self) -> dict[str, Any]:
        return self._facts | {"metadata": list(self._metadata)}

    def grab(self) -> Frame | None:
        request = self._camera.capture_request(wait=WAIT_SECONDS)
        frame = PiFrame(request)
        self._out.append(frame)
        metadata, brightness = request.get_metadata(), Brightness.of(frame.preview())
        self._metadata.append(metadata | {"Brightness": brightness._asdict()})
        self._controls.follow(metadata, brightness)
        self._last.lens_position = self._controls.lens_position
        if self._controls.ready:
            return frame
        self.release(frame)
        return None

    def release(self, frame: Frame) -> None:
        assert isinstance(frame, PiFrame)
        self._out.remove(frame)
        frame.release()

    def settle(self) -> None:
        self._controls.start_again()

    def close(self) -> None:
        self._camera.cancel_all_and_flush()  # a capture that timed out is still queued, and stop() would wait for it
        try:
            while self._out:
                self._out.pop().release(keep_pixels=True)
        finally:
            self._camera.close()


def _acquire() -> Any:
    from picamera2 import Picamera2

    # Built in two steps because a failed Picamera2() leaves a pipe open, and we try again all evening.
    camera = Picamera2.__new__(Picamera2)
    try:
        camera.__init__()
    except (RuntimeError, IndexError) as error:
        if not camera.is_open:
            os.close(camera.notifyme_w)
        raise Refusal(
            "The Pi camera is in use by another program, or stuck; if this goes on, restart the Pi."
        ) from error
    return camera


def _start(camera: Any, last: LastOpening) -> int:
    """In the best mode whose buffers fit: a Pi 4 has little memory that its camera can reach. Gives the backlog."""
    for mode, backlog in _choices(camera.sensor_modes, last.pixels):
        try:
            camera.configure(_configuration(camera, mode, _WORKING_BUFFERS + backlog))
            camera.start()
        except (OSError, RuntimeError) as error:
            # picamera2 and libcamera each have their own words for it, and only the kernel's come with a number.
            if getattr(error, "errno", None) != errno.ENOMEM and "allocate" not in str(error):
                raise
            _log.warning("%d buffers of %dx%d do not fit", _WORKING_BUFFERS + backlog, *mode["size"])
        else:
            last.pixels = _pixels(mode)
            return backlog
    raise MemoryError("there is no memory for its pictures; restart the Pi")


def _choices(modes: list[dict[str, Any]], most_pixels: int | None) -> Iterator[tuple[dict[str, Any], int]]:
    """Best first, each needing less memory than the one before."""
    for mode in sorted(modes, key=_merit, reverse=True):
        if most_pixels is None or _pixels(mode) <= most_pixels:
            most_pixels = _pixels(mode) - 1
            yield from ((mode, BACKLOG), (mode, 1))


def _configuration(camera: Any, mode: dict[str, Any], buffers: int) -> Any:
    import libcamera

    width, height = mode["size"]
    small_width = min(PREVIEW_PX, width)
    duration = frame_duration(min(mode["fps"], _FASTEST_FPS), flicker_period())
    controls = {
        "FrameDurationLimits": (duration, duration),
        "Sharpness": 0.0,  # halos move a rim
        "NoiseReductionMode": 0,  # on a Pi 5 every other mode mixes in earlier frames
    }
    return camera.create_video_configuration(
        main={"size": (width, height), "format": "RGB888"},  # which is B, G, R in memory
        lores={"size": (small_width, round(small_width * height / width / 4) * 4), "format": "YUV420"},
        sensor={"output_size": (width, height), "bit_depth": mode["bit_depth"]},
        buffer_count=buffers,
        queue=False,
        display=None,
        encode=None,
        colour_space=libcamera.ColorSpace.Smpte170m(),  # what OpenCV's conversion assumes
        controls={name: value for name, value in controls.items() if name in camera.camera_controls},
    )


def _merit(mode: dict[str, Any]) -> tuple[float, ...]:
    """Fast enough to follow hands; then the widest view, and the most pixels."""
    _, _, view_width, view_height = mode["crop_limits"]
    fast, deep = mode["fps"] >= _SLOWEST_FPS, mode["bit_depth"] >= _ENOUGH_BITS
    return fast, view_width * view_height, _pixels(mode), deep, mode["fps"]


def _pixels(mode: dict[str, Any]) -> int:
    return int(mode["size"][0] * mode["size"][1])
