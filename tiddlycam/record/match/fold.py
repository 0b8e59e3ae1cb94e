"""A match is the rules folded over the entries that stand. The fold never fails."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, get_args

from tiddlycam.model.clock import Clock
from tiddlycam.model.entries import (
    FIRM,
    Asked,
    Body,
    Clocked,
    Confirmed,
    Discarded,
    Entry,
    Folded,
    Kind,
    Noted,
    Played,
    Timed,
    Undone,
    Weighed,
)
from tiddlycam.model.settings import Settings
from tiddlycam.record.library.roster import NOBODY, Roster, read_roster
from tiddlycam.record.match.chance import chance_of
from tiddlycam.record.match.game_settings import GameSettings
from tiddlycam.record.match.log import Log
from tiddlycam.record.match.revisions import Slot, followers, slots, undone
from tiddlycam.record.match.steps import Step, play
from tiddlycam.rules import Colour, Game, Match, Rules, SetResult, Transcript

__all__ = ["FOLDED", "GameRecord", "MatchRecord", "Question", "Step", "as_played", "fold", "read_match"]

FOLDED: tuple[type[Body], ...] = get_args(Folded)
_OF_ONE_GAME = Played, Asked, Weighed  # a call of these kinds changes nothing outside its own game
_COUNTED_FROM_TAPS = "The tiddlies were counted from taps, which do not show every squop."


@dataclass(frozen=True)
class Question:
    entry: Entry[Asked]
    open: bool  # nobody has ruled on the move, and later evidence has not settled it


@dataclass(frozen=True)
class GameRecord:
    number: int  # in the log and in commands
    ordinal: int  # as the players count, leaving out practice games
    settings: Settings
    steps: tuple[Step, ...]
    questions: tuple[Question, ...]
    notes: tuple[Noted, ...]
    clock: Clock
    guesses: tuple[str, ...]  # what the result rests on that the players have not confirmed
    confirmed: bool  # the players have agreed the result, or typed it
    chance: float | None  # that the result is right; None if there is none, or it was stored without one
    likely_results: dict[str, float]  # the chance of each, by its `result_key`
    doubtful_winks: dict[str, float]  # for each, the chance that it counts as called

    @property
    def game(self) -> Game:
        return self.steps[-1].after

    @property
    def lineup(self) -> dict[Colour, str]:
        """Of the colours in play."""
        return {colour: name for colour, name in self.settings.lineup.items() if colour in self.game.variant.colours}

    @property
    def shots(self) -> list[Step]:
        """Those that count: not one that comes after the end."""
        return [step for step in self.steps if step.shot]

    @property
    def provisional(self) -> bool:
        if self.chance is not None:
            return self.chance < FIRM
        return bool(self.guesses) or any(question.open for question in self.questions)

    @property
    def transcript(self) -> Transcript:
        names = {colour: name for colour, name in self.lineup.items() if name in self.settings.names.values()}
        given = _handicaps(self.settings)
        handicaps = {colour: given[name] for colour, name in names.items() if name in given}
        moves = tuple(move for step in self.steps for move in step.applied)
        return Transcript(self.steps[0].before, moves, names, handicaps)


@dataclass(frozen=True)
class MatchRecord:
    games: tuple[GameRecord, ...]
    settings: Settings  # for the game in progress and those to come
    notes: tuple[Noted, ...]  # all of them, including those made before a game began
    rulings: tuple[Entry[Body], ...]  # those that can be undone, oldest first
    head: int  # the seq of the latest entry folded
    next_number: int  # of the next game to begin
    entries: tuple[Entry[Body], ...] = field(compare=False, repr=False)
    roster: Roster = field(compare=False, repr=False)

    def game(self, number: int) -> GameRecord | None:
        return next((game for game in self.games if game.number == number), None)

    @property
    def in_progress(self) -> GameRecord | None:
        return self.games[-1] if self.games and not self.games[-1].game.result else None

    @cached_property
    def match(self) -> Match:
        match = Match(self.settings.games, _handicaps(self.settings))
        for record in self.games:
            if record.game.result:
                match = match.add(record.lineup, record.game.result, _handicaps(record.settings))
        return match

    @property
    def leaders(self) -> tuple[str, ...]:
        points = self.match.points()
        return tuple(name for name, each in points.items() if each == max(points.values()))

    @property
    def winners(self) -> tuple[str, ...]:
        """Nobody until the match is decided. One that ends level is decided by the next game that is not."""
        if not self.match.is_over:
            return ()
        last, leaders = [record for record in self.games if record.game.result][-1], self.leaders
        teams = {frozenset(last.lineup[colour] for colour in team) for team in last.game.variant.teams}
        return leaders if sum(not team.isdisjoint(leaders) for team in teams) <= 1 else ()


def read_match(log: Log, earlier: MatchRecord | None = None) -> MatchRecord:
    """`earlier`, from the same log, saves work, and is given back if nothing has changed."""
    new, roster = log.entries(*FOLDED, after=earlier.head if earlier else 0), read_roster(log.home)
    if earlier and not new and roster is earlier.roster:
        return earlier
    return fold([*earlier.entries, *new] if earlier else new, earlier, roster)


def fold(entries: Sequence[Entry[Body]], earlier: MatchRecord | None = None, roster: Roster = NOBODY) -> MatchRecord:
    """`earlier` is a fold of the first of these entries. It only saves work."""
    if earlier and roster is earlier.roster and (record := _with_latest_game_refolded(entries, earlier)):
        return record
    known = {game.number: game.steps for game in earlier.games} if earlier else {}
    every, settings = slots(entries), GameSettings(entries, roster)
    by_game: dict[int, list[Slot]] = defaultdict(list)
    for slot in every:
        by_game[_number_of(slot)].append(slot)
    standing = [slot.standing.body for slot in every if slot.standing]
    notes = tuple(body for body in standing if isinstance(body, Noted))
    discarded = {body.game for body in standing if isinstance(body, Discarded)}
    numbers = sorted({body.game for body in standing if isinstance(body, Played)} - discarded)
    games = []
    for ordinal, number in enumerate(numbers, 1):
        own = tuple(note for note in notes if _game_of(note, numbers) == number)
        games.append(_game(number, ordinal, by_game[number], settings, own, known.get(number, ())))
    hidden = undone(entries) | followers(entries).keys()
    rulings = (e for e in entries if e.kind is Kind.RULING and e.seq not in hidden and not isinstance(e.body, Undone))
    return MatchRecord(
        games=tuple(games),
        settings=settings.upcoming(),
        notes=notes,
        rulings=tuple(rulings),
        head=entries[-1].seq if entries else 0,
        next_number=max([0, *numbers, *discarded]) + 1,
        entries=tuple(entries),
        roster=roster,
    )


def _with_latest_game_refolded(entries: Sequence[Entry[Body]], earlier: MatchRecord) -> MatchRecord | None:
    """Keeps a call's cost from growing through an evening. None unless all that is new is calls on the latest game."""
    if not earlier.games:
        return None
    latest = earlier.games[-1]
    recent = [
        entry
        for entry in entries
        if not (isinstance(entry.body, _OF_ONE_GAME) and entry.body.game < latest.number and entry.kind is Kind.CALL)
    ]
    own = [slot for slot in slots(recent) if _number_of(slot) == latest.number]
    calls = {
        entry.seq
        for slot in own
        if isinstance(slot.versions[0].body, _OF_ONE_GAME)
        for entry in slot.versions
        if entry.kind is Kind.CALL
    }
    has_moves = any(slot.standing and isinstance(slot.standing.body, Played) for slot in own)
    if not has_moves or any(entry.seq not in calls for entry in entries[len(earlier.entries) :]):
        return None
    game = _game(latest.number, latest.ordinal, own, GameSettings(recent, earlier.roster), latest.notes, latest.steps)
    return replace(earlier, games=(*earlier.games[:-1], game), head=entries[-1].seq, entries=tuple(entries))


