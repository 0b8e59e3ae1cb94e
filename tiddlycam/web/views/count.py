"""The count of a game that is over: how each wink counts, and the result that follows."""

from __future__ import annotations

from typing_extensions import TypedDict

from tiddlycam.model.entries import FIRM, Calibrated
from tiddlycam.record.match.counting import (
    is_photographed,
    is_pot_out_undone,
    last_played,
    last_seen,
    piles,
    typed_result,
)
from tiddlycam.record.match.fold import GameRecord, MatchRecord
from tiddlycam.record.match.log import Log
from tiddlycam.rules import Colour, End, Game, Rules, Wink, write_move
from tiddlycam.rules.count import WinkState, state_of
from tiddlycam.rules.scoring import finishing_merit, place_of, place_points, points_text
from tiddlycam.web.views.game import CardView, PositionView, QuestionView, card_view, position_view, question_view
from tiddlycam.web.views.places import drawn, overruled
from tiddlycam.web.views.table import TableView, table_view


class CountedWinkView(TypedDict):
    state: WinkState
    called: WinkState  # before the players changed the count
    chance: float | None  # that it counts as called; None unless that is in doubt


class ColourCountView(TypedDict):
    colour: Colour
    tiddlies: int | None  # None where they do not decide the result
    place: int
    points: str | None  # for its place; None under family rules


class PileView(TypedDict):
    winks: list[str]
    doubtful: bool
    out_of_sight: bool  # no pile, but the doubtful winks that are not in view: potted, buried or lost


class TypedResultView(TypedDict):
    slot: int
    instead: str | None  # the line that would end the game without it; None if the game was over anyway


class CountView(CardView):
    match: str
    head: int
    seen: int  # the slot of the move that the count starts from
    table: TableView | None
    position: PositionView
    winks: dict[str, CountedWinkView]
    colours: list[ColourCountView]
    piles: list[PileView]  # most doubtful first, with any doubtful wink that lies alone
    questions: list[QuestionView]  # that are open
    typed: TypedResultView | None
    remark: str | None
    may_resume: bool
    by_camera: bool  # if not, a photograph can give the count
    undo: int | None  # the seq of the latest ruling at this count


def count_view(log: Log, record: MatchRecord, game: GameRecord) -> CountView:
    seen, typed, now = last_seen(game), typed_result(game), game.game
    photographed = is_photographed(seen)
    tables = [entry.body.table for entry in log.entries(Calibrated) if entry.t <= seen.at and not photographed]
    doubts = {name: chance for name, chance in game.doubtful_winks.items() if chance < FIRM}
    at_count = {step.entry.seq for step in game.steps if step.entry.body.counted}
    asked, ended = {question.entry.seq for question in game.questions}, last_played(game).at
    at_count |= {ruling.seq for ruling in record.rulings if ruling.t >= ended and asked.intersection(ruling.cites)}

    def counted(wink: Wink) -> CountedWinkView:
        state, called = state_of(now.position, wink), state_of(seen.after.position, wink)
        return {"state": state, "called": called, "chance": doubts.get(str(wink)) if state is called else None}

    return {
        **card_view(game),
        "match": log.id,
        "head": record.head,
        "seen": seen.slot,
        "table": table_view(tables[-1]) if tables else None,
        "position": position_view(now, drawn(seen.places, [*overruled(game.steps)][-1])),
        "winks": {str(wink): counted(wink) for wink in now.position.winks()},
        "colours": _colour_views(now),
        "piles": _pile_views(game, doubts),
        "questions": [question_view(question) for question in game.questions if question.open],
        "typed": {"slot": typed.slot, "instead": None if typed.before.result else write_move(End())} if typed else None,
        "remark": None if typed else _remark(game),
        "may_resume": is_pot_out_undone(game),
        "by_camera": is_by_camera(game),
        "undo": next((ruling.seq for ruling in reversed(record.rulings) if ruling.seq in at_count), None),
    }


def is_by_camera(game: GameRecord) -> bool:
    """Whether a camera followed the game to its last shot."""
    return bool(game.shots) and game.shots[-1].called


def _colour_views(game: Game) -> list[ColourCountView]:
    family = game.rules is Rules.FAMILY
    if family:
        merit = {each: game.position.in_pot(each) - game.to_pot(each) for each in game.variant.colours}
    else:
        merit = finishing_merit(game.finished) if game.finished else game.tiddlies
    return [
        {
            "colour": colour,
            "tiddlies": None if family or game.finished else merit[colour],
            "place": place_of(colour, merit),
            "points": None if family else points_text(place_points(colour, merit)),
        }
        for colour in sorted(game.variant.colours)
    ]


def _pile_views(game: GameRecord, doubts: dict[str, float]) -> list[PileView]:
    seen = last_seen(game)
    called, places = seen.after, seen.places
    in_doubt = [name for name in map(str, called.position.winks()) if name in doubts and places]
    unseen = [name for name in in_doubt if name not in places]
    squops_count = called.rules is Rules.TOURNAMENT and not called.finished
    groups = [[name for name in map(str, pile) if name not in unseen] for pile in piles(game) if squops_count]
    grouped = {*unseen, *(name for group in groups for name in group)}
    groups += [unseen, *([name] for name in in_doubt if name not in grouped)]
    return [
        {"winks": group, "doubtful": any(name in doubts for name in group), "out_of_sight": group is unseen}
        for group in sorted(filter(None, groups), key=lambda group: min(doubts.get(name, 1.0) for name in group))
    ]


def _remark(record: GameRecord) -> str | None:
    if is_pot_out_undone(record):
        return "On this count the pot-out is not complete. Play on, or agree it as it stands."
    if record.game.finished and not last_played(record).after.finished:
        return "On this count a colour has every wink in the pot, so the game is scored as a pot-out."
    return None
