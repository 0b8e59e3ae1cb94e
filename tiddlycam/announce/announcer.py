"""Decides what is worth saying aloud as a match goes on."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, replace

from tiddlycam.announce.count_words import count_text, needs_text, sureness_text, tiddlies_text
from tiddlycam.announce.family_words import cheer, family_turn
from tiddlycam.announce.shot_words import counted
from tiddlycam.announce.words import consequences, describe, match_text, turn_text
from tiddlycam.record.match.counting import is_changed_by_hand, typed_result
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Step, fold
from tiddlycam.rules import Rules, SetResult, Shot, Start
from tiddlycam.session.status import Phase, Status

_LINES_KEPT = 8
_FAIRLY_SURE_CHANCE = 0.7
_TIME_CALLS = (60, 120, 300, 600, 900)  # seconds left
_LATE_TIME_CALL_SECONDS = 5.0  # seconds; a mark that was jumped, by setting the time, is not called
_BRIEF_TIME_CALLS = (60, 300)
_SPOKEN = {"½": "a half", "⅓": "a third", "⅔": "two thirds", "¼": "a quarter", "¾": "three quarters"}


@dataclass(frozen=True)
class Line:
    """A newer line on a topic makes the older ones stale."""

    id: int
    topic: str
    text: str


class Announcer:
    def __init__(self) -> None:
        self.lines: tuple[Line, ...] = ()
        self._ids = itertools.count(1)
        self._status: Status | None = None
        self._left: float | None = None

    def follow(self, status: Status, now: float) -> list[Line]:
        """The lines that are new since the call before."""
        old, self._status = self._status, status
        said = self._time_call(status, now)
        if old is not None and old is not status and old.match == status.match:
            said += _news(old, status)
        elif old is not None and old.match != status.match and status.previous:
            said += [("match", "A new match."), *_news(replace(old, record=fold([])), status)]
        if status.record.settings.voice == "silent":
            return []
        new = [Line(next(self._ids), topic, spoken(text)) for topic, text in said]
        self.lines = (*self.lines, *new)[-_LINES_KEPT:]
        return new

    def _time_call(self, status: Status, now: float) -> list[tuple[str, str]]:
        game = status.record.games[-1] if status.record.games else None
        timed = game and game.clock.running and game.clock.rings and game.game.round is None and not game.game.finished
        before, self._left = self._left, game.clock.left(now) if game and timed else None
        if before is not None and self._left is not None:
            for mark in _TIME_CALLS if status.record.settings.voice == "chatty" else _BRIEF_TIME_CALLS:
                if mark - _LATE_TIME_CALL_SECONDS < self._left <= mark < before:
                    return [("clock", f"{counted(mark // 60, 'minute').capitalize()} left.")]
        return []


def _news(old: Status, new: Status) -> list[tuple[str, str]]:
    said = [("trouble", text) for text in new.troubles if text not in old.troubles]
    if new.lost != old.lost and new.lost not in new.troubles:
        said.append(("sight", f"No calls for now. {new.lost}" if new.lost else "The table is in view again."))
    if new.phase is Phase.READY and old.phase is not Phase.READY:
        family = new.record.settings.rules is Rules.FAMILY
        said.append(("turn", "Ready to play!" if family else "Ready. Squidge off when you like."))
    said += [("note", note.text) for note in new.record.notes if note not in old.record.notes and note.kind != "lost"]
    if not new.record.games or new.record is old.record:
        return said
    game = new.record.games[-1]
    was = next((each for each in old.record.games if each.number == game.number), None)
    if play := _play(was.steps if was else (), game, new.record):
        said.append(("turn", play))
    elif was and game.game.result and (game.confirmed, game.provisional) != (was.confirmed, was.provisional):
        said.append(("sureness", _sureness(game) or sureness_text(game)))
    elif was and was.clock.limit != game.clock.limit and not game.game.result:
        said.append(("clock", "The time is changed."))
    elif was and was.clock.running != game.clock.running:
        said.append(("clock", "Clock running." if game.clock.running else "Clock stopped."))
    asked = was.questions if was else ()  # one that was settled may be opened again
    return said + [("question", each.entry.body.text) for each in game.questions if each.open and each not in asked]


def _play(old: tuple[Step, ...], game: GameRecord, match: MatchRecord) -> str:
    before = {step.slot: step.entry.body.line for step in old}
    now = {step.slot: step.entry.body.line for step in game.steps}
    if before == now:
        return ""
    chatty, family = match.settings.voice == "chatty", game.game.rules is Rules.FAMILY
    revised = [step for step in game.steps if before.get(step.slot, now[step.slot]) != now[step.slot]]
    fresh = [step for step in game.steps if step.slot not in before][-3:]
    if fresh and isinstance(fresh[-1].move, SetResult):
        fresh = fresh[-1:]  # nobody knows who started a game that was only typed in
    parts = []
    if revised or before.keys() - now.keys():
        parts += ["Correction.", *map(describe, revised[-1:])]
    for step in fresh:
        doubtful = step.shot and step.entry.body.chance < _FAIRLY_SURE_CHANCE
        # Players can see a plain shot for themselves, but a pass, the bell or a foul is news.
        plain = isinstance(step.move, Shot) and not step.move.foul
        if family and plain and not doubtful and (cheered := cheer(game, step)):
            parts.append(cheered)
        elif (chatty and not (family and _is_uneventful(step))) or not plain:
            parts.append(f"Probably {describe(step).lower()}" if doubtful else describe(step))
        parts += consequences(step.move, step.before, step.after)
    last = game.steps[-1]
    if game.game.result and not family and not typed_result(game):
        parts.append(count_text(game.game))
    if family:
        parts.append(family_turn(game))
    elif not isinstance(last.move, Start):
        parts.append(turn_text(game.game, last.move))
    if game.game.result:
        return " ".join([*dict.fromkeys(parts), *_standings(game, match)])
    counts = not family and not game.game.finished and not match.settings.hide_score
    new_round = game.game.round != (old[-1].after.round if old else None)
    swing = last.after.position.potted != last.before.position.potted
    rang = game.game.round is not None and (not old or old[-1].after.round is None)
    if rang:
        parts.append(f"{game.game.starter.title()} plays last.")
    if counts and (new_round or (chatty and swing)):
        parts.append(tiddlies_text(game.game))
    if counts and (rang or (chatty and new_round)):
        parts.append(needs_text(game.game))
    return " ".join(parts)


def _is_uneventful(step: Step) -> bool:
    """No child wants to hear that a shot has missed."""
    before, after = step.before.position, step.after.position
    return before.potted == after.potted and before.squops == after.squops


def _standings(game: GameRecord, record: MatchRecord) -> list[str]:
    parts = [_sureness(game)] if game.provisional else []
    return [*parts, match_text(record)] if len(record.match.games) > 1 or record.match.is_over else parts


def _sureness(game: GameRecord) -> str:
    """Empty for a result that needs nothing from the players."""
    if not game.provisional:
        return ""
    return sureness_text(game) + ("" if is_changed_by_hand(game) else " Check the count, and agree it.")


def spoken(text: str) -> str:
    """Voices stumble over fractions, stars and dashes."""
    text = re.sub(r"(?<=[\d½⅓⅔¼¾⅙⅚⅛⅜⅝⅞*])–", " to ", text)
    text = re.sub(r"(?<=[\d½⅓⅔¼¾])\*", "", text)
    return re.sub(r"(\d?)([½⅓⅔¼¾])", lambda found: f"{found[1] and f'{found[1]} and '}{_SPOKEN[found[2]]}", text)
