import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.hub.organiser import NINE
from tiddlycam.events.results_sheet import read_results
from tiddlycam.events.sheet_event import SheetEvent
from tiddlycam.hub import routes
from tiddlycam.hub.orders import Order
from tiddlycam.link.messages import TableResult
from tiddlycam.model.errors import Refusal
from tiddlycam.rules.scoring import points_text
from tiddlycam.web.bodies import by_name

FIXTURES = Path(__file__).parent / "fixtures"
MANUAL = (Path(__file__).parents[2] / "docs" / "hub.md").read_text(encoding="utf-8")
FOUR = NINE[:4]


def table_says(organiser, game, score, seq, table=None, provisional=False, attempt=0):
    result = TableResult(1, game["id"], attempt, "000001-abcdef", seq, tuple(game["left"]), score, provisional)
    organiser.hub.writer.hear(table or game["table"], result)


def test_a_score_from_a_phone_counts_once_the_other_side_confirms(organiser):
    organiser.opens(FOUR, sides="changing-partners")
    game = organiser.games[0]
    assert organiser.claims(game["left"][0], game, "5 1/2-1 1/2").status_code == 200
    organiser.claims(game["left"][1], game, "5.5-1.5")
    organiser.claims(game["right"][0], game, "5-2")
    assert not organiser.points
    organiser.claims(game["right"][1], game, "5½–1½")
    assert [organiser.points[name] for name in organiser.names(game["left"] + game["right"])] == ["5½"] * 2 + ["1½"] * 2
    assert organiser.claims(game["left"][0], game, "7-0").status_code == 409


def test_only_a_games_players_give_its_score_and_only_the_organiser_gives_orders(organiser):
    organiser.opens(FOUR)
    one, two = organiser.games[:2]
    assert "Only the players" in organiser.claims(two["left"][0], one, "4-3").text
    assert "totals 8" in organiser.claims(one["left"][0], one, "4-4").text
    assert "Only the organiser" in organiser.claims(one["left"][0], one, "7-f").text
    card = {"Authorization": f"Bearer {organiser.get('/cards')['cards'][0]['card']}"}
    for route in routes.organiser.routes:
        assert organiser.client.request(*route.methods, route.path, headers=card).status_code == 403
    assert organiser.client.delete("/api/matches/000001-abcdef", headers=card).status_code == 403
    assert organiser.client.post("/api/hub/card", json={"card": "AAAA-AAAA"}).status_code == 403
    assert organiser.client.post("/api/hub/claims", headers={"Origin": "http://other.local"}).status_code == 403


def test_a_correction_keeps_its_history_and_survives_a_restart(start):
    with start() as organiser:
        organiser.opens(["Ann", "Bob"])
        [game] = organiser.games
        organiser.rules(game, "6*-1*")
        organiser.rules(game)
        organiser.rules(game, "3-4")
        before = organiser.event
    with start() as organiser:
        assert organiser.event == before and before["over"]
        told = ["gave 6*–1*", "had it played again", "gave 3–4"]
        assert organiser.history(game) == [f"The organiser {each}" for each in told]


@pytest.mark.parametrize(("choice", "awarded"), [("seven", "7"), ("predicted", "5½")])
def test_a_forfeit(organiser, choice, awarded):
    organiser.opens(["name,rating,handicap", "Ann,1950,6", "Bob,1500,2"], forfeit=choice, handicaps=True)
    [game] = organiser.games
    organiser.rules(game, forfeit="left" if organiser.names(game["left"]) == ["Bob"] else "right")
    assert organiser.points == {"Ann": awarded, "Bob": "0"}


