"""A match is the rules folded over the entries that stand. The fold never fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tiddlycam.model.clock import Clock
from tiddlycam.model.entries import Asked, Body, Clocked, Configured, Entry, Kind, Noted, Played, Struck, Told, Undone
from tiddlycam.model.lens import Point
from tiddlycam.model.settings import Settings
from tiddlycam.record.log import Log
from tiddlycam.record.standing import Slot, slots, undone
from tiddlycam.rules import (
    Colour,
    Game,
    IllegalMove,
    MalformedLine,
    Match,
    Move,
    SetTurn,
    SetWinks,
    Shot,
    Start,
    Transcript,
    read_move,
)
from tiddlycam.rules.position import MOST_WINKS

FOLDED: tuple[type[Body], ...] = (Configured, Played, Asked, Noted, Clocked, Struck, Undone)


@dataclass(frozen=True)
class Step:
    """One move as it stands. The first step of a game is its start."""

    slot: int
    entry: Entry[Played]
    history: tuple[Entry[Body], ...]  # every version, oldest first
    move: Move | None  # None if the line cannot be read
    applied: tuple[Move, ...]  # what the rules were given: the move, or the nearest thing to it that fits
    before: Game
    after: Game
    places: dict[str, Point]  # where the winks on the mat lie afterwards
    misfit: str | None = None  # why the move does not fit

    @property
    def at(self) -> float:
        return self.entry.body.at

    @property
    def shot(self) -> Shot | None:
        """The shot that counted, if this step is one."""
        return next((move for move in self.applied if isinstance(move, Shot)), None)

    @property
    def told(self) -> Told | None:
        return next((e.body.told for e in self.history if isinstance(e.body, Played) and e.body.told), None)

    @property
    def observations(self) -> tuple[int, ...]:
        """Those that the latest call on this move cites."""
        calls = (entry.cites for entry in reversed(self.history) if entry.kind is Kind.CALL and entry.cites)
        return next(calls, ())


@dataclass(frozen=True)
class Question:
    entry: Entry[Asked]
    open: bool  # nobody has ruled on the move, and later evidence has not settled it


@dataclass(frozen=True)
class GameRecord:
    number: int
    settings: Settings
    steps: tuple[Step, ...]
    questions: tuple[Question, ...]
    notes: tuple[Noted, ...]
    clock: Clock

    @property
    def game(self) -> Game:
        return self.steps[-1].after

    @property
    def provisional(self) -> bool:
        return any(question.open for question in self.questions) or any(note.kind == "guess" for note in self.notes)

    @property
    def transcript(self) -> Transcript:
        return Transcript(self.steps[0].before, tuple(move for step in self.steps for move in step.applied))


@dataclass(frozen=True)
class MatchRecord:
    games: tuple[GameRecord, ...]
    settings: Settings  # the latest
    notes: tuple[Noted, ...]  # all of them, including those made before a game began
    rulings: tuple[Entry[Body], ...]  # those that can be undone, oldest first
    head: int  # the seq of the latest entry folded

    @property
    def match(self) -> Match:
        match = self.settings.new_match()
        for record in self.games:
            if record.game.result:
                match = match.add(record.settings.lineup, record.game.result)
        return match


def read_match(log: Log) -> MatchRecord:
    return fold(log.entries(*FOLDED))


def fold(entries: Sequence[Entry[Body]], earlier: MatchRecord | None = None) -> MatchRecord:
    """`earlier` is a fold of the first of these entries. It only saves work."""
    folded = {game.number: game for game in earlier.games} if earlier else {}
    every = slots(entries)
    standing: list[tuple[Slot, Entry[Any]]] = [(slot, slot.standing) for slot in every if slot.standing]
    configured = [entry.body for _, entry in standing if isinstance(entry.body, Configured)]
    notes = tuple(entry.body for _, entry in standing if isinstance(entry.body, Noted))
    games: list[GameRecord] = []
    for number in sorted({entry.body.game for _, entry in standing if isinstance(entry.body, Played)}):
        settings = next((each.settings for each in reversed(configured) if each.game <= number), Settings())
        timed = [(s, e) for s, e in standing if isinstance(e.body, Played | Clocked) and e.body.game == number]
        steps, clock = _play(
            sorted(timed, key=lambda pair: (pair[1].body.at, pair[0].seq)), settings, folded.get(number)
        )
        if steps:
            questions = tuple(_questions(every, steps, number))
            games.append(
                GameRecord(number, settings, steps, questions, tuple(n for n in notes if n.game == number), clock)
            )
    cancelled = undone(entries)
    rulings = (
        e for e in entries if e.kind is Kind.RULING and e.seq not in cancelled and not isinstance(e.body, Undone)
    )
    latest = configured[-1].settings if configured else Settings()
    return MatchRecord(tuple(games), latest, notes, tuple(rulings), entries[-1].seq if entries else 0)


def _play(
    timed: list[tuple[Slot, Entry[Any]]], settings: Settings, earlier: GameRecord | None
) -> tuple[tuple[Step, ...], Clock]:
    known = list(reversed(earlier.steps)) if earlier and earlier.settings.rules is settings.rules else []
    clock = Clock(settings.seconds)
    steps: list[Step] = []
    for slot, entry in timed:
        if isinstance(entry.body, Clocked):
            clock = clock.started(entry.body.at) if entry.body.running else clock.stopped(entry.body.at)
        else:
            if known and (known[-1].entry is not entry or len(known[-1].history) != len(slot.versions)):
                known = []
            steps.append(known.pop() if known else _step(slot, entry, steps[-1] if steps else None, settings))
            if steps[-1].shot:
                clock = clock.started(entry.body.at)
        if steps and steps[-1].after.result:
            clock = clock.stopped(entry.body.at)
    return tuple(steps), clock


def _step(slot: Slot, entry: Entry[Played], previous: Step | None, settings: Settings) -> Step:
    versions = [each.body for each in reversed(slot.versions) if isinstance(each.body, Played)]
    places = next((each.places for each in (entry.body, *versions) if each.places), previous.places if previous else {})
    move, misfit = None, None
    try:
        move = read_move(entry.body.line)
    except MalformedLine as fault:
        misfit = str(fault)
    if previous:
        before = previous.after
    else:
        winks = next((each.winks for each in versions if each.winks and 0 < each.winks <= MOST_WINKS), 6)
        starter = move.starter if isinstance(move, Start) else getattr(move, "colour", Colour.BLUE)
        before = Game.start(starter, settings.rules, winks)
    step = Step(slot.seq, entry, slot.versions, move, (), before, before, places, misfit)
    if move is None or (isinstance(move, Start) and not previous):
        return step
    for attempt in _attempts(move, before):
        try:
            after = before
            for each in attempt:
                after = after.play(each)
        except IllegalMove as fault:
            misfit = misfit or str(fault)
        else:
            return replace(step, applied=attempt, after=after, misfit=misfit)
    return replace(step, misfit=misfit)


def _attempts(move: Move, game: Game) -> Iterator[tuple[Move, ...]]:
    """The move, then ever looser readings of it: the winks did move, whatever a correction says about the turn."""
    yield (move,)
    if isinstance(move, Shot):
        potted = game.position.potted
        changes = tuple(replace(each, on=each.on - potted) for each in move.changes if each.wink not in potted)
        foul = Shot(move.colour, changes, move.nominated if game.nominating else None, foul=True)
        # Jumping all the way round the table would use up a round that was never played.
        if game.turn is move.colour.next:
            yield (SetTurn(move.colour), foul)
        yield (foul,)
        if changes:
            yield (SetWinks(changes),)


def _questions(every: list[Slot], steps: tuple[Step, ...], number: int) -> Iterator[Question]:
    unruled = {step.slot for step in steps if step.entry.kind is Kind.CALL}
    for slot in every:
        asked: Entry[Any] = slot.versions[0]
        if isinstance(asked.body, Asked) and asked.body.game == number:
            yield Question(asked, slot.standing is not None and asked.body.slot in unruled)
