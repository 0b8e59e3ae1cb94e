"""Turns the organiser's orders into entries. Nothing is changed here, so an order that is refused leaves no trace."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from tiddlycam.events.draw import can_play_off, draw, draw_play_off, is_due
from tiddlycam.events.entrants import LONGEST_NAME, name_key, tidy
from tiddlycam.events.entrants_sheet import read_entrants
from tiddlycam.events.errors import EventError
from tiddlycam.events.event import FINAL, Fixture
from tiddlycam.events.finish import contenders
from tiddlycam.events.plan import MOST_ROUNDS, MOST_TABLES, Plan, Sides, System
from tiddlycam.events.ratings import suggested_handicap
from tiddlycam.events.redraw import can_choose_finalists, reseat, without_final, without_strays
from tiddlycam.events.scores import other, read_score, won_by
from tiddlycam.hub import orders, player_orders
from tiddlycam.hub.club import Club
from tiddlycam.hub.entries import Chosen, Featured, HubEntry, Planned, Report, Ruled, SeasonRuled, Shelved
from tiddlycam.hub.event_record import SETTINGS, EventRecord, drawn, with_result
from tiddlycam.hub.player_orders import MOST_GAMES
from tiddlycam.hub.verdict import verdict
from tiddlycam.model.errors import Conflict

_SAME_SEASON = timedelta(days=183)
_FIRST_DAY = date(1955, 1, 1)  # of the modern game
_LAST_DAY = date(2999, 12, 31)
_FIXED_PLAN_FIELDS = ("sides", "system", "leagues", "games")  # the choices that cannot change once a game is played
_SETTLED_IN_THE_FINAL = ("final", "qualifiers", "carry")
_NOT_IN_THE_DRAW = ("halve_lone", "forfeit", "handicaps", "minutes", "least_games")


def entries_for(
    club: Club, order: orders.Order, playing: Collection[tuple[int, int]], seen: int | None = None
) -> Sequence[HubEntry]:
    """`playing` is the events and fixtures that linked tables have begun; `seen`, the head that the author saw."""
    if isinstance(order, orders.OpenEvent):
        return _open(club, order)
    if isinstance(order, orders.ChangeSeason):
        return _change_season(club, order)
    record = record_of(club, order.event)
    begun = record.begun | {fixture for event, fixture in playing if event == record.id}
    if seen is not None:
        _check_fresh(record, order, seen)
    match order:
        case orders.ChangePlan():
            return _change_plan(club, record, order, begun)
        case orders.ShowEvent():
            return [Featured(record.id)]
        case orders.DeleteEvent():
            return [Shelved(record.id)]
        case orders.Enter() | orders.Withdraw() | orders.Substitute() | orders.ChangeEntry():
            return player_orders.entries_for(club, record, order, begun)
        case orders.DrawNext():
            if not is_due(record.event):
                raise Conflict("There is no round waiting to be drawn.")
            return drawn(record, draw(record.event, MOST_GAMES))
        case orders.ChooseFinalists():
            return _choose_finalists(record, order, begun)
        case orders.PlayOff():
            if not can_play_off(record.event):
                raise Conflict("Nobody is level for first place, or there are games still to play.")
            return drawn(record, draw_play_off(record.event, MOST_GAMES))
        case orders.DrawAgain():
            return drawn(record, player_orders.redrawn(record.event, begun, now=True))
        case orders.MoveGame():
            return _move(record, order, begun)
        case orders.RuleGame():
            return _rule(record, order, begun)


def opened_already(club: Club, order: orders.OpenEvent) -> EventRecord | None:
    """The last event to be opened, if the same order opened it and it has no score yet."""
    record = club.events.get(club.last_event)
    if not record or record.reports:
        return None
    same = (record.title, record.plan, record.day) == (_title(order.title), order.plan, order.day or date.today())
    typed = [(club.called(each.name), each.handicap) for each in read_entrants(order.entrants).entrants]
    entered = record.event.entrants
    same &= [member for member, _ in typed] == list(map(club.member, entered)) and not record.event.withdrawn
    same &= all(given in (None, each.handicap) for (_, given), each in zip(typed, entered.values(), strict=False))
    return record if same and name_key(tidy(order.season)) in ("", name_key(record.season)) else None


def record_of(club: Club, event: int) -> EventRecord:
    if event not in club.events:
        raise Conflict("There is no such event. It may have been deleted.")
    return club.events[event]


def fixture_of(record: EventRecord, fixture: int, left: tuple[int, ...] | None = None) -> Fixture:
    found = record.event.fixtures.get(fixture)
    if not found or (left is not None and frozenset(left) not in found.pairing):
        raise Conflict("That game is no longer in the draw.")
    return found


def reported(record: EventRecord, report: Report, begun: Collection[int] = ()) -> list[HubEntry]:
    """With whatever a changed result undoes in a knock-out."""
    if report.fixture not in record.event.results:
        return [report]
    reports = [*(each for _, each in record.reports[report.fixture]), report]
    event = with_result(record.event, report.fixture, verdict(record.ever_drawn[report.fixture], reports))
    return [report, *drawn(record, without_strays(event, {*record.begun, *begun}))]


def _check_fresh(record: EventRecord, order: orders.Order, seen: int) -> None:
    match order:
        case orders.ChangePlan() if record.changes.get(SETTINGS, 0) > seen:
            change = "Somebody else has changed these settings"
        case orders.ChangeEntry() if record.changes.get(("entry", order.player), 0) > seen:
            change = f"Somebody else has changed {record.names[order.player]}'s entry"
        case orders.RuleGame() if record.changes.get(("game", order.fixture), 0) > seen:
            found = record.verdict(order.fixture)
            change = f"This game has been {f'given as {found.score}' if found.score else 'cleared or called off'}"
        case _:
            return
    raise Conflict(f"{change} since you opened this, so nothing was saved. Close it, and look again.")


def _open(club: Club, order: orders.OpenEvent) -> list[HubEntry]:
    day = _day(order.day or date.today())
    near = [each for each in club.events.values() if abs(each.day - day) <= _SAME_SEASON]
    usual = min(reversed(near), key=lambda each: abs(each.day - day)).season if near else str(day.year)
    title, season = _title(order.title), _season(club, order.season) or usual
    record = EventRecord(club.last_event + 1, datetime.now(), title, order.plan, club.names, day, season)
    entered = player_orders.entries_for(club, record, orders.Enter(record.id, order.entrants, now=True), set())
    return [Planned(record.id, title, order.plan, day, season), *entered]


def _change_season(club: Club, order: orders.ChangeSeason) -> list[HubEntry]:
    old = _season(club, order.season)
    records = [each for each in club.events.values() if each.season == old]
    if not records:
        raise Conflict("There is no such season. It may have been renamed.")
    if not all(each is None or 1 <= each <= MOST_ROUNDS for each in (order.best, order.least_games)):
        raise EventError(f"the numbers of nights and of games must be from 1 to {MOST_ROUNDS}")
    name = _season(club, order.name)
    name = tidy(order.name) or old if name in ("", old) else name
    moved = [Planned(each.id, each.title, each.plan, each.day, name) for each in records if name != old]
    return [*moved, SeasonRuled(name, order.best, order.least_games)]


def _choose_finalists(record: EventRecord, order: orders.ChooseFinalists, begun: set[int]) -> list[HubEntry]:
    if not can_choose_finalists(record.event, begun):
        raise Conflict("Finalists are chosen when the leagues are over, and before the final has begun.")
    if not set(order.finalists) <= set(contenders(record.event)):
        raise Conflict("One of those finalists is not in the event, or has withdrawn.")
    if len(set(order.finalists)) == 1:
        raise EventError("a final needs at least two")
    event = replace(without_final(record.event), finalists=order.finalists)
    return [Chosen(record.id, order.finalists), *drawn(record, draw(event, MOST_GAMES))]


def _change_plan(club: Club, record: EventRecord, order: orders.ChangePlan, begun: set[int]) -> list[HubEntry]:
    changed = {name for name in Plan.__dataclass_fields__ if getattr(order.plan, name) != getattr(record.plan, name)}
    if begun and changed.intersection(_FIXED_PLAN_FIELDS + _SETTLED_IN_THE_FINAL * (FINAL in record.leagues)):
        raise EventError("games have been played, so the format cannot change; begin a new event for that")
    day, season = _day(order.day or record.day), _season(club, order.season) or record.season
    entries: list[HubEntry] = [Planned(record.id, _title(order.title), order.plan, day, season)]
    if order.plan.handicaps and "handicaps" in changed:
        unset = [each for each in record.entries.values() if each.handicap is None]
        entries += [replace(each, handicap=str(suggested_handicap(each.rating))) for each in unset if each.rating]
    changed -= {*_NOT_IN_THE_DRAW, *(() if FINAL in record.leagues else _SETTLED_IN_THE_FINAL)}
    if not changed and not order.now:
        return entries
    event = replace(record.event, plan=order.plan)
    is_shortened = order.plan.rounds and order.plan.rounds <= max((g.step for g in event.fixtures.values()), default=0)
    is_rota = order.plan.sides is Sides.CHANGING_PARTNERS and event.system(event.in_play[0]) is System.ALL_PLAY_ALL
    if changed and changed <= ({"cameras"} if is_rota else {"tables", "cameras", *["rounds"] * bool(is_shortened)}):
        return entries + drawn(record, reseat(event, begun, now=order.now))
    now = order.now or bool(changed.intersection(_FIXED_PLAN_FIELDS + _SETTLED_IN_THE_FINAL))
    return entries + drawn(record, player_orders.redrawn(event, begun, now=now))


def _move(record: EventRecord, order: orders.MoveGame, begun: set[int]) -> Sequence[HubEntry]:
    game = fixture_of(record, order.fixture)
    if not 1 <= order.table <= (record.plan.tables or MOST_TABLES):
        raise EventError(f"the tables are numbered from 1 to {record.plan.tables or MOST_TABLES}")
    swap = {game.table: order.table, order.table: game.table}

    def moved(games: tuple[Fixture, ...]) -> tuple[Fixture, ...]:
        if any(each.id in begun and each.table in swap for each in games):
            raise EventError("a game that has begun cannot be moved")
        seated = (replace(each, table=swap.get(each.table, each.table)) for each in games)
        return tuple(sorted(seated, key=lambda each: each.table))

    return drawn(record, replace(record.event, rounds=tuple(moved(g) if game in g else g for g in record.rounds)))


def _rule(record: EventRecord, order: orders.RuleGame, begun: set[int]) -> list[HubEntry]:
    game = fixture_of(record, order.fixture, order.left)
    left, score = order.left, None if order.score is None else won_by(read_score(order.score), order.winner)
    if order.forfeit:
        seat = order.forfeit if set(left) == set(game.left) else other(order.forfeit)
        left, score = game.left, record.event.forfeit(game, seat)
    return reported(record, Ruled(record.id, game.id, left, str(score) if score else None, order.called_off), begun)


def _title(typed: str) -> str:
    if len(typed) > LONGEST_NAME:
        raise EventError(f"an event's name can be at most {LONGEST_NAME} characters long")
    return tidy(typed) or "Club night"


def _season(club: Club, typed: str) -> str:
    if len(typed) > LONGEST_NAME:
        raise EventError(f"a season's name can be at most {LONGEST_NAME} characters long")
    return club.season_called(tidy(typed))


def _day(day: date) -> date:
    if not _FIRST_DAY <= day <= _LAST_DAY:
        raise EventError(f"the year must be from {_FIRST_DAY.year} to {_LAST_DAY.year}")
    return day
