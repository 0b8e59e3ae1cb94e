"""From a booking to a table's settings, and from its match back to a result. Players are known by their ids."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tiddlycam.link.event_memory import BookedGame
from tiddlycam.link.messages import Booking, Player, TableResult
from tiddlycam.model.person import Person, name_key
from tiddlycam.model.settings import Settings
from tiddlycam.record.library import people
from tiddlycam.record.library.roster import changing_roster, read_roster
from tiddlycam.record.match.fold import GameRecord, MatchRecord
from tiddlycam.rules import Colour, Rules, Side, score_text


def welcome(home: Path, booking: Booking) -> None:
    """Puts the players on the table's own list, with any rename that the hub has made since they were last here."""
    theirs = [Person(each.person, each.name, edits=each.edits) for each in booking.players if each.person]
    known = read_roster(home).people
    if not (news := [each for each in theirs if each.id not in known or each.edits > known[each.id].edits]):
        return
    people.adopt(home, news)
    with changing_roster(home) as roster:
        for person in news:  # the draw's name goes on the scoreboard, so it is the table's namesake who gets a number
            ours, namesake = roster.people[person.id], roster.bearer(person.name)
            if not ours.erased and namesake.id != ours.id and name_key(namesake.name) == name_key(person.name):
                roster.put(replace(namesake, name=ours.name), replace(ours, name=person.name))


def settings_for(booking: Booking, table: Settings) -> Settings:
    """Of the table's own, only those stay that cannot affect the result."""
    sides = zip(Side, (booking.left, booking.right), strict=True)
    players = booking.players
    return Settings(
        rules=Rules.TOURNAMENT,
        players=2 if len(players) == 2 else 3 if len(players) == 3 else 4,
        time_limit=booking.minutes and booking.minutes * 60,
        names={c: player.name for side, team in sides for c, player in zip(side.colours, team, strict=False)},
        people={player.name: player.person for player in players if player.person},
        handicaps={player.name: player.handicap for player in players if player.handicap is not None},
        games=1,
        voice=table.voice,
        hide_score=table.hide_score,
        record_video=table.record_video,
        own_clock=table.own_clock,
    )


def booked_in(record: MatchRecord, booked: BookedGame) -> GameRecord | None:
    """The match's first game since it was booked, unless others have taken the table."""
    players = _drawn(record, booked.booking.players)
    for game in record.games:
        seated = _seated(game, Colour) - {None}
        if game.number >= booked.first and (not seated or 2 * len(seated & players) >= len(players)):
            return game
    return None


def result_of(record: MatchRecord, booked: BookedGame) -> TableResult | None:
    """None until there is one. The players may have changed colours; if they are other people, it is provisional."""
    booking, game = booked.booking, booked_in(record, booked)
    seq = max(record.head, booked.result.seq + 1 if booked.result else 0)  # a recovered log may be shorter
    left = tuple(player.id for player in booking.left)
    blank = TableResult(booking.event, booking.fixture, booking.attempt, booked.match, seq, left, None)
    if not (game and (result := game.game.result) and result.points):
        return replace(blank, opened=booking.opened) if booked.is_played else booked.result
    points = result.points[::-1] if is_swapped(record, game, booking) else result.points
    drawn = {frozenset(_drawn(record, side)) for side in (booking.left, booking.right)}
    as_drawn = drawn == {frozenset(_seated(game, side.colours)) for side in Side}
    score = score_text(*points, starred=result.starred)
    return replace(blank, score=score, provisional=game.provisional or not as_drawn, opened=booking.opened)


def is_swapped(record: MatchRecord, game: GameRecord, booking: Booking) -> bool:
    """Whether the draw's left side has green and yellow."""
    left, right = (_drawn(record, side) for side in (booking.left, booking.right))
    first, second = (_seated(game, side.colours) for side in Side)
    return len(first & right) + len(second & left) > len(first & left) + len(second & right)


def _drawn(record: MatchRecord, players: Iterable[Player]) -> set[str | None]:
    return {record.roster.shown(player.name, player.person).id for player in players}


def _seated(game: GameRecord, colours: Iterable[Colour]) -> set[str | None]:
    """None stands for a side that has no names."""
    return {game.settings.people.get(game.settings.lineup[colour]) for colour in colours}
