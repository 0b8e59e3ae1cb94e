"""The organiser's rarer taps, and what a stranger's phone is shown."""

import pytest
from playwright.sync_api import expect

from tests.hub.linked import running_hub
from tests.hub.test_hub import table_says
from tests.web.browser import fits, press, press_and_follow
from tiddlycam.web.key import lasting_key

pytestmark = pytest.mark.slow


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setattr("tiddlycam.hub.hub.find_mosquitto", lambda: None)
    with running_hub(tmp_path) as organiser:
        organiser.address = str(organiser.client.base_url).rstrip("/")
        yield organiser


def test_handicaps_a_substitute_a_difference_a_stale_sheet_and_the_finalists(visit, hub, tmp_path):
    desk = visit(f"{hub.address}/#key={lasting_key(tmp_path / 'hub')}")
    desk.get_by_label("Entrants").fill("Ann and Bob\t2\nCy & Di\t2\nEd & Flo\t2")
    press(desk, "Pairs")
    expect(desk.locator(".understood li").first).to_have_text("AnnAnn & Bob · handicap 2")
    expect(desk.get_by_label("Play with handicaps")).to_be_checked()
    desk.get_by_text("Rounds, leagues").click()
    press(desk.get_by_role("group", name="Then a final"), "All-play-all")
    press_and_follow(desk, "Make the draw")

    desk.get_by_role("link", name="Players").click()
    desk.locator(".entrants button").first.click()
    press(desk, "Put in a substitute")
    desk.get_by_label("Name").press_sequentially("Ivy")
    desk.get_by_label("Handicap").press_sequentially("2")
    press(desk, "Put them in")
    expect(desk.locator(".entrants")).to_contain_text("Ivy")
    desk.get_by_role("link", name="Draw").click()
    expect(desk.locator(".fixture", has_text="Ivy")).to_have_count(2)

    first, *others = hub.games
    desk.locator(f"[data-game='{first['id']}']").click()
    press(desk.locator("dialog"), "3½–3½")
    hub.rules(first, "6-1")
    press(desk, "Save the score")
    expect(desk.locator("dialog .problem")).to_contain_text("given as 6–1")
    press(desk, "Close")
    table_says(hub, first, "3½-3½", 5)
    expect(desk.get_by_text("Table 1 has 3½–3½")).to_be_visible()
    assert fits(desk)
    press(desk, "Use 3½–3½")
    expect(desk.get_by_text("Table 1 has")).to_have_count(0)

    for game in others:
        hub.rules(game, "3½-3½")
    press(desk, "Draw the final")
    expect(desk.locator(".finalists :checked")).to_have_count(3)
    desk.get_by_label("Cy & Di").uncheck()
    press(desk.locator("dialog"), "Draw the final")
    expect(desk.get_by_role("button", name="Change the finalists")).to_be_visible()
    assert {row["name"] for row in hub.event["leagues"][0]["rows"]} == {"Ivy & Bob", "Ed & Flo"}


def test_a_stranger_is_asked_for_the_code_and_a_double_tap_confirms_once(visit, hub):
    hub.opens(["Ann", "Secret"])
    hub.opens(["Ann", "Bob"])
    [game] = hub.games
    hub.claims(game["left"][0], game, "4-3")
    cards = hub.get("/cards", player=game["right"][0])
    away = hub.address.replace("http://127.0.0.1", "https://hub.localhost")  # not a name that is let off the key
    phone = visit(f"{away}/me#card={cards['cards'][0]['card']}", thumb=True)
    phone.get_by_role("button", name="Confirm").dblclick(delay=50)
    expect(phone.locator(".fixture.played")).to_be_visible()
    expect(phone.locator(".toast.bad, dialog")).to_have_count(0)
    for path in ("club", "print/grid?event=1", "standings?event=1"):
        phone.goto(f"{away}/{path}")
        expect(phone.get_by_text("For the club")).to_be_visible()
    phone.get_by_label("Key").fill(cards["watchers"]["card"])
    press(phone, "Unlock")
    expect(phone.locator("tbody")).to_contain_text("Secret")
    phone.get_by_role("link", name="Print the grid").click()
    expect(phone.locator("nav button")).to_be_visible()