def test_a_tables_result_is_applied_once_and_never_over_the_organisers(organiser):
    organiser.opens(FOUR)
    game = organiser.games[0]
    table_says(organiser, game, "7-0", 3, table=2)
    table_says(organiser, game, "4-3", 5, provisional=True)
    assert not organiser.points
    for score, seq in (("5-2", 9), ("5-2", 9), ("4-3", 5)):
        table_says(organiser, game, score, seq)
    assert organiser.history(game) == ["Table 1 gave 4–3, provisionally", "Table 1 gave 5–2"]
    assert sorted(organiser.points.values()) == ["2", "5"]
    table_says(organiser, game, None, 10)
    assert not organiser.points
    organiser.rules(game, "1-6")
    table_says(organiser, game, "6-1", 11)
    assert (organiser.game(game)["result"]["text"], organiser.game(game)["table_says"]["text"]) == ("1–6", "6–1")
    organiser.rules(game)
    table_says(organiser, game, "6-1", 12)
    assert not organiser.points


def test_either_side_can_confirm_a_provisional_result(organiser):
    organiser.opens(FOUR)
    table_says(organiser, game := organiser.games[0], "4-3", 5, provisional=True)
    organiser.claims(game["right"][0], game, "4-3")
    assert organiser.game(game)["result"]["text"] == "4–3"


def test_a_result_for_a_game_that_was_drawn_away_is_shown_to_the_organiser(organiser):
    organiser.opens(FOUR)
    game = organiser.games[0]
    organiser.orders("withdraw", players=game["left"], now=True)
    table_says(organiser, game, "4-3", 5)
    assert "4–3" in organiser.event["strays"][0] and not organiser.points


def test_arrivals_withdrawals_and_spellings(organiser):
    organiser.opens(FOUR)
    organiser.rules(first := organiser.games[0], "4-3")
    organiser.orders("enter", entrants="Ed")
    assert len(organiser.games) == 10 and organiser.game(first)["result"]
    assert "entered already" in organiser.tries("enter", entrants="ED").text
    organiser.orders("withdraw", players=[5])
    assert len(organiser.games) == 6
    organiser.orders("enter", entrants="ed")
    assert len(organiser.games) == 10
    organiser.orders("change-entry", player=first["left"][0], name="Zoë", handicap="2½")
    assert organiser.points["Zoë"] == "4"
    assert "another ed" in organiser.tries("change-entry", player=1, name="ed").text


def test_the_plan_can_change_as_far_as_the_games_played_allow(organiser):
    organiser.opens(NINE[:6])
    organiser.orders("change-plan", title="Open", plan={"system": "swiss"})
    assert len(organiser.games) == 3
    organiser.orders("change-plan", title="Open", plan={})
    organiser.orders("move-game", fixture=(game := organiser.games[0])["id"], table=3)
    assert organiser.game(game)["table"] == 3
    organiser.rules(game, "4-3")
    assert "format cannot change" in organiser.tries("change-plan", title="", plan={"system": "swiss"}).text
    organiser.orders("change-plan", title="Open", plan={"tables": 2})
    assert [len(each["games"]) for each in organiser.event["rounds"]] == [3, *[2] * 6]


def test_a_knock_out_waits_for_the_organiser_and_follows_a_correction(organiser):
    organiser.opens(FOUR, system="knock-out")
    assert organiser.tries("draw-next").status_code == 409
    semis = organiser.games
    for game in semis:
        organiser.rules(game, "5-2")
    organiser.orders("draw-next")
    organiser.rules(semis[0], "2-5")
    assert organiser.event["due"] and len(organiser.games) == 2
    organiser.orders("draw-next")
    final = organiser.games[-1]
    assert {*final["left"], *final["right"]} == {*semis[0]["right"], *semis[1]["left"]}


def test_a_final_is_drawn_again_after_a_correction(organiser):
    organiser.opens(FOUR, leagues=2, final="all-play-all", qualifiers=1)
    one, two = organiser.games
    organiser.rules(one, "5-2")
    organiser.rules(two, "5-2")
    assert organiser.event["due"] == "final"
    organiser.orders("draw-next")
    organiser.rules(one, "2-5")
    organiser.orders("draw-again")
    [final] = organiser.games[2:]
    assert {*final["left"], *final["right"]} == {*one["right"], *two["left"]}


