"""A linked table. It only watches the session and gives it commands, so the referee never waits for the hub."""

from __future__ import annotations

import logging
import math
import queue
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tiddlycam.link.bookings import booked_in, result_of, settings_for, welcome
from tiddlycam.link.code import JoinCode
from tiddlycam.link.differences import Difference, agreeing, counted, differences
from tiddlycam.link.event_memory import BookedGame, EventMemory, read_memory, write_memory
from tiddlycam.link.hub_client import HubClient, News
from tiddlycam.link.joining import ask_to_join
from tiddlycam.link.messages import (
    LARGEST_MESSAGE,
    Booking,
    Counted,
    Login,
    Presence,
    Receipt,
    Schedule,
    encode,
)
from tiddlycam.model.commands import Configure, NewMatch
from tiddlycam.model.errors import Conflict, Refusal
from tiddlycam.record.formats import match_file
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import MatchRecord, read_match
from tiddlycam.session.rulings import rule
from tiddlycam.session.status import Live, Phase, Status

_POLL_SECONDS = 0.1  # seconds, as are the rest
_RESULT_SHOWN = 30.0  # before a table with no camera goes on to its next game
_JUST_BEGUN = 60.0  # for which a game with no shot in it is taken to be the one that is due
_REPEAT = {"result": 2.0, "match": 20.0, "board": 5.0, "presence": math.inf}
_BOARD_GAP_SECONDS = 0.5
_REREAD_SECONDS = 10.0  # closed matches, which may be corrected in review
_MATCHES_REREAD = 12  # the latest this many of them
_GAMES_REMEMBERED = 200  # games
_REPLACED = (
    "Another table has joined with this one's code, so nothing played here counts. Ask the organiser for a code."
)


@dataclass(frozen=True)
class LinkState:
    """What the table's pages show."""

    table: int
    title: str
    in_touch: bool
    trouble: str | None
    unsent: int  # results that the hub has not acknowledged
    playing: Booking | None
    waiting: Booking | None  # due, and not yet set up
    in_play: bool  # some game is in progress
    differences: list[Difference]


