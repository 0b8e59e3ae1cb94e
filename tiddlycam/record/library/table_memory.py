"""The tables that this computer has refereed, so that nobody gives corners or counts twice.

Each is a table file in `tables/`, named by a number that rises, because a Pi's date cannot be trusted.
"""

from __future__ import annotations

import math
from contextlib import suppress
from pathlib import Path

from tiddlycam.model.errors import Refusal
from tiddlycam.model.table import Table, counts_of
from tiddlycam.record.formats import table_file

FOLDER = "tables"
MOST_TABLES = 8
_SAME_PLACE = 0.02  # of the picture's diagonal: a mat whose corners are all this near another's is that mat
_UNMOVED_SHARE = 0.004  # of the diagonal: a sway this small is not worth a write to a memory card


class TableMemory:
    def __init__(self, home: Path) -> None:
        self._folder = home / FOLDER
        self._saved: dict[Path, Table] = {}  # the latest last
        self._tonight: Path | None = None
        self._offered: Table | None = None
        for path in self._paths():
            with suppress(Refusal):  # a damaged one costs only a fresh search
                self._saved[path] = table_file.load(path)

    @property
    def tables(self) -> tuple[Table, ...]:
        """The latest first."""
        return tuple(reversed(self._saved.values()))

    def keep(self, table: Table | None) -> None:
        """May be called for every frame. A table that cannot be saved is still played on."""
        if table is None or table is self._offered:
            return
        self._offered = table
        if self._tonight and _unchanged(self._saved[self._tonight], table):
            return
        with suppress(Refusal, OSError):
            self._save(table)

    def _save(self, table: Table) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / f"{max((int(each.stem) for each in self._paths()), default=0) + 1}.json"
        table_file.save(table, path)
        others = [old for old, was in self._saved.items() if old != self._tonight and _apart(was, table) > _SAME_PLACE]
        outdated = self._saved.keys() - others[1 - MOST_TABLES :]
        self._saved = {old: was for old, was in self._saved.items() if old not in outdated} | {path: table}
        self._tonight = path
        for old in outdated:
            old.unlink(missing_ok=True)

    def _paths(self) -> list[Path]:
        numbered = [path for path in self._folder.glob("*.json") if path.stem.isdecimal()]
        return sorted(numbered, key=lambda path: int(path.stem))


def _unchanged(was: Table, now: Table) -> bool:
    said = [(table.layout.mat, table.layout.by_hand, table.counted, counts_of(table.winks)) for table in (was, now)]
    return said[0] == said[1] and _apart(was, now) < _UNMOVED_SHARE


def _apart(one: Table, other: Table) -> float:
    """How far two mats' corners are from each other in the picture, as a share of its diagonal."""
    size = one.layout.lens.size
    if size != other.layout.lens.size:
        return math.inf
    here, there = (table.layout.lens.to_px(table.layout.mat.corners) for table in (one, other))
    return max(min(math.dist(a, b) for b in there) for a in here) / math.hypot(*size)
