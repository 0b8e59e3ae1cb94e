"""Everything that can happen in a game. Each move is one line of a transcript."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from tiddlycam.rules.winks import Colour, Wink


class Fate(StrEnum):
    FIELD = "flat"
    POT = "pot"
    OFF = "off"  # went off, and has been put back
    HOME = "home"  # unplayed, behind its baseline


@dataclass(frozen=True)
class Change:
    """Where one wink ends up, and exactly which winks it then lies on."""

    wink: Wink
    fate: Fate = Fate.FIELD
    on: frozenset[Wink] = frozenset()


@dataclass(frozen=True)
class Start:
    starter: Colour


@dataclass(frozen=True)
class Shot:
    """The wink played comes first. `foul` marks a foul, or a shot out of turn, that the opponents accepted."""

    colour: Colour
    changes: tuple[Change, ...]
    nominated: Colour | None = None
    foul: bool = False

    def winks(self, fate: Fate) -> tuple[Wink, ...]:
        return tuple(change.wink for change in self.changes if change.fate is fate)


@dataclass(frozen=True)
class Pass:
    colour: Colour
    nominated: Colour | None = None


@dataclass(frozen=True)
class Bell:
    """Time is up."""


@dataclass(frozen=True)
class SetWinks:
    """The position is put right. Not a shot."""

    changes: tuple[Change, ...]


@dataclass(frozen=True)
class SetTurn:
    colour: Colour


@dataclass(frozen=True)
class SetRound:
    round: int


@dataclass(frozen=True)
class End:
    """The players stop, and the game is scored as it stands."""


@dataclass(frozen=True)
class SetResult:
    """A result typed in, conceded or awarded. It ends the game, or replaces the result of one that is over.

    `points` are blue and red's, then green and yellow's. A family game takes a `winner` instead, or neither for a draw.
    """

    points: tuple[Fraction, Fraction] | None = None
    starred: bool = False
    winner: Colour | None = None


Move = Start | Shot | Pass | Bell | SetWinks | SetTurn | SetRound | End | SetResult
