"""Turns orders about who is playing into entries."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction

from tiddlycam.events.entrants import MOST_ENTRANTS, Entrant, name_key, tidy
from tiddlycam.events.entrants_sheet import read_entrants
from tiddlycam.events.errors import EventError
from tiddlycam.events.event import EventState, check_sides
from tiddlycam.events.plan import Sides
from tiddlycam.events.ratings import suggested_handicap
from tiddlycam.events.redraw import redraw, substituted
from tiddlycam.events.scores import read_number
from tiddlycam.hub import orders
from tiddlycam.hub.club import Club
from tiddlycam.hub.entries import Enrolled, Entered, HubEntry
from tiddlycam.hub.event_record import EventRecord, drawn
from tiddlycam.model.errors import Conflict

MOST_GAMES = 10_000  # in one event, so that every phone can be sent all of it


def entries_for(club: Club, record: EventRecord, order: orders.EntryOrder, begun: set[int]) -> list[HubEntry]:
    changes: Sequence[Enrolled | Entered]
    match order:
        case orders.Enter():
            changes = _enrol(club, record, read_entrants(order.entrants).entrants)
        case orders.Withdraw():
            changes = [replace(_entry(record, player), withdrawn=True) for player in order.players]
            begun = begun | _current_games(record.event, order.players if order.finishing else ())
        case orders.Substitute():
            return _substitute(club, record, order, begun)
        case orders.ChangeEntry():
            return _change_entry(club, record, order)
    return [*changes, *drawn(record, redrawn(_with(record, changes), begun, now=order.now))]


def redrawn(event: EventState, begun: Collection[int], *, now: bool) -> EventState:
    check_sides(list(event.entrants.values()), event.plan.sides)
    return redraw(event, begun, now=now, most_games=MOST_GAMES)


def _enrol(club: Club, record: EventRecord, entrants: Sequence[Entrant]) -> list[Enrolled | Entered]:
    """A name that the club knows is that member, who brings their rating and their last handicap."""
    known = record.entries
    pairs: dict[str, str] = {}
    here = {club.member(player): player for player in known}
    newcomers: dict[str, int] = {}
    ratings, handicaps = club.ratings(), club.handicaps()
    entries: list[Enrolled | Entered] = []
    for entrant in entrants:
        if (member := club.called(entrant.name)) is None:
            member = newcomers.setdefault(name_key(entrant.name), club.next_player + len(newcomers))
            entries.append(Enrolled(member, entrant.name))
        player = here.get(member, member)
        if any(isinstance(each, Entered) and each.player == player for each in entries):
            raise EventError(f"{entrant.name} is {club.names.get(player)}, who is in the list already")
        if player in known:
            if not known[player].withdrawn:
                raise EventError(f"{entrant.name} has entered already; add an initial to tell two people apart")
            entries.append(replace(known[player], withdrawn=False))
            continue
        rating = entrant.rating or ratings.get(member)
        handicap = handicaps.get(member) if entrant.handicap is None else str(entrant.handicap)
        if handicap is None and (usual := club.roster.called(entrant.name).handicap) is not None:
            handicap = str(usual)
        if handicap is None and rating and record.plan.handicaps:
            handicap = str(suggested_handicap(rating))
        team = entrant.team
        if team and "&" in team and (team[0] == "&" or name_key(entrant.name) in map(name_key, team.split(" & "))):
            team = pairs.setdefault(team, f"&{player}")  # so that it follows a new spelling, and holds no name to erase
        entries.append(Entered(record.id, player, handicap, team, rating and round(rating), bool(entrant.rating)))
    return entries


def _with(record: EventRecord, changes: Sequence[Enrolled | Entered]) -> EventState:
    names = record.names | {each.player: each.name for each in changes if isinstance(each, Enrolled)}
    entries = record.entries | {each.player: each for each in changes if isinstance(each, Entered)}
    if len(entries) > MOST_ENTRANTS:
        raise EventError(f"an event can have at most {MOST_ENTRANTS} entrants")
    return record.with_entries(entries, names)


def _substitute(club: Club, record: EventRecord, order: orders.Substitute, begun: set[int]) -> list[HubEntry]:
    leaver = _entry(record, order.player)
    if record.plan.sides not in (Sides.PAIRS, Sides.TEAMS) or not leaver.team:
        raise EventError("only a pair or a team can take a substitute; withdraw the player, and add a late arrival")
    *enrolled, joiner = _enrol(club, record, [Entrant(tidy(order.name), _handicap(order.handicap))])
    assert isinstance(joiner, Entered)
    if joiner.player in record.entries and joiner.team != leaver.team:
        raise EventError(f"{record.names[joiner.player]} has played for another side in this event")
    joiner = replace(joiner, team=leaver.team, stands_in=leaver.stands_in or leaver.player)
    changes = [*enrolled, replace(leaver, withdrawn=True), joiner]
    begun = begun | _current_games(record.event, [leaver.player] * order.finishing)
    event = substituted(_with(record, changes), begun, leaver.player, joiner.player)
    # The side of one who had left already was drawn without them.
    return [*changes, *drawn(record, redrawn(event, begun, now=False) if leaver.withdrawn else event)]


def _current_games(event: EventState, players: Collection[int]) -> set[int]:
    games = (game for games in event.rounds[event.current :][:1] for game in games)
    return {game.id for game in games if not set(players).isdisjoint(game.players)}


def _change_entry(club: Club, record: EventRecord, order: orders.ChangeEntry) -> list[HubEntry]:
    entry, handicap = _entry(record, order.player), _handicap(order.handicap)
    name = Entrant(tidy(order.name), handicap).name
    if club.called(name) not in (None, club.member(order.player)):
        raise EventError(f"the club has another {name}; add an initial to tell two people apart")
    return [Enrolled(order.player, name), replace(entry, handicap=None if handicap is None else str(handicap))]


def _entry(record: EventRecord, player: int) -> Entered:
    if player not in record.entries:
        raise Conflict("That player is not in this event.")
    return record.entries[player]


def _handicap(typed: str) -> Fraction | None:
    handicap = read_number(typed)
    if handicap is None and typed.strip():
        raise EventError("a handicap is a number, such as 4 or 2½")
    return handicap
