"""Reviewing, correcting and sharing, in a real browser."""

import shutil
import threading

import pytest
from playwright.sync_api import expect

from tests.record.matches import AWKWARD_NAMES, SQUOP, call, saved
from tests.web.browser import fits, press
from tests.web.stand_in import serving
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match
from tiddlycam.rules import Colour
from tiddlycam.session.score_recording import score_recording
from tiddlycam.web.app import create_app

pytestmark = pytest.mark.slow

PLAY_AND_SEEK = """async (address) => {
    const video = Object.assign(document.createElement("video"), { src: address, muted: true });
    document.body.append(video);
    await video.play();
    while (video.currentTime < 0.5) await new Promise((go) => (video.ontimeupdate = go));
    const played = video.getVideoPlaybackQuality().totalVideoFrames > 2;
    video.currentTime = video.duration - 0.5;
    await new Promise((ended) => (video.onended = ended));
    return [video.videoWidth, Math.round(video.duration), played];
}"""


def said(page):
    return page.locator(".call h2")


def lines(library, match):
    with library.open(match) as log:
        return [step.entry.body.line for step in read_match(log).games[0].steps]


def test_the_scored_sample_is_corrected_undone_exported_and_opened_in_an_empty_home(visit, scored_home, tmp_path):
    library = Library(shutil.copytree(scored_home, tmp_path / "scored"))
    with serving(create_app(library, keyless=True)) as address:
        page = visit(address, "desktop")
        page.locator(".match-card").click()
        result = page.locator(".title .result")
        expect(result).to_have_text("2*–5*")

        page.locator(".moves button", has_text="Yellow squops red.").first.click()
        expect(page.locator(".evidence image")).to_have_count(2)
        expect(page.locator(".measures")).to_contain_text("Overlap")
        expect(page.locator(".reasons")).to_contain_text("is squopped")
        page.wait_for_function("() => Math.abs(document.querySelector('video').currentTime - 145) < 5")

        page.locator(".moves button", has_text="Green pots.").last.click()
        press(page, "Correct")
        press(page, "Flat")
        press(page, "Save")
        expect(result).not_to_have_text("2*–5*")
        press(page, "Corrections")
        press(page.locator(".rulings"), "Undo")
        expect(result).to_have_text("2*–5*")

        press(page, "Moves")
        page.locator(".moves button", has_text="Yellow squops red.").first.click()
        press(page, "Share")
        with page.expect_download(timeout=120_000) as clip:
            page.get_by_role("button", name="only").click()
        assert clip.value.suggested_filename.endswith(".mp4")
        assert page.evaluate(PLAY_AND_SEEK, clip.value.url) == [1280, 9, True]
        with page.expect_download(timeout=120_000) as download:
            page.get_by_role("button", name="Match file with video").click()
        download.value.save_as(file := tmp_path / download.value.suggested_filename)
        page.goto("about:blank")

    with serving(create_app(Library(tmp_path / "empty"), keyless=True)) as address:
        page.goto(address)
        expect(page.get_by_text("No matches yet")).to_be_visible()
        page.locator("input[type=file]").set_input_files(file)
        expect(result).to_have_text("2*–5*")
        page.wait_for_function("() => document.querySelector('video').duration > 400")


def test_keys_links_and_doubts_move_everything_in_step_without_video(visit, review_address, table):
    table.sees(*SQUOP[:2])
    doubt = table.asks()
    table.sees("red: R3 pot", "time", "red: R4 flat", "yellow: Y1 flat", "blue: B2 flat")
    page = visit(f"{review_address}/matches/{table.log.id}", "desktop")
    expect(said(page)).to_contain_text("Blue brings in.")
    expect(page.locator(".player")).to_be_hidden()
    expect(page.locator(".chart .milestone")).to_have_text(["Bell", "R1"])
    expect(page.locator(".plot .mark")).to_have_count(3)
    page.keyboard.press("End")
    page.keyboard.press("d")
    expect(page.locator(".moves [aria-current]")).to_contain_text("Green squops blue.")
    expect(page.locator(".measures")).to_contain_text("Overlap 0.08 ± 0.15 mm")
    expect(page).to_have_url(f"{review_address}/matches/{table.log.id}?game=1&move={doubt}")

    phone = visit(page.url)
    expect(phone.locator(".piles")).to_have_text("G1 on B1")
    assert fits(phone)
    press(phone, "No")
    expect(said(phone)).to_contain_text("Green brings in.")
    expect(phone.locator(".versions code")).to_have_text(["green: G1 on B1", "green: G1 flat"])

    press(page, "Yes")  # this page has not seen the other's answer
    expect(page.get_by_role("status")).to_contain_text("Somebody else")
    expect(said(page)).to_contain_text("Green brings in.")
    page.keyboard.press("ArrowRight")
    expect(said(page)).to_contain_text("Red pots.")


