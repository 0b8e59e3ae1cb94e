"""The rows that survive in a damaged SQLite file.

SQLite will not read a file whose first page or inner pages are lost, and Python does not expose its recovery
extension. But a leaf page is a whole table to SQLite. So a copy in memory is given a sound first page, which names
each of the other pages in turn as its one table's root.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

_PAGE_BYTES = 4096  # bytes: SQLite's default, which every log has
_PAGE_COUNT = slice(28, 32)  # in the header; with zero there, SQLite goes by the file's length
_TABLE_LEAF = 13  # a page's first byte
_MOST_ROWS = (_PAGE_BYTES - 8) // 6  # in a page
_UNREADABLE = (sqlite3.DatabaseError, MemoryError)  # the second is for a row whose length is nonsense


def rows(data: bytes, width: int) -> Iterator[tuple[Any, ...]]:
    """Each whole row of any table, in no order: its rowid, then `width` columns, with None for those that it lacks."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        copy.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
        copy.execute(f"CREATE TABLE leaf ({', '.join(f'column{n}' for n in range(width))})")
        image = bytearray(
            copy.serialize()[:_PAGE_BYTES] + data[_PAGE_BYTES:] + bytes(-len(data) % _PAGE_BYTES + _PAGE_BYTES)
        )
        image[_PAGE_COUNT] = bytes(4)
        leaves = [start for start in range(_PAGE_BYTES, len(data), _PAGE_BYTES) if data[start] == _TABLE_LEAF]
        for count in (slice(start + 3, start + 5) for start in leaves):  # SQLite gives up on an impossible count
            image[count] = min(int.from_bytes(image[count]), _MOST_ROWS).to_bytes(2)
        copy.deserialize(image)
        for number in (start // _PAGE_BYTES + 1 for start in leaves):
            copy.execute("PRAGMA writable_schema = ON")
            copy.execute("UPDATE sqlite_master SET rootpage = ?", (number,))
            copy.execute(f"PRAGMA schema_version = {number}")  # makes it read the schema again
            yield from _leaf(copy)


def _leaf(copy: sqlite3.Connection) -> Iterator[tuple[Any, ...]]:
    """One row at a time, so that a bad one costs no other."""
    with suppress(*_UNREADABLE):
        for place in range(copy.execute("SELECT count(*) FROM leaf").fetchone()[0]):
            with suppress(*_UNREADABLE):
                yield from copy.execute("SELECT rowid, * FROM leaf LIMIT 1 OFFSET ?", (place,)).fetchall()
