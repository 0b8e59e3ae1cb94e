"""An upload, from its first byte until it has been dealt with. It stays in the home whatever stops the server."""

from __future__ import annotations

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from tiddlycam.model.errors import Conflict, Refusal
from tiddlycam.model.settings import Settings
from tiddlycam.record.atomic_write import atomic_write

FOLDER = "uploads"
_TICKET = "upload.json"
_VERSION = 2
_ABANDONED_SECONDS = 7 * 24 * 3600  # seconds since a piece last came
_LONGEST_STEM = 50  # characters
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d|", re.IGNORECASE)  # Windows allows no file these names


class AnotherFile(Refusal):
    """What was sent again is not what came before."""


@dataclass(frozen=True)
class _UploadManifest:
    version: int
    names: tuple[str, ...]  # the sender's
    settings: Settings
    sizes: tuple[int, ...] = ()  # bytes; version 1 has none, since it was written once they had all come
    modified: int = 0  # the first file's date, in Unix seconds
    tries: int = 0  # at scoring it


_TICKETS = TypeAdapter(_UploadManifest)


class KeptUpload:
    def __init__(self, folder: Path) -> None:
        ticket = self._ticket = _TICKETS.validate_json((folder / _TICKET).read_bytes())
        if ticket.version > _VERSION:
            raise Refusal("That upload was made by a newer TiddlyCam.")
        self.folder, self.id = folder, folder.name
        self.names, self.sizes, self.settings = ticket.names, ticket.sizes, ticket.settings
        self.paths = [folder / _stored_name(n, name, ticket.version) for n, name in enumerate(self.names, 1)]
        self._lock = FileLock(folder / "upload.lock", 0, thread_local=False)

    @classmethod
    def create(
        cls, home: Path, names: Sequence[str], sizes: Sequence[int], settings: Settings, modified: int = 0
    ) -> KeptUpload:
        (folder := home / FOLDER / secrets.token_hex(8)).mkdir(parents=True)
        _write(folder, _UploadManifest(_VERSION, tuple(names), settings, tuple(sizes), modified))
        return cls(folder)

    @property
    def received(self) -> int:
        """Bytes, of the files end to end."""
        return sum(path.stat().st_size for path in self.paths if path.exists())

    @property
    def is_whole(self) -> bool:
        return bool(self.tries) or self.received >= sum(self.sizes)

    @property
    def tries(self) -> int:
        return self._ticket.tries

    def write(self, at: int, piece: bytes) -> None:
        """Claim it first. A piece may go over what has come, which shows whether the sender has the same files."""
        if at > self.received:
            raise Conflict(f"Only {self.received} bytes have come; go on from there.")
        for path, size in zip(self.paths, self.sizes, strict=True):
            if piece and at < size:
                _extend(path, at, piece[: size - at])
                piece = piece[size - at :]
            at = max(at - size, 0)

    def count_try(self) -> None:
        if self._ticket.modified and not self.tries:
            os.utime(self.paths[0], (self._ticket.modified, self._ticket.modified))
        self._ticket = replace(self._ticket, tries=self.tries + 1)
        _write(self.folder, self._ticket)

    def claim(self, patience: float = 0.0) -> bool:
        """False if a job, perhaps another program's, has it already."""
        try:
            self._lock.acquire(timeout=patience)
        except Timeout:
            return False
        return True

    def release(self) -> None:
        self._lock.release()

    def clear(self) -> None:
        """The ticket goes while it is still claimed, or a page that looked just then would offer it again."""
        (self.folder / _TICKET).unlink(missing_ok=True)
        self.release()
        shutil.rmtree(self.folder, ignore_errors=True)


def _write(folder: Path, ticket: _UploadManifest) -> None:
    with atomic_write(folder / _TICKET) as draft:
        draft.write_bytes(_TICKETS.dump_json(ticket))


def _extend(path: Path, at: int, piece: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("a+b") as file:
        file.seek(at)
        known = file.read(len(piece))
        if not piece.startswith(known):
            raise AnotherFile("That is not the file that was being sent.")
        file.write(piece[len(known) :])
        file.flush()
        os.fsync(file.fileno())


def _stored_name(number: int, name: str, version: int) -> str:
    """The letters and digits of the sender's name are kept, because they tell the order of a recording's parts."""
    found = re.search(r"\.[a-z0-9]{1,5}$", name.lower(), re.ASCII)
    suffix = found[0] if found else ""
    if version == 1:
        return f"part-{number:02}{suffix}"
    stem = re.sub(r"[^\w-]", "_", name[: len(name) - len(suffix)])[-_LONGEST_STEM:]
    return f"{number:02}/{'_' * bool(_DEVICES.fullmatch(stem))}{stem}{suffix}"


def _kept(home: Path) -> Iterator[KeptUpload]:
    for ticket in sorted(home.glob(f"{FOLDER}/*/{_TICKET}")):
        with suppress(OSError, ValueError, Refusal):
            yield KeptUpload(ticket.parent)


def unfinished_uploads(home: Path) -> Iterator[KeptUpload]:
    """Those of which more is to come. One that has been given up is deleted."""
    for upload in _kept(home):
        with suppress(OSError):
            if upload.is_whole:
                continue
            touched = max(path.stat().st_mtime for path in (upload.folder / _TICKET, *upload.paths) if path.exists())
            if time.time() - touched > _ABANDONED_SECONDS and upload.claim():
                upload.clear()
            else:
                yield upload


def stopped_uploads(home: Path) -> Iterator[KeptUpload]:
    """Those that are whole, and that no job has."""
    for upload in _kept(home):
        with suppress(OSError):
            if not upload.is_whole or not upload.claim():
                continue
            if not (upload.folder / _TICKET).exists() or not any(path.exists() for path in upload.paths):
                upload.clear()  # its match had just taken the video
                continue
            upload.release()
            yield upload
