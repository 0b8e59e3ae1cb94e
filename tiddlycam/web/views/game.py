"""The parts that the scoreboard and the review page share."""

from __future__ import annotations

import math
from typing import Literal

from typing_extensions import TypedDict

from tiddlycam.announce.count_words import sureness_text
from tiddlycam.announce.words import describe, match_score
from tiddlycam.model.clock import Clock
from tiddlycam.model.entries import Kind
from tiddlycam.model.lens import Point
from tiddlycam.model.settings import set_out_of
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Question, Step
from tiddlycam.rules import (
    Bell,
    Colour,
    Ending,
    Fate,
    Game,
    Pass,
    Result,
    Rules,
    SetResult,
    SetWinks,
    Shot,
    Side,
    Start,
)
from tiddlycam.rules.scoring import points_text

MoveKind = Literal["start", "shot", "pass", "bell", "set", "result", "other"]
Mark = Literal["pot", "squop", "off"]
_KINDS: dict[type, MoveKind] = {
    Start: "start",
    Shot: "shot",
    Pass: "pass",
    Bell: "bell",
    SetWinks: "set",
    SetResult: "result",
}


class PositionView(TypedDict):
    per_colour: int
    counts: dict[Colour, int]
    places: dict[str, list[float]]
    field: list[str]
    potted: list[str]
    squops: list[list[str]]  # upper, then lower


class TermsView(TypedDict):
    """What a game is played by, which may not be what the next one will be."""

    rules: Rules
    colours: tuple[Colour, ...]
    teams: tuple[tuple[Colour, ...], ...]
    to_pot: dict[Colour, int]
    two_shots: tuple[Colour, ...]


class ResultView(TypedDict):
    text: str
    ended: Ending
    winner: Side | None
    winners: tuple[Colour, ...]
    points: dict[Side, str] | None


class SquopUpView(TypedDict):
    side: Side
    free_turns: int


class StateView(TypedDict):
    turn: Colour | None
    shots_due: int
    round: int | None
    potted_out: bool
    forfeits: list[Colour]
    squop_up: SquopUpView | None
    nominating: bool
    nominated: Colour | None
    tiddlies: dict[Colour, int] | None  # these two are None while the score is hidden
    standing: ResultView | None


class ClockView(TypedDict):
    """While it runs, the time played is `played` plus the time since `since`."""

    limit: float | None
    rings: bool
    played: float
    since: float | None


class ChangeView(TypedDict):
    wink: str
    fate: Fate
    on: list[str]


class StepView(TypedDict):
    slot: int
    at: float
    kind: MoveKind
    counts: bool
    colour: Colour | None
    nominated: Colour | None
    due: Colour | None
    nominating: bool
    foul: bool
    line: str
    changes: list[ChangeView]
    text: str
    marks: list[Mark]
    chance: float
    ruled: bool
    misfit: str | None


class QuestionView(TypedDict):
    seq: int
    slot: int
    text: str
    answers: list[str]
    mm: Point | None  # where to look
    open: bool


class CardView(TypedDict):
    number: int
    ordinal: int
    lineup: dict[Colour, str]
    terms: TermsView
    result: ResultView | None
    worth: dict[Colour, str] | None
    provisional: bool
    guesses: tuple[str, ...]
    chance: float | None
    confirmed: bool
    sureness: str  # those two in words


class TotalsView(TypedDict):
    points: dict[str, str]
    raw: dict[str, str] | None
    leaders: tuple[str, ...]
    over: bool
    winners: tuple[str, ...]
    score: str | None


def places_view(places: dict[str, Point]) -> dict[str, list[float]]:
    return {name: [round(x, 1), round(y, 1)] for name, (x, y) in places.items()}


def position_view(game: Game, places: dict[str, Point]) -> PositionView:
    position = game.position
    return {
        "per_colour": position.per_colour,
        "counts": set_out_of(game),
        "places": places_view(places),
        "field": sorted(map(str, position.field)),
        "potted": sorted(map(str, position.potted)),
        "squops": sorted([str(upper), str(lower)] for upper, lower in position.squops),
    }


