"""Changes of players and rules: which games they touch, and when they begin another match."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

from tiddlycam.model.commands import Configure
from tiddlycam.model.entries import Arranged
from tiddlycam.model.errors import Refusal
from tiddlycam.model.person import Person, name_key
from tiddlycam.model.settings import Settings
from tiddlycam.record.library.roster import changing_roster, enrolled
from tiddlycam.record.match.fold import MatchRecord
from tiddlycam.rules import Colour

_CHANGES = {
    "names": "the change of names",
    "handicaps": "the change of handicaps",
    "rules": "the change of rules",
    "time_limit": "the new time limit",
    "own_clock": "the change of timekeeper",
    "hide_score": "hiding or showing the score",
}


def arrangement(record: MatchRecord, command: Configure, home: Path | None) -> Arranged:
    current = record.in_progress.number if record.in_progress else record.next_number
    number = current if command.game is None else command.game
    game = record.game(number)
    if game is None and number not in (current, record.next_number):
        raise Refusal(f"This match has no game {number}.")
    was = game.settings if game else record.settings
    respelt = command.game is not None and game is not None if command.respelt is None else command.respelt
    if respelt and home:
        _recase(home, was, command.settings.checked())
    new = enrolled(home, command.settings)
    spellings = _spellings(was, new) if respelt else {}
    for name, identity in new.people.items():  # a match from before ids may spell one person in another letter case
        spellings |= {old: Person(identity, name) for old in _names(was) - {name} if name_key(old) == name_key(name)}

    def carried(other: Settings) -> Settings:
        other = _respelt(other, spellings)
        return _named_like(other, new) if _names(new) - _names(was) else other

    others = {each.number: (each.settings, carried(each.settings)) for each in record.games if each is not game}
    games = {each: now for each, (before, now) in others.items() if now != before} | {number: new}
    upcoming = replace(carried(record.settings), games=new.games) if number < current else new
    return Arranged(
        number, games, None if number < current and upcoming == record.settings else upcoming, _what(was, new)
    )


def is_new_pairing(record: MatchRecord, command: Configure) -> bool:
    """Whether these are other players than those of the games so far, about to play a game of their own."""
    played = [game for game in record.games if game.game.result]
    if command.game is not None or command.respelt or not played or (record.in_progress and record.in_progress.shots):
        return False
    new = command.settings.checked()
    new = new.played_by({name: record.roster.called(name, new.people.get(name)) for name in new.names.values()})
    return _are_others(played[-1].settings, new) and _are_others(record.settings, new)


def _are_others(old: Settings, new: Settings) -> bool:
    # Somebody from before the roster is not on it, and may be typed in any letter case.
    spelt = {name_key(name): name for name in _names(old)}
    new = replace(new, names={colour: spelt.get(name_key(name), name) for colour, name in new.names.items()})
    if old.each_for_itself or new.each_for_itself:
        return not _names(old) <= _names(new)
    return not _teams(old) <= _teams(new)


def _names(settings: Settings) -> set[str]:
    return set(settings.names.values())


def _teams(settings: Settings) -> set[frozenset[str]]:
    """Those that have a name."""
    named = (frozenset(filter(None, map(settings.names.get, team))) for team in settings.teams)
    return set(filter(None, named))


def _recase(home: Path, was: Settings, new: Settings) -> None:
    """A name in other letter case is the same person's, so only the roster can take the correction."""
    with changing_roster(home) as roster:
        for name in _names(new) - _names(was) - new.people.keys():  # one that has an id was not typed
            for old in (old for old in _names(was) if name_key(old) == name_key(name)):
                person = roster.shown(old, was.people.get(old))
                roster.change(person, name, person.handicap)


def _spellings(was: Settings, new: Settings) -> dict[str, Person]:
    """For each name that has gone, whoever has come in its place, which may be at other colours after a swap."""
    gone, come = _names(was) - _names(new), _names(new) - _names(was)
    pairs = [(was.lineup[colour], new.lineup[colour]) for colour in Colour]
    names = dict(zip(gone, come, strict=True)) if len(gone) == len(come) == 1 else {}
    names |= {old: name for old, name in reversed(pairs) if old in gone and name in come}
    return {old: Person(new.people.get(name, ""), name) for old, name in names.items()}


def _respelt(settings: Settings, spellings: Mapping[str, Person]) -> Settings:
    with suppress(Refusal):  # it would put one person on both sides
        return settings.played_by({old: new for old, new in spellings.items() if new.name not in _names(settings)})
    return settings


def _named_like(settings: Settings, named: Settings) -> Settings:
    """Those who played before they gave their names are the people who have now given them."""
    if not _names(settings) <= _names(named) or settings.teams != named.teams:
        return settings
    names = dict(settings.names)
    for team in (team for team in settings.teams if not names.keys() & set(team)):
        for source in (team, *named.teams):
            given = {own: named.names[its] for own, its in zip(team, source, strict=True) if its in named.names}
            moved = source is team or any(named.names.get(colour) in _names(settings) for colour in team)
            if given and moved and set(given.values()).isdisjoint(names.values()):
                names |= given
                break
    return replace(settings, names=names, people={n: i for n, i in named.people.items() if n in names.values()})


def _what(was: Settings, new: Settings) -> str:
    if was.lineup != new.lineup and _names(was) == _names(new):
        return "the swap of colours"
    changed = [each.name for each in fields(Settings) if getattr(was, each.name) != getattr(new, each.name)]
    return next((words for name, words in _CHANGES.items() if name in changed), "the change of settings")
