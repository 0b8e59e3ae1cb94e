"""Three club nights in a real browser, and then all of it in an empty home folder."""

import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.hub.linked import running_hub
from tests.hub.organiser import NINE
from tests.web.browser import fits, press, press_and_follow
from tiddlycam.web.key import lasting_key

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_broker(monkeypatch):
    monkeypatch.setattr("tiddlycam.hub.hub.find_mosquitto", lambda: None)


def address_of(organiser):
    return str(organiser.client.base_url).rstrip("/")


def fill_in(desk, organiser, entrants, days_ago):
    desk.goto(f"{address_of(organiser)}/new")
    desk.get_by_label("Entrants").fill(entrants)
    desk.get_by_label("Date").fill(str(date.today() - timedelta(days_ago)))
    desk.get_by_label("Season").fill("Winter")


def play(organiser, event, score=lambda game: "4-3", rounds=None):
    """The games that the story does not turn on."""
    for drawn in organiser.get("/event", event=event)["event"]["rounds"][:rounds]:
        for game in (each for each in drawn["games"] if "result" not in each):
            organiser.rules(game, score(game), event=event)


def tap_score(desk, name, score):
    desk.locator(".winners button", has_text=name).click()
    press(desk.locator("dialog"), score)
    press(desk, "Save the score")
    expect(desk.locator("dialog")).to_have_count(0)


def test_three_nights_and_a_restore(visit, tmp_path):
    with running_hub(tmp_path / "club") as organiser:
        address = address_of(organiser)
        desk = visit(f"{address}/#key={lasting_key(tmp_path / 'club' / 'hub')}", "desktop")
        expect(desk.get_by_label("Entrants")).to_be_visible()

        # Nine on two tables, and a late tenth.
        fill_in(desk, organiser, "\n".join(["Players:", *NINE[:8], "Tom List"]), 14)
        press(desk, "Changing partners")
        desk.get_by_label("Tables", exact=True).fill("2")
        expect(desk.get_by_text("18 games in 9 rounds")).to_be_visible()
        expect(desk.locator(".understood li").last).to_have_text("Tom List")
        press_and_follow(desk, "Make the draw")
        desk.get_by_role("link", name="Players").click()
        in_progress = organiser.event["rounds"][0]
        press(desk, "Late arrival")
        desk.get_by_label("Name").press_sequentially("Sam")
        press(desk, "Add")
        expect(desk.locator(".entrants button")).to_have_count(10)
        assert organiser.event["rounds"][0] == in_progress
        play(organiser, 1, lambda game: ["4-3", "1-6", "5-2"][game["id"] % 3])

        # Sam is misspelt; Ann wins 6–1 and goes home.
        fill_in(desk, organiser, "Ann\nBob\nCy\nSamm", 7)
        press(desk, "Singles")
        expect(desk.get_by_text("Did you mean Sam?")).to_be_visible()
        press_and_follow(desk, "Make the draw")
        desk.locator(".round", has_text="Now").locator(".fixture", has_text="Ann").click()
        tap_score(desk, "Ann", "6–1")
        desk.get_by_role("link", name="Players").click()
        desk.locator(".entrants button", has_text="Ann").click()
        press(desk, "Withdraw Ann")
        press(desk, "Withdraw")
        expect(desk.locator(".entrants .gone")).to_contain_text("Ann")
        play(organiser, 2, lambda game: "5-2" if game["left"] > game["right"] else "2-5")
        desk.get_by_role("link", name="Standings").click()
        expect(desk.locator("tbody tr").last).to_contain_text("withdrawn, too few games")
        desk.get_by_role("link", name="Club").click()
        desk.get_by_role("link", name="People").click()
        press(desk, "Edit Samm")
        desk.get_by_label("The same person as").select_option(label="Sam")
        press(desk, "Merge")
        expect(desk.locator("dialog")).to_have_count(0)

        # Tonight: a score typed on a phone makes a tie for first, which is played off.
        fill_in(desk, organiser, "Ann\nBob\nSam", 0)
        press_and_follow(desk, "Make the draw")
        expect(desk.locator(".fixture")).to_have_count(3)
        game = organiser.games[0]
        card = organiser.get("/cards", player=game["right"][0])["cards"][0]
        phone = visit(f"{address}/me")
        phone.get_by_label("Code").press_sequentially(card["card"].lower())
        press(phone, "Go on")
        press(phone, "Give the score")
        phone.locator(".winners button", has_text=card["name"]).click()
        phone.get_by_text("Another score").click()
        phone.get_by_label("Type it").press_sequentially("6.5-0.5")
        press(phone, "Send")
        expect(phone.get_by_text(f"{card['name']} won 6½–½")).to_be_visible()
        assert fits(phone)
        press(phone, "Take it back")
        expect(phone.get_by_text("Waiting for")).to_have_count(0)
        play(
            organiser,
            3,
            lambda game: "3½-3½" if 1 not in game["left"] + game["right"] else "2-5" if game["left"] == [1] else "5-2",
        )
        expect(desk.locator(".winner")).to_contain_text(re.compile("(Bob and Sam|Sam and Bob) share first place"))
        press(desk, "Play off")
        press(desk, "Draw the play-off")
        desk.locator(".round", has_text="play-off").locator(".fixture").click()
        tap_score(desk, "Sam", "4–3")
        expect(desk.locator(".winner")).to_have_text("Sam wins the play-off")
        expect(desk.locator(".finish th")).to_have_text(["Sam", "Bob", "Ann"])

        desk.get_by_role("link", name="Season").click()
        press(desk, "Settings")
        desk.get_by_label("Best nights that count").fill("2")
        press(desk.locator("dialog"), "Save")
        expect(desk.get_by_text("best 2 nights count")).to_be_visible()
        expect(desk.locator(".ladder img")).to_have_count(10)
        expect(desk.locator("tbody tr", has_text="Sam").locator(".night")).to_have_count(3)
        phone.goto(f"{address}/season")
        expect(phone.locator(".ladder img")).to_have_count(10)
        assert fits(phone)
        phone.goto(f"{address}/standings?event=99")
        expect(phone.get_by_text("There is no such event")).to_be_visible()
        phone.close()
        season, table = organiser.get("/season"), desk.locator(".standings").inner_text()
        desk.get_by_role("link", name="Club").click()
        desk.get_by_role("link", name="Back up").click()
        with desk.expect_download() as download:
            press(desk, "Back up")
        download.value.save_as(backup := tmp_path / download.value.suggested_filename)
        desk.close()

    with running_hub(tmp_path / "empty") as organiser:
        desk = visit(f"{address_of(organiser)}/#key={lasting_key(tmp_path / 'empty' / 'hub')}", "desktop")
        desk.get_by_role("link", name="Club").click()
        desk.get_by_role("link", name="Back up").click()
        desk.get_by_label("A backup").set_input_files(backup)
        desk.get_by_role("link", name="Back to the start").click()
        expect(desk.locator(".winner")).to_have_text("Sam wins the play-off")
        desk.get_by_role("link", name="Season").click()
        assert desk.locator(".standings").inner_text() == table and organiser.get("/season") == season
