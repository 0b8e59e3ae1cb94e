"""An event as the pages, the printed sheets and the exports show it."""

from __future__ import annotations

from collections import defaultdict
from difflib import get_close_matches
from string import ascii_uppercase
from typing import Literal

from tiddlycam.events import knock_out
from tiddlycam.events.draw import is_due, is_final_next, is_over
from tiddlycam.events.entrants import name_key
from tiddlycam.events.entrants_sheet import EntrantsSheet
from tiddlycam.events.event import FINAL, PLAY_OFF, EventState, Fixture
from tiddlycam.events.finish import finalists, finishing_order, level_for_first, placings, qualifiers
from tiddlycam.events.plan import Sides, System
from tiddlycam.events.ratings import predicted_points
from tiddlycam.events.redraw import can_choose_finalists, can_redraw_now
from tiddlycam.events.rests import sitting_out
from tiddlycam.events.scores import GAME_POINTS, SEATS, Score, Seat, other
from tiddlycam.events.standings import ScoredGame, ranking_rule
from tiddlycam.hub import view_types
from tiddlycam.hub.bracket_view import bracket_view
from tiddlycam.hub.club import Club
from tiddlycam.hub.entries import Claimed, Refereed, Report, Ruled
from tiddlycam.hub.event_record import EventRecord
from tiddlycam.hub.verdict import as_drawn
from tiddlycam.rules.scoring import points_text

_KNOCK_OUT_ORDER = "Ranked by the round reached. A tied match is played off."
_PLAY_OFF_ORDER = "It settles first place, and adds nothing to anybody's points."
_ALIKE_SPELLING_RATIO = 0.8  # of two spellings, as difflib measures it
_MOST_SPELT = 60  # newcomers whose names are compared with the members'


def event_view(club: Club, record: EventRecord, *, is_public: bool = False) -> view_types.EventView:
    """The public are shown nothing that comes from the club's other events, and no way to its matches."""
    event = record.event
    over, rests = is_over(event), sitting_out(event, record.arrivals)
    is_pairs = event.plan.sides is Sides.PAIRS
    return {
        "id": record.id,
        "title": record.title,
        "day": f"{record.day.day} {record.day:%B %Y}",
        "date": record.day.isoformat(),
        "season": record.season,
        "latest": record is club.latest,
        "plan": event.plan,
        "players": {
            player: {
                "name": each.name,
                "handicap": None if each.handicap is None else points_text(each.handicap),
                "rating": round(each.rating) if each.rating and not is_public else None,
                "team": event.competitors[event.competitor_of[player]].name
                if is_pairs and "&" in (each.team or "")
                else each.team,
                "competitor": event.competitor_of[player],
                "withdrawn": player in event.withdrawn,
            }
            for player, each in event.entrants.items()
        },
        "rounds": [
            {
                "name": f"Round {number}{'' if games[0].league > FINAL else f', {_stage(games[0].league)}'}",
                "games": [_game_view(club, record, game, is_public) for game in games],
                "byes": resting,
            }
            for number, (games, resting) in enumerate(zip(event.rounds, rests, strict=True), 1)
        ],
        "current": event.current,
        "can_redraw": can_redraw_now(event, record.begun),
        "due": ("final" if is_final_next(event) else "round") if is_due(event) else False,
        "over": over,
        "leagues": [_league_view(event, league) for league in _shown(event)],
        "finalists": _finalists_view(event) if can_choose_finalists(event, record.begun) else None,
        "finish": _finish_view(event) if over else [],
        "level": level_for_first(event) if over else (),
        "strays": _strays(record),
    }


