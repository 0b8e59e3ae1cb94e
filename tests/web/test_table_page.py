"""The set-up page and the pocket umpire, on a phone."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.waiting import until
from tests.web.browser import fits, press
from tests.web.stand_in import serving
from tests.web.test_umpire import close_up, doubtful, photograph, table_that_missed_a_squop
from tiddlycam.model.commands import Recount
from tiddlycam.rules import Colour
from tiddlycam.session.status import Phase
from tiddlycam.web.app import create_app

pytestmark = pytest.mark.slow


def choose(page, data):
    page.locator("input:not([capture])").set_input_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": data})


def test_a_newcomer_is_led_to_ready_and_corrects_a_count(visit, live_address, table, key):
    found = table.status.table
    table.view = lambda: (table.picture, found.layout.lens.size)
    table.shows(table=None, phase=Phase.LOOKING, troubles=("No mat is in the picture.",))
    page = visit(f"{live_address}/setup#key={key}")
    expect(page.locator(".next")).to_contain_text("Show the camera the mat")

    counts = dict.fromkeys(Colour, (2, 4))
    order = dict.fromkeys((Colour.BLUE, Colour.RED, Colour.GREEN, Colour.YELLOW), 6)
    short = replace(found, winks=found.winks.with_counts(counts | {Colour.RED: (2, 3)}))
    table.shows(table=short, troubles=(), set_out=order)
    expect(page.locator(".next h2")).to_have_text("Ready")
    expect(page.get_by_text("Five reds: is one lost")).to_be_visible()
    expect(page.get_by_text("blue, red, green, yellow. The usual order is")).to_be_visible()
    assert fits(page)
    press(page, "Change the counts")
    press(page, "One more small red")
    press(page, "Use these counts")
    assert until(lambda: table.commands) == [Recount(counts)]


def test_handles_stay_where_they_were_dragged_when_the_corners_fail(visit, live_address, table, key):
    table.submit = lambda command, seen=None: table.shows(searching=True)
    page = visit(f"{live_address}/setup#key={key}")
    corner = page.get_by_label("Corner 1")
    expect(corner).to_be_visible()
    was = corner.get_attribute("style")
    corner.press("ArrowRight")
    dragged = corner.get_attribute("style")
    press(page, "Use these corners")
    expect(page.locator(".next h2")).to_have_text("Looking for the mat")
    table.shows(searching=False, search_failed="Those four corners do not enclose a mat.")
    expect(page.get_by_text("do not enclose a mat. The table is kept as it was.")).to_be_visible()
    assert corner.get_attribute("style") == dragged != was


def test_the_umpire_rules_with_one_tap_and_takes_it_back(visit, library):
    table = table_that_missed_a_squop(library)
    with serving(create_app(library, table, keyless=True, read_close_up=lambda _: close_up())) as address:
        page = visit(f"{address}/umpire")
        choose(page, b"no picture")
        expect(page.get_by_text("That file is not a JPEG")).to_be_visible()
        choose(page, photograph().jpeg)
        expect(page.get_by_role("heading", name="Red R1 is on blue B3")).to_be_visible()
        expect(page.get_by_text("the shot may touch blue B3")).to_be_visible()
        assert fits(page)
        press(page, "Make this the ruling")
        expect(page.get_by_text("Ruled.")).to_be_visible()
        assert table.lines[-1] == "set R1 on B3"
        press(page, "Undo")
        expect(page.get_by_text("taken back")).to_be_visible()
        assert table.lines[-1] != "set R1 on B3"
    table.log.close()


def test_with_no_game_a_close_call_is_explained_under_either_rules(visit, library):
    with serving(create_app(library, keyless=True, read_close_up=doubtful)) as address:
        page = visit(f"{address}/umpire")
        choose(page, photograph().jpeg)
        expect(page.get_by_role("heading", name="Too close to call")).to_be_visible()
        expect(page.get_by_text("Overlap 0.05 ± 0.12 mm")).to_be_visible()
        expect(page.get_by_text("For a better photograph")).to_be_visible()
        press(page, "Family rules")
        expect(page.get_by_text("On another wink: may not be played")).to_be_visible()