def test_the_club_remembers_ratings_for_seeds_and_handicaps(organiser):
    organiser.opens(["Ann", "Bob"], games=4)
    for game in organiser.games:
        organiser.rules(game, "6-1" if organiser.names(game["left"]) == ["Bob"] else "1-6")
    organiser.opens(["ann", "Cy", "BOB"], system="knock-out", handicaps=True)
    assert organiser.names(organiser.event["rounds"][0]["byes"]) == ["Bob"]
    assert [each["handicap"] for each in organiser.event["players"].values()] == ["1", None, "5"]
    organiser.orders("delete-event", event=1)
    assert {each["rating"] for each in organiser.get("/club")["members"]} == {None}


def test_exports_keep_text_as_text_and_read_back_to_the_same_standings(organiser):
    organiser.opens([*NINE[5:], "=1+1"], sides="changing-partners")
    for game, score in zip(organiser.games, ("4-3", "4⅔-2⅓", "6*-1*", "f-7"), strict=False):
        organiser.rules(game, score)
    results, standings, page = (
        organiser.client.get(f"/api/hub/exports/{name}").content.decode("utf-8-sig")
        for name in ("results.csv", "standings.csv", "event.html")
    )
    placings = SheetEvent([], read_results(results).games).standings("player", halve_lone=False)
    assert {each.who: points_text(each.points) for each in placings} == organiser.points
    assert ",4–3" in results and ",'=1+1," in standings and ",=" not in results
    assert "&lt;i&gt;O&#x27;Neill" in page and not re.search("<i>|<script|<link|src=|href=", page)


@pytest.mark.parametrize(
    ("entrants", "plan", "cause"),
    [
        (["Ann"], {}, "at least 2 players"),
        (FOUR, {"sides": "pairs"}, "each pair on a line"),
        (FOUR, {"sides": "teams"}, "Ann has no team"),
        (FOUR, {"tables": 0}, "number of tables"),
        ([f"P{n}" for n in range(200)], {}, "more than 10,000 games"),
        (["P" * 300_000], {}, "over the limit"),
    ],
    ids=range(6),
)
def test_a_refused_event_leaves_no_trace(organiser, entrants, plan, cause):
    assert cause in organiser.tries("open-event", title="", entrants="\n".join(entrants), plan=plan).json()["error"]
    assert organiser.hub.writer.head == 0


def test_with_no_broker_the_hub_says_whom_to_ask(organiser):
    trouble = organiser.get("/links")["trouble"]
    assert "ask whoever started the hub to install Mosquitto" in trouble
    assert "sudo" not in trouble and "--" not in trouble


def test_a_format_1_log_opens(start, tmp_path):
    shutil.copytree(FIXTURES / "format-1", tmp_path / "old")
    with start(tmp_path / "old") as organiser:
        assert organiser.event["title"] == "Spring night"
        assert organiser.points == {"Ann": "7½", "Robert": "5¼", "Cy": "1¾", "Di": "6½"}


def test_a_newer_log_is_left_alone(start, tmp_path):
    shutil.copytree(FIXTURES / "format-1", tmp_path / "old")
    with closing(sqlite3.connect(path := tmp_path / "old" / "hub" / "hub.db")) as database:
        database.execute("PRAGMA user_version = 3")
    before = path.read_bytes()
    with pytest.raises(Refusal, match="newer"), start(tmp_path / "old"):
        pass
    assert path.read_bytes() == before


def test_the_manual_has_every_route_and_order():
    paths = [route.path for router in (routes.public, routes.organiser) for route in router.routes]
    assert not [each for each in paths if f"{each}`" not in MANUAL]
    assert not [each for each in by_name(Order) if f"`{each}`" not in MANUAL]


def test_the_pages_load_nothing_from_elsewhere_and_never_parse_text_as_markup():
    for path in routes.STATIC.rglob("*.*"):
        assert not re.search(r"https?://\w|innerHTML|insertAdjacentHTML", path.read_text(encoding="utf-8")), path