def _number_of(slot: Slot) -> int:
    """Of its game, or 0."""
    return getattr((slot.standing or slot.versions[0]).body, "game", 0)


def _game(
    number: int, ordinal: int, own: list[Slot], every: GameSettings, notes: tuple[Noted, ...], known: Sequence[Step]
) -> GameRecord:
    standing: list[tuple[Slot, Entry[Any]]] = [(slot, slot.standing) for slot in own if slot.standing]
    timed = [pair for pair in standing if isinstance(pair[1].body, Played | Clocked | Timed)]
    timed.sort(key=lambda pair: (pair[1].body.at, pair[0].seq))
    settings = every.of(number, began=min(slot.seq for slot, entry in timed if isinstance(entry.body, Played)))
    steps, clock = play(timed, settings, known)
    typed = [step.entry.seq for step in steps if any(isinstance(move, SetResult) for move in step.applied)]
    agreed = max([0, *typed, *(entry.seq for _, entry in standing if isinstance(entry.body, Confirmed))])
    questions = tuple(_questions(own, steps, agreed))
    since = [entry.body for _, entry in standing if entry.seq > agreed]
    guesses = [body.text for body in since if isinstance(body, Noted) and body.kind == "guess"]
    game = steps[-1].after
    by_tiddlies = game.result and game.result.points and not game.result.starred
    tapped = bool(by_tiddlies) and any(isinstance(body, Played) and body.tapped for body in since)
    guesses += [_COUNTED_FROM_TAPS] * tapped
    weighed = next((entry for _, entry in reversed(standing) if isinstance(entry.body, Weighed)), None)
    chance = 1.0 if agreed and game.result and not guesses else chance_of(steps, weighed, since, tapped=tapped)
    firm = chance is not None and chance >= FIRM
    return GameRecord(
        number,
        ordinal,
        as_played(settings, game),
        steps,
        questions,
        notes,
        clock,
        guesses=() if firm else tuple(guesses),
        confirmed=agreed > 0,
        chance=chance,
        likely_results=weighed.body.results if weighed and not agreed else {},
        doubtful_winks=weighed.body.winks if weighed and not agreed else {},
    )