def rehearsal_view(club: Club, trial: Club, sheet: EntrantsSheet) -> view_types.Rehearsal:
    [record] = trial.events.values()
    newcomers = [player for player in record.entries if player not in club.names]
    absent = {name_key(name): name for player, name in club.names.items() if club.member(player) not in record.entries}
    spellings = [
        f"{name} is new to the club. Did you mean {absent[match]}?"
        for name in (trial.names[player] for player in newcomers[:_MOST_SPELT])
        for match in get_close_matches(name_key(name), absent, 1, _ALIKE_SPELLING_RATIO)
    ]
    return {
        **event_view(trial, record),
        "notes": sheet.notes + spellings,
        "newcomers": newcomers,
        "has_handicaps": any(each.handicap for each in sheet.entrants),
    }


def placing_note(row: view_types.PlacingView | view_types.FinisherView) -> str:
    return ", ".join(["withdrawn"] * row["withdrawn"] + ["too few games"] * (row["rank"] is None))


def _game_view(club: Club, record: EventRecord, game: Fixture, is_public: bool) -> view_types.FixtureView:
    view: view_types.FixtureView = {"id": game.id, "table": game.table, "left": game.left, "right": game.right}
    if (found := record.verdicts.get(game.id)) is None:
        return view
    table = found.refereed
    if found.source:
        view["source"], view["result"] = found.source, _score_view(found.score)
    elif found.claims:
        view["claims"] = {seat: _score_view(score) for seat, score in found.claims.items()}
    if table and table.score and (found.overruled or not found.source):
        view["table_says"] = _score_view(as_drawn(table, game))
    if table and not is_public and (filed := club.copies.get((table.table, table.match))):
        view["review"] = f"/matches/{filed.copy}"
    return view


def history_view(record: EventRecord, game: Fixture, *, is_public: bool) -> view_types.FixtureHistory:
    event = record.event
    lines: list[view_types.HistoryLine] = []
    for at, report in record.reports.get(game.id, []):
        text = _report_text(record, report, as_drawn(report, game))
        if not lines or lines[-1]["text"] != text:
            lines.append({"at": f"{at:%H:%M}", "text": text})
    predicted = predicted_points(event.ratings(game.left), event.ratings(game.right))
    is_rated = all(event.entrants[player].rating for player in game.players)
    return {
        "history": lines,
        "predicted": str(Score(predicted, GAME_POINTS - predicted)) if is_rated and not is_public else None,
        "forfeits": {seat: points_text(event.forfeit(game, seat).of(other(seat))) for seat in SEATS},
    }


def grid_view(record: EventRecord) -> list[view_types.Grid]:
    """For each league, a row for each competitor. A column is an opponent where all play all, and otherwise a round."""
    event = record.event
    round_of = {game.id: number for number, games in enumerate(event.rounds, 1) for game in games}
    grids: list[view_types.Grid] = []
    for league in _shown(event):
        ranked, games = [each.who for each in placings(event, league)], event.counted(league)
        is_mixed = event.plan.sides is Sides.CHANGING_PARTNERS and league > PLAY_OFF
        crossed = event.system(league) is System.ALL_PLAY_ALL and not is_mixed
        cells: dict[tuple[int, int], list[view_types.GridCell]] = defaultdict(list)
        for game in games:
            for seat in SEATS:
                column = event.competitor_of[game.side(other(seat))[0]] if crossed else round_of[game.id]
                cell: view_types.GridCell = {"game": game.id, "points": "–" if game.id in event.results else None}
                if score := event.results.get(game.id):
                    points = event.scoring.points(ScoredGame(game.left, game.right, score), seat)[0]
                    cell["points"] = points_text(points) + "*" * score.starred + "f" * (score.forfeit == seat)
                for who in event.competitors_in(game.side(seat)):
                    cells[who, column].append(cell)
        columns = ranked if crossed else sorted({round_of[game.id] for game in games})
        grids.append(
            {
                "crossed": crossed,
                "columns": [event.competitors[each].name if crossed else f"R{each}" for each in columns],
                "rows": [[cells.get((who, column), []) for column in columns] for who in ranked],
            }
        )
    return grids


def side_name(event: EventState, side: tuple[int, ...]) -> str:
    return " & ".join(event.entrants[player].name for player in side)


