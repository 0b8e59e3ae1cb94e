"""A few whole pictures, or a few seconds, from any source: for calibrating and for advice."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from tiddlycam.capture.camera import is_live, open_camera
from tiddlycam.capture.container import NotAVideo
from tiddlycam.capture.live import SLOW_TO_OPEN
from tiddlycam.capture.recording import Recording
from tiddlycam.capture.sample import CameraSample, facts_of
from tiddlycam.capture.usb import ArrayFrame
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Frame, Image, whole

_POLL_SECONDS = 0.2
_OPENING_SECONDS = 150.0  # three tries at a camera that is slow to open


def snapshots(source: str, count: int = 1) -> list[Image]:
    """Up to `count` successive frames from the start of a video or from a camera; a picture gives just itself."""
    pictures: list[Image] = []

    def take(frame: Frame) -> bool:
        pictures.append(whole(frame))
        return len(pictures) >= count

    _feed(source, take)
    return pictures


def take_sample(source: str | None) -> CameraSample:
    """From the start of a video, or from a camera; by default, the one plugged in."""
    sample = CameraSample()
    sample.facts = _feed(source, sample.take)
    return sample


def _feed(source: str | None, take: Callable[[Frame], bool]) -> dict[str, Any]:
    """Shows frames to `take` until it has enough or they stop, and at least one. Gives the source's facts."""
    if source is None or is_live(source):
        return _feed_from_camera(source, take)
    from tiddlycam.capture.picture import NotAPicture, read_picture  # its decoders are 10 MB that `score` can spare

    try:
        picture = read_picture(Path(source))
    except NotAPicture:
        pass
    else:
        take(ArrayFrame(picture))
        return {"kind": "picture"}
    try:
        with Recording([Path(source)]) as recording:
            any(map(take, recording))
    except NotAVideo:
        raise Refusal(f"{source} is not a JPEG, PNG, WebP or HEIC picture, nor a video.") from None
    return {"kind": "video"}


def _feed_from_camera(source: str | None, take: Callable[[Frame], bool]) -> dict[str, Any]:
    begun = False
    with closing(open_camera(source)) as camera:
        while True:
            if (frame := camera.read(_POLL_SECONDS)) is not None:
                begun = True
                if take(frame):
                    break
            elif (trouble := camera.trouble) and (trouble != SLOW_TO_OPEN or camera.now() > _OPENING_SECONDS):
                if begun:
                    break
                raise Refusal(trouble)
        return facts_of(camera)
