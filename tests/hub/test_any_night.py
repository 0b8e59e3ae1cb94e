"""Orders at random, in every format: each is obeyed or refused, and the event still ends in one order."""

import random
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import product

import pytest

from tests.events.test_draw import check_playable
from tiddlycam.events.errors import EventError
from tiddlycam.events.plan import Plan, Sides, System
from tiddlycam.hub import orders, printed, spreadsheets
from tiddlycam.hub.club import Club
from tiddlycam.hub.club_views import season_view
from tiddlycam.hub.event_orders import entries_for
from tiddlycam.hub.views import event_view
from tiddlycam.model.errors import Conflict

SCORES = ["4-3", "3½-3½", "3½-3½", "1-6", "f-7"]


def entrants(sides, numbers):
    size = {Sides.PAIRS: 2, Sides.TEAMS: 4}.get(sides, 1)
    return "\n".join(["name,team", *(f"P{n}-{k},T{n}" for n in numbers for k in range(size))])


def any_order(chance, event, view, turn):
    player, games = chance.choice(list(event.entrants)), list(event.fixtures.values())
    now = chance.random() < 0.5
    changed = chance.choice([{"tables": chance.randint(1, 4)}, {"rounds": chance.randint(1, 5)}, {"least_games": 2}])
    choices = [
        orders.Enter(1, entrants(event.plan.sides, [100 + turn]), now),
        orders.Enter(1, event.entrants[player].name, now),
        orders.Withdraw(1, (player,), now, chance.random() < 0.3),
        orders.Substitute(1, player, f"Sub {turn}"),
        orders.ChangePlan(1, "", replace(event.plan, **changed), now),
        orders.DrawAgain(1),
        *[orders.PlayOff(1)] * 9 * bool(view["level"]),
        *[orders.ChooseFinalists(1, tuple(chance.sample(list(event.competitors), 2)))] * 5 * bool(view["finalists"]),
        *(
            orders.RuleGame(1, game.id, game.left, chance.choice([None, *SCORES]))
            for game in chance.sample(games, min(1, len(games)))
        ),
    ]
    return chance.choice(choices)


@pytest.mark.slow
@pytest.mark.parametrize(("system", "sides"), list(product(System, Sides)))
@pytest.mark.parametrize("seed", range(3))
def test_any_night_ends(system, sides, seed):
    chance, club = random.Random(f"{system} {sides} {seed}"), Club()

    def obey(order):
        for entry in entries_for(club, order, ()):
            club.apply(datetime.now(), entry)

    stages = {
        "leagues": chance.choice([1, 1, 2]),
        "final": chance.choice([None, System.ALL_PLAY_ALL, System.KNOCK_OUT]),
    }
    plan = Plan(
        sides,
        system,
        chance.randint(1, 3),
        games=chance.choice([1, 1, 2]),
        **({} if system is System.KNOCK_OUT else stages),
    )
    obey(orders.OpenEvent("", entrants(sides, range(chance.randint(4, 4 if sides is Sides.TEAMS else 7))), plan))
    record = club.latest
    for turn in range(999):
        event, view = record.event, event_view(club, record)
        if turn < 25 and chance.random() < (0.9 if view["over"] else 0.4):
            with suppress(EventError, Conflict):
                obey(any_order(chance, event, view, turn))
            assert record.begun & event.fixtures.keys() <= record.event.fixtures.keys()
        elif view["due"]:
            obey(orders.DrawNext(1))
        elif not view["over"]:
            for game in (each for each in event.rounds[event.current] if each.id not in event.results):
                with suppress(Conflict):  # a correction in a knock-out may have taken it away
                    obey(orders.RuleGame(1, game.id, game.left, chance.choice(SCORES)))
        else:
            break
    assert view["over"]
    check_playable(replace(event, plan=replace(plan, tables=4)))
    ranks = [each["rank"] for each in view["finish"]]
    assert sorted(each["who"] for each in view["finish"]) == sorted(
        {each for members in event.leagues.values() for each in members}
    )
    assert ranks == sorted(ranks, key=lambda rank: rank or 999)
    assert printed.event_page(club, record, ["grid", "draw"]) and spreadsheets.standings_csv(club, record)
    assert printed.season_page(season_view(club, record.season))