def terms_view(game: Game) -> TermsView:
    variant = game.variant
    return {
        "rules": game.rules,
        "colours": variant.colours,
        "teams": variant.teams,
        "to_pot": {colour: game.to_pot(colour) for colour in variant.colours},
        "two_shots": variant.two_shots,
    }


def state_view(game: Game, *, hidden: bool = False) -> StateView:
    squop_up = game.squop_up
    return {
        "turn": game.turn,
        "shots_due": game.shots_due,
        "round": game.round,
        "potted_out": bool(game.finished),
        "forfeits": sorted(game.forfeits),
        "squop_up": {"side": squop_up.side, "free_turns": squop_up.free_turns} if squop_up else None,
        "nominating": game.nominating,
        "nominated": game.nominated,
        "tiddlies": None if hidden else game.tiddlies,
        "standing": None if hidden else result_view(game.result or game.standing()),
    }


def result_view(result: Result) -> ResultView:
    points = {side: points_text(result.points_of(side)) + "*" * result.starred for side in Side}
    return {
        "text": str(result),
        "ended": result.ended,
        "winner": result.winner,
        "winners": result.winners,
        "points": points if result.points else None,
    }


def clock_view(clock: Clock) -> ClockView:
    return {
        "limit": clock.limit,
        "rings": clock.rings,
        "played": sum(end - start for start, end in clock.spans if math.isfinite(end)),
        "since": clock.spans[-1][0] if clock.running else None,
    }


def step_view(step: Step) -> StepView:
    move = step.move
    changes = move.changes if isinstance(move, Shot | SetWinks) else ()
    return {
        "slot": step.slot,
        "at": round(step.at, 2),
        "kind": _KINDS.get(type(move), "other"),
        "counts": step.shot is not None,
        "colour": move.starter if isinstance(move, Start) else getattr(move, "colour", None),
        "nominated": getattr(move, "nominated", None),
        "due": step.before.turn,
        "nominating": step.before.nominating,
        "foul": isinstance(move, Shot) and move.foul,
        "line": step.entry.body.line,
        "changes": [{"wink": str(c.wink), "fate": c.fate, "on": sorted(map(str, c.on))} for c in changes],
        "text": describe(step),
        "marks": _marks(step),
        "chance": step.entry.body.chance,
        "ruled": step.entry.kind is Kind.RULING,
        "misfit": step.misfit,
    }


def question_view(question: Question) -> QuestionView:
    asked = question.entry.body
    return {
        "seq": question.entry.seq,
        "slot": asked.slot,
        "text": asked.text,
        "answers": [answer.label for answer in asked.answers],
        "mm": asked.mm,
        "open": question.open,
    }


def card_view(record: GameRecord) -> CardView:
    result = record.game.result
    return {
        "number": record.number,
        "ordinal": record.ordinal,
        "lineup": record.lineup,
        "terms": terms_view(record.game),
        "result": result_view(result) if result else None,
        "worth": {colour: points_text(result.points_for(colour)) for colour in record.lineup} if result else None,
        "provisional": record.provisional,
        "guesses": record.guesses,
        "chance": record.chance,
        "confirmed": record.confirmed,
        "sureness": sureness_text(record),
    }


def totals_view(record: MatchRecord) -> TotalsView:
    match = record.match
    raw = match.points(raw=True)
    return {
        "points": {name: points_text(points) for name, points in match.points().items()},
        "raw": {name: points_text(points) for name, points in raw.items()} if raw != match.points() else None,
        "leaders": record.leaders,
        "over": match.is_over,
        "winners": record.winners,
        "score": match_score(record) if match.games else None,
    }


def _marks(step: Step) -> list[Mark]:
    if not step.shot:
        return []
    happened: dict[Mark, object] = {
        "pot": step.shot.winks(Fate.POT),
        "squop": step.after.position.squopped - step.before.position.squopped,
        "off": step.shot.winks(Fate.OFF),
    }
    return [mark for mark, winks in happened.items() if winks]