def test_a_move_is_deleted_and_inserted_and_the_bell_moved_with_taps(visit, review_address, library):
    match = saved(library, "start blue", "blue: B1 flat", "green: G1 flat", "red: R1 flat", "time")
    page = visit(f"{review_address}/matches/{match}")
    press(page, "Next move")

    def other(item):
        press(page, "Insert, delete or move the bell")
        press(page, item)

    other("Delete this move")
    expect(page.get_by_label("No longer fits")).to_have_count(1)
    other("Insert a move after this")
    for name in ("G4", "On…", "B1", "Save"):
        press(page, name)
    expect(said(page)).to_contain_text("Green squops blue.")
    expect(page.get_by_label("No longer fits")).to_have_count(0)
    other("The bell rang after this")
    expect(page.get_by_role("status")).to_contain_text("Bell moved.")
    assert lines(library, match)[2:] == ["green: G4 on B1", "time", "red: R1 flat"]
    press(page.get_by_role("status"), "Undo")
    expect(page.get_by_role("status")).to_contain_text("Undone: ")
    assert lines(library, match)[2:] == ["green: G4 on B1", "red: R1 flat", "time"]


def test_awkward_names_stay_text_on_every_page_and_deleting_asks_first(visit, review_address, library):
    names = {**AWKWARD_NAMES, Colour.YELLOW: "__proto__"}
    match = saved(library, *SQUOP, names=names)
    with library.open(match) as log:
        call(log, *SQUOP, game=2)
    saved(library, *SQUOP, names={Colour.BLUE: "W" * 60})
    page = visit(f"{review_address}/players")
    press(page, "<b>Zoë</b>")
    expect(page.locator("summary")).to_have_text(["v =1+12–0–0", "v __proto__2–0–0"])
    assert fits(page)
    page.get_by_role("link", name="See their matches").click()
    expect(page.locator(".match-card bdi")).to_have_text(["<b>Zoë</b> & O'Neill; --", "=1+1 & __proto__"])
    page.locator(".match-card").click()
    press(page, "Statistics")
    expect(page.locator(".figures thead th")).to_have_text(list(names.values()))
    assert fits(page)

    press(page, "Share")
    press(page, "Delete this match…")
    assert match in library.ids()
    press(page, "Delete the match")
    expect(page.locator(".match-card")).to_contain_text("W" * 60)
    assert fits(page)
    assert match not in library.ids()


def test_an_uploaded_video_shows_progress_and_a_bad_one_says_why(visit, library):
    go_on = threading.Event()

    def scorer(paths, library, settings, progress, keep):
        if paths[0].read_bytes() != b"a game":
            return score_recording(paths, library, settings, progress, keep)
        progress(0.4)
        go_on.wait(30)
        return saved(library, *SQUOP, names=settings.names)

    with serving(create_app(library, score_upload=scorer, keyless=True)) as address:
        page = visit(address)

        def choose(content):
            page.locator("input[type=file]").set_input_files(
                {"name": "<i>.mp4", "mimeType": "video/mp4", "buffer": content}
            )
            page.get_by_label("Blue and red: name").fill("Zoë")
            press(page, "Score it")

        choose(b"not a video")
        expect(page.get_by_role("alert")).to_contain_text("<i>.mp4")
        press(page, "Dismiss")
        choose(b"a game")
        expect(page.locator(".job")).to_contain_text("40%")
        page.reload()
        expect(page.locator(".job")).to_contain_text("40%")
        go_on.set()
        expect(page.locator(".title")).to_contain_text("Zoë")