def _questions(own: list[Slot], steps: Sequence[Step], agreed: int) -> Iterator[Question]:
    """Each in its latest wording. Those of a false start, before the game began, are left out."""
    ruled = {step.slot: step.entry.seq * (step.entry.kind is Kind.RULING) for step in steps}
    for slot in own:
        first: Entry[Any] = slot.versions[0]
        if isinstance(first.body, Asked) and (first.body.slot in ruled or first.t >= steps[0].at):
            asked = next(each.body for each in reversed(slot.versions) if isinstance(each.body, Asked))
            unanswered = asked.slot in ruled and first.seq > max(agreed, ruled[asked.slot])
            yield Question(replace(first, body=asked), slot.standing is not None and unanswered)


def as_played(settings: Settings, game: Game) -> Settings:
    """With fewer than four colours on the table, the rules are the family's and nobody need have a partner."""
    if all(len(team) == 1 for team in game.variant.teams) and not settings.each_for_itself:
        return replace(settings, rules=Rules.FAMILY, partners=False)
    return settings


def _game_of(note: Noted, numbers: Sequence[int]) -> int:
    """Sight that was lost between games, or after the last, is reported with the nearest one."""
    if note.kind != "lost" or not numbers:
        return note.game
    return next((number for number in numbers if number >= note.game), numbers[-1])


def _handicaps(settings: Settings) -> dict[str, Fraction]:
    return {name: Fraction(str(each)) for name, each in settings.handicaps.items()}
