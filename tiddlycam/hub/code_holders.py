"""Which device has each table's code. A code serves one at a time, so that two tables are never counted as one."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tiddlycam.link.messages import decode, encode
from tiddlycam.model.errors import Refusal
from tiddlycam.record.atomic_write import write_whole

FORMAT = 1
FILE = "holders.json"


@dataclass(frozen=True)
class _Stored:
    format: int
    devices: dict[int, str]


class CodeHolders:
    """If the file is lost, each code goes to the first device that is heard using it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE
        self.devices: dict[int, str] = {}
        with suppress(OSError, ValueError):
            self.devices = decode(_Stored, self._path.read_bytes()).devices

    def admits(self, table: int, device: str | None) -> bool:
        if device and table not in self.devices:
            self.give(table, device)
        return self.devices.get(table) == device

    def give(self, table: int, device: str) -> None:
        self.devices = self.devices | {table: device}
        with suppress(Refusal):
            write_whole(self._path, encode(_Stored(FORMAT, self.devices)))
