"""USB and built-in cameras, through OpenCV."""

from __future__ import annotations

import sys
import time
from pathlib import Path
from typing import Any

import cv2

from tiddlycam.capture.device import BACKLOG
from tiddlycam.capture.shrink import fitted, shrink
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import PREVIEW_PX, SMALL_VIEW, Box, Frame, Image

_WANTED = (3840, 2160)  # drivers give the nearest size that they have
_FPS = 15
_SOONEST_SHARE = 0.75  # of a frame's time, so that a camera at exactly that rate loses none to jitter
_SETTLING_FRAMES = 30
_CHECKING_FRAMES = 10
_BLURRED_SHARE = 0.6  # of the sharpness before focus was locked
_PROPERTIES = "FRAME_WIDTH FRAME_HEIGHT FPS FOURCC BACKEND AUTO_EXPOSURE EXPOSURE GAIN AUTO_WB AUTOFOCUS FOCUS"


def first_usb_camera() -> str | None:
    """A Pi numbers its codecs and image processor as video devices too, and numbers change on replugging."""
    return next((str(path) for path in sorted(Path("/dev/v4l/by-id").glob("*-video-index0"))), None)


class ArrayFrame:
    def __init__(self, image: Image, t: float = 0.0) -> None:
        self.t = t
        self.size = (image.shape[1], image.shape[0])
        self._image = image

    def small(self) -> Image:
        return shrink(self._image, fitted(self.size, SMALL_VIEW))

    def preview(self) -> Image:
        return shrink(self._image, fitted(self.size, PREVIEW_PX))

    def crop(self, box: Box) -> Image:
        return self._image[box.top : box.bottom, box.left : box.right].copy()


class UsbDevice:
    """Only focus is locked: most webcams do not say which exposure and white balance they have chosen."""

    backlog = BACKLOG

    def __init__(self, which: int | str) -> None:
        # Left to choose, OpenCV tries other back ends in turn, and prints a warning for each at every try.
        linux = sys.platform == "linux"
        if linux and not Path(f"/dev/video{which}" if isinstance(which, int) else which).exists():
            raise Refusal(f"No camera was found (looked for USB camera {which}); plug one in, or use a phone.")
        self._capture = cv2.VideoCapture(which, cv2.CAP_V4L2 if linux else cv2.CAP_ANY)
        if not self._capture.isOpened():
            raise Refusal(f"USB camera {which} cannot be opened: it is unplugged, in use, or not allowed to us.")
        self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # uncompressed, 4K is a slide show
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, _WANTED[0])
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _WANTED[1])
        self._capture.set(cv2.CAP_PROP_FPS, _FPS)
        self._due = 0.0
        self._sharpness = 0.0
        self._properties = {name: self._capture.get(getattr(cv2, f"CAP_PROP_{name}")) for name in _PROPERTIES.split()}
        self.settle()

    def facts(self) -> dict[str, Any]:
        return {"kind": "usb", "properties": self._properties}

    def grab(self) -> Frame | None:
        if not self._capture.grab():
            raise Refusal("The USB camera has stopped; check that it is plugged in.")
        now = time.monotonic()
        if now < self._due:
            return None  # decoding is the costly part, and some cameras only run at 30 or 60 a second
        self._due = now + _SOONEST_SHARE / _FPS
        decoded, image = self._capture.retrieve()
        if not decoded:
            return None
        self._follow_focus(image)
        return ArrayFrame(image) if self._frames >= _SETTLING_FRAMES + _CHECKING_FRAMES else None

    def release(self, frame: Frame) -> None:
        """Each frame has its own memory."""

    def settle(self) -> None:
        self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)
        self._frames = 0

    def close(self) -> None:
        self._capture.release()

    def _follow_focus(self, image: Image) -> None:
        self._frames += 1
        if self._frames == _SETTLING_FRAMES:
            self._sharpness = _sharpness(image)
            self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
        elif (
            self._frames == _SETTLING_FRAMES + _CHECKING_FRAMES and _sharpness(image) < _BLURRED_SHARE * self._sharpness
        ):
            self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)  # some cameras jump to a stored distance when locked


def _sharpness(image: Image) -> float:
    grey = cv2.cvtColor(shrink(image, fitted((image.shape[1], image.shape[0]), PREVIEW_PX)), cv2.COLOR_BGR2GRAY)
    return float(cv2.Laplacian(grey, cv2.CV_32F).std())
