"""Events, seasons and the club, for a spreadsheet. `tiddlycam standings` reads the results and the entrants back."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from tiddlycam.annotate.spreadsheet import csv_text
from tiddlycam.events.event import FINAL, PLAY_OFF
from tiddlycam.events.finish import placings
from tiddlycam.events.plan import Sides
from tiddlycam.events.ratings import suggested_handicap
from tiddlycam.events.results_sheet import PLAY_OFF_STAGE
from tiddlycam.events.scores import read_number
from tiddlycam.hub.club import Club
from tiddlycam.hub.club_views import games_played, members
from tiddlycam.hub.event_record import EventRecord
from tiddlycam.hub.view_types import SeasonView
from tiddlycam.hub.views import event_view, placing_note, side_name

_GAME = ("round", "table", "left", "right", "score")
_TEAMS = ("left team", "right team")


def results_csv(record: EventRecord) -> str:
    """A score has an en dash, which no spreadsheet takes for a date."""
    has_stages = min(record.leagues, default=0) <= FINAL
    head = [*_GAME, *_TEAMS * (record.plan.sides is Sides.TEAMS), *["stage"] * has_stages]
    return csv_text(head, ([game[column] for column in head] for game in _games(record)))


def standings_csv(club: Club, record: EventRecord) -> str:
    """Where there was more than one table, the finishing order comes last."""
    event, view = record.event, event_view(club, record)
    rows: list[list[object]] = [
        [
            *(league_view["name"], each.rank, row["name"], each.games),
            *map(_figure, (each.points, each.raw_points, each.ppg, each.raw_ppg)),
            *(each.tie_break, placing_note(row)),
        ]
        for league, league_view in zip(sorted(event.leagues), view["leagues"], strict=True)
        for each, row in zip(placings(event, league), league_view["rows"], strict=True)
    ]
    if len(event.leagues) > 1:
        rows += [["Finishing order", e["rank"], e["name"], *[None] * 6, placing_note(e)] for e in view["finish"]]
    head = ["league", "rank", "name", "games", "points", "raw points", "ppg", "raw ppg", "tie break", "note"]
    return csv_text(head, rows)


def entrants_csv(record: EventRecord, *, is_public: bool) -> str:
    event = record.event
    rows = (
        [
            each.name,
            _figure(event.scoring.handicaps[player]) if player in event.scoring.handicaps else None,
            each.team,
            each.rating if record.entries[player].rating_given and not is_public else None,
            "withdrawn" * (player in event.withdrawn),
        ]
        for player, each in event.entrants.items()
    )
    return csv_text(["name", "handicap", "team", "rating", "note"], rows)


def club_results_csv(club: Club) -> str:
    head = ["date", "season", "event", *_GAME, "stage"]
    rows = (
        [record.day.isoformat(), record.season, record.title, *(game[column] for column in head[3:])]
        for record in club.by_day
        for game in _games(record)
        if game["score"]
    )
    return csv_text(head, rows)


def ratings_csv(club: Club) -> str:
    ratings, starting, games = club.ratings(), club.starting_ratings(club.by_day), games_played(club)
    rows = (
        [club.names[each], round(ratings[each]), games[each], suggested_handicap(ratings[each]), starting.get(each)]
        for each in members(club)
        if each in ratings
    )
    return csv_text(["name", "rating", "games", "suggested handicap", "starting rating"], rows)


def season_csv(season: SeasonView) -> str:
    ratings = {each["who"]: each["rating"] for each in season["ladder"]}
    rows = (
        [
            *(row["rank"], row["name"], row["games"], _figure(read_number(row["points"]) or Fraction(0)), row["ppg"]),
            *(row["firsts"], ratings[row["who"]], row["tie_break"], None if row["rank"] else "too few games"),
            *(night and night["ppg"] for night in row["nights"]),
        ]
        for row in season["rows"]
    )
    nights = (f"{night['day']} {night['title']}" for night in season["nights"])
    return csv_text(["rank", "name", "games", "points", "ppg", "firsts", "rating", "tie break", "note", *nights], rows)


def form_csv(season: SeasonView) -> str:
    rows = (
        [
            *(row["name"], event["day"], event["title"], night["games"], night["ppg"], night["place"]),
            *(night["rating"], "yes" if night["counted"] else "no"),
        ]
        for row in season["rows"]
        for event, night in zip(season["nights"], row["nights"], strict=True)
        if night
    )
    return csv_text(["name", "date", "event", "games", "ppg", "place", "rating", "counted"], rows)


def _games(record: EventRecord) -> Iterator[dict[str, object]]:
    event = record.event
    for number, games in enumerate(event.rounds, 1):
        for game in games:
            sides, score = (game.left, game.right), event.results.get(game.id)
            cells = (number, game.table, *(side_name(event, side) for side in sides), score and str(score))
            teams = (event.entrants[side[0]].team for side in sides)
            stage = PLAY_OFF_STAGE if game.league <= PLAY_OFF else "Final" if game.league == FINAL else "League"
            yield dict(zip((*_GAME, *_TEAMS, "stage"), (*cells, *teams, stage), strict=True))


def _figure(points: Fraction) -> float:
    return round(float(points), 4)
