"""A table's camera, which the players can change while it runs: the one attached, a phone, or none."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from tiddlycam.capture.camera import Camera
from tiddlycam.capture.live import LiveCamera
from tiddlycam.capture.no_camera import NoCamera
from tiddlycam.capture.phone import PhoneCamera
from tiddlycam.capture.phone_batch import Batch
from tiddlycam.capture.shifted import ShiftedFrame
from tiddlycam.model.coded_frame import CodedFrame
from tiddlycam.model.errors import Conflict
from tiddlycam.model.frame import Frame

Source = Literal["attached", "phone", "none"]

_MOST_DISMISSED = 100  # phones


@dataclass(frozen=True)
class BatchReceipt:
    """The answer to a phone's batch."""

    wants_key_frame: bool
    settlings: int  # when this changes, the phone chooses its focus and exposure afresh


class _InUse(NamedTuple):
    source: Source
    camera: Camera
    offset: float  # seconds from its timeline to ours


class CameraSwitch:
    """One timeline runs through every change. A phone that begins to send takes over."""

    ended = False

    def __init__(self, source: Source, open_attached: Callable[[], Camera]) -> None:
        self._open: dict[Source, Callable[[], Camera]] = {
            "attached": open_attached,
            "phone": PhoneCamera,
            "none": NoCamera,
        }
        self._in_use = _InUse(source, self._open[source](), 0.0)
        self._switching = threading.RLock()
        self._phone: str | None = None
        self._dismissed: deque[str] = deque(maxlen=_MOST_DISMISSED)

    @property
    def source(self) -> Source:
        return self._in_use.source

    def use(self, source: Source) -> None:
        with self._switching:
            old = self._in_use
            if source == old.source:
                return
            new = self._open[source]()
            self._in_use = _InUse(source, new, self.now() - new.now())
            self._change_phone(None)
        old.camera.close()

    def receive(self, batch: Batch) -> BatchReceipt:
        with self._switching:
            if batch.phone in self._dismissed:
                raise Conflict("The table is using another camera now.")
            self.use("phone")
            self._change_phone(batch.phone)
            camera = self._in_use.camera
            assert isinstance(camera, PhoneCamera)
            return BatchReceipt(camera.receive(batch), camera.settlings)

    def _change_phone(self, phone: str | None) -> None:
        if self._phone not in (None, phone):
            self._dismissed.append(str(self._phone))
        self._phone = phone

    def take_film(self) -> list[CodedFrame] | None:
        """None, unless the camera encodes its own video."""
        _, camera, offset = self._in_use
        if not isinstance(camera, PhoneCamera):
            return None
        return [replace(frame, t=frame.t + offset) for frame in camera.take_film()]

    @property
    def warnings(self) -> tuple[str, ...]:
        camera = self._in_use.camera
        return camera.warnings if isinstance(camera, PhoneCamera) else ()

    def facts(self) -> dict[str, Any]:
        source, camera, _ = self._in_use
        return camera.facts() if isinstance(camera, LiveCamera | PhoneCamera) else {"kind": source}

    def read(self, timeout: float) -> Frame | None:
        in_use = self._in_use
        frame = in_use.camera.read(timeout)
        return ShiftedFrame(frame, frame.t + in_use.offset) if frame and in_use is self._in_use else None

    def now(self) -> float:
        _, camera, offset = self._in_use
        return camera.now() + offset

    @property
    def trouble(self) -> str | None:
        return self._in_use.camera.trouble

    def settle(self) -> None:
        self._in_use.camera.settle()

    def close(self) -> None:
        self._in_use.camera.close()
