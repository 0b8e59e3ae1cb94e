"""A club night in a real browser."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.hub.linked import needs_mosquitto, running_hub, running_table
from tests.hub.organiser import NINE
from tests.web.browser import fits, press, press_and_follow
from tests.web.stand_in import serving
from tiddlycam.model.commands import Declare, GiveResult
from tiddlycam.web.key import lasting_key

pytestmark = [pytest.mark.slow, needs_mosquitto]


def choose_score(page, score):
    """A win for blue and red."""
    page.locator(".winners button").first.click()
    press(page.locator("dialog"), score)


def test_nine_players_from_entry_to_the_printed_grid(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("tiddlycam.link.table._RESULT_SHOWN", 3600)  # so that each table waits for its tap
    with ExitStack() as opened:
        organiser = opened.enter_context(running_hub(tmp_path))
        address = str(organiser.client.base_url).rstrip("/")
        desk = visit(f"{address}/#key={lasting_key(tmp_path / 'hub')}", "desktop")
        desk.get_by_label("Entrants").fill("\n".join(NINE))
        desk.get_by_label("Tables", exact=True).fill("3")
        desk.get_by_label("Tables with a camera").fill("1, 2")
        expect(desk.get_by_text("36 games in 12 rounds, on 3 tables")).to_be_visible()
        desk.get_by_text("Rounds, leagues").click()
        desk.get_by_label("Rounds for each player").fill("3")
        press_and_follow(desk, "Make the draw")
        expect(desk.get_by_role("button", name="Settings")).to_be_visible()

        desk.get_by_role("link", name="Tables").click()
        tables, phones = [], []
        for number in (1, 2):
            tables.append(opened.enter_context(running_table(home := tmp_path / f"table-{number}")))
            phones.append(visit(f"{opened.enter_context(serving(tables[-1].app))}/tables#key={lasting_key(home)}"))
            press(phones[-1], "Join an event")
            phones[-1].get_by_label("Code").fill(desk.locator(".links code").nth(number - 1).inner_text())
            press(phones[-1], "Join")
            phones[-1].get_by_role("link", name="Scoreboard").click()
        expect(desk.locator(".links .badge")).to_have_text(["Linked", "Linked", "Not linked"])
        desk.get_by_role("link", name="Draw").click()

        screen = visit(f"{address}/screen", "television")
        tables[0].awaits(1)
        tables[0].live.submit(Declare("start green"))
        expect(screen.locator(".live")).to_contain_text("Green to play")
        screen.close()

        rounds = organiser.event["rounds"]
        for number, drawn in enumerate(rounds, 1):
            for table, phone, game, score in zip(tables, phones, drawn["games"], ("6*-1*", "2½-4½"), strict=False):
                if number > 1:
                    phone.get_by_role("button", name=re.compile("Next here")).click()
                assert table.awaits(number).names["blue"] == organiser.names(game["left"])[0]
                table.live.submit(GiveResult(f"result {score}"))
            typed = drawn["games"][2]
            if number == 1:
                one, two = (
                    visit(f"{address}/me#card={organiser.get('/cards', player=typed[seat][0])['cards'][0]['card']}")
                    for seat in ("left", "right")
                )
                expect(one.locator(".next")).to_contain_text("Table 3")
                press(one, "Give the score")
                choose_score(one, "5–2")
                press(one, "Send")
                expect(desk.get_by_text("to confirm")).to_be_visible()
                press(two, "Confirm")
                assert fits(one) and fits(two)
                one.close()
                two.close()
            else:
                desk.locator(f"[data-game='{typed['id']}']").click()
                choose_score(desk, "5–2")
                press(desk, "Save the score")
            expect(desk.locator(".fixture.played")).to_have_count(3 * number)
        for phone in phones:
            phone.close()
        expect(desk.locator(".winner")).to_be_visible()

        totals = dict.fromkeys(NINE, 0)
        for game in organiser.games:
            left = {1: 6, 2: 2.5, 3: 5}[game["table"]]
            totals[organiser.names(game["left"])[0]] += left
            totals[organiser.names(game["right"])[0]] += 7 - left
        desk.get_by_role("link", name="Standings").click()
        expect(desk.locator("td.cell button")).to_have_count(24)
        with desk.expect_navigation(url=re.compile("/matches/")):
            press(
                desk.locator("tr", has_text=organiser.names(rounds[0]["games"][0]["left"])[0])
                .last.locator("td.cell:has-text('6*')")
                .first,
                "6*",
            )
        expect(desk.locator("main")).to_contain_text("6*–1*")
        desk.go_back()
        desk.get_by_role("link", name="Print the grid").click()
        desk.emulate_media(media="print")
        expect(desk.locator("tbody tr")).to_have_count(9)
        printed = {
            row.locator("th").inner_text(): float(row.locator("td").nth(-3).inner_text().replace("½", ".5"))
            for row in desk.locator("tbody tr").all()
        }
        assert printed == totals
        assert len(re.findall(rb"/Type\s*/Page\b", desk.pdf())) == 1


def test_a_shared_link_to_tables_leaves_the_saved_list_alone(visit, tmp_path):
    with running_hub(tmp_path) as organiser:
        address = str(organiser.client.base_url).rstrip("/")
        page = visit(f"{address}/tables")
        page.get_by_label("A table’s address").fill(address)
        press(page, "Add")
        page.goto(f"{address}/tables?table={address.replace('127.0.0.1', 'localhost')}")
        expect(page.locator(".tile header a")).to_contain_text(["localhost"])
        page.goto(f"{address}/tables")
        expect(page.locator(".tile header a")).to_have_text([address.removeprefix("http://")])
