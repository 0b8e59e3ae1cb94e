"""The JSON document of `score`, `replay` and `export`."""

from __future__ import annotations

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from tiddlycam.model.entries import Noted
from tiddlycam.record.match.fold import GameRecord, MatchRecord
from tiddlycam.rules import Colour, Ending, Fate, Game, Result, Shot, Side, Transcript, write_move


class ResultReport(TypedDict):
    ended: Ending
    points: dict[Side, float] | None
    winner: Side | None
    winners: list[Colour]
    text: str
    chance: float | None
    provisional: bool


class FirstCall(TypedDict):
    """What was announced at the time, before any revision."""

    t: float
    next: Colour | None


class ShotReport(TypedDict):
    t: float | None  # seconds; a transcript has none
    colour: Colour
    line: str
    potted: list[Colour]
    off: list[Colour]
    tiddlies: dict[Colour, int]
    next: Colour | None


class RefereedShotReport(ShotReport):
    first: FirstCall | None
    misfit: str | None


class QuestionReport(TypedDict):
    t: float
    text: str
    open: bool


class NoteReport(TypedDict):
    t: float
    text: str
    kind: NotRequired[Literal["lost", "guess"]]
    until: NotRequired[float | None]  # when sight came back


class GameReport(TypedDict):
    starter: Colour
    players: dict[Colour, str]
    shots: list[RefereedShotReport]
    questions: list[QuestionReport]
    notes: list[NoteReport]
    result: ResultReport | None


class TotalsReport(TypedDict):
    points: dict[str, float]
    raw_points: dict[str, float]
    over: bool
    winners: list[str]


class MatchReport(TypedDict):
    games: list[GameReport]
    match: TotalsReport
    notes: list[NoteReport]  # of a match with no game


class ReplayedGameReport(TypedDict):
    starter: Colour
    shots: list[ShotReport]
    questions: list[QuestionReport]
    result: ResultReport | None


class TranscriptReport(TypedDict):
    games: list[ReplayedGameReport]


def match_report(record: MatchRecord) -> MatchReport:
    match = record.match
    return {
        "games": [_game(game) for game in record.games],
        "match": {
            "points": {name: float(points) for name, points in match.points().items()},
            "raw_points": {name: float(points) for name, points in match.points(raw=True).items()},
            "over": match.is_over,
            "winners": list(record.winners),
        },
        "notes": [] if record.games else [_note(note) for note in record.notes],
    }


def transcript_report(transcripts: list[Transcript]) -> TranscriptReport:
    return {
        "games": [
            {
                "starter": transcript.opening.starter,
                "shots": [_shot(None, move, game) for move, game in transcript.steps() if isinstance(move, Shot)],
                "questions": [],
                "result": _result(transcript.game.result, chance=1.0, provisional=False),
            }
            for transcript in transcripts
        ]
    }


def _game(record: GameRecord) -> GameReport:
    return {
        "starter": record.game.starter,
        "players": record.lineup,
        "shots": [
            {
                **_shot(round(step.at, 2), step.shot, step.after),
                "first": {"t": round(step.told.t, 3), "next": step.told.next} if step.told else None,
                "misfit": step.misfit,
            }
            for step in record.steps
            if step.shot
        ],
        "questions": [
            {"t": round(question.entry.t, 2), "text": question.entry.body.text, "open": question.open}
            for question in record.questions
        ],
        "notes": [_note(note) for note in record.notes],
        "result": _result(record.game.result, chance=record.chance, provisional=record.provisional),
    }


def _note(note: Noted) -> NoteReport:
    report: NoteReport = {"t": round(note.at, 2), "text": note.text}
    if note.kind:
        report["kind"] = note.kind
    if note.kind == "lost":
        report["until"] = note.until and round(note.until, 2)
    return report


def _shot(t: float | None, shot: Shot, after: Game) -> ShotReport:
    return {
        "t": t,
        "colour": shot.colour,
        "line": write_move(shot),
        "potted": [wink.colour for wink in shot.winks(Fate.POT)],
        "off": [wink.colour for wink in shot.winks(Fate.OFF)],
        "tiddlies": after.tiddlies,
        "next": after.turn,
    }


def _result(result: Result | None, *, chance: float | None, provisional: bool) -> ResultReport | None:
    if result is None:
        return None
    return {
        "ended": result.ended,
        "points": {side: float(result.points_of(side)) for side in Side} if result.points else None,
        "winner": result.winner,
        "winners": list(result.winners),
        "text": str(result),
        "chance": chance,
        "provisional": provisional,
    }
