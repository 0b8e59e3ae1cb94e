"""The JSON that the hub's routes give."""

from __future__ import annotations

from typing import Literal, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from tiddlycam.events.plan import Plan
from tiddlycam.events.scores import Seat
from tiddlycam.hub.entries import Source
from tiddlycam.web.views.scoreboard import LiveView


class HubView(TypedDict):
    organiser: bool
    watcher: bool  # may see the club's other events, its seasons and its people
    address: str
    code: str  # a picture of the QR code for /me
    notice: str | None  # for the organiser: what was mended at the start


class EntrantView(TypedDict):
    name: str
    handicap: str | None
    rating: int | None
    team: str | None
    competitor: int
    withdrawn: bool


class ScoreView(TypedDict):
    text: str
    left: str
    right: str
    winner: Seat | None


class FixtureView(TypedDict):
    id: int
    table: int
    left: tuple[int, ...]
    right: tuple[int, ...]
    source: NotRequired[Source]
    result: NotRequired[ScoreView]
    claims: NotRequired[dict[Seat, ScoreView]]
    table_says: NotRequired[ScoreView]
    review: NotRequired[str]


class RoundView(TypedDict):
    name: str
    games: list[FixtureView]
    byes: list[int]


class PlacingView(TypedDict):
    who: int
    rank: int | None
    name: str
    games: int
    points: str
    raw_points: str
    ppg: float
    raw_ppg: float
    tie_break: str | None
    withdrawn: bool


class BracketSide(TypedDict):
    name: str | None  # None until it is known
    points: str
    won: bool


class BracketTie(TypedDict):
    sides: list[BracketSide]  # only one, for a bye
    game: int | None


class BracketStage(TypedDict):
    name: str
    ties: list[BracketTie]


class LeagueView(TypedDict):
    name: str
    stage: Literal["league", "final", "play-off"]
    order: str
    rows: list[PlacingView]
    bracket: list[BracketStage] | None
    beaten: list[int]


class FinisherView(TypedDict):
    who: int
    rank: int | None
    name: str
    stage: str  # the name of the last league that they played in
    withdrawn: bool


class FinalistsView(TypedDict):
    chosen: tuple[int, ...]
    qualified: tuple[int, ...]  # by the standings alone
    level: bool  # more have qualified than were planned, as they share a place


class EventView(TypedDict):
    id: int
    title: str
    day: str
    date: str
    season: str
    latest: bool
    plan: Plan
    players: dict[int, EntrantView]
    rounds: list[RoundView]
    current: int
    can_redraw: bool  # the current round
    due: Literal["final", "round", False]
    over: bool
    leagues: list[LeagueView]
    finalists: FinalistsView | None  # while they can be changed
    finish: list[FinisherView]  # once it is over
    level: tuple[int, ...]  # those who could play off for first place
    strays: list[str]


class Rehearsal(EventView):
    notes: list[str]  # on how the entrants were read
    newcomers: list[int]
    has_handicaps: bool  # in the list itself


class EventNews(TypedDict):
    head: int
    event: EventView | None


class GridCell(TypedDict):
    game: int
    points: str | None


class Grid(TypedDict):
    crossed: bool
    columns: list[str]
    rows: list[list[list[GridCell]]]


class EventGrids(TypedDict):
    event: EventView
    grids: list[Grid]


class HistoryLine(TypedDict):
    at: str
    text: str


class FixtureHistory(TypedDict):
    history: list[HistoryLine]
    predicted: str | None
    forfeits: dict[Seat, str]


class MemberView(TypedDict):
    name: str
    games: int
    rating: int | None
    suggested: int | None
    handicap: str | None


class EventListing(TypedDict):
    id: int
    title: str
    day: str
    players: int
    season: str
    latest: bool
    winner: str | None


class ClubView(TypedDict):
    head: int
    members: list[MemberView]
    events: list[EventListing]
    seasons: list[str]  # the latest first


class NightView(TypedDict):
    """One player's night."""

    games: int
    ppg: float
    place: int | None
    rating: int  # afterwards
    counted: bool


class SeasonRow(TypedDict):
    who: int
    rank: int | None
    name: str
    games: int
    points: str
    ppg: float
    tie_break: str | None
    firsts: int
    nights: list[NightView | None]


class LadderRow(TypedDict):
    who: int
    rank: int
    name: str
    rating: int
    change: int  # over the season
    plot: str  # their form, as the address of a picture


class SeasonView(TypedDict):
    name: str
    best: int | None
    least_games: int | None
    order: str
    seasons: list[str]
    nights: list[EventListing]
    rows: list[SeasonRow]
    ladder: list[LadderRow]


class TableBoard(TypedDict):
    playing: tuple[int, int] | None
    age: float  # seconds
    live: LiveView | None


class Boards(TypedDict):
    tables: dict[int, TableBoard]


class CardHolder(TypedDict):
    player: int


class OrderOutcome(TypedDict):
    head: int
    event: int | None


class PlayerCard(TypedDict):
    name: str
    card: str
    code: str


class PlayerCards(TypedDict):
    address: str
    cards: list[PlayerCard]
    watchers: PlayerCard | None  # opens the seasons and past events; None if the hub asks for no key
