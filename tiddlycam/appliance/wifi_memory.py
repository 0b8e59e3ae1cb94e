"""What the Pi remembers of networks from one start to the next, beyond what NetworkManager saves."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from tiddlycam.appliance.wifi import Network


@dataclass(frozen=True)
class WifiMemory:
    version: Literal[1] = 1
    heard: tuple[Network, ...] = ()  # in the last scan, because a hotspot cannot make another
    proven: frozenset[str] = frozenset()  # the names of networks over which a phone got through, when last joined


_FORMAT = TypeAdapter(WifiMemory)


def load(path: Path) -> WifiMemory:
    """All of it can be learnt again, so a missing or damaged file counts as empty."""
    try:
        return _FORMAT.validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return WifiMemory()


def save(memory: WifiMemory, path: Path) -> None:
    with contextlib.suppress(OSError):  # a full disk must not cost the table its network
        path.write_bytes(_FORMAT.dump_json(memory))
