"""Many matches at once, and what they say about their players."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import cast

from typing_extensions import TypedDict

from tiddlycam.record.library.catalogue import BEING_SCORED, Career
from tiddlycam.record.library.score_cards import GameCard, MatchCard
from tiddlycam.record.library.statistics import Figures
from tiddlycam.rules import Colour, Side


@dataclass(frozen=True)
class ListedGame:
    number: int
    teams: dict[Side, str]
    sides: tuple[tuple[str, ...], ...]
    lineup: dict[Colour, str]
    winners: list[str]
    score: str | None
    winner: Side | None
    shots: int
    provisional: bool


@dataclass(frozen=True)
class ListedMatch:
    id: str
    number: int
    began: str | None
    trouble: str | None
    remark: str | None
    being_scored: bool
    totals: tuple[tuple[str, str], ...]
    handicapped: bool
    winners: tuple[str, ...]
    games: list[ListedGame]


class FiguresView(TypedDict):
    name: str
    won: int
    drawn: int
    lost: int
    scored_games: int
    points: float
    shots: int
    pots: int
    squops_made: int
    squops_suffered: int
    sent_off: int
    timed_shots: int
    seconds: float
    games: int
    points_per_game: float | None
    seconds_per_shot: float | None


class PersonFigures(FiguresView):
    id: str


class CareerView(PersonFigures):
    against: list[PersonFigures]


def listed_view(card: MatchCard) -> ListedMatch:
    return ListedMatch(
        id=card.id,
        number=card.number,
        began=card.began.isoformat() if card.began else None,
        trouble=card.trouble,
        remark=card.remark,
        being_scored=card.remark == BEING_SCORED,
        totals=card.totals,
        handicapped=card.handicapped,
        winners=card.winners,
        games=[_listed_game(game) for game in card.games],
    )


def career_view(identity: str, career: Career, names: Mapping[str, str]) -> CareerView:
    def of(person: str, figures: Figures) -> PersonFigures:
        return {**figures_view(names[person], figures), "id": person}

    return {**of(identity, career.figures), "against": [of(*pair) for pair in career.against.items()]}


def figures_view(name: str, figures: Figures) -> FiguresView:
    derived = {each: getattr(figures, each) for each in ("games", "points_per_game", "seconds_per_shot")}
    return cast(FiguresView, {"name": name, **asdict(figures), **derived})


def _listed_game(game: GameCard) -> ListedGame:
    return ListedGame(
        number=game.number,
        teams={side: game.team(side) for side in Side},
        sides=game.sides,
        lineup=game.lineup,
        winners=list(dict.fromkeys(game.lineup[colour] for colour in game.winners)),
        score=game.score,
        winner=game.winner,
        shots=game.shots,
        provisional=game.provisional,
    )