def _shown(event: EventState) -> list[int]:
    """The last stage first."""
    return sorted(event.leagues)


def _stage(league: int) -> Literal["league", "final", "play-off"]:
    return "play-off" if league <= PLAY_OFF else "final" if league == FINAL else "league"


def _league_name(event: EventState, league: int) -> str:
    if league <= FINAL:
        return _stage(league).capitalize() + f" {FINAL - league}" * (league < PLAY_OFF)
    if event.plan.leagues > 1:
        return f"League {ascii_uppercase[league]}"
    return "League" if FINAL in event.leagues else "Standings"


def _finalists_view(event: EventState) -> view_types.FinalistsView:
    qualified = qualifiers(event)
    planned = sum(
        min(event.plan.qualifiers, len(event.present(each))) for n, each in event.leagues.items() if n > FINAL
    )
    return {"chosen": finalists(event), "qualified": qualified, "level": len(qualified) > planned}


def _finish_view(event: EventState) -> list[view_types.FinisherView]:
    return [
        {
            "who": each.who,
            "rank": each.rank,
            "name": event.competitors[each.who].name,
            "stage": _league_name(event, each.league),
            "withdrawn": not event.competitors[each.who].sides,
        }
        for each in finishing_order(event)
    ]


def _league_view(event: EventState, league: int) -> view_types.LeagueView:
    bracket = knock_out.bracket(event, league) if event.system(league) is System.KNOCK_OUT else None
    rule = ranking_rule(event.plan.least_games if league > FINAL else None, withdrawals=bool(event.withdrawn))
    return {
        "name": _league_name(event, league),
        "stage": _stage(league),
        "order": _KNOCK_OUT_ORDER if bracket else _PLAY_OFF_ORDER if league <= PLAY_OFF else rule,
        "bracket": bracket_view(event, bracket) if bracket else None,
        "beaten": sorted(bracket.beaten) if bracket else [],
        "rows": [
            {
                "who": each.who,
                "rank": each.rank,
                "name": event.competitors[each.who].name,
                "games": each.games,
                "points": points_text(each.points),
                "raw_points": points_text(each.raw_points),
                "ppg": round(float(each.ppg), 3),
                "raw_ppg": round(float(each.raw_ppg), 3),
                "tie_break": each.tie_break,
                "withdrawn": not event.competitors[each.who].sides,
            }
            for each in placings(event, league)
        ],
    }


def _score_view(score: Score | None) -> view_types.ScoreView:
    if score is None:
        return {"text": "called off", "left": "–", "right": "–", "winner": None}
    ahead: Seat | None = "left" if score.left > score.right else "right" if score.right > score.left else None
    left, right = str(score).split("–")
    return {
        "text": str(score),
        "left": left,
        "right": right,
        "winner": other(score.forfeit) if score.forfeit else ahead,
    }


def _report_text(record: EventRecord, report: Report, score: Score | None) -> str:
    match report:
        case Ruled():
            deed = f"gave {score}" if score else "called it off" if report.called_off else "had it played again"
            return f"The organiser {deed}"
        case Claimed():
            return f"{record.names[report.player]} {f'said {score}' if score else 'took their score back'}"
        case Refereed():
            deed = f"gave {score}{', provisionally' * report.provisional}" if score else "took its result back"
            return f"Table {report.table} {deed}"


def _strays(record: EventRecord) -> list[str]:
    """What tables played, out of touch, while their games were being drawn away."""
    event, strays = record.event, []
    for fixture, found in record.verdicts.items():
        if fixture not in event.fixtures and found.refereed and found.refereed.score:
            game = record.ever_drawn[fixture]
            strays.append(
                f"Table {found.refereed.table} played {side_name(event, game.left)} v {side_name(event, game.right)}, "
                f"{as_drawn(found.refereed, game)}. That game had been taken out of the draw, so it does not count."
            )
    return strays
