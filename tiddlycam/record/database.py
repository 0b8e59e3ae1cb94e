"""An SQLite file whose table `entries` is only appended to. A match's log is one, and so is the hub's."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from tiddlycam.model.errors import DiskFull, Refusal
from tiddlycam.record.atomic_write import atomic_write

_BUSY_SECONDS = 10  # seconds, for another writer
_GUARD = "CREATE TRIGGER {} BEFORE {} ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
_NEVER_CHANGE = _GUARD.format("never_change", "UPDATE")
_NEVER_DELETE = _GUARD.format("never_delete", "DELETE")


class Damaged(Refusal):
    """The file is not a whole log."""


@dataclass(frozen=True)
class Schema:
    application_id: int
    version: int
    statements: tuple[str, ...]  # `entries` has at least `seq`, `type` and `body`


class Database:
    """Use one from one thread at a time. Outside `together`, a row is on the disk when `insert` returns."""

    def __init__(self, path: Path, schema: Schema, title: str, *, new: bool = False) -> None:
        """`title` begins each message about the file."""
        self._path, self._schema, self._title = path, schema, title
        with self.explained():
            self._connection = sqlite3.connect(
                address(path.absolute(), "rwc" if new else "rw"),
                uri=True,
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            self._prepare(new=new)
        except Refusal:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.explained():
            return self._connection.execute(query, values).fetchall()

    def insert(self, table: str, *values: object) -> int:
        """Under the next number, which it gives."""
        if self._version < self._schema.version:  # an older release would misread what this one writes
            self.rows(f"PRAGMA user_version = {self._schema.version}")
        self.rows(f"INSERT INTO {table} VALUES (NULL{', ?' * len(values)})", *values)
        return int(self.rows("SELECT last_insert_rowid()")[0][0])

    @contextmanager
    def together(self) -> Iterator[None]:
        """Holds off other writers, and keeps all that is written inside or none of it."""
        if self._connection.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            self._connection.rollback()

    @property
    def outside_changes(self) -> int:
        """Differs whenever another connection has written."""
        return int(self.rows("PRAGMA data_version")[0][0])

    def check(self) -> None:
        """SQLite sees broken pages, but not zeros inside a row, so the text is checked too."""
        if self.rows("PRAGMA integrity_check(1)") != [("ok",)]:
            raise Damaged(f"{self._title} is damaged: a page is broken.")
        if self.rows("SELECT 1 FROM entries WHERE NOT json_valid(body) LIMIT 1"):
            raise Damaged(f"{self._title} is damaged: an entry cannot be read.")

    def copy_to(self, path: Path) -> None:
        """As it is at one moment, whoever is writing."""
        with atomic_write(path) as draft, self.explained(), closing(sqlite3.connect(draft)) as copy:
            self._connection.backup(copy)

    def redact(self, redacted: Callable[[str, str], str]) -> None:
        """The one exception to appending, for erasing a name. `redacted` gives a new body for each type and body."""
        with self.together():
            rows = self.rows("SELECT seq, type, body FROM entries")
            changes = [(new, seq) for seq, kind, body in rows if (new := redacted(kind, body)) != body]
            if not changes:
                return
            self.rows("DROP TRIGGER IF EXISTS never_change")
            for change in changes:
                self.rows("UPDATE entries SET body = ? WHERE seq = ?", *change)
            self.rows(_NEVER_CHANGE)
        self.rows("VACUUM")  # the old text would stay in the pages' free space

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as fault:
            match getattr(fault, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_FULL:
                    raise DiskFull(f"The disk that holds {self._path.parent} is full; free some space.") from fault
                case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                    raise Refusal(f"Cannot open or write {self._path}: it is missing or read-only.") from fault
                case sqlite3.SQLITE_IOERR:  # which is also how a quota, or a disk that fills at a sync, is reported
                    raise DiskFull(f"Cannot use {self._path}: {fault}. The disk may be full.") from fault
                case sqlite3.SQLITE_BUSY:
                    raise Refusal(f"Cannot use {self._path}: {fault}.") from fault
            raise Damaged(f"{self._title} is damaged: {fault}.") from fault
        except (ValueError, TypeError) as fault:
            raise Damaged(f"{self._title} is damaged: an entry cannot be read.") from fault

    def _prepare(self, *, new: bool) -> None:
        # A rollback journal keeps a log in one file, which opens on read-only media; EXTRA syncs its removal too.
        self.rows("PRAGMA synchronous = EXTRA")
        self.rows("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
        self.rows("PRAGMA trusted_schema = OFF")
        schema = self._schema
        if new:
            with self.together():
                for statement in (*schema.statements, _NEVER_CHANGE, _NEVER_DELETE):
                    self.rows(statement)
                self.rows(f"PRAGMA application_id = {schema.application_id}")
                self.rows(f"PRAGMA user_version = {schema.version}")
        if self.rows("PRAGMA application_id") != [(schema.application_id,)]:
            raise Damaged(f"{self._title} is damaged: {self._path.name} is not a TiddlyCam log.")
        self._version = self.rows("PRAGMA user_version")[0][0]
        if self._version > schema.version:
            raise Refusal(f"{self._title} was saved by a newer TiddlyCam (format {self._version}); upgrade to open it.")


def address(path: PurePath, mode: str) -> str:
    """SQLite's URI for an absolute path. It refuses one that names a host, as `as_uri` does for a Windows share."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{'' if rest.startswith('/') else '//'}{rest}?mode={mode}"
