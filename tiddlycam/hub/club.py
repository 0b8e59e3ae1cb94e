"""The club as the log leaves it: its members and its events."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from tiddlycam.events.entrants import name_key
from tiddlycam.events.ratings import fit_ratings
from tiddlycam.events.standings import ScoredGame
from tiddlycam.hub.entries import Enrolled, Featured, Filed, HubEntry, Planned, Refereed, SeasonRuled, Shelved
from tiddlycam.hub.event_record import EventRecord
from tiddlycam.record.library.roster import Roster


@dataclass
class Club:
    head: int = 0  # entries so far
    names: dict[int, str] = field(default_factory=dict)
    people: dict[int, str] = field(default_factory=dict)  # each player's id on the home's list
    merged: dict[int, int] = field(default_factory=dict)  # the player that each counts as
    cards: dict[int, str] = field(default_factory=dict)  # what each player's code follows from
    roster: Roster = field(default_factory=Roster)  # the home's list, as it was last followed
    events: dict[int, EventRecord] = field(default_factory=dict)
    last_event: int = 0  # counting those that were deleted
    heard: dict[tuple[int, str], int] = field(default_factory=dict)  # by table and match, the latest seq applied
    copies: dict[tuple[int, str], Filed] = field(default_factory=dict)
    featured: list[tuple[int, datetime]] = field(default_factory=list)  # each event that was put on, and when
    season_rules: dict[str, tuple[float, SeasonRuled]] = field(default_factory=dict)  # by name, with when
    _ratings: dict[int, tuple[object, dict[int, float]]] = field(default_factory=dict)  # and what each was fitted to

    @property
    def latest(self) -> EventRecord | None:
        """The event that is on. It goes by the time, not the log's order, as a restore appends older entries."""
        now = time.time()  # what was stamped by a clock that has since been put back comes last
        shown = [(at.timestamp() <= now, at.timestamp(), n, event) for n, (event, at) in enumerate(self.featured)]
        return next((self.events[event] for *_, event in sorted(shown, reverse=True) if event in self.events), None)

    @property
    def by_day(self) -> list[EventRecord]:
        return sorted(self.events.values(), key=lambda each: (each.day, each.id))

    @property
    def next_player(self) -> int:
        return max(self.names, default=0) + 1

    def member(self, player: int) -> int:
        """Who a player counts as across events, once misspellings have been merged."""
        return self.merged.get(player, player)

    def called(self, name: str) -> int | None:
        """The member who is meant by a typed name, which may be an old spelling."""
        key, person = name_key(name), self.roster.called(name)
        keys = key, name_key(person.name)
        known = (p for p in self.names if self.people.get(p) in self.roster.people or not self.roster.people)
        found = [player for player in known if name_key(self.names[player]) in keys]
        return self.member(max(found, key=lambda player: self.people.get(player) == person.id)) if found else None

    def apply(self, at: datetime, entry: HubEntry) -> None:
        self.head += 1
        match entry:
            case Enrolled():
                self.names[entry.player] = entry.name
                self.merged[entry.player] = entry.same_as or entry.player
                self.cards.setdefault(entry.player, entry.card or f"player {entry.player}")
                if entry.person:
                    self.people[entry.player] = entry.person
                self._ratings.clear()
                for record in self.events.values():
                    record.changed()
            case Filed():
                self.copies[entry.table, entry.match] = entry
            case Shelved():
                if self.events[entry.event] is self.latest:  # an old night must not become public in its place
                    today = [each.id for each in self.events.values() if each.day == at.date()]
                    self.featured = [(event, when) for event, when in self.featured if event in today]
                del self.events[entry.event]
            case Planned() if entry.event not in self.events:
                self._open(at, entry)
            case Featured():
                self.featured.append((entry.event, at))
            case SeasonRuled():
                ruled = at.timestamp(), entry
                known = self.season_rules.get(name_key(entry.season), ruled)
                self.season_rules[name_key(entry.season)] = known if time.time() >= known[0] > ruled[0] else ruled
            case _:
                self.events[entry.event].apply(at, entry, self.head)
                if isinstance(entry, Refereed):
                    self.heard[entry.table, entry.match] = entry.seq

    def ratings(self, until: EventRecord | None = None) -> dict[int, float]:
        """By member, for those who have played or were given one: now, or as they stood after an event."""
        records = self.by_day
        records = records[: records.index(until) + 1] if until else records
        key = tuple((record.id, record.head) for record in records)
        if self._ratings.get(len(records), ((), {}))[0] != key or not records:
            games = (game for record in records for game in self.games_of(record))
            self._ratings[len(records)] = key, fit_ratings(games, self.starting_ratings(records))
        return self._ratings[len(records)][1]

    def starting_ratings(self, records: Iterable[EventRecord]) -> dict[int, float]:
        """The last that the organiser gave each member."""
        entries = (each for record in records for each in record.entries.values())
        return {self.member(each.player): each.rating for each in entries if each.rating_given and each.rating}

    def games_of(self, record: EventRecord) -> Iterator[ScoredGame[int]]:
        """Between members."""
        for game in record.event.scored(record.event.fixtures.values()):
            yield replace(game, left=tuple(map(self.member, game.left)), right=tuple(map(self.member, game.right)))

    def handicaps(self) -> dict[int, str]:
        """The last that each member had."""
        entries = (each for record in self.by_day for each in record.entries.values())
        return {self.member(each.player): each.handicap for each in entries if each.handicap is not None}

    def season_called(self, name: str) -> str:
        """As it was first written."""
        return next((each.season for each in self.by_day if name_key(each.season) == name_key(name)), name)

    def season_rule(self, season: str) -> SeasonRuled:
        return self.season_rules.get(name_key(season), (0, SeasonRuled(season)))[1]

    def _open(self, at: datetime, entry: Planned) -> None:
        day = entry.day or at.date()
        record = EventRecord(entry.event, at, entry.title, entry.plan, self.names, day, entry.season or str(day.year))
        if day == at.date() or not self.events:
            self.featured.append((record.id, at))
        self.events[record.id], self.last_event = record, record.id
