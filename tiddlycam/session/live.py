"""A table in play: one thread takes frames, ticks and commands in turn, and is the log's only writer."""

from __future__ import annotations

import logging
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace

from tiddlycam.capture.camera import Camera
from tiddlycam.capture.no_camera import NoCamera
from tiddlycam.capture.shifted import ShiftedFrame
from tiddlycam.capture.switch import CameraSwitch
from tiddlycam.model.advice import Advice
from tiddlycam.model.commands import (
    Command,
    Configure,
    Declare,
    DiscardGame,
    GiveResult,
    NewMatch,
    Recalibrate,
    Recount,
    RuleByPhotograph,
    Undo,
)
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Frame, Image, whole
from tiddlycam.model.settings import Settings
from tiddlycam.model.table import recounted
from tiddlycam.record.library.in_play import IN_PLAY
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.roster import enrolled
from tiddlycam.record.library.table_memory import TableMemory
from tiddlycam.record.match.fold import MatchRecord, read_match
from tiddlycam.record.match.history import to_undo
from tiddlycam.record.match.log import Log
from tiddlycam.record.video.segments import VideoWriter, prune
from tiddlycam.rules import SetResult, Start, write_move
from tiddlycam.session.heap import trim_heap
from tiddlycam.session.match_in_play import close_match, new_match, open_match
from tiddlycam.session.rulings import check_seen, read_line
from tiddlycam.session.session import Session
from tiddlycam.session.settings_rulings import is_new_pairing
from tiddlycam.session.status import Phase, Status
from tiddlycam.vision.advice import advise

_TICK = 0.05  # seconds to wait for a frame before looking at the clock and the commands
_TICK_WHILE_FITTING = 0.01  # seconds; a call may be about to come
_VIEW_EVERY = 0.25  # seconds
_PRUNE_EVERY = 60.0  # seconds
_RETRY_EVERY = 3.0  # seconds
_REREAD_EVERY = 1.0  # seconds
_KEEP_FREE_BYTES = 1 << 30
_ANSWER_WITHIN = 20.0  # seconds
_ADVICE_FRAMES = 4


@dataclass(frozen=True)
class _Closed:
    """The match before the one in play."""

    id: str
    offset: float
    record: MatchRecord
    by_hand: bool  # and not because the winks were set out again


