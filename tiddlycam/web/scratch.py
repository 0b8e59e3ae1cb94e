"""Room for a file on its way in or out."""

from __future__ import annotations

import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_PREFIX = ".scratch-"
_ABANDONED_SECONDS = 24 * 3600  # seconds


class Scratch:
    """In the home where it can be, since a Pi's temporary folder may be in memory. It goes at exit, if not before."""

    def __init__(self, home: Path) -> None:
        try:
            home.mkdir(parents=True, exist_ok=True)
            _sweep(home)
            self._folder = tempfile.TemporaryDirectory(prefix=_PREFIX, dir=home, ignore_cleanup_errors=True)
        except OSError:
            self._folder = tempfile.TemporaryDirectory(prefix="tiddlycam-", ignore_cleanup_errors=True)
        self.path = Path(self._folder.name)

    def clear(self) -> None:
        self._folder.cleanup()


def _sweep(home: Path) -> None:
    """Clears what a power cut left behind."""
    for old in home.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(old)
