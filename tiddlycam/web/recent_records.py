"""The matches that were last looked at, kept folded: a page asks again for each move's pictures."""

from __future__ import annotations

import threading
from pathlib import Path

from tiddlycam.record.match.fold import MatchRecord, read_match
from tiddlycam.record.match.log import FILE, Log

_MATCHES_KEPT = 4


class RecentRecords:
    def __init__(self) -> None:
        self._kept: dict[tuple[Path, int], MatchRecord] = {}  # the latest last
        self._lock = threading.Lock()

    def read(self, log: Log) -> MatchRecord:
        """A log is only appended to, and one that is mended or replaced is another file."""
        key = log.folder, (log.folder / FILE).stat().st_ino
        with self._lock:
            record = self._kept[key] = read_match(log, self._kept.pop(key, None))
            if len(self._kept) > _MATCHES_KEPT:
                del self._kept[next(iter(self._kept))]
        return record