class LiveTable:
    def __init__(
        self,
        camera: Camera,
        library: Library,
        choose: Callable[[Settings], Settings] = lambda settings: settings,
        listener: Callable[[Status, float], None] = lambda status, now: None,
        switch: CameraSwitch | None = None,
    ) -> None:
        """`choose` may alter the settings last used. `listener` hears of each status once it is on disk.

        `switch` is the one behind `camera`, if the players can change that.
        """
        self._switch = switch
        self._camera, self._library, self._listener = camera, library, listener
        self._log, self._offset, table = open_match(library, choose)
        self._tables = TableMemory(library.root)
        self._session = Session(self._log, table, self._tables.tables)
        self._closed: _Closed | None = None
        self._had_picture = self._encodes_itself = False
        self._video = VideoWriter(self._log.folder / "video")
        self._commands: queue.SimpleQueue[tuple[Command | RuleByPhotograph, int | None, Future[None]]] = (
            queue.SimpleQueue()
        )
        self._wanted: queue.SimpleQueue[Future[Image]] = queue.SimpleQueue()
        self._view: tuple[Image, tuple[int, int]] | None = None
        self._viewed = self._pruned = self._failed = self._reread = -float("inf")
        self._fault: str | None = None
        self.ended = threading.Event()  # set when a file has played to its end
        self.status = Status(self._log.id, self._session.scorer.record)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="session", daemon=True)
        self._thread.start()

    def now(self) -> float:
        return self._camera.now() + self._offset

    def submit(self, command: Command | RuleByPhotograph, seen: int | None = None) -> None:
        done: Future[None] = Future()
        self._commands.put((command, seen, done))
        try:
            done.result(_ANSWER_WITHIN)
        except TimeoutError:
            if not done.cancel():
                return done.result()
            raise Refusal("The referee is busy, and nothing was changed. Try again.") from None

    def view(self) -> tuple[Image, tuple[int, int]] | None:
        return None if self._camera.trouble and not self._camera.ended else self._view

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
        record = self.status.record
        close_match(self._library, self._log, self.now())
        if record.games and not record.winners and not self._camera.ended:
            with suppress(OSError):  # an open-ended match goes on after a restart between two games
                (self._log.folder / IN_PLAY).touch()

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
        if self._fault:  # no frame is asked for meanwhile, so a file loses none
            if self.now() - self._failed < _RETRY_EVERY and not self._camera.ended:
                return
            # What the referee had in mind may not have reached the disk, so only the log is trusted.
            prune(self._library.root, _KEEP_FREE_BYTES)
            self._session, self._fault = Session(self._log, self._session.watcher.table, self._tables.tables), None
        self._follow_switch()
        was = self._session.scorer.phase
        if frame := self._camera.read(_TICK_WHILE_FITTING if self._session.watcher.fitting else _TICK):
            self._had_picture = True
            self._watch(ShiftedFrame(frame, frame.t + self._offset))
        elif not self._camera.ended:
            self._session.tick(self.now())
        elif self.ended.is_set():
            self._stop.wait(_TICK)
        else:
            self._session.finish()
            if self._camera.trouble:
                self._session.scorer.note(self.now(), self._camera.trouble)
            self._publish()
            self.ended.set()
        self._reread_closed()
        if self._is_next_match_due(was):
            self._begin_match(self._session.scorer.record.settings, by_hand=False)
        self._publish()
        while not self._commands.empty():
            self._obey(*self._commands.get())

    def _follow_switch(self) -> None:
        if self._had_picture and self._is_camera_off:  # put away on purpose, so the referee is not lost
            self._had_picture, self._view = False, None
            self._session = Session(self._log, None, self._tables.tables)
        film = self._switch.take_film() if self._switch else None
        self._encodes_itself = film is not None
        for coded in film if film and self.status.record.settings.record_video else ():
            self._video.add_coded(replace(coded, t=coded.t + self._offset))

    @property
    def _is_camera_off(self) -> bool:
        return self._switch.source == "none" if self._switch else isinstance(self._camera, NoCamera)

    def _watch(self, frame: Frame) -> None:
        self._session.watch(frame)
        self._publish()
        recording = self.status.record.settings.record_video and not self._encodes_itself and self._video.wants(frame.t)
        if recording or frame.t - self._viewed >= _VIEW_EVERY:
            self._view, self._viewed = (frame.preview(), frame.size), frame.t
            if recording:
                self._video.add(frame.t, self._view[0])
        if not self._wanted.empty() and (wanted := self._wanted.get()).set_running_or_notify_cancel():
            wanted.set_result(whole(frame))
        if frame.t - self._pruned >= _PRUNE_EVERY:
            self._pruned = frame.t
            prune(self._library.root, _KEEP_FREE_BYTES)
            trim_heap()

    def _reread_closed(self) -> None:
        """Its result stays on the scoreboard until the next game begins, and can be corrected meanwhile."""
        closed = self._closed
        if closed and not self.status.record.games and time.monotonic() - self._reread >= _REREAD_EVERY:
            self._reread = time.monotonic()
            with suppress(Refusal), self._library.open(closed.id) as log:
                self._closed = replace(closed, record=read_match(log, closed.record))

    def _is_next_match_due(self, was: Phase) -> bool:
        """The winks are set out after a match was decided. A provisional result is given until the squidge-off."""
        phase = self._session.scorer.phase
        if phase is was or phase not in (Phase.READY, Phase.SQUIDGE_OFF):
            return False
        record = self._session.scorer.record
        waits = phase is Phase.READY and any(game.provisional for game in record.games[-1:])
        return bool(record.winners) and not record.in_progress and not waits

    def _obey(self, command: Command | RuleByPhotograph, seen: int | None, done: Future[None]) -> None:
        if not done.set_running_or_notify_cancel():
            return
        try:
            try:
                self._carry_out(command, seen)
            finally:
                self._publish()
        except Exception as fault:
            done.set_exception(fault)
        else:
            done.set_result(None)

    def _carry_out(self, command: Command | RuleByPhotograph, seen: int | None) -> None:
        scorer, watcher = self._session.scorer, self._session.watcher
        record = scorer.record
        match command:
            case Recalibrate():
                self._camera.settle()
                watcher.relearn(command.corners_px)
            case Recount():
                if not scorer.between_games:
                    raise Refusal("The winks can be counted again between games.")
                self._session.use_set(recounted(watcher.table, command.counts))
            case NewMatch():
                check_seen(record, seen)
                self._begin_match(command.settings or record.settings)
            case Configure() if is_new_pairing(record, command):
                check_seen(record, seen)
                if begun := record.in_progress:
                    scorer.obey(DiscardGame(begun.number), self.now())
                self._begin_match(command.settings)
                if begun and begun.game.starter in command.settings.opening().variant.colours:
                    self._session.scorer.obey(Declare(write_move(Start(begun.game.starter))), self.now())
            case Declare() | GiveResult(game=None) if _is_game_too_many(record, command):
                check_seen(record, seen)
                self._begin_match(record.settings)
                try:
                    self._session.scorer.obey(command, self.now())
                except Refusal:
                    self._reopen()
                    raise
            case Undo(seq=None) if self._reopens:
                check_seen(record, seen)
                self._reopen()
            case _:
                scorer.obey(command, self.now(), seen)

    @property
    def _reopens(self) -> bool:
        record = self._session.scorer.record
        return bool(self._closed and self._closed.by_hand and not record.games and to_undo(record) is None)

    def _begin_match(self, settings: Settings, *, by_hand: bool = True) -> None:
        closed = _Closed(self._log.id, self._offset, self._session.scorer.record, by_hand)
        self._change_log(new_match(self._library, enrolled(self._library.root, settings)), -self._camera.now())
        self._closed = closed if closed.record.games else None

    def _reopen(self) -> None:
        closed, self._closed = self._closed, None
        assert closed
        log, empty = self._library.open(closed.id), self._log.id
        (log.folder / IN_PLAY).touch()
        self._change_log(log, closed.offset)
        if empty in self._library.ids():
            self._library.delete(empty)

    def _change_log(self, log: Log, offset: float) -> None:
        self._video.close()
        close_match(self._library, self._log, self.now(), for_good=True)
        self._log, self._offset = log, offset
        self._session = Session(log, self._session.watcher.table, self._tables.tables)
        self._video = VideoWriter(log.folder / "video")
        self._viewed = self._pruned = -float("inf")

    def _publish(self) -> None:
        scorer, watcher, camera, old = self._session.scorer, self._session.watcher, self._camera, self.status
        self._tables.keep(watcher.table)
        blind = bool(camera.trouble) or camera.ended or self._is_camera_off
        lost, phase = self._session.lost, scorer.phase
        if phase is Phase.READY and (lost or camera.trouble or watcher.table is None):
            phase = Phase.LOOKING
        warnings = self._switch.warnings if self._switch else ()
        troubles = (camera.trouble or (None if lost else watcher.trouble), *warnings, self._video.trouble)
        new = Status(
            match=self._log.id,
            record=scorer.record,
            phase=phase,
            table=watcher.table,
            places=scorer.places,
            put_back=scorer.put_back,
            nominated=scorer.nominated,
            lining_up=watcher.lining_up(self.now()) and not blind,
            troubles=tuple(filter(None, troubles)),
            lost=lost,
            searching=watcher.searching and watcher.table is not None,
            search_failed=watcher.search_failed,
            set_out=scorer.set_out,
            has_camera=self._had_picture or not blind,
            blind=blind,
            previous=self._closed.record if self._closed else None,
            previous_match=self._closed.id if self._closed else None,
            reopens=self._reopens,
        )
        if new.record is not old.record or new != old:
            self.status = new


def _is_game_too_many(record: MatchRecord, command: Declare | GiveResult) -> bool:
    """Whether the command begins a game after the match has been decided."""
    if record.in_progress or not record.winners:
        return False
    return isinstance(command, GiveResult) or isinstance(read_line(command.line), Start | SetResult)