class TableLink:
    def __init__(self, live: Live, library: Library, board: Callable[[Status], bytes]) -> None:
        """`board` gives the scoreboard as the hub's big screen reads it."""
        self._live, self._library, self._board = live, library, board
        self._memory = read_memory(library.root)
        self._saved = encode(self._memory)
        self._client: HubClient | None = None
        self._news: queue.SimpleQueue[News] = queue.SimpleQueue()
        self._said: dict[str, tuple[object, float]] = {}  # by subject, what was last sent and when
        self._seen: tuple[Status | None, float] = (None, 0.0)  # and when its record last changed
        self._reread = -math.inf
        self._trouble: str | None = None
        self._lock, self._closed = threading.RLock(), False
        self._connect()
        self._thread = threading.Thread(target=self._run, name="link", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        self._thread.join()
        self._disconnect()

    @property
    def state(self) -> LinkState | None:
        with self._lock:
            memory, client, booked = self._memory, self._client, self._booked(status := self._live.status)
            if not (client and memory.login):
                return None
            is_taken = booked and status.record.games and not self._is_begun(booked, status)  # by other players
            playing = (
                booked.booking if booked and not booked.is_played and not is_taken and not memory.is_replaced else None
            )
            return LinkState(
                memory.login.table,
                memory.schedule.title,
                client.in_touch,
                _REPLACED if memory.is_replaced else self._trouble or client.trouble,
                len(memory.unsent),
                playing,
                None if playing else memory.due,
                status.record.in_progress is not None,
                differences(memory),
            )

    def join(self, typed: str) -> None:
        code = JoinCode.read(typed)
        try:
            login = ask_to_join(code, self._memory.device)
        except Refusal:
            if str(code) == self._memory.code and not self._memory.is_replaced:
                return  # as with `live --join` before the hub is up: it goes on asking
            raise
        with self._lock:
            old = self._memory.login
            if old is None or (old.hub, old.table) != (login.hub, login.table):
                if old and self._memory.code and self._memory.unsent:
                    raise Refusal(
                        f"Table {old.table}'s last result has not reached its hub. Wait, or leave that event."
                    )
                self._memory = EventMemory(device=self._memory.device)
            self._disconnect()
            self._memory.code, self._memory.login = str(code), login
            self._memory.schedule = replace(self._memory.schedule, holder=None)
            self._save()
            self._connect()

    def leave(self) -> None:
        """Results that have not been sent are kept, in case the table joins again."""
        with self._lock:
            self._disconnect()
            self._memory.code = None
            self._save()

    def take_up(self) -> None:
        """Sets up the game that is due now. One that is in progress is taken to be it."""
        with self._lock:
            self._read_results(status := self._live.status)
            if (due := self._memory.due) is None:
                raise Refusal("The draw has no game for this table yet.")
            self._set_up(due, status)

    def take_hubs_score(self, match: str, shown: str | None) -> None:
        """Corrects this table's match to the hub's score, if that is still the one that was `shown`."""
        with self._lock:
            for game, word in counted(self._memory):
                if (game.match, word.score) == (match, shown) and word.differs:
                    if not self._agree(game, word):
                        raise Refusal("That game is no longer in this table's matches.")
                    return
        raise Conflict("The result has changed since. Look again.")

    def _agree(self, game: BookedGame, word: Counted) -> bool:
        status = self._live.status
        record = status.record if game.match == status.match else self._closed_match(game.match)
        if not record or not (ruling := agreeing(record, game, word)):
            return False
        if record.head != game.head:
            raise Conflict("The game has just been changed here. Look again.")
        if game.match == status.match:
            self._live.submit(ruling, record.head)
        else:
            with self._library.open(game.match) as log:
                rule(log, ruling, record.head)
        self._reread = -math.inf
        self._read_results(self._live.status)
        return True

    def _follow_hub(self) -> None:
        """Takes a score that the organiser has insisted on, and confirms one that was confirmed there."""
        for game, word in counted(self._memory):
            if word.settled or not (word.differs or game.agreed):
                with suppress(Refusal):  # the difference goes on showing, and this is tried again
                    self._agree(game, word)
                    game.agreed = not word.differs

    def _connect(self) -> None:
        if (memory := self._memory).code and memory.login:
            self._client = HubClient(JoinCode.read(memory.code), memory.login, memory.device, self._news.put)

    def _disconnect(self) -> None:
        if self._client:
            self._client.close()
        self._client, self._news = None, queue.SimpleQueue()

    def _run(self) -> None:
        while not self._closed:
            news: list[News] = []
            with suppress(queue.Empty):
                news.append(self._news.get(timeout=_POLL_SECONDS))
            try:
                with self._lock:
                    if self._client:
                        self._turn(self._client, news)
                self._trouble = None
            except Conflict:
                continue  # the players got there first
            except Exception as fault:
                if not isinstance(fault, Refusal) and self._trouble is None:
                    logging.getLogger(__name__).exception("The link failed, and will try again")
                self._trouble = str(fault)
                time.sleep(_REPEAT["result"])

    def _turn(self, client: HubClient, news: list[News]) -> None:
        for each in news:
            self._hear(each)
        status = self._live.status
        if self._read_results(status) or news:
            self._follow_hub()
            self._save()
        if self._memory.is_replaced:
            return
        if client.in_touch:
            self._report(client, status)
        due, booked = self._memory.due, self._booked(status)
        if due and self._is_ready_for(due, status):
            self._set_up(due, status)
        elif not due and booked and not booked.result and not status.record.games:
            self._memory.games.remove(booked)  # its score was typed at the hub, or it has left the draw
            self._save()

    def _hear(self, news: News) -> None:
        match news:
            case None:
                self._said.clear()
            case Login():
                self._memory.login = news
            case Schedule():
                self._memory.reschedule(news)
                self._memory.resend_lost()
                self._said.pop("presence", None)  # the hub ignored it if the code was another's until now
            case Receipt():
                for game in self._memory.games:
                    if game.result and (game.match, game.result.seq) == (news.match, news.seq):
                        game.received, game.filed = True, game.filed or news.file

    def _read_results(self, status: Status) -> bool:
        """Whether it looked at anything."""
        (before, _), now = self._seen, time.monotonic()
        changed = before is None or before.record is not status.record
        if changed:
            self._seen = status, now
        reread = now - self._reread > _REREAD_SECONDS or (before is not None and before.match != status.match)
        if reread:
            self._reread = now
        for game in self._memory.followed[-_MATCHES_REREAD:] if changed or reread else ():
            record = status.record if game.match == status.match else self._closed_match(game.match) if reread else None
            if record and record.head != game.head:
                game.head, result = record.head, result_of(record, game)
                if result != game.result:
                    game.result, game.received, game.filed = result, False, False
                    self._memory.reschedule(self._memory.schedule)
        return changed or reread

    def _closed_match(self, match: str) -> MatchRecord | None:
        """A result stands if its match is deleted."""
        with suppress(Refusal), self._library.open(match) as log:
            return read_match(log)
        return None

    def _report(self, client: HubClient, status: Status) -> None:
        booked = self._booked(status)
        playing = booked.booking.key[:2] if booked and self._is_begun(booked, status) else None
        presence = Presence(True, playing, self._memory.device)
        if self._is_time_for("presence", presence):
            client.send("presence", encode(presence), retain=True)
        # One at a time, so that the hub hears of a game's results in the order in which they came about.
        if (unsent := self._memory.unsent) and (result := unsent[0].result) and self._is_time_for("result", result):
            client.send("result", encode(replace(result, device=self._memory.device)))
        is_soon = time.monotonic() - self._said.get("board", (None, -math.inf))[1] < _BOARD_GAP_SECONDS
        if not is_soon and self._is_time_for("board", status):
            client.send("board", self._board(status), retain=True)
        unfiled = next((game for game in self._memory.games if game.is_played and not game.filed), None)
        if not unsent and unfiled and unfiled.result and self._is_time_for("match", unfiled.result):
            if data := self._packed(unfiled.match):
                client.send(f"match/{unfiled.match}/{unfiled.result.seq}", data)
            else:
                unfiled.filed = True

    def _is_time_for(self, subject: str, value: object) -> bool:
        said, when = self._said.get(subject, (None, -math.inf))
        if (said is value or said == value) and time.monotonic() - when < _REPEAT[subject]:
            return False
        self._said[subject] = value, time.monotonic()
        return True

    def _packed(self, match: str) -> bytes | None:
        """None for a match that has been deleted, or is too large to send."""
        if match not in self._library.ids():
            return None
        with tempfile.TemporaryDirectory() as scratch, self._library.open(match) as log:
            match_file.save(log, path := Path(scratch) / f"match{match_file.SUFFIX}", video=False)
            return path.read_bytes() if path.stat().st_size <= LARGEST_MESSAGE else None

    def _booked(self, status: Status) -> BookedGame | None:
        return next((game for game in reversed(self._memory.games) if game.match == status.match), None)

    def _is_begun(self, booked: BookedGame, status: Status) -> bool:
        return booked_in(status.record, booked) is not None

    def _is_ready_for(self, due: Booking, status: Status) -> bool:
        record, booked = status.record, self._booked(status)
        if game := record.in_progress:
            return not booked and not game.shots and self._live.now() - game.steps[0].at < _JUST_BEGUN
        if not record.games or (booked and record.games[-1].number < booked.first):
            return not booked or booked.booking != due
        if record.games[-1].provisional and status.phase is not Phase.SQUIDGE_OFF:
            return False
        if status.blind:
            return time.monotonic() - self._seen[1] > _RESULT_SHOWN
        return status.phase in (Phase.READY, Phase.SQUIDGE_OFF)

    def _set_up(self, due: Booking, status: Status) -> None:
        record = status.record
        welcome(self._library.root, due)
        settings = settings_for(due, record.settings)
        is_spent = record.games and not record.in_progress
        self._live.submit(NewMatch(settings) if is_spent else Configure(settings, respelt=False), record.head)
        status = self._live.status
        first = status.record.in_progress.number if status.record.in_progress else status.record.next_number
        kept = [game for game in self._memory.games if game.result or game.match != status.match]
        self._memory.games = [*kept[-_GAMES_REMEMBERED:], BookedGame(due, status.match, first)]
        self._save()

    def _save(self) -> None:
        if (data := encode(self._memory)) != self._saved:
            write_memory(self._library.root, self._memory)
            self._saved = data
