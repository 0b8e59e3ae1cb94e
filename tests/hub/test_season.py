"""The club across its events, and who may see it."""

import csv
import io
import json
import shutil
from datetime import date, timedelta
from pathlib import Path

from tests.hub.organiser import NINE
from tiddlycam.events.entrants_sheet import read_entrants
from tiddlycam.events.results_sheet import read_results
from tiddlycam.events.sheet_event import SheetEvent
from tiddlycam.hub import routes

RELEASED = Path(__file__).parent / "fixtures" / "format-1-club"
STRANGER = {"Authorization": "Bearer none"}


def night(organiser, entrants, score, **fields):
    """The first-named has `score`."""
    event = organiser.tries("open-event", title="", entrants="\n".join(entrants), plan={}, **fields).json()["event"]
    view = organiser.get("/event", event=event)["event"]
    for game in (game for each in view["rounds"] for game in each["games"]):
        first = min(game["left"], game["right"], key=lambda side: list(view["players"]).index(str(side[0])))
        organiser.orders("rule-game", event=event, fixture=game["id"], left=first, score=score)
    return event


def saved(organiser, path):
    return organiser.client.get(f"/api/hub{path}").content.decode("utf-8-sig")


def test_a_season_adds_up_its_best_nights_in_order_of_date(organiser):
    night(organiser, ["Ann", "Bob"], "6-1", day="2025-03-01", season="Spring")
    night(organiser, ["Ann", "Bob"], "1-6", day="2025-02-01")
    night(organiser, ["Ann", "Bob"], "4-3", day="2025-04-01", season="SPRING")
    night(organiser, ["Ann", "Cy"], "7-0", day="2020-04-01")
    assert organiser.get("/club")["seasons"] == ["Spring", "2020"]
    assert organiser.get("/season")["rows"][0]["ppg"] == 3.667
    change = {"do": "change-season", "season": "spring", "name": "Spring 25", "best": 2}
    assert organiser.client.post("/api/hub/orders", json=change).status_code == 200
    season = organiser.get("/season", season="Spring 25")
    assert [(row["name"], row["ppg"], row["firsts"]) for row in season["rows"]] == [("Ann", 5, 2), ("Bob", 4.5, 1)]
    form = list(csv.DictReader(io.StringIO(saved(organiser, "/club/exports/form.csv"))))[:3]
    assert [(each["date"][5:7], each["counted"]) for each in form] == [("02", "no"), ("03", "yes"), ("04", "yes")]
    assert int(form[0]["rating"]) < int(form[1]["rating"])
    assert season["ladder"][0]["rating"] == int(form[2]["rating"]) == organiser.get("/club")["members"][0]["rating"]
    assert "1,Ann,2,10.0,5.0,2," in saved(organiser, "/club/exports/season.csv")
    assert saved(organiser, "/club/exports/season.html").count("<img") == 2


def test_the_clubs_sheets_give_the_command_the_club_pages_ratings(organiser):
    night(organiser, ["name,rating", "Ann,1900", "Bob,", "Cy,1400"], "5-2")
    night(organiser, ["Di", "Cy", "Ann"], "6-1")
    entrants, results = (saved(organiser, f"/club/exports/{name}.csv") for name in ("ratings", "results"))
    ratings = SheetEvent(read_entrants(entrants).entrants, read_results(results).games).ratings()
    shown = {each["name"]: each["rating"] for each in organiser.get("/club")["members"]}
    assert {name: round(each) for name, each in ratings.items()} == shown


def test_only_todays_event_takes_over_the_screens(organiser, monkeypatch):
    tonight, tomorrow = night(organiser, NINE[:2], "4-3"), date.today() + timedelta(1)
    old = night(organiser, NINE[:2], "4-3", day="2020-01-01")
    organiser.orders("change-plan", event=old, title="Renamed", plan={})
    coming = night(organiser, NINE[:2], "4-3", day=str(tomorrow))
    assert organiser.event["id"] == tonight
    organiser.orders("show-event", event=old)
    assert organiser.event["id"] == old
    monkeypatch.setattr("tiddlycam.hub.club_writer.date", type("Tomorrow", (date,), {"today": lambda: tomorrow}))
    assert organiser.event["id"] == coming


def test_deleting_the_event_that_is_on_brings_back_tonights_but_never_an_old_one(organiser):
    old = night(organiser, NINE[:2], "4-3", day="2020-01-01")
    tonight, mistake = night(organiser, NINE[:2], "4-3"), night(organiser, NINE[:3], "4-3")
    organiser.orders("delete-event", event=mistake)
    assert organiser.event["id"] == tonight
    organiser.orders("delete-event", event=tonight)
    assert organiser.event is None
    assert organiser.client.get("/api/hub/event", params={"event": old}, headers=STRANGER).status_code == 403
    assert organiser.client.post("/api/hub/orders", json={"do": "show-event", "event": old}).status_code == 200
    assert organiser.event["id"] == old


def test_the_public_see_the_event_that_is_on_and_nothing_else(organiser):
    old = night(organiser, ["Ann", "Secret"], "6-1")
    night(organiser, ["name,rating", "Ann,1987", "Bob,1400"], "4-3")
    paths = ["/event", "/grid", "/games/1", *(f"/exports/{n}" for n in ("results.csv", "entrants.csv", "event.html"))]
    for path in [*(f"/api/hub{each}" for each in paths), "/print/grid"]:
        answer = organiser.client.get(path, headers=STRANGER)
        assert answer.status_code == 200 and "Secret" not in answer.text and "1987" not in answer.text
        answer = organiser.client.get(path, params={"event": old}, headers=STRANGER)
        assert answer.status_code == 403 and "Secret" not in answer.text
    watcher = {"Authorization": f"Bearer {organiser.get('/cards')['watchers']['card']}"}
    for path in (route.path.format(name="ratings.csv") for route in routes.watchers.routes):
        assert organiser.client.get(path, headers=STRANGER).status_code == 403
        assert organiser.client.get(path, headers=watcher).status_code == 200
    assert organiser.client.post("/api/hub/orders", headers=watcher, json={}).status_code == 403


def test_a_released_club_opens_as_that_release_showed_it(start, tmp_path):
    def holds(now, then):
        if isinstance(then, dict):  # those who were late or beaten were shown as sitting out
            return all(holds(now[key], each) for key, each in then.items() if key != "byes")
        return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then

    shown = json.loads((RELEASED / "shown.json").read_text(encoding="utf-8"))
    for league in (league for event in shown["events"] for league in event["leagues"]):
        del league["order"]  # it now also says how many games it takes to be ranked
    shown["events"][2]["leagues"][0]["rows"][-1]["rank"] = None  # a late arrival, with one game so far
    with start(Path(shutil.copytree(RELEASED, tmp_path / "old"))) as organiser:
        for event in shown["events"]:
            assert holds(organiser.get("/event", event=event["id"])["event"], event)
        assert holds(organiser.get("/club"), shown["club"])
        assert {each["name"]: each["card"] for each in organiser.get("/cards")["cards"]} == shown["cards"]
        assert len(organiser.get("/season")["nights"]) == 3
        [claimed] = [game for game in organiser.games if "claims" in game]
        organiser.claims(claimed["right"][0], claimed, "4-3")
        organiser.orders("enter", entrants="Ivy")
        assert organiser.game(claimed)["source"] == "players"
