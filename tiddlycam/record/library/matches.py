"""Where matches are kept."""

from __future__ import annotations

import os
import re
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import platformdirs

from tiddlycam.model.errors import Refusal
from tiddlycam.record.atomic_write import DISK_FULL, cause, refusal_for
from tiddlycam.record.library.part_scored import is_being_scored, note_if_stopped
from tiddlycam.record.match.log import FILE, Log
from tiddlycam.record.match.recovery import open_or_recover

IMPORTED = "imported"  # an empty file in the folder of a match that was played somewhere else
_ID = re.compile(r"[0-9]{6,}-[0-9a-f]{6}")
_ABANDONED_SECONDS = 24 * 3600  # seconds


def home() -> Path:
    chosen = os.environ.get("TIDDLYCAM_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("tiddlycam", appauthor=False)


class Library:
    """One folder a match. They are numbered, because a Pi's date cannot be trusted."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root or home()
        self.matches = self.root / "matches"

    def ids(self) -> list[str]:
        """Oldest first."""
        return [name for name in self._names() if os.path.isfile(f"{self.matches}/{name}/{FILE}")]  # noqa: PTH113

    def tagged(self, tag: str) -> list[str]:
        """The second half of an id stays with a match when it goes to another home."""
        return [match for match in self.ids() if match.endswith(f"-{tag}")]

    def find(self, name: str) -> str:
        """The id of the match that has this id or this number."""
        found = [each for each in self.ids() if name == each or name.lstrip("#").zfill(6) == each.partition("-")[0]]
        if len(found) > 1:
            raise Refusal(f"More than one match has that number; name {' or '.join(found)}.")
        return self.folder(found[0] if found else name).name

    def folder(self, match: str) -> Path:
        if not _ID.fullmatch(match) or not (self.matches / match / FILE).is_file():
            raise Refusal(f"There is no match {match!r} in {self.root}.")
        return self.matches / match

    def create(self, began: datetime | None = None) -> Log:
        """It is made out of sight, because whoever opened a log that was half made would take it for damaged."""
        return Log.open(self.matches / self.adopt(lambda folder: Log.create(folder, began).close()))

    def adopt(
        self, fill: Callable[[Path], None], tag: str | None = None, *, imported: bool = False, number: int | None = None
    ) -> str:
        """Adds the match that `fill` writes into an empty folder, as `number` if that is free, or leaves nothing."""
        arriving = self.matches / f".arriving-{secrets.token_hex(4)}"
        try:
            self._sweep()
            arriving.mkdir(parents=True)
            fill(arriving)
            if imported:
                (arriving / IMPORTED).touch()
            taken = {int(name.partition("-")[0]) for name in self._names()}
            number = number if number and number not in taken else max(taken, default=0) + 1
            return arriving.rename(self.matches / f"{number:06}-{tag or secrets.token_hex(3)}").name
        except OSError as fault:
            elsewhere = "Ask whoever set up this computer to set TIDDLYCAM_HOME to one that can be written"
            cure = "Free some space" if fault.errno in DISK_FULL else elsewhere
            complaint = f"Cannot save a match in the folder {self.root}: {cause(fault)}. {cure}."
            raise refusal_for(fault)(complaint) from fault
        finally:
            shutil.rmtree(arriving, ignore_errors=True)

    def open(self, match: str) -> Log:
        """A damaged log is set aside first, and what can be read of it is recovered."""
        log = open_or_recover(self.folder(match))
        note_if_stopped(log)
        return log

    def delete(self, match: str) -> None:
        """With the video in its folder. A recording that was scored from somewhere else is left where it is."""
        folder = self.folder(match)
        if is_being_scored(folder):
            raise Refusal(f"Match {match} is being scored. Cancel that first, or wait for it to finish.")
        try:
            leaving = folder.rename(self.matches / f".leaving-{match}")
            if leaving.is_symlink():
                leaving.unlink()
            else:
                shutil.rmtree(leaving)
        except OSError as fault:
            raise Refusal(f"Match {match} cannot be deleted: {cause(fault)}.") from fault

    def _sweep(self) -> None:
        """Clears what a power cut left of a match on its way in or out, which may be gigabytes."""
        for folder in (*self.matches.glob(".arriving-*"), *self.matches.glob(".leaving-*")):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(folder)

    def _names(self) -> list[str]:
        try:
            return sorted(filter(_ID.fullmatch, os.listdir(self.matches)))  # noqa: PTH208, as Path is slow in bulk
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as fault:
            raise Refusal(f"The matches in {self.root} cannot be read: {fault.strerror}.") from fault
