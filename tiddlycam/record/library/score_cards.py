"""Score cards: all that a list of matches shows, small enough to keep a thousand at hand."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from tiddlycam.model.person import first_id
from tiddlycam.record.library.statistics import Figures, game_figures
from tiddlycam.record.match.fold import GameRecord, MatchRecord
from tiddlycam.rules import Colour, Ending, Rules, Side
from tiddlycam.rules.scoring import points_text


@dataclass(frozen=True)
class GameCard:
    number: int  # as the players count
    rules: Rules
    lineup: dict[Colour, str]
    people: dict[str, str]  # the id of each player who gave a name
    teams: tuple[tuple[Colour, ...], ...]
    tiddlies: dict[Colour, int]
    shots: int
    figures: dict[str, Figures]
    provisional: bool
    score: str | None = None  # None while the game is unfinished
    ended: Ending | None = None
    winner: Side | None = None
    points: tuple[float, float] | None = None  # blue-red's, then green-yellow's
    winners: tuple[Colour, ...] = ()
    chance: float | None = None  # that the result is right

    @property
    def named(self) -> tuple[str, ...]:
        return tuple(self.people)

    @property
    def sides(self) -> tuple[tuple[str, ...], ...]:
        """The players of each team."""
        return tuple(dict.fromkeys(tuple(dict.fromkeys(self.lineup[colour] for colour in team)) for team in self.teams))

    def team(self, side: Side) -> str:
        return " & ".join(dict.fromkeys(self.lineup[colour] for colour in side.colours))


@dataclass(frozen=True)
class MatchCard:
    id: str
    began: datetime | None  # None, with no games, if there is `trouble`
    games: tuple[GameCard, ...] = ()
    totals: tuple[tuple[str, str], ...] = ()  # each player and their points as they are written, with handicaps
    trouble: str | None = None  # why the match cannot be opened
    handicapped: bool = False  # whether handicaps have moved any points
    winners: tuple[str, ...] = ()  # once the match is decided
    remark: str | None = None  # that it is not whole, or why one with no game is worth listing

    @property
    def number(self) -> int:
        return int(self.id.partition("-")[0])

    @property
    def players(self) -> tuple[str, ...]:
        """Those who gave a name."""
        return tuple(dict.fromkeys(name for game in self.games for name in game.named))

    @property
    def title(self) -> str:
        return " v ".join(map(" & ".join, self.games[0].sides)) if self.games else f"Match {self.number}"


def match_card(match: str, began: datetime, record: MatchRecord) -> MatchCard:
    totals = tuple((player, points_text(points)) for player, points in record.match.points().items())
    games, handicapped = tuple(map(game_card, record.games)), record.match.points() != record.match.points(raw=True)
    return MatchCard(match, began, games, totals, handicapped=handicapped, winners=record.winners)


def game_card(record: GameRecord) -> GameCard:
    lineup, result = record.settings.lineup, record.game.result
    names, people = record.settings.names.values(), record.settings.people
    return GameCard(
        number=record.ordinal,
        rules=record.game.rules,
        lineup=lineup,
        people={name: people.get(name) or first_id(name) for name in record.lineup.values() if name in names},
        teams=record.game.variant.teams,
        tiddlies=record.game.tiddlies,
        shots=len(record.shots),
        figures=game_figures(record),
        provisional=record.provisional,
        score=str(result) if result else None,
        ended=result.ended if result else None,
        winner=result.winner if result else None,
        points=(float(result.points[0]), float(result.points[1])) if result and result.points else None,
        winners=result.winners if result else (),
        chance=record.chance,
    )
