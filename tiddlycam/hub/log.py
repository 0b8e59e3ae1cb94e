"""The hub's append-only log, in SQLite."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import get_args

from tiddlycam.hub.entries import HubEntry
from tiddlycam.link.messages import decode, encode
from tiddlycam.model.errors import Refusal

FORMAT = 1
FILE = "hub.db"
_APPLICATION_ID = 0x54494448  # "TIDH"
_TYPES = {kind.__name__.lower(): kind for kind in get_args(HubEntry)}
_SCHEMA = f"""
BEGIN;
CREATE TABLE entries (seq INTEGER PRIMARY KEY, at TEXT NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL);
CREATE TRIGGER never_change BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER never_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class HubLog:
    """Use it from one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE
        with self._explained():
            self._database = sqlite3.connect(self._path, check_same_thread=False)
            self._database.execute("PRAGMA synchronous = FULL")
            if not self._database.execute("PRAGMA schema_version").fetchone()[0]:
                self._database.executescript(_SCHEMA)
            ours = self._database.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
            version = self._database.execute("PRAGMA user_version").fetchone()[0]
        if not ours:
            raise self.damaged("it is not a hub's log")
        if version > FORMAT:
            raise Refusal(f"{self._path} was saved by a newer TiddlyCam (format {version}); upgrade to open it.")

    def close(self) -> None:
        self._database.close()

    def entries(self) -> Iterator[tuple[datetime, HubEntry]]:
        with self._explained():
            rows = self._database.execute("SELECT seq, at, type, body FROM entries ORDER BY seq").fetchall()
        for seq, at, name, body in rows:
            try:
                yield datetime.fromisoformat(at), decode(_TYPES[name], body)
            except (KeyError, TypeError, ValueError):
                raise self.damaged(f"entry {seq} cannot be read") from None

    def append(self, at: datetime, entries: Sequence[HubEntry]) -> None:
        """All of them are on the disk when this returns, or none."""
        rows = [(at.isoformat(), type(entry).__name__.lower(), encode(entry).decode()) for entry in entries]
        with self._explained(), self._database:
            self._database.executemany("INSERT INTO entries (at, type, body) VALUES (?, ?, ?)", rows)

    def damaged(self, why: str) -> Refusal:
        return Refusal(f"{self._path} is damaged: {why}. Put back a copy, or move it aside to start afresh.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as fault:
            raise Refusal(f"{self._path} cannot be read or written: {fault}.") from fault
        except sqlite3.DatabaseError as fault:
            raise self.damaged(str(fault)) from fault
