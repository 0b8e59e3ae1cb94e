"""One match's append-only log, in SQLite."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import TypeAdapter

from tiddlycam.model.entries import BODIES, STORED_NAMES, Body, Dated, Entry, Kind, Played, Undone
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Box
from tiddlycam.record.database import Database, Schema
from tiddlycam.record.match.revisions import undone

FORMAT = 3
FILE = "match.db"
_FIRST_YEAR = 1970
_LAST_YEAR = 2999
_SCHEMA = Schema(
    0x54494443,  # "TIDC"
    FORMAT,
    (
        "CREATE TABLE about (began TEXT NOT NULL)",
        """CREATE TABLE entries (
            seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, t REAL NOT NULL, type TEXT NOT NULL,
            supersedes INTEGER, cites TEXT NOT NULL, body TEXT NOT NULL)""",
        "CREATE INDEX entries_by_type ON entries (type)",
        """CREATE TABLE pictures (
            id INTEGER PRIMARY KEY, observation INTEGER NOT NULL, box TEXT NOT NULL,
            before BLOB NOT NULL, after BLOB NOT NULL)""",
        "CREATE INDEX pictures_by_observation ON pictures (observation)",
    ),
)

B = TypeVar("B", bound=Body)


@dataclass(frozen=True)
class Picture:
    """One changed part of the table, as two JPEGs of `box`."""

    id: int
    observation: int
    box: Box
    before: bytes
    after: bytes


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(BODIES[name])


class Log:
    """Use one from one thread at a time. Outside `together`, an entry is on disk when `append` returns."""

    def __init__(self, folder: Path, *, new: bool = False) -> None:
        self.folder = folder
        self.database = Database(folder / FILE, _SCHEMA, f"Match {folder.name}", new=new)

    @classmethod
    def create(cls, folder: Path, began: datetime | None = None) -> Log:
        when = (began or datetime.now()).astimezone().isoformat(timespec="seconds")
        log = cls(folder, new=True)
        log.database.rows("INSERT INTO about VALUES (?)", when)
        return log

    @classmethod
    def open(cls, folder: Path) -> Log:
        return cls(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def home(self) -> Path | None:
        """The folder of the library that holds this log, if one does."""
        return self.folder.parent.parent if self.folder.parent.name == "matches" else None

    @property
    def created(self) -> datetime:
        """The date that the match was first given, which never changes."""
        with self.database.explained():
            return datetime.fromisoformat(self.database.rows("SELECT min(began) FROM about")[0][0])

    @property
    def began(self) -> datetime:
        dates = self.entries(Dated)
        cancelled = undone(self.entries(Undone)) if dates else set()
        return next((entry.body.began for entry in reversed(dates) if entry.seq not in cancelled), self.created)

    def dated(self, began: datetime) -> Dated:
        """Without a time zone, `began` is in that of the date that the match has now."""
        if not _FIRST_YEAR <= began.year <= _LAST_YEAR:
            raise Refusal(f"A match's date must be in the years {_FIRST_YEAR} to {_LAST_YEAR}.")
        return Dated(began.replace(tzinfo=began.tzinfo or self.began.tzinfo, microsecond=0))

    def redate(self, began: datetime) -> None:
        self.append(Kind.OBSERVATION, self.latest, self.dated(began))

    @property
    def latest(self) -> float:
        """The time of the latest entry."""
        return float(self.database.rows("SELECT coalesce(max(t), 0) FROM entries")[0][0])

    def together(self) -> AbstractContextManager[None]:
        """Holds off other writers, and keeps all that is appended inside or none of it."""
        return self.database.together()

    def append(
        self, kind: Kind, t: float, body: B, supersedes: int | None = None, cites: Sequence[int] = ()
    ) -> Entry[B]:
        stamped: Any = replace(body, format=FORMAT) if isinstance(body, Played) else body
        return self.copy(Entry(0, kind, t, stamped, supersedes, tuple(cites)))

    def copy(self, entry: Entry[B]) -> Entry[B]:
        """Appends an entry of another log, which keeps the meaning that it had there, under the next number."""
        kind, t, body, supersedes, cites = entry.kind, entry.t, entry.body, entry.supersedes, entry.cites
        name = STORED_NAMES[type(body)]
        row = (kind, t, name, supersedes, json.dumps(list(cites)), _adapter(name).dump_json(body).decode())
        _adapter(name).validate_json(row[-1])  # a NaN is written as null, and would make the log unreadable
        return replace(entry, seq=self.database.insert("entries", *row))

    def entries(self, *types: type[B], after: int = 0, until: int | None = None) -> list[Entry[B]]:
        """In the order written. Name only the types needed: observations are many, and slow to read."""
        names = [STORED_NAMES[body] for body in types] or list(BODIES)
        rows = self.database.rows(
            "SELECT seq, kind, t, type, supersedes, cites, body FROM entries "
            f"WHERE type IN ({', '.join('?' * len(names))}) AND seq > ? AND seq <= ? ORDER BY seq",
            *names,
            after,
            sys.maxsize if until is None else until,
        )
        with self.database.explained():
            return [
                Entry(seq, Kind(kind), float(t), _adapter(name).validate_json(body), old, tuple(json.loads(cites)))
                for seq, kind, t, name, old, cites, body in rows
            ]

    def add_picture(self, observation: int, box: Box, before: bytes, after: bytes) -> None:
        self.database.insert("pictures", observation, json.dumps(box), before, after)

    def pictures(self, *observations: int) -> list[Picture]:
        """The evidence for a call is the pictures of the observations that it cites."""
        rows = self.database.rows(
            "SELECT id, observation, box, before, after FROM pictures "
            f"WHERE observation IN ({', '.join('?' * len(observations))}) ORDER BY id",
            *observations,
        )
        with self.database.explained():
            return [Picture(number, seq, Box(*json.loads(box)), *jpegs) for number, seq, box, *jpegs in rows]
