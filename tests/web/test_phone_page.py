"""A phone in a pub: its screen, its sleep, and the Pi's Wi-Fi, speaker and report."""

import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.appliance.system import HOTSPOT, KNOWN, stand_in_for_the_tools
from tests.waiting import until
from tests.web.browser import fits, press
from tests.web.stand_in import serving
from tiddlycam.announce.voice import Voice
from tiddlycam.appliance import Appliance
from tiddlycam.capture.sample import CameraSample
from tiddlycam.model.commands import Configure
from tiddlycam.model.settings import Settings
from tiddlycam.record.formats import setup_report
from tiddlycam.session.doctor import save_report
from tiddlycam.web.app import create_app

pytestmark = pytest.mark.slow

# As on a table's own address, there is no Wake Lock. `lock` hides the page after a minute with no touch.
PHONE = """
delete Navigator.prototype.wakeLock;
window.spoken = [];
speechSynthesis.speak = (utterance) => (spoken.push(utterance.text), setTimeout(() => utterance.onend({})));
const date = Date.now;
let [hidden, skipped] = [false, 0];
Date.now = () => date() + skipped;
Object.defineProperty(document, "hidden", { get: () => hidden });
window.skip = (ms) => (skipped += ms);
window.hide = (now) => ((hidden = now), document.dispatchEvent(new Event("visibilitychange")));
const Source = EventSource;
window.EventSource = function (address) { return (window.source = new Source(address)); };
"""
PLAYING = "() => { const video = document.querySelector('video'); return video && !video.paused && video.currentTime; }"


def turn(page):
    return page.locator(".turn h1")


def test_a_video_that_meets_the_browsers_rules_keeps_the_screen_on_and_a_lock_brings_advice(visit, live_address):
    page = visit(live_address, script=PHONE)
    until(lambda: page.evaluate(PLAYING))
    video = page.locator("video")
    assert video.bounding_box() == {"x": 0, "y": 0, **page.viewport_size}
    assert video.evaluate("(v) => [v.loop, v.videoWidth > 0, v.webkitAudioDecodedByteCount > 0]") == [False, True, True]
    video.evaluate("(v) => v.currentTime = 21")
    until(lambda: 0 < page.evaluate(PLAYING) < 20)

    page.evaluate("hide(true); hide(false)")  # put away by hand
    until(lambda: page.evaluate(PLAYING))
    expect(page.locator(".toast")).to_have_count(0)
    page.evaluate("skip(60_000); hide(true); hide(false)")
    expect(page.locator(".toast")).to_contain_text("Screen timeout")
    press(page, "OK")
    expect(page.locator(".toast")).to_have_count(0)


def test_wake_lock_is_used_where_there_is_one_and_taken_again_on_return(visit, live_address):
    locks = "window.locks = []; navigator.wakeLock = { request: async () => (locks.push({}), locks.at(-1)) };"
    page = visit(live_address, script=PHONE + locks)
    until(lambda: page.evaluate("locks.length"))
    page.evaluate("hide(true); locks[0].released = true; hide(false)")
    until(lambda: page.evaluate("locks.length") == 2)
    expect(page.locator("video")).to_have_count(0)


def test_a_phone_that_wakes_catches_up_in_silence_and_then_speaks_again(visit, live_address, table):
    table.submit(Configure(Settings(voice="brief")))
    table.sees("start blue", "blue: B1 flat")
    page = visit(live_address, script=PHONE)
    expect(turn(page)).to_have_text("Green")
    press(page, "Sound off")
    page.evaluate("hide(true); source.close(); spoken.length = 0")
    table.sees("green: G1 flat", "red: R1 flat")
    page.evaluate("skip(60_000); hide(false)")
    expect(turn(page)).to_have_text("Yellow")
    table.sees("yellow: Y1 flat")
    assert until(lambda: page.evaluate("spoken")) == ["Blue to play."]


def test_a_dead_cameras_last_picture_is_dimmed(visit, live_address, table):
    page = visit(f"{live_address}/setup")
    picture = page.get_by_alt_text("What the camera sees")
    expect(picture).to_be_visible()
    table.picture = None
    expect(page.locator(".camera .notice")).to_have_text("The camera has no picture at the moment.")
    expect(picture).to_have_css("filter", "grayscale(1) brightness(0.6)")


def test_the_card_tells_android_to_stay_connected(visit, live_address, key):
    page = visit(f"{live_address}/card#key={key}")
    expect(page.locator(".table-card")).to_contain_text("stay connected")
    assert fits(page)


def test_the_speaker_is_turned_down_and_tested_and_one_tap_saves_a_report(visit, library, table, key):
    said = []
    speaker = SimpleNamespace(speak=lambda text, cut: said.append(speaker.gain))
    with closing(Voice(speaker)) as voice:
        app = create_app(
            library, table, voice=voice, save_setup_report=lambda path: save_report(CameraSample(), [], path)
        )
        with serving(app) as address:
            page = visit(f"{address}/setup#key={key}")
            page.get_by_label("Volume").fill("50")
            until(lambda: voice.volume.level == 50)
            press(page, "Test the speaker")
            expect(page.get_by_text("Heard nothing?")).to_be_visible()
            with page.expect_download() as download:
                press(page, "Save a report")
            expect(page.get_by_text("It has no pictures")).to_be_visible()
    assert said == [0.25]
    assert "numpy" in setup_report.load(download.value.path())[0].versions


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
def test_a_failed_join_shows_with_no_tap_and_a_network_is_left_rejoined_and_forgotten(
    visit, library, table, key, tmp_path, monkeypatch
):
    system = stand_in_for_the_tools(tmp_path, monkeypatch)
    system.set(profiles=KNOWN, active="Pub", address="127.0.0.1")
    with (
        closing(Appliance(HOTSPOT, tmp_path / "wifi.json", pause=0.3)) as appliance,
        serving(create_app(library, table, appliance=appliance)) as address,
    ):
        page = visit(f"{address}/setup#key={key}")
        page.get_by_role("button", name="WPA3 only: may not work").click()
        page.get_by_label("Password").fill("it may be right")
        press(page, "Join")
        expect(page.get_by_text("the password may well be right")).to_be_visible()
        assert fits(page)

        press(page, "Use the hotspot")
        press(page.get_by_role("dialog"), "Use the hotspot")
        expect(page.get_by_text("The table is on its own hotspot")).to_be_visible()
        page.get_by_role("button", name="Pub Saved").click()
        press(page, "Join")
        page.get_by_role("button", name="Joined").click()
        press(page, "Forget this network")
        press(page, "Forget")
        expect(page.get_by_role("button", name="Pub Password")).to_be_visible()
        until(lambda: list(system["profiles"]) == ["tiddlycam-hotspot"])
