"""How loud the table's own speaker is, from one evening to the next."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from tiddlycam.model.errors import Refusal

LOUDEST = 100
_DEFAULT_VOLUME = 80


@dataclass(frozen=True)
class _SoundFile:
    version: Literal[1] = 1
    volume: Annotated[int, Field(ge=0, le=LOUDEST)] = _DEFAULT_VOLUME


_FORMAT = TypeAdapter(_SoundFile)


class Volume:
    def __init__(self, file: Path | None = None) -> None:
        """With no file, or one that cannot be read, it starts at the usual level."""
        self._file = file
        try:
            self.level = _FORMAT.validate_json(file.read_bytes()).volume if file else _DEFAULT_VOLUME
        except (OSError, ValidationError):
            self.level = _DEFAULT_VOLUME

    @property
    def gain(self) -> float:
        """Squared, so that equal steps of the level sound about equal."""
        return (self.level / LOUDEST) ** 2

    def set(self, level: int) -> None:
        if not 0 <= level <= LOUDEST:
            raise Refusal(f"The volume goes from 0 to {LOUDEST}.")
        self.level = level
        if self._file:
            self._file.write_bytes(_FORMAT.dump_json(_SoundFile(volume=level)))
