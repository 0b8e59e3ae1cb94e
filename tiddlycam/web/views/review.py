"""One game of a match, move by move."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict

from typing_extensions import TypedDict

from tiddlycam.announce.rule_words import rule_applied
from tiddlycam.announce.undo_words import happening, redo_text, undo_text
from tiddlycam.announce.words import consequences, match_text, turn_text
from tiddlycam.model.clock import clock_text
from tiddlycam.model.entries import Body, Calibrated, Clocked, Entry, Kind, Noted, Played, Struck
from tiddlycam.model.lens import Point
from tiddlycam.record.library.statistics import game_figures
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Step
from tiddlycam.record.match.log import Log
from tiddlycam.rules import Fate, Pass, Shot
from tiddlycam.web.views.game import (
    CardView,
    PositionView,
    QuestionView,
    StateView,
    StepView,
    TotalsView,
    card_view,
    position_view,
    question_view,
    state_view,
    step_view,
    totals_view,
)
from tiddlycam.web.views.listing import FiguresView, figures_view
from tiddlycam.web.views.places import Overruled, drawn, overruled
from tiddlycam.web.views.table import SettingsView, TableView, table_view

_SETTLING_SECONDS = 4.0  # the longest that winks are taken to need to come to rest, in seconds
_TOO_CLOSE_SIGMAS = 2.0


class VersionView(TypedDict):
    line: str | None  # None if it was struck out
    ruled: bool
    stands: bool


class ReviewedStepView(StepView):
    settled: float
    left: float | None
    then: str
    rule: str
    doubt: str
    state: StateView
    position: PositionView
    versions: list[VersionView]


class ReviewedGameView(CardView):
    settings: SettingsView
    steps: list[ReviewedStepView]
    questions: list[QuestionView]
    figures: list[FiguresView]


class DatedTableView(TableView):
    since: float


class RulingView(TypedDict):
    seq: int
    game: int | None
    text: str
    what: str


class ReviewView(TypedDict):
    id: str
    head: int
    began: str
    in_play: bool
    cards: list[CardView]
    totals: TotalsView
    verdict: str | None
    undo: str | None
    redo: str | None
    notes: list[str]
    game: ReviewedGameView | None
    tables: list[DatedTableView]
    rulings: list[RulingView]


def review_view(log: Log, record: MatchRecord, number: int | None, slot: int | None, *, in_play: bool) -> ReviewView:
    """The game that holds the move `slot`, or else game `number`, or else the first; of a match in play, the last."""
    game = _chosen(record, number, slot, in_play=in_play)
    by_seq = {entry.seq: entry for entry in record.entries}
    hidden = in_play and record.settings.hide_score
    return {
        "id": log.id,
        "head": record.head,
        "began": log.began.isoformat(),
        "in_play": in_play,
        "cards": [card_view(each) for each in record.games],
        "totals": totals_view(record),
        "verdict": match_text(record) if record.match.is_over else None,
        "undo": undo_text(record),
        "redo": redo_text(record),
        "notes": [_note_text(note) for note in (game.notes if game else record.notes)],
        "game": _game_view(game, hidden=hidden and not game.game.result) if game else None,
        "tables": [{"since": entry.t, **table_view(entry.body.table)} for entry in log.entries(Calibrated)],
        "rulings": [_ruling_view(entry, by_seq) for entry in reversed(record.rulings)],
    }


def _chosen(record: MatchRecord, number: int | None, slot: int | None, *, in_play: bool) -> GameRecord | None:
    holding = [game for game in record.games if any(step.slot == slot for step in game.steps)]
    numbered = [game for game in record.games if game.number == number]
    return next(iter([*holding, *numbered, *record.games[:: -1 if in_play else 1]]), None)


def _game_view(game: GameRecord, *, hidden: bool) -> ReviewedGameView:
    following = [*game.steps[1:], None]
    return {
        **card_view(game),
        "settings": asdict(game.settings),
        "steps": [
            _step_view(game, *each, hidden=hidden)
            for each in zip(game.steps, following, overruled(game.steps), strict=True)
        ],
        "questions": [question_view(question) for question in game.questions],
        "figures": [figures_view(name, figures) for name, figures in game_figures(game).items()],
    }


def _step_view(
    game: GameRecord, step: Step, following: Step | None, moved: Overruled, *, hidden: bool
) -> ReviewedStepView:
    first = step.history[0]
    settled = min(
        first.t if first.kind is Kind.CALL else step.at,
        step.at + _SETTLING_SECONDS,
        following.at - 0.05 if following else math.inf,
    )
    return {
        **step_view(step),
        "settled": round(max(settled, step.at), 2),
        "left": game.clock.left(step.at),
        "then": " ".join(
            [*consequences(step.shot or step.move, step.before, step.after), turn_text(step.after, step.move)]
        ),
        "rule": rule_applied(step),
        "doubt": _doubt(game, step),
        "state": state_view(step.after, hidden=hidden),
        "position": position_view(step.after, _put_back(step, following) | drawn(step.places, moved)),
        "versions": [
            {
                "line": entry.body.line if isinstance(entry.body, Played) else None,
                "ruled": entry.kind is Kind.RULING,
                "stands": entry.seq == step.entry.seq,
            }
            for entry in step.history
        ],
    }


def _doubt(game: GameRecord, step: Step) -> str:
    """What is in question, should the call be less than sure."""
    if asked := [question.entry.body.text for question in game.questions if question.entry.body.slot == step.slot]:
        return asked[-1]
    if not isinstance(step.move, Shot):
        return (
            "Was that a pass, or a shot that was not seen?" if isinstance(step.move, Pass) else "Did this happen here?"
        )
    for measure in step.entry.body.measures:
        if abs(measure.gap_mm) < _TOO_CLOSE_SIGMAS * measure.sigma_mm:
            return f"Is {measure.upper} on {measure.lower}?"
    if gone := step.move.winks(Fate.POT) + step.move.winks(Fate.OFF):
        return f"Did {gone[0]} go in the pot, or off the mat?"
    if (played := step.move.changes[0]).on:
        return f"Does {played.wink} lie on {' and '.join(sorted(map(str, played.on)))}, and on nothing else?"
    return f"Was this a shot, and was {played.wink} the wink played?"


def _note_text(note: Noted) -> str:
    if note.kind != "lost":
        return note.text
    until = f" to {clock_text(note.until)}" if note.until else ""
    return f"No calls from {clock_text(max(note.at, 0))}{until}. {note.text}"


def _put_back(step: Step, following: Step | None) -> dict[str, Point]:
    """A wink that went off is called before anybody has put it back, so only the next move knows its place."""
    off = {str(wink) for wink in step.shot.winks(Fate.OFF)} if step.shot else set()
    return {name: mm for name, mm in following.places.items() if name in off} if following else {}


def _ruling_view(entry: Entry[Body], by_seq: Mapping[int, Entry[Body]]) -> RulingView:
    old = by_seq.get(entry.supersedes or 0)
    was = old.body if old and isinstance(old.body, Played) else None
    match entry.body:
        case Played(game=game, counted=True, places=places) if places:
            text = "Counted from a photograph"
        case Played(game=game, line=line, at=at):
            if was is None:
                text = f"Added “{line}”"
            elif was.line != line:
                text = f"Changed “{was.line}” to “{line}”"
            else:
                text = f"Confirmed “{line}”" if was.at == at else "Moved the bell"
        case Clocked(game=game, running=running):
            text = "Started the clock" if running else "Stopped the clock"
        case Struck():
            game, text = was.game if was else 0, f"Deleted “{was.line}”" if was else "Made a ruling"
        case body:
            game, text = getattr(body, "game", 0), happening(entry, by_seq).capitalize()
    return {"seq": entry.seq, "game": game or None, "text": text, "what": happening(entry, by_seq)}
