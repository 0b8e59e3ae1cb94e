"""Keeps a camera running. Its driver is only ever called from a thread that can be left behind if it hangs."""

from __future__ import annotations

import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tiddlycam.capture.device import Device
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Box, Frame, Image

_log = logging.getLogger(__name__)

SLOW_TO_OPEN = "The camera is slow to open; still trying."
_STALLED = "The camera has stopped sending pictures; check its cable while it is reopened."
_STUCK = "The camera is stuck; unplug it and plug it in again, or restart the computer."
_MOST_LEFT_BEHIND = 8  # threads
_MOST_DOUBLINGS = 4  # of the time allowed for opening
_GUARD_ROUNDS = 10  # in the time that counts as a stall


@dataclass(frozen=True)
class Timeouts:
    """Seconds."""

    warn: float = 2.0  # without an answer from the driver, before the players are told
    settling: float = 40.0  # the same for a driver that answers, but has no frame worth showing
    stall: float = 6.0  # inside one call to the driver, before it is left behind
    opening: float = 20.0  # the same until its first answer; doubled each time that it runs out
    retry: float = 2.0  # between tries at opening


@dataclass
class _Reader:
    """One thread's turn with the camera."""

    deadline: float
    opening: bool = True
    dismissed: threading.Event = field(default_factory=threading.Event)
    finished: threading.Event = field(default_factory=threading.Event)


@dataclass
class _StampedFrame:
    t: float
    source: Frame
    returns: list[Frame]  # where its device collects it from

    @property
    def size(self) -> tuple[int, int]:
        return self.source.size

    def small(self) -> Image:
        return self.source.small()

    def preview(self) -> Image:
        return self.source.preview()

    def crop(self, box: Box) -> Image:
        return self.source.crop(box)

    def give_back(self) -> None:
        self.returns.append(self.source)


class LiveCamera:
    """Gives frames in order. If more are waiting than the device's backlog, the oldest is dropped."""

    ended = False

    def __init__(self, open_device: Callable[[], Device], timeouts: Timeouts | None = None) -> None:
        self._open_device = open_device
        self._timeouts = timeouts or Timeouts()
        self._began = time.monotonic()
        self._changed = threading.Condition()
        self._waiting: deque[_StampedFrame] = deque()
        self._device_facts: Callable[[], dict[str, Any]] = dict
        self._counts: Counter[str] = Counter(frames=0, dropped=0, openings=0)
        self._doublings = 0
        self._lent: _StampedFrame | None = None
        self._told = 0.0
        self._last_frame = self._began
        self._last_answer: float | None = None
        self._failure: str | None = None
        self._unsettled = threading.Event()
        self._closed = threading.Event()
        self._reader = self._start_reader()
        threading.Thread(target=self._guard, name="camera guard", daemon=True).start()

    @property
    def trouble(self) -> str | None:
        now = time.monotonic()
        silent = self._last_answer is not None and now - self._last_answer > self._timeouts.warn
        return self._failure or (_STALLED if silent or now - self._last_frame > self._timeouts.settling else None)

    def facts(self) -> dict[str, Any]:
        """For a developer: the device's own, and how many frames it has given and how many of those were dropped."""
        return self._device_facts() | dict(self._counts)

    def now(self) -> float:
        self._told = time.monotonic() - self._began
        return self._told

    def read(self, timeout: float) -> Frame | None:
        with self._changed:
            if self._lent is not None:
                self._lent.give_back()
                self._lent = None
            self._changed.wait_for(lambda: self._waiting or self._closed.is_set(), timeout)
            if self._waiting:
                self._lent = self._waiting.popleft()
                self._lent.t = max(self._lent.t, self._told)  # time never runs back for a caller who also asks now()
            return self._lent

    def settle(self) -> None:
        with self._changed:
            self._unsettled.set()
            while self._waiting:  # the table is about to be learnt, and not from these
                self._waiting.pop().give_back()

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._reader.dismissed.set()
            self._waiting.clear()
            self._changed.notify_all()
        self._reader.finished.wait(self._timeouts.warn)

    def _opened_by(self) -> float:
        return time.monotonic() + self._timeouts.opening * float(2**self._doublings)

    def _start_reader(self) -> _Reader:
        reader = _Reader(self._opened_by())
        threading.Thread(target=self._keep_reading, args=(reader,), name="camera", daemon=True).start()
        return reader

    def _guard(self) -> None:
        left_behind: list[_Reader] = []
        while not self._closed.wait(self._timeouts.stall / _GUARD_ROUNDS):
            with self._changed:
                if self._closed.is_set() or time.monotonic() < self._reader.deadline:
                    continue
                left_behind = [reader for reader in left_behind if not reader.finished.is_set()]
                if len(left_behind) >= _MOST_LEFT_BEHIND:
                    self._failure = _STUCK
                    continue
                self._failure = SLOW_TO_OPEN if self._reader.opening else _STALLED
                self._doublings = min(self._doublings + self._reader.opening, _MOST_DOUBLINGS)
                self._reader.dismissed.set()
                left_behind.append(self._reader)
                self._reader = self._start_reader()

    def _keep_reading(self, reader: _Reader) -> None:
        while not reader.dismissed.is_set():
            try:
                self._read_until_failure(reader)
            except Exception as error:  # drivers raise anything, and the cure is always to reopen
                self._report(reader, error)
            reader.deadline, reader.opening = self._opened_by() + self._timeouts.retry, True
            reader.dismissed.wait(self._timeouts.retry)
        reader.finished.set()

    def _read_until_failure(self, reader: _Reader) -> None:
        device = self._open_device()
        returns: list[Frame] = []
        try:
            self._device_facts = device.facts
            self._counts["openings"] += 1
            while not reader.dismissed.is_set():
                while returns:
                    device.release(returns.pop())
                if self._unsettled.is_set():
                    self._unsettled.clear()
                    device.settle()
                frame = device.grab()
                self._last_answer = time.monotonic()
                reader.deadline, reader.opening = self._last_answer + self._timeouts.stall, False
                if frame is not None:
                    self._offer(reader, frame, returns, device.backlog)
        except Exception as error:
            self._report(reader, error)  # before closing, which may hang
        finally:
            reader.deadline, reader.opening = time.monotonic() + self._timeouts.stall, False
            device.close()

    def _offer(self, reader: _Reader, frame: Frame, returns: list[Frame], backlog: int) -> None:
        with self._changed:
            if reader.dismissed.is_set():
                return
            self._counts["frames"] += 1
            while len(self._waiting) >= backlog:
                self._waiting.popleft().give_back()
                self._counts["dropped"] += 1
            self._last_frame, self._failure = time.monotonic(), None
            self._waiting.append(_StampedFrame(self._last_frame - self._began, frame, returns))
            self._changed.notify_all()

    def _report(self, reader: _Reader, error: Exception) -> None:
        sentence = str(error) if isinstance(error, Refusal) else _STALLED
        if not reader.dismissed.is_set() and sentence != self._failure:
            _log.info("The camera failed: %r", error)
            self._failure = sentence
