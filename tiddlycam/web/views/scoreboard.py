"""Everything on the scoreboard, apart from the time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import NotRequired

from typing_extensions import TypedDict

from tiddlycam.announce.announcer import Line
from tiddlycam.announce.undo_words import redo_text, undo_text
from tiddlycam.announce.words import match_text, turn_text
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Question, as_played
from tiddlycam.rules import Colour, Game, Pass, Side
from tiddlycam.rules.outlook import needs, turns_left
from tiddlycam.rules.scoring import points_text
from tiddlycam.session.rulings import game_number
from tiddlycam.session.status import Phase, Status, is_past_undoing
from tiddlycam.web.views.game import (
    CardView,
    ClockView,
    PositionView,
    QuestionView,
    StateView,
    StepView,
    TermsView,
    TotalsView,
    card_view,
    clock_view,
    places_view,
    position_view,
    question_view,
    state_view,
    step_view,
    terms_view,
    totals_view,
)
from tiddlycam.web.views.places import drawn, overruled
from tiddlycam.web.views.table import SettingsView, TableView, table_view

_RECENT_MOVES = 6
_RECENT_NOTES = 3
_FRESH_MOVES = 3  # a question is put forward until this many more have been made


class NeedView(TypedDict):
    colour: Colour
    tiddlies: int  # to gain or, if negative, to take from an opponent
    points: str  # that the side would then have


class OutlookView(TypedDict):
    last: Colour  # whose turn ends the game
    turns_left: int
    needs: dict[Side, list[NeedView]] | None  # None while the score is hidden


class LiveGameView(StateView):
    nominees: list[Colour]
    text: str
    provisional: bool
    shots: int
    due_since: float | None
    moves: list[StepView]
    outlook: OutlookView | None  # from the bell on


class LiveQuestionView(QuestionView):
    fresh: bool


class NoteView(TypedDict):
    at: float
    text: str


class SpeechView(TypedDict):
    id: int
    topic: str
    text: str


class CountAddress(TypedDict):
    match: str
    game: int


class ScoreboardView(TypedDict):
    match: str
    head: int
    phase: Phase
    number: int
    title: str
    settings: SettingsView
    terms: TermsView
    next_terms: TermsView
    lineup: dict[Colour, str]
    next_lineup: dict[Colour, str]
    clock: ClockView
    game: LiveGameView | None
    cards: list[CardView]
    totals: TotalsView
    previous: str | None
    count: CountAddress | None  # of the last game to end, though it was in the match before
    questions: list[LiveQuestionView]
    undo: str | None
    redo: str | None
    table: TableView | None
    position: PositionView
    put_back: dict[str, list[float]]
    lining_up: bool
    set_out: dict[Colour, int] | None
    has_camera: bool
    blind: bool
    lost: str | None
    troubles: tuple[str, ...]
    notes: list[NoteView]
    speech: list[SpeechView]
    score_only: NotRequired[bool]  # it is a visitor's


class LiveView(TypedDict):
    now: float  # seconds on the match's timeline
    board: ScoreboardView


def scoreboard_view(status: Status, lines: Sequence[Line]) -> ScoreboardView:
    record = status.record
    last = record.games[-1] if record.games else None
    game = last if status.phase in (Phase.PLAYING, Phase.OVER, Phase.LOOKING) else None
    opening = record.settings.opening(set_out=status.set_out)
    upcoming = as_played(record.settings, opening)
    places = drawn(status.places, [*overruled(game.steps)][-1]) if game else status.places
    return {
        "match": status.match,
        "head": record.head,
        "phase": status.phase,
        "number": game.number if game else game_number(record),
        "title": _title(record, game),
        "settings": asdict(record.settings),
        "terms": terms_view(game.game if game else opening),
        "next_terms": terms_view(opening),
        "lineup": game.settings.lineup if game else upcoming.lineup,
        "next_lineup": upcoming.lineup,
        "clock": clock_view(game.clock if game else upcoming.clock),
        "game": _game_view(game, status) if game else None,
        "cards": [card_view(each) for each in record.games if each.game.result],
        "totals": totals_view(record),
        "previous": match_text(status.previous) if status.previous and status.previous.winners and not last else None,
        "count": _last_count(status),
        "questions": [_question_view(last, each) for each in last.questions if each.open] if last else [],
        "undo": _undo_text(status),
        "redo": redo_text(record),
        "table": table_view(status.table) if status.table else None,
        "position": position_view(game.game if game else opening, places),
        "put_back": places_view(status.put_back),
        "lining_up": status.lining_up,
        "set_out": status.set_out,
        "has_camera": status.has_camera,
        "blind": status.blind,
        "lost": status.lost,
        "troubles": status.troubles,
        "notes": [
            {"at": note.until or note.at, "text": "The table is in view again." if note.until else note.text}
            for note in record.notes[-_RECENT_NOTES:]
            if note.kind != "lost" or (note.until and not status.lost and not status.blind)
        ],
        "speech": [{"id": line.id, "topic": line.topic, "text": line.text} for line in lines],
    }


def _title(record: MatchRecord, game: GameRecord | None) -> str:
    ordinal, length = game.ordinal if game else len(record.games) + 1, record.settings.games
    if game is None and record.winners:
        return "New match"
    return "Play-off" if length and ordinal > length else f"Game {ordinal}{f' of {length}' if length else ''}"


def _undo_text(status: Status) -> str | None:
    if status.reopens:
        return "the new match"
    return None if is_past_undoing(status.record, status.phase) else undo_text(status.record)


def _question_view(game: GameRecord, question: Question) -> LiveQuestionView:
    since = sum(step.slot > question.entry.seq for step in game.steps)
    return {**question_view(question), "fresh": since < _FRESH_MOVES}


def _game_view(record: GameRecord, status: Status) -> LiveGameView:
    game = record.game
    hidden = status.record.settings.hide_score and not game.result
    played = [step.at for step in record.steps if step.shot or isinstance(step.move, Pass)]
    return {
        **state_view(game, hidden=hidden),
        "nominated": game.nominated or status.nominated,
        "nominees": [colour for colour in Colour if game.nominating and game.playable(colour)],
        "text": turn_text(game),
        "provisional": record.provisional,
        "shots": len(record.shots),
        "due_since": record.clock.elapsed(played[-1]) if played else None,
        "moves": [step_view(step) for step in record.steps[-_RECENT_MOVES:]],
        "outlook": _outlook_view(game, hidden=hidden),
    }


def _outlook_view(game: Game, *, hidden: bool) -> OutlookView | None:
    if (left := turns_left(game)) is None:
        return None
    ways: dict[Side, list[NeedView]] = {
        side: [{"colour": n.colour, "tiddlies": n.tiddlies, "points": points_text(n.points)} for n in needs(game, side)]
        for side in Side
    }
    return {"last": game.starter, "turns_left": left, "needs": None if hidden else ways}


def _last_count(status: Status) -> CountAddress | None:
    for match, record in ((status.match, status.record), (status.previous_match, status.previous)):
        if match and record and (over := [game for game in record.games if game.game.result]):
            return {"match": match, "game": over[-1].number}
    return None
