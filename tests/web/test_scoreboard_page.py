"""The scoreboard and the other pages of a table in play, in a real browser."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.record.matches import AWKWARD_NAMES, SQUOP
from tests.waiting import until
from tests.web.browser import fits, press
from tests.web.stand_in import StandInTable, serving
from tiddlycam.model.commands import Configure, Nominate, Recalibrate
from tiddlycam.model.lens import Lens
from tiddlycam.model.settings import Settings
from tiddlycam.record.library.matches import Library
from tiddlycam.rules import Colour
from tiddlycam.web.app import create_app

pytestmark = pytest.mark.slow

# A voice that goes on talking until the test tells it to finish.
VOICE = """
window.spoken = [];
speechSynthesis.speak = (utterance) => { spoken.push(utterance.text); window.finish = () => utterance.onend({}); };
speechSynthesis.cancel = () => spoken.push("cancel");
"""


@pytest.fixture
def phone(visit, live_address, key):
    return visit(f"{live_address}/#key={key}", script=VOICE)


def turn(page):
    return page.locator(".turn h1")


def more(page, item):
    press(page, "More")
    press(page, item)


def test_a_phone_and_a_television_follow_the_game_and_one_tap_does_each_common_thing(
    visit, phone, live_address, table, key
):
    television = visit(live_address, "television")
    expect(turn(phone)).to_have_text("Ready")
    assert key not in phone.url
    table.sees(*SQUOP[:2])
    expect(turn(television)).to_have_text("Green")
    assert turn(television).bounding_box()["height"] > 1080 / 7
    expect(television.get_by_role("button", name="Pass")).to_have_count(0)

    expect(turn(phone)).to_have_text("Green")
    for button in phone.locator(".action-bar button").all():
        box = button.bounding_box()
        assert min(box["width"], box["height"]) >= 48
        assert box["y"] > 760 * 0.85
    press(phone, "Pass")
    expect(turn(television)).to_have_text("Red")
    expect(phone.get_by_role("status")).to_have_text("Green passes.")
    press(phone, "Undo")
    expect(phone.get_by_role("status")).to_have_text("Undone: green’s pass.")
    expect(turn(phone)).to_have_text("Green")
    press(phone, "Stop clock")
    expect(television.locator(".clock")).to_contain_text("Clock stopped")

    table.asks()
    expect(phone.locator(".question image")).to_be_visible()
    press(phone, "No")
    expect(television.locator("[data-tally=blue] b")).to_have_text("1")
    expect(phone.locator(".question")).to_have_count(0)
    assert table.lines[-1] == "green: G1 flat"


def test_corrections_need_only_taps(phone, table):
    table.sees(*SQUOP[:3])
    expect(turn(phone)).to_have_text("Red")
    more(phone, "Correct the last shot")
    press(phone, "Potted")
    press(phone, "Save")
    expect(phone.locator(".flags")).to_have_text("Extra shot")

    phone.locator(".stage [data-wink=R3]").tap()
    press(phone, "On…")
    press(phone, "B1")
    press(phone, "Save")
    expect(phone.locator(".piles")).to_have_text("R3 on B1")
    more(phone, "Change whose turn it is")
    press(phone, "Yellow")
    expect(turn(phone)).to_have_text("Yellow")

    table.sees("yellow: Y1 flat")
    expect(turn(phone)).to_have_text("Blue")
    more(phone, "Foul: put the winks back")
    expect(phone.locator("[data-target=G1]")).to_be_visible()
    more(phone, "Hide the score")
    expect(phone.locator("[data-tally=green] b")).to_have_text("?")
    more(phone, "End the game")
    press(phone.get_by_role("dialog"), "End the game")
    expect(phone.locator(".flags > *")).to_have_text(["Stopped by agreement", "Provisional"])  # until it is counted
    assert table.lines[2:] == ["green: G1 pot", "set R3 on B1", "turn yellow", "end"]


def test_with_no_camera_a_wink_is_chosen_by_how_it_lies(phone, table):
    table.sees("start blue", "blue: B1 flat", "green: G1 on B1", "red: R1 flat", "yellow: Y1 flat", "blue: B2 flat")
    table.shows(table=None, has_camera=False)
    expect(phone.locator(".stage [data-wink]")).to_have_count(0)
    more(phone, "Correct a wink")
    expect(phone.locator(".wink-list div").first.get_by_role("button")).to_have_text(
        ["Bunder green", "Bfree", "Bunplayed"]
    )
    press(phone, "Red, free")
    press(phone, "On…")
    press(phone, "Green, on blue")
    press(phone, "Save")
    until(lambda: table.lines[-1] == "set R1 on G1")


def test_the_demo_says_when_it_is_over(visit, live_app, live_address, table):
    live_app.state.site = replace(live_app.state.site, is_demo=True)
    table.sees("start blue")
    page = visit(live_address)
    expect(turn(page)).to_have_text("Blue")
    assert page.get_by_text("end of the demo").count() == 0
    table.shows(blind=True)
    expect(page.get_by_text("end of the demo")).to_be_visible()


def test_after_a_failure_to_free_a_colour_is_nominated(phone, table):
    table.sees("start blue", winks=1)
    table.sees("blue: B1 flat", "green: G1 flat", "red: R1 on G1", "yellow: Y1 flat", "blue: B1 on Y1")
    expect(phone.locator(".flags")).to_have_text("Must free")
    table.sees("red: R1 on G1")
    press(phone, "Blue")
    expect(phone.locator(".flags")).to_have_text("Playing blue")
    assert table.commands == [Nominate(Colour.BLUE)]


def test_a_seven_game_match_with_awkward_names_changes_of_colour_and_handicaps(visit, phone, live_address, table):
    television = visit(live_address, "television")
    zoe, sum_ = AWKWARD_NAMES[Colour.BLUE], AWKWARD_NAMES[Colour.GREEN]
    press(phone, "Names")
    phone.get_by_label("Blue and red: name").fill(zoe)
    phone.get_by_label("Green and yellow: name").fill(sum_)
    phone.get_by_label("Blue and red: handicap").fill("1")
    phone.get_by_label("Games in the match").fill("7")
    phone.get_by_label("Time limit").fill("half an hour")
    press(phone, "Save")
    expect(phone.get_by_role("alert")).to_contain_text("22:30")
    phone.get_by_label("Time limit").fill("22:30")
    press(phone, "Save")
    expect(television.get_by_role("timer")).to_have_text("22:30")
    for game in range(1, 8):
        table.sees("start blue", "blue: B1 pot", "end", game=game)
        expect(phone.locator(".match thead th")).to_have_count(game + 3)
        if game < 7:
            press(phone, "Swap")
            expect(phone.locator(".match .hint")).to_contain_text(f"{sum_ if game % 2 else zoe} will have blue")
    # 5-2 each game to blue and red; the handicap moves half a point a game.
    rows = television.locator(".match tbody tr")
    expect(rows).to_have_text([f"{zoe}52525252622½", f"{sum_}25252522326½"])
    expect(television.locator(".turn")).to_contain_text(f"26½–22½Match to {sum_}With handicaps")
    assert fits(phone)
    assert television.locator(".match").evaluate("(e) => e.getBoundingClientRect().bottom <= innerHeight")


def test_stale_speech_is_dropped_and_nothing_starts_while_a_player_lines_up(phone, table):
    table.submit(Configure(Settings(voice="brief")))
    table.sees(*SQUOP[:2])
    expect(turn(phone)).to_have_text("Green")
    press(phone, "Sound off")
    phone.evaluate("finish(); spoken.length = 0")
    table.sees("green: G1 flat")
    expect(turn(phone)).to_have_text("Red")
    press(phone, "Undo")
    expect(turn(phone)).to_have_text("Green")
    assert phone.evaluate("spoken") == ["Red to play.", "cancel", "Correction. Green to play."]

    phone.evaluate("finish(); spoken.length = 0")
    table.shows(lining_up=True)
    for line, colour in (("green: G2 flat", "Red"), ("red: R1 flat", "Yellow")):
        table.sees(line)
        expect(turn(phone)).to_have_text(colour)
    assert phone.evaluate("spoken") == []
    table.shows(lining_up=False)
    assert until(lambda: phone.evaluate("spoken")) == ["Yellow to play."]

    phone.reload()
    expect(turn(phone)).to_have_text("Yellow")
    table.sees("yellow: Y1 flat")
    expect(turn(phone)).to_have_text("Blue")
    assert phone.evaluate("spoken") == []
    press(phone, "Tap for sound")
    expect(phone.get_by_role("button", name="Sound on")).to_be_visible()


def test_the_clock_goes_on_without_the_camera_and_the_page_outlives_a_restart(visit, library, table):
    table.sees(*SQUOP[:2])
    with serving(create_app(library, table)) as address:
        page = visit(address)
        table.shows(troubles=("The camera has stopped; trying it again.",))
        expect(page.get_by_role("alert")).to_contain_text("The camera has stopped")
        expect(page.get_by_role("timer")).to_have_text("19:59")
    expect(page.get_by_role("alert").first).to_contain_text("Cannot reach the table")
    table.sees("green: G1 flat")
    with serving(create_app(library, table), int(address.rpartition(":")[2])):
        expect(turn(page)).to_have_text("Red")
        expect(page.get_by_text("Cannot reach")).to_have_count(0)


def test_the_card_is_shown_only_for_the_key_which_no_address_ever_carries(visit, live_address, key):
    page, addresses = visit(f"{live_address}/card"), []
    page.on("request", lambda request: addresses.extend([request.url, request.headers.get("referer", "")]))
    press(page, "Type the key")
    page.get_by_label("Key").fill("wrong")
    press(page, "Unlock")
    expect(page.get_by_role("alert")).to_contain_text("not this table's key")
    page.get_by_label("Key").fill(key.lower())
    press(page, "Unlock")
    expect(page.locator(".table-card")).to_contain_text(key)
    assert fits(page)
    assert not [address for address in addresses if key[-4:].lower() in address.lower() and "data:" not in address]


def test_set_up_shows_advice_and_takes_dragged_corners_and_a_network(visit, live_address, table, key, pi):
    page = visit(f"{live_address}/setup#key={key}", "desktop")
    expect(page.locator(".advice").get_by_text("It is dim; add a lamp.")).to_be_visible()
    corner = page.get_by_label("Corner 1")
    expect(corner).to_be_visible()
    box, scale = corner.bounding_box(), 320 / page.locator(".camera").bounding_box()["width"]
    page.mouse.move(box["x"] + 10, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 50, box["y"] + 40)
    page.mouse.up()
    press(page, "Use these corners")
    [command] = until(lambda: table.commands)
    layout = table.status.table.layout
    corners = layout.lens.to_px(layout.mat.corners)
    corners[0] += (40 * scale, 20 * scale)
    assert isinstance(command, Recalibrate)
    assert command.corners_px == pytest.approx(corners, abs=0.3)

    page.get_by_role("button", name="The <b>Crown</b>").click()
    page.get_by_label("Password").fill("last orders")
    press(page, "Join")
    expect(page.get_by_text("Now put your phone on The <b>Crown</b>")).to_be_visible()
    press(page, "Shut down")
    assert len(pi.orders) == 1
    press(page.get_by_role("dialog"), "Shut down")
    expect(page.get_by_text("Shutting down")).to_be_visible()
    assert pi.orders == [("join", "The <b>Crown</b>", "last orders"), ("shut down",)]


def test_the_organiser_sees_other_tables_and_sends_them_no_key(visit, live_address, table, key, tmp_path):
    table.sees(*SQUOP[:2])
    library = Library(tmp_path / "other")
    other = StandInTable(library, names=AWKWARD_NAMES)
    other.sees("start red")
    page, sent = visit(f"{live_address}/tables#key={key}", "television"), []
    with other.log, serving(create_app(library, other)) as address:
        page.on("request", lambda request: request.url.startswith(address) and sent.append(request))
        page.get_by_label("A table’s address").fill(f"{address}/#key=THEIRS")
        press(page, "Add")
        expect(page.locator(".banner h2")).to_have_text(["Green", "Red"])
        expect(page.locator(".banner").last).to_contain_text("O'Neill; --")
    expect(page.get_by_text("Not answering")).to_be_visible()
    assert "THEIRS" not in page.url
    assert {(request.method, request.headers.get("authorization")) for request in sent} == {("GET", None)}


def test_the_page_projects_as_the_lens_does_and_draws_no_squop_that_is_not_one(phone):
    lens = Lens((2304, 1296), ((1.1, 0.02, 1150), (0.03, -1.1, 640), (1e-5, 2e-5, 1)), (-0.1, 0.02), (40, -90, 900))
    project = "async (lens) => (await import('/static/parts/lens.js')).toPixels(lens, [800, -400], 6)"
    assert phone.evaluate(project, json.loads(json.dumps(vars(lens)))) == pytest.approx(lens.to_px((800, -400), 6))

    crowd = {f"{colour}{n}": (30 + 23 * n, 23 * row) for row, colour in enumerate("BGRY") for n in range(1, 7)}
    squops = [["B1", "B2"], ["G3", "G4"], ["R3", "G4"]]
    discs = phone.evaluate(
        """async (scene) => Object.fromEntries((await import('/static/parts/spread.js')).spread({
            ...scene, radius: () => 11, zoom: 5,
            mat: { length_mm: 1829, width_mm: 914 }, pot: { x: 0, y: 0, r: 75 } }))""",
        {"places": crowd, "squops": squops},
    )

    def overlap(a, b):
        return abs(complex(discs[a]["x"] - discs[b]["x"], discs[a]["y"] - discs[b]["y"])) < 110

    pairs = {frozenset((a, b)) for a in crowd for b in crowd if a != b and overlap(a, b)}
    assert pairs - {frozenset(("G3", "R3"))} == set(map(frozenset, squops))
    assert discs["B1"]["level"] > discs["B2"]["level"]
