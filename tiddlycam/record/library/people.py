"""Everybody whom a home folder knows, from its matches, its hub and its list, and putting right who is who."""

from __future__ import annotations

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tiddlycam.model.errors import Conflict, Refusal
from tiddlycam.model.person import Person, check_handicap, name_key, tidy_name
from tiddlycam.record.library import hub_log
from tiddlycam.record.library.catalogue import catalogue, people_in
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.roster import Roster, changing_roster, home_of, read_roster
from tiddlycam.record.library.score_cards import MatchCard


def libraries(home: Path) -> tuple[Library, Library]:
    """The home's own matches, and the copies that tables have sent to its hub."""
    return Library(home_of(home)), Library(home_of(home) / hub_log.FOLDER)


def everybody(home: Path, roster: Roster | None = None) -> dict[str, Person]:
    """By id, those who have played or were put on the list. A name that was typed once and corrected is not here."""
    roster = roster or read_roster(home)
    played = (roster.shown(name, identity) for identity, name in people_in(_cards(home)).items())
    entered = (roster.shown(*each) for entrants in _entrants(home) for each in entrants)
    listed = (roster.shown("", each.id) for each in roster.people.values() if each.listed)
    return {person.id: person for person in (*played, *entered, *listed)}


def players(home: Path, roster: Roster) -> set[str]:
    """The ids of those who have played a game or entered an event."""
    return set().union(*(company for company, _ in _companies(home, roster)))


def add(home: Path, name: str, handicap: float | None) -> None:
    check_handicap(handicap or 0)
    with changing_roster(home) as roster:
        person = roster.called(name := tidy_name(name))
        if person.id in gather(home, roster):
            raise Refusal(f"There is already a player called {person.name}.")
        roster.change(replace(person, listed=True), name, handicap)


def change(home: Path, identity: str, name: str, handicap: float | None, was: Person | None = None) -> None:
    """`was` is the person as the form showed them: what it left alone keeps any change that was made elsewhere."""
    with changing_roster(home) as roster:
        gather(home, roster)
        person = find(roster, identity)
        if person.erased:
            raise Refusal("That player has been erased. Add them to the list afresh if they are back.")
        if was:
            person = roster.shown("", identity)
            if was.name != person.name and name not in (was.name, person.name):
                raise Conflict(f"{was.name} has just been changed to {person.name}. Look again.")
            name = person.name if name == was.name else name
            handicap = person.handicap if handicap == was.handicap else handicap
        make_way(home, roster, person, name)
        roster.change(replace(person, listed=True), name, handicap)


def merge(home: Path, identity: str, into: str) -> None:
    with changing_roster(home) as roster:
        gather(home, roster)
        one, other = (roster.shown("", find(roster, each).id) for each in (identity, into))
        if one.id == other.id:
            raise Refusal("Choose two different players to merge.")
        if one.erased or other.erased:
            raise Refusal("Somebody who has been erased cannot be merged.")
        for company, deed in _companies(home, roster):
            if {one.id, other.id} <= company:
                raise Refusal(f"{one.name} and {other.name} have {deed}, so they are two people.")
        roster.edit(replace(one, same_as=other.id))


def separate(home: Path, identity: str) -> None:
    with changing_roster(home) as roster:
        roster.edit(replace(find(roster, identity), same_as=None))


def remove(home: Path, identity: str) -> None:
    with changing_roster(home) as roster:
        if identity in players(home, roster):
            raise Refusal("Somebody who has played stays in the list. Merge them with another player, or erase them.")
        spellings = roster.spellings(find(roster, identity).id)
        roster.put(*(replace(each, listed=False, handicap=None) for each in spellings))


def adopt(home: Path, people: list[Person], *, edits: bool = True) -> None:
    """Takes in the people of a match file or a backup. Without `edits`, those who are known here stay as they are."""
    if people:
        with changing_roster(home) as roster:
            gather(home, roster)
            for person in people:
                make_way(home, roster, person, person.name)
            news = [each for each in people if edits or each.id not in roster.people]
            is_merge = any(each.same_as for each in news)
            roster.adopt(news, [company for company, _ in _companies(home, roster)] if is_merge else ())


def make_way(home: Path, roster: Roster, person: Person, name: str) -> None:
    """Frees a name that is borne only by somebody who is on no list."""
    other = roster.bearer(name)
    if other.id in roster.people and other.id != person.id and name_key(other.name) == name_key(name):
        shown = roster.shown("", other.id)
        if shown.id != person.id and not shown.erased and shown.id not in everybody(home, roster):
            roster.forget(other.id)


def find(roster: Roster, identity: str) -> Person:
    if identity not in roster.people:
        raise Refusal("There is no such player.")
    return roster.people[identity]


def gather(home: Path, roster: Roster) -> dict[str, Person]:
    """Puts on the list those who are only in matches from before it, so that no name is taken twice."""
    found = everybody(home, roster)
    roster.adopt([each for each in found.values() if each.id not in roster.people])
    return found


def _cards(home: Path) -> list[MatchCard]:
    return [card for library in libraries(home) if library.matches.is_dir() for card in catalogue(library)]


def _companies(home: Path, roster: Roster) -> list[tuple[set[str], str]]:
    """The ids of the players in each game and in each event, with what they have done together."""
    games = [set(game.people.values()) for card in _cards(home) for game in card.games]
    events = [{roster.shown(*each).id for each in entrants} for entrants in _entrants(home)]
    return [(each, "played in the same game") for each in games] + [(each, "entered the same event") for each in events]


def _entrants(home: Path) -> list[list[tuple[str, str | None]]]:
    """For each of the hub's events, its players' names and ids. A damaged hub's log must not stop a table."""
    people, events = {}, defaultdict(set)
    path = home_of(home) / hub_log.FOLDER / hub_log.FILE
    with suppress(Refusal), hub_log.HubLog(path) as log, log.database.explained():
        for row in (row for row in log.rows() if row.type in ("enrolled", "entered", "shelved")):
            match row.type, json.loads(row.body):
                case "enrolled", {"player": player, "name": name} as body:
                    people[player] = name, body.get("person")
                case "entered", {"event": event, "player": player}:
                    events[event].add(player)
                case "shelved", {"event": event}:
                    events.pop(event, None)
    return [[people[player] for player in players if player in people] for players in events.values()]
