"""What the organiser can ask for. `now` says that the current round has not begun, so it may be drawn again too."""

from __future__ import annotations

from dataclasses import dataclass

from tiddlycam.events.plan import Plan
from tiddlycam.events.scores import Seat


@dataclass(frozen=True)
class OpenEvent:
    title: str
    entrants: str  # as `tiddlycam draw` reads them
    plan: Plan


@dataclass(frozen=True)
class ChangePlan:
    event: int
    title: str
    plan: Plan
    now: bool = False


@dataclass(frozen=True)
class DeleteEvent:
    event: int


@dataclass(frozen=True)
class Enter:
    """Late arrivals, and those who come back."""

    event: int
    entrants: str
    now: bool = False


@dataclass(frozen=True)
class Withdraw:
    event: int
    players: tuple[int, ...]
    now: bool = False


@dataclass(frozen=True)
class ChangeEntry:
    event: int
    player: int
    name: str
    handicap: str = ""


@dataclass(frozen=True)
class DrawNext:
    event: int


@dataclass(frozen=True)
class DrawAgain:
    """From the current round on, as after a correction to the results that it was drawn from."""

    event: int


@dataclass(frozen=True)
class MoveGame:
    """It changes places with any game that is on that table."""

    event: int
    fixture: int
    table: int


@dataclass(frozen=True)
class RuleGame:
    """A score, a forfeit or a game called off. With none of them, the game is to be played again."""

    event: int
    fixture: int
    left: tuple[int, ...]  # as the page showed it
    score: str | None = None
    forfeit: Seat | None = None
    called_off: bool = False


Order = (
    OpenEvent | ChangePlan | DeleteEvent | Enter | Withdraw | ChangeEntry | DrawNext | DrawAgain | MoveGame | RuleGame
)
