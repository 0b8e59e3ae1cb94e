"""Lets other programs know that a table is playing in a home. The system drops the lock if the program dies."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from tiddlycam.model.errors import Refusal
from tiddlycam.record.atomic_write import cause
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.part_scored import is_being_scored

IN_PLAY = "in-play"  # an empty file in the match's folder, which outlives a crash
_LOCK = "live.lock"
_LOCK_WAIT_SECONDS = 0.3  # seconds; whoever only looks holds the lock for less than this


@contextmanager
def sole_table(library: Library, patience: float = 5.0) -> Iterator[None]:
    """Two tables in one home would both take up its unfinished match. `patience` allows for one that is stopping."""
    lock = FileLock(library.root / _LOCK)
    try:
        library.root.mkdir(parents=True, exist_ok=True)
        lock.acquire(patience)
    except Timeout:
        raise Refusal(
            f"Another tiddlycam live is using {library.root}. Stop it, or give this table its own TIDDLYCAM_HOME."
        ) from None
    except OSError as fault:
        raise Refusal(
            f"Cannot save a match in the folder {library.root}: {cause(fault)}. "
            "Set TIDDLYCAM_HOME to one that can be written."
        ) from fault
    try:
        yield
    finally:
        lock.release()


def is_being_played(library: Library, match: str) -> bool:
    """At a table, or from a recording: either way its referee is the only writer."""
    if not (library.folder(match) / IN_PLAY).exists():
        return is_being_scored(library.folder(match))
    try:
        with FileLock(library.root / _LOCK).acquire(_LOCK_WAIT_SECONDS):
            return False
    except Timeout:
        return True
