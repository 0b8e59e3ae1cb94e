"""A phone's browser as the camera. Its frames arrive encoded, in bursts, and timed by another clock."""

from __future__ import annotations

import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import av

from tiddlycam.capture.decoded import Coding, DecodedFrame
from tiddlycam.capture.phone_batch import LONGEST_SIDE, Batch
from tiddlycam.model.coded_frame import CodedFrame, CodedStream
from tiddlycam.model.frame import Frame

AWAITED = "Waiting for a phone to be the camera. Its code is under Set-up."
SILENT = "The camera phone has stopped sending. Unlock it, and check that its page is open and it is on the Wi-Fi."
UNREADABLE = "The camera phone's video cannot be read. Reload its page, or try another browser."
SLOW_LINK = "The camera phone's Wi-Fi is slow, so calls may be late. Move nearer the router."
LOW_BATTERY = "The camera phone's battery is low. Plug it in."

_LONGEST_SILENCE = 3.0  # seconds without a frame, before the players are told
_LONGEST_IN_FLIGHT = 2.0  # seconds for which the timeline waits for a frame that is on its way
_MOST_BEHIND = 20.0  # seconds for which it waits for a referee that is busy
_WAITING_PER_SKIP = 10  # frames; for each so many that are waiting, one more is decoded but not shown
_LONGEST_STEP = 0.45  # seconds between the frames that are shown meanwhile
_FAR_BEHIND = 150  # frames; with more waiting, decoding starts again at the next key frame
_MOST_UNSAVED = 300  # frames
_CLOCK_BATCHES = 100  # the quickest of this many sets the phone's clock against ours
_LOW_CHARGE = 0.2  # of a full charge
_SHORTEST_STEP = 0.001  # seconds, at least, between frames


class PhoneCamera:
    """Any thread may `receive`. The one that reads does the decoding, so only encoded frames ever wait."""

    ended = False

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.settlings = 0  # how many times the phone has been asked to choose its focus and exposure afresh
        self._clock = clock
        self._began = clock()
        self._changed = threading.Condition()
        self._waiting: deque[CodedFrame] = deque()
        self._unsaved: deque[CodedFrame] = deque(maxlen=_MOST_UNSAVED)
        self._delays: deque[float] = deque(maxlen=_CLOCK_BATCHES)
        self._last: CodedFrame | None = None
        self._warnings: tuple[str, ...] = ()
        self._decoder: _Decoder | None = None
        self._counts: Counter[str] = Counter(frames=0, dropped=0, bytes=0)
        self._told = 0.0
        self._heard: float | None = None
        self._shown: float | None = None

    def receive(self, batch: Batch) -> bool:
        """Whether a key frame is wanted, because frames have gone missing."""
        with self._changed:
            arrived, wanted = self._clock() - self._began, False
            if batch.frames and (self._last is None or self._last.stream != batch.frames[0].stream):
                self._delays.clear()
            self._delays.append(arrived - batch.sent)
            for frame in batch.frames:
                if self._last and self._last.stream == frame.stream and frame.number <= self._last.number:
                    continue  # a request that the phone gave up on has come after all
                if not (wanted := not frame.can_follow(self._last)):
                    self._take(frame, arrived)
            low = batch.battery is not None and batch.battery <= _LOW_CHARGE
            self._warnings = (SLOW_LINK,) * batch.slow_link + (LOW_BATTERY,) * low
            self._changed.notify_all()
            return wanted

    def _take(self, frame: CodedFrame, arrived: float) -> None:
        earliest = self._last.t + _SHORTEST_STEP if self._last else 0.0
        self._last = replace(frame, t=max(min(frame.t + min(self._delays), arrived), earliest))
        if len(self._waiting) >= _FAR_BEHIND * (1 if frame.key else 2):
            self._counts["dropped"] += len(self._waiting)
            self._waiting.clear()
        self._waiting.append(self._last)
        self._unsaved.append(self._last)
        self._counts.update(frames=1, bytes=len(frame.data))
        if self._heard is None or arrived - self._heard > _LONGEST_SILENCE:
            self._shown = arrived  # the decoder is not to blame for the silence
        self._heard = arrived

    def read(self, timeout: float) -> Frame | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, timeout):
                return None
            due = [self._waiting.popleft()]
            while (
                len(due) <= len(self._waiting) // _WAITING_PER_SKIP and self._waiting[0].t - self._told < _LONGEST_STEP
            ):
                due.append(self._waiting.popleft())
            self._counts["dropped"] += len(due) - 1
        picture = None
        for coded in due:
            if self._decoder is None or self._decoder.stream != coded.stream:
                self._decoder = _Decoder(coded.stream)
            picture = self._decoder.decode(coded) or picture
        if picture is not None:
            with self._changed:
                picture.t = self._told = max(picture.t, self._told)
                self._shown = self._clock() - self._began
        return picture

    def take_film(self) -> list[CodedFrame]:
        """Every frame since the last call, shown or not, to be saved as it came."""
        with self._changed:
            return [self._unsaved.popleft() for _ in range(len(self._unsaved))]

    def now(self) -> float:
        """The time of the last frame shown, unless the next is overdue: it must not overtake frames yet to be shown."""
        with self._changed:
            self._told = max(
                self._told, self._clock() - self._began - (_MOST_BEHIND if self._waiting else _LONGEST_IN_FLIGHT)
            )
            return self._told

    @property
    def trouble(self) -> str | None:
        heard, shown = self._heard, self._shown
        if heard is None or shown is None:
            return AWAITED
        if self._clock() - self._began - heard > _LONGEST_SILENCE:
            return SILENT
        return UNREADABLE if heard - shown > _LONGEST_SILENCE and self._decoder and self._decoder.failing else None

    @property
    def warnings(self) -> tuple[str, ...]:
        """For the scoreboard, since nobody can see the screen of a phone that is filming."""
        return () if self.trouble else self._warnings

    def facts(self) -> dict[str, Any]:
        stream = self._last and self._last.stream
        return {"kind": "phone", "codec": stream and stream.codec, "size": stream and stream.size, **self._counts}

    def settle(self) -> None:
        self.settlings += 1

    def close(self) -> None:
        """The phone learns of it from the answer to its next batch."""


class _Decoder:
    def __init__(self, stream: CodedStream) -> None:
        self.stream = stream
        self.failing = False
        self._codec: Any = av.CodecContext.create(stream.codec, "r")
        self._codec.options = {"flags": "low_delay", "max_pixels": str(LONGEST_SIDE**2)}
        self._codec.thread_type = "SLICE"  # a thread for each frame would hold frames back
        self._coding: Coding | None = None
        self._last: CodedFrame | None = None

    def decode(self, coded: CodedFrame) -> DecodedFrame | None:
        """Nothing after a damaged or missing frame, until the next key frame."""
        if not coded.can_follow(self._last):
            return None
        try:
            pictures = [each for each in self._codec.decode(av.Packet(coded.data)) if not each.is_corrupt]
        except av.FFmpegError:
            pictures = []
        self.failing = not pictures
        self._last = coded if pictures else None
        if not pictures:
            return None
        self._coding = self._coding or Coding.of(pictures[-1], self._codec)
        return DecodedFrame(coded.t, pictures[-1], self._coding)
