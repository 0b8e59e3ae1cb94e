"""What the log holds. Times are seconds on the match's own timeline, which is the video's."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic, Literal, TypeVar, get_args

from pydantic import AwareDatetime

from tiddlycam.model.lens import Point
from tiddlycam.model.observation import Observation
from tiddlycam.model.settings import Settings
from tiddlycam.model.table import Table
from tiddlycam.rules import Colour, Result

FIRM = 0.99  # the chance from which a result needs no confirming


def result_key(result: Result) -> str:
    """The same for two results that give the same points, or the same winners."""
    return str(result)


class Kind(StrEnum):
    OBSERVATION = "observation"  # what was measured
    CALL = "call"  # what the referee made of it
    RULING = "ruling"  # what a person said; it outranks a call


@dataclass(frozen=True)
class Calibrated:
    """In force from the entry's time until the next one."""

    table: Table


@dataclass(frozen=True)
class Observed:
    observation: Observation


@dataclass(frozen=True)
class Filmed:
    """A recording that was scored. A relative path is inside the match's folder."""

    path: str
    start: float
    seconds: float
    # Seconds at the table to each of the file's. None if it was scored when gaps of over a minute were left out.
    pace: float | None = None


@dataclass(frozen=True)
class Configured:
    """The settings with which a match opens. In format 1 it may come later too, and holds from `game` on."""

    game: int
    settings: Settings


@dataclass(frozen=True)
class Arranged:
    """New settings for the games named and, with `upcoming`, for those that begin afterwards."""

    game: int  # the one that was spoken of
    games: dict[int, Settings]
    upcoming: Settings | None
    what: str  # in the players' words, such as "the swap of colours"


@dataclass(frozen=True)
class Measure:
    """How two winks' rims lie, as measured."""

    upper: str
    lower: str
    gap_mm: float  # negative where they overlap
    sigma_mm: float


@dataclass(frozen=True)
class Told:
    """What the table was told as soon as a shot was seen."""

    t: float
    next: Colour | None


@dataclass(frozen=True)
class Played:
    """One move, as a line of the transcript notation. A game's moves are ordered by `at`."""

    game: int
    at: float
    line: str
    places: dict[str, Point] = field(default_factory=dict)  # every wink on the mat afterwards; empty if unknown
    measures: tuple[Measure, ...] = ()
    chance: float = 1.0
    told: Told | None = None
    winks: int | None = None  # of each colour; on a game's start only
    set_out: dict[Colour, int] | None = None  # or, for any other set, each colour's winks, in the order of play
    tapped: bool = False  # a shot entered with one tap, which says nothing of the winks that it squopped or freed
    counted: bool = False  # a `set` made at the count, which applies though the game is over
    format: int = 1  # of the log when it was written, which sets this; in 1, a colour that played again jumped a round


@dataclass(frozen=True)
class Answer:
    label: str
    line: str | None  # what the move becomes; None strikes it out
    counted: str | None = None  # a `set` that puts the count right, where one move cannot


@dataclass(frozen=True)
class Asked:
    """A doubt about the move in `slot`. The first answer is the likeliest, and stands until somebody chooses."""

    game: int
    at: float
    text: str
    slot: int
    answers: tuple[Answer, ...]
    mm: Point | None = None  # where to look


@dataclass(frozen=True)
class Noted:
    """Something that the players should know, such as a knocked camera or a missing shot."""

    game: int
    at: float
    text: str
    # "lost": the referee could not see from `at` to `until`. "guess": the result is provisional until it is confirmed.
    kind: Literal["lost", "guess"] | None = None
    until: float | None = None
    chance: float = 1.0  # that the result stands in spite of this


@dataclass(frozen=True)
class Weighed:
    """How sure the referee is of a finished game. The latest one stands."""

    game: int
    results: dict[str, float]  # the chance of each likely result, by its `result_key`
    winks: dict[str, float] = field(default_factory=dict)  # of each doubtful wink, the chance that it counts as called


@dataclass(frozen=True)
class Clocked:
    game: int
    at: float
    running: bool


@dataclass(frozen=True)
class Timed:
    """The players put our clock right, or take over the bell, for one game."""

    game: int
    at: float
    added: float = 0.0  # seconds
    own_clock: bool = False


@dataclass(frozen=True)
class Confirmed:
    """The players agree the result, whatever had been guessed or asked until now."""

    game: int


@dataclass(frozen=True)
class Discarded:
    """The game was only practice. Its number is not used again."""

    game: int


@dataclass(frozen=True)
class Dated:
    """When the match really began."""

    began: AwareDatetime


@dataclass(frozen=True)
class Struck:
    """Takes out the entry that it supersedes."""


@dataclass(frozen=True)
class Undone:
    """Cancels the entry that it supersedes, so that whatever that one replaced stands again."""


Folded = (
    Configured
    | Arranged
    | Played
    | Asked
    | Noted
    | Weighed
    | Clocked
    | Timed
    | Confirmed
    | Discarded
    | Dated
    | Struck
    | Undone
)
Body = Calibrated | Observed | Filmed | Folded
# The names under which entries are stored, which outlive a class's.
STORED_NAMES: dict[type, str] = {body: body.__name__.lower() for body in get_args(Body)} | {Observed: "seen"}
BODIES: dict[str, type[Body]] = {name: body for body, name in STORED_NAMES.items()}
B = TypeVar("B", bound=Body, covariant=True)


@dataclass(frozen=True)
class Entry(Generic[B]):
    seq: int
    kind: Kind
    t: float  # when it was written
    body: B
    supersedes: int | None = None
    cites: tuple[int, ...] = ()  # the observations behind a call; the question that a ruling answers, or its leader
