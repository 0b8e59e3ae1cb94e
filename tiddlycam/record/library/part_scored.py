"""A match whose recording is being scored, or whose scoring stopped part-way. The mark outlives a power cut."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from tiddlycam.model.clock import clock_text
from tiddlycam.model.entries import Filmed, Kind, Noted, Played
from tiddlycam.model.errors import Refusal
from tiddlycam.record.atomic_write import atomic_write
from tiddlycam.record.match.log import Log

SCORING = "scoring.json"
STOPPED = "stopped.json"  # the same file, once the log says so
_VERSION = 2
_LOCK = "scoring.lock"
_LOCK_WAIT_SECONDS = 0.3  # seconds; whoever only looks holds the lock for less than this


@dataclass(frozen=True)
class _ScoringFile:
    version: int
    parts: tuple[Filmed, ...]  # with the lengths that the files claim
    stamps: tuple[tuple[int, int], ...] = ()  # each file's size in bytes, and when it was changed in nanoseconds


_MARK = TypeAdapter(_ScoringFile)


@contextmanager
def being_scored(folder: Path, parts: Sequence[Filmed], files: Sequence[Path] = ()) -> Iterator[None]:
    """If this is left by an exception, or never, the next to open the match notes where the scoring stopped."""
    with FileLock(folder / _LOCK):
        with atomic_write(folder / SCORING) as draft:
            draft.write_bytes(_MARK.dump_json(_ScoringFile(_VERSION, tuple(parts), _stamps(files))))
        yield
        (folder / SCORING).unlink()
    (folder / _LOCK).unlink(missing_ok=True)


def is_being_scored(folder: Path) -> bool:
    if not (folder / SCORING).exists():
        return False
    try:
        with FileLock(folder / _LOCK, _LOCK_WAIT_SECONDS):
            return False
    except Timeout:
        return True


def note_if_stopped(log: Log) -> None:
    if not (log.folder / SCORING).exists():
        return
    with suppress(OSError, Refusal), FileLock(log.folder / _LOCK, 0), log.together():  # a Timeout is an OSError
        parts, t = _read(log.folder / SCORING).parts, log.latest
        (log.folder / SCORING).replace(log.folder / STOPPED)
        if not log.entries(Filmed):
            for part in (part for part in parts if part.start <= t):
                log.append(Kind.OBSERVATION, t, replace(part, seconds=part.seconds or t - part.start))
        length = sum(part.seconds for part in parts)
        where = clock_text(int(t)) + (f" of {clock_text(int(length))}" if length > t else "")
        text = f"Scoring stopped at {where}, so the rest of the recording is not here. Score it again to carry on."
        log.append(Kind.CALL, t, Noted(max((entry.body.game for entry in log.entries(Played)), default=1), t, text))


def stopped_on(matches: Path, paths: Sequence[str]) -> list[str]:
    """The ids of the matches whose scoring of exactly these files was never finished."""
    marks = [*matches.glob(f"[0-9]*/{STOPPED}"), *matches.glob(f"[0-9]*/{SCORING}")]
    same = [mark.parent for mark in marks if [part.path for part in _read(mark).parts] == list(paths)]
    return [folder.name for folder in same if not is_being_scored(folder)]


def saw_the_same(folder: Path, parts: Sequence[Filmed], files: Sequence[Path]) -> bool:
    """Whether a stopped match was scoring these files, as they are now and at these times."""
    return _ScoringFile(_VERSION, tuple(parts), _stamps(files)) in (_read(folder / name) for name in (SCORING, STOPPED))


def _stamps(files: Sequence[Path]) -> tuple[tuple[int, int], ...]:
    return tuple((facts.st_size, facts.st_mtime_ns) for facts in map(Path.stat, files))


def _read(path: Path) -> _ScoringFile:
    try:
        return _MARK.validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return _ScoringFile(_VERSION, ())
