"""A table in play: one thread takes frames, ticks and commands in turn, and is the log's only writer."""

from __future__ import annotations

import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace

from tiddlycam.capture.camera import Camera
from tiddlycam.model.advice import Advice
from tiddlycam.model.commands import Command, NewMatch, Recalibrate
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Box, Frame, Image, whole
from tiddlycam.model.settings import Settings
from tiddlycam.record.library import Library
from tiddlycam.record.video import VideoWriter, prune
from tiddlycam.session.evening import close_match, new_match, open_match
from tiddlycam.session.session import Session
from tiddlycam.session.status import Status
from tiddlycam.vision.advice import advise

_TICK = 0.05  # seconds to wait for a frame before looking at the clock and the commands
_VIEW_EVERY, _PRUNE_EVERY, _RETRY_EVERY = 0.25, 60.0, 3.0
_KEEP_FREE_BYTES = 1 << 30
_ANSWER_WITHIN = 20.0
_ADVICE_FRAMES = 4


@dataclass(frozen=True)
class _Shifted:
    """A frame on the match's timeline, which outlasts any one run of the camera."""

    frame: Frame
    t: float

    @property
    def size(self) -> tuple[int, int]:
        return self.frame.size

    def small(self) -> Image:
        return self.frame.small()

    def preview(self) -> Image:
        return self.frame.preview()

    def crop(self, box: Box) -> Image:
        return self.frame.crop(box)


class LiveTable:
    def __init__(
        self,
        camera: Camera,
        library: Library,
        choose: Callable[[Settings], Settings] = lambda settings: settings,
        listener: Callable[[Status, float], None] = lambda status, now: None,
    ) -> None:
        """`choose` may alter the settings last used. `listener` hears of each status once it is on disk."""
        self._camera, self._library, self._listener = camera, library, listener
        self._log, self._offset, table = open_match(library, choose)
        self._session = Session(self._log, table)
        self._video = VideoWriter(self._log.folder / "video")
        self._commands: queue.SimpleQueue[tuple[Command, int | None, Future[None]]] = queue.SimpleQueue()
        self._wanted: queue.SimpleQueue[Future[Image]] = queue.SimpleQueue()
        self._view: tuple[Image, tuple[int, int]] | None = None
        self._viewed = self._pruned = self._failed = -float("inf")
        self._fault: str | None = None
        self.ended = threading.Event()  # set when a file has played to its end
        self.status = Status(self._log.id, self._session.scorer.record)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="session", daemon=True)
        self._thread.start()

    def now(self) -> float:
        return self._camera.now() + self._offset

    def submit(self, command: Command, seen: int | None = None) -> None:
        done: Future[None] = Future()
        self._commands.put((command, seen, done))
        try:
            done.result(_ANSWER_WITHIN)
        except TimeoutError:
            if not done.cancel():
                return done.result()
            raise Refusal("The referee is busy, and nothing was changed. Try again.") from None

    def view(self) -> tuple[Image, tuple[int, int]] | None:
        return self._view

    def advice(self) -> list[Advice]:
        pictures: list[Future[Image]] = [Future() for _ in range(_ADVICE_FRAMES)]
        for picture in pictures:
            self._wanted.put(picture)
        try:
            return advise([picture.result(_ANSWER_WITHIN / 2) for picture in pictures], self.status.table)
        except TimeoutError:
            for picture in pictures:
                picture.cancel()
            return [Advice("camera", False, self._camera.trouble or "The camera is giving no pictures.")]

    def close(self) -> None:
        self._stop.set()
        self._thread.join(_ANSWER_WITHIN)
        self._video.close()
        close_match(self._library, self._log, self.now())

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                self._turn()
            except Refusal as refusal:
                self._fault, self._failed = str(refusal), self.now()
            except Exception:
                logging.getLogger(__name__).exception("The referee failed, and is starting again from the log")
                self._fault, self._failed = "The referee failed, and is starting again from the last call.", self.now()
            if self._fault:
                self.status = replace(self.status, troubles=(self._fault,))
                self._stop.wait(_TICK)
            self._listener(self.status, self.now())

    def _turn(self) -> None:
        frame = self._camera.read(_TICK)
        if self._fault:
            if self.now() - self._failed < _RETRY_EVERY and not self._camera.ended:
                return
            # What the referee had in mind may not have reached the disk, so only the log is trusted.
            prune(self._library.root, _KEEP_FREE_BYTES)
            self._session, self._fault = Session(self._log, self._session.watcher.table), None
        if frame:
            self._watch(_Shifted(frame, frame.t + self._offset))
        elif not self._camera.ended:
            self._session.scorer.tick(self.now())
        elif self.ended.is_set():
            self._stop.wait(_TICK)
        else:
            self._session.finish()
            self._publish()
            self.ended.set()
        self._publish()
        while not self._commands.empty():
            self._obey(*self._commands.get())

    def _watch(self, frame: Frame) -> None:
        self._session.watch(frame)
        self._publish()
        recording = self.status.record.settings.record_video and self._video.wants(frame.t)
        if recording or frame.t - self._viewed >= _VIEW_EVERY:
            self._view, self._viewed = (frame.preview(), frame.size), frame.t
            if recording:
                self._video.add(frame.t, self._view[0])
        if not self._wanted.empty() and (wanted := self._wanted.get()).set_running_or_notify_cancel():
            wanted.set_result(whole(frame))
        if frame.t - self._pruned >= _PRUNE_EVERY:
            self._pruned = frame.t
            prune(self._library.root, _KEEP_FREE_BYTES)

    def _obey(self, command: Command, seen: int | None, done: Future[None]) -> None:
        if not done.set_running_or_notify_cancel():
            return
        try:
            if isinstance(command, NewMatch):
                self._begin_match()
            elif isinstance(command, Recalibrate):
                self._camera.settle()
                self._session.watcher.relearn(command.corners_px)
            else:
                self._session.scorer.obey(command, self.now(), seen)
            self._publish()
        except Exception as fault:
            done.set_exception(fault)
        else:
            done.set_result(None)

    def _begin_match(self) -> None:
        log = new_match(self._library, self.status.record.settings)
        self._video.close()
        close_match(self._library, self._log, self.now(), for_good=True)
        self._log, self._offset = log, -self._camera.now()
        self._session = Session(log, self._session.watcher.table)
        self._video = VideoWriter(log.folder / "video")
        self._viewed = self._pruned = -float("inf")

    def _publish(self) -> None:
        scorer, watcher, old = self._session.scorer, self._session.watcher, self.status
        troubles = (self._camera.trouble or watcher.trouble, self._video.trouble)
        new = Status(
            self._log.id,
            scorer.record,
            scorer.phase,
            watcher.table,
            scorer.places,
            scorer.put_back,
            scorer.nominated,
            watcher.lining_up(self.now()) and not self._camera.trouble and not self._camera.ended,
            tuple(filter(None, troubles)),
            self._session.lost,
        )
        if new.record is not old.record or new != old:
            self.status = new
