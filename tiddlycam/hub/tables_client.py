"""The hub's end of the link: schedules out; scoreboards, results and matches in."""

from __future__ import annotations

import logging
import math
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tiddlycam.hub.broker import FOLDER, BrokerAddress
from tiddlycam.hub.club_writer import ClubWriter
from tiddlycam.hub.code_holders import CodeHolders
from tiddlycam.hub.credentials import TABLES, Credentials
from tiddlycam.hub.entries import Filed
from tiddlycam.hub.schedules import opened, schedules
from tiddlycam.link.connection import Connection
from tiddlycam.link.messages import Login, Presence, Receipt, Schedule, TableResult, decode, encode
from tiddlycam.model.errors import Conflict, Refusal
from tiddlycam.record.formats import match_file
from tiddlycam.record.library.matches import Library
from tiddlycam.web.access import is_loopback

_LARGEST_BOARD = 100_000  # bytes
_DEBOUNCE_SECONDS = 0.05  # seconds, so that a burst of results makes one round of schedules
_POLL_SECONDS = 2.0  # seconds, for a rename that was made at a table in the same home
_ON_ITS_WAY = 10.0  # seconds from joining, in which a table counts as there before it is heard


@dataclass
class LinkedTable:
    presence: Presence = field(default_factory=lambda: Presence(False))
    board: Any = None  # its scoreboard, as `GET /api/live` gives it
    board_heard: float = 0.0
    schedule: Schedule | None = None  # as last sent


class TablesClient:
    def __init__(self, writer: ClubWriter, library: Library, credentials: Credentials, address: BrokerAddress) -> None:
        self._writer, self._library, self._credentials, self._address = writer, library, credentials, address
        self._topics = credentials.topics
        self._holders, self._joining = CodeHolders(library.root / FOLDER), threading.Lock()
        self._joined: dict[int, float] = {}  # when each table last did, until it is heard
        self.tables: dict[int, LinkedTable] = {}  # replaced rather than added to, so that any thread may read it
        self._due, self._closed = threading.Event(), False
        self._filing = ThreadPoolExecutor(1, "filing")  # a match takes far longer to store than a result
        self._waiting: set[tuple[int, str, int]] = set()
        self.connection = Connection(
            self._topics.hub_presence, [self._topics.from_table("+", "#")], self._connected, self._heard
        )
        writer.listener = self._due.set
        self._thread = threading.Thread(target=self._send_schedules, name="schedules", daemon=True)
        self._thread.start()
        self.connection.open(
            address.host, address.port, *(address.login or credentials.login(None)), tls=address.tls, key=address.key
        )

    def close(self) -> None:
        self._closed = True
        self._due.set()
        self._thread.join()
        self.connection.close()
        self._filing.shutdown(cancel_futures=True)

    @property
    def playing(self) -> list[tuple[int, int]]:
        return [table.presence.playing for table in self.tables.values() if table.presence.playing]

    def login(self, table: int, device: str | None, *, again: bool) -> Login:
        """A code passes to another device only when somebody types it there, and the one that had it has gone."""
        with self._joining:
            if self._holders.devices.get(table, device) != device:
                is_on_its_way = time.monotonic() - self._joined.get(table, -math.inf) < _ON_ITS_WAY
                if again or is_on_its_way or (table in self.tables and self.tables[table].presence.online):
                    raise Conflict(f"Another table is using table {table}'s code. Each table has a code of its own.")
            if device and self._holders.devices.get(table) != device:
                self._holders.give(table, device)
                self._joined[table] = time.monotonic()
                self._due.set()
        address, login = self._address, self._credentials.login(table)
        host = None if is_loopback(address.host) else address.host
        return Login(self._topics.hub, table, host, address.port, address.tls, *login, address.key)

    def _connected(self) -> None:
        self.tables = {number: LinkedTable() for number in self.tables}
        self.connection.send(self._topics.hub_presence, encode(Presence(True)), retain=True)
        self._due.set()

    def _heard(self, topic: str, payload: bytes) -> None:
        sender, *subject = topic.removeprefix(self._topics.root).split("/")[2:]
        if (number := int(sender)) not in TABLES:
            return
        if number not in self.tables:
            self.tables = dict(sorted({**self.tables, number: LinkedTable()}.items()))
            self._due.set()
        table = self.tables[number]
        match subject:
            case ["presence"] if self._holders.admits(number, (said := decode(Presence, payload)).device):
                self._joined.pop(number, None)
                # A table that drops off the Wi-Fi is still playing.
                table.presence = said if said.online else Presence(False, table.presence.playing)
            case ["board"] if len(payload) <= _LARGEST_BOARD:
                table.board, table.board_heard = decode(dict, payload), time.monotonic()
            case ["result"] if self._holders.admits(number, (result := decode(TableResult, payload)).device):
                self._take_result(number, result)
            case ["match", match, seq] if (number, match, int(seq)) not in self._waiting:
                self._waiting.add((number, match, int(seq)))
                self._filing.submit(self._take_match, number, match, int(seq), payload)

    def _take_result(self, table: int, result: TableResult) -> None:
        try:
            with self._writer.club() as club:
                if (record := club.events.get(result.event)) and result.opened in (0, opened(record)):
                    self._writer.hear(table, result)
        except Refusal as refusal:
            logging.getLogger(__name__).warning("Table %s's result is not saved: %s", table, refusal)
        else:
            self._acknowledge(table, Receipt(result.match, result.seq))
            if result.score is None:  # the table has put the game back in its own copy, perhaps wrongly
                self.tables[table].schedule = None
                self._due.set()

    def _take_match(self, table: int, match: str, seq: int, data: bytes) -> None:
        try:
            with self._writer.club() as club:
                filed, heard = club.copies.get((table, match)), club.heard.get((table, match))
            if seq == heard and not (filed and filed.seq == seq):
                with tempfile.TemporaryDirectory(dir=self._library.root, prefix=".match-") as scratch:
                    (path := Path(scratch) / f"table{match_file.SUFFIX}").write_bytes(data)
                    self._writer.file(Filed(table, match, seq, match_file.load(self._library, path, edits=False)))
            self._acknowledge(table, Receipt(match, seq, file=True))
        except (Refusal, OSError) as fault:
            logging.getLogger(__name__).warning("Table %s's match is not saved: %s", table, fault)
        finally:
            self._waiting.discard((table, match, seq))

    def _acknowledge(self, table: int, receipt: Receipt) -> None:
        self.connection.send(self._topics.to_table(table, "receipt"), encode(receipt))

    def _send_schedules(self) -> None:
        while not self._closed:
            if not self._due.wait(_POLL_SECONDS):
                with suppress(Refusal), self._writer.club():  # which calls the listener if anything has changed
                    pass
                continue
            time.sleep(_DEBOUNCE_SECONDS)
            self._due.clear()
            tables = self.tables
            with self._writer.club() as club:
                due = schedules(club, {number: self._holders.devices.get(number) for number in tables})
            for number, table in tables.items():
                if table.schedule != due[number]:
                    table.schedule = due[number]
                    self.connection.send(self._topics.to_table(number, "schedule"), encode(table.schedule), retain=True)
