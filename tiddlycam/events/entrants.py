"""Who enters, and how names are told apart."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from tiddlycam.events.errors import EventError

MOST_ENTRANTS = 512
LONGEST_NAME = 60  # characters
BIGGEST_HANDICAP = 28
HIGHEST_RATING = 5000
_INVISIBLE_CHARACTERS = re.compile("[\u200b\u2060\ufeff\u200e\u200f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Entrant:
    """One player. Those who share a `team` enter together; a fixed pair is a team of two."""

    name: str
    handicap: Fraction | None = None
    team: str | None = None
    rating: float | None = None

    def __post_init__(self) -> None:
        if not self.name:
            raise EventError("a player needs a name")
        if "&" in self.name:
            raise EventError(f'"{self.name[:LONGEST_NAME]}" cannot be one name, because & joins partners')
        if len(self.name) > LONGEST_NAME or len(self.team or "") > 2 * LONGEST_NAME + len(" & "):
            raise EventError(f'"{self.name[:20]}…": a name can be at most {LONGEST_NAME} characters long')
        if self.handicap and abs(self.handicap) > BIGGEST_HANDICAP:
            raise EventError(f"{self.name}'s handicap can be at most {BIGGEST_HANDICAP}")
        if not 0 <= (self.rating or 0) <= HIGHEST_RATING:
            raise EventError(f"{self.name}'s rating must be from 0 to {HIGHEST_RATING}")


def tidy(name: str) -> str:
    """On one line, with single spaces and nothing invisible."""
    seen = unicodedata.normalize("NFC", _INVISIBLE_CHARACTERS.sub("", name))
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in seen).split())


def name_key(name: str) -> str:
    """The same for every way of typing one tidy name."""
    return unicodedata.normalize("NFKC", name).replace("’", "'").rstrip(".").casefold()
