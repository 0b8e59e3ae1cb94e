"""The club across its events: its members, and each season's table, ladder and form."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from tiddlycam.events.draw import is_over
from tiddlycam.events.finish import finishing_order
from tiddlycam.events.ratings import NEWCOMER_RATING, suggested_handicap
from tiddlycam.events.scores import Seat
from tiddlycam.events.season import season_rule, season_table
from tiddlycam.events.standings import Placing, ScoredGame, ranked, tally
from tiddlycam.hub.club import Club
from tiddlycam.hub.event_record import EventRecord
from tiddlycam.hub.form_plot import form_plot
from tiddlycam.hub.view_types import ClubView, EventListing, LadderRow, NightView, SeasonRow, SeasonView
from tiddlycam.rules.scoring import points_text


def club_view(club: Club) -> ClubView:
    ratings, handicaps, games = club.ratings(), club.handicaps(), games_played(club)
    return {
        "head": club.head,
        "members": [
            {
                "name": club.names[member],
                "games": games[member],
                "rating": round(ratings[member]) if member in ratings else None,
                "suggested": suggested_handicap(ratings[member]) if member in ratings else None,
                "handicap": points_text(Fraction(handicaps[member])) if member in handicaps else None,
            }
            for member in members(club)
        ],
        "events": [_listing(club, record) for record in reversed(club.by_day)],
        "seasons": seasons(club),
    }


def members(club: Club) -> list[int]:
    """Those who have entered an event or are on the home's list, best first."""
    entered = {player for record in club.events.values() for player in record.entries}
    listed = {player for player, identity in club.people.items() if club.roster.shown("", identity).listed}
    ratings = club.ratings()
    found = {club.member(player) for player in entered | listed}
    shown = (each for each in found if not club.roster.shown("", club.people.get(each)).erased)
    return sorted(shown, key=lambda each: (-ratings.get(each, 0), each))


def games_played(club: Club) -> Counter[int]:
    games = (game for record in club.events.values() for game in club.games_of(record))
    return Counter(member for game in games for member in game.left + game.right)


def seasons(club: Club) -> list[str]:
    return list(dict.fromkeys(record.season for record in reversed(club.by_day)))


def season_view(club: Club, season: str) -> SeasonView:
    rule, records = club.season_rule(season), [each for each in club.by_day if each.season == season]
    nights = [_night(club, record) for record in records]
    table = season_table(nights, rule.best, rule.least_games)
    forms: dict[int, list[NightView | None]] = {each.who: [None] * len(records) for each in table.placings}
    for index, (record, night) in enumerate(zip(records, nights, strict=True)):
        places, ratings = _places(club, record), club.ratings(record)
        for each in night:
            forms[each.who][index] = {
                "games": each.games,
                "ppg": round(float(each.ppg), 3),
                "place": places.get(each.who),
                "rating": round(ratings.get(each.who, NEWCOMER_RATING)),
                "counted": index in table.counted[each.who],
            }
    rows: list[SeasonRow] = [
        {
            "who": each.who,
            "rank": each.rank,
            "name": club.names[each.who],
            "games": each.games,
            "points": points_text(each.points),
            "ppg": round(float(each.ppg), 3),
            "tie_break": each.tie_break,
            "firsts": sum(night is not None and night["place"] == 1 for night in forms[each.who]),
            "nights": forms[each.who],
        }
        for each in table.placings
    ]
    return {
        "name": season,
        "best": rule.best,
        "least_games": rule.least_games,
        "order": season_rule(rule.best, rule.least_games),
        "seasons": seasons(club),
        "nights": [_listing(club, record) for record in records],
        "rows": rows,
        "ladder": _ladder(club, records, rows),
    }


def _night(club: Club, record: EventRecord) -> list[Placing[int]]:
    """By member, whatever the sides were."""
    event = record.event

    def credit(game: ScoredGame[int], seat: Seat) -> list[int]:
        return [club.member(player) for player in game.side(seat)]

    games = (game for game in event.scored(event.fixtures.values()) if not game.play_off)
    withdrawn = set(map(club.member, event.withdrawn))
    return ranked(tally(games, credit, event.scoring), event.plan.least_games, withdrawn)


def _places(club: Club, record: EventRecord) -> dict[int, int | None]:
    event = record.event
    ranks = {each.who: each.rank for each in finishing_order(event)} if is_over(event) else {}
    return {club.member(player): ranks.get(competitor) for player, competitor in event.competitor_of.items()}


def _ladder(club: Club, records: list[EventRecord], rows: list[SeasonRow]) -> list[LadderRow]:
    """Ratings as they stood after the season's last night. They rest on earlier seasons too."""
    everything = club.by_day
    first = everything.index(records[0])
    before = club.starting_ratings(records) | (club.ratings(everything[first - 1]) if first else {})
    after = club.ratings(records[-1])
    ratings = {row["who"]: round(after.get(row["who"], NEWCOMER_RATING)) for row in rows}
    return [
        {
            "who": row["who"],
            "rank": 1 + sum(each > ratings[row["who"]] for each in ratings.values()),
            "name": row["name"],
            "rating": ratings[row["who"]],
            "change": ratings[row["who"]] - round(before.get(row["who"], NEWCOMER_RATING)),
            "plot": form_plot([record.day for record in records], row["nights"]),
        }
        for row in sorted(rows, key=lambda row: -ratings[row["who"]])
    ]


def _listing(club: Club, record: EventRecord) -> EventListing:
    event = record.event
    winners = [each.who for each in finishing_order(event) if each.rank == 1] if is_over(event) else []
    return {
        "id": record.id,
        "title": record.title,
        "day": record.day.isoformat(),
        "players": len(record.entries),
        "season": record.season,
        "latest": record is club.latest,
        "winner": " and ".join(event.competitors[each].name for each in winners) or None,
    }
