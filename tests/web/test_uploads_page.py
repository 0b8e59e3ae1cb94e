"""Uploads and exports that outlive the page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.annotate.filming import film
from tests.record.matches import SQUOP, call, new_log, saved
from tests.record.test_formats import FORMAT_2
from tests.web.browser import fits, press
from tests.web.stand_in import serving
from tiddlycam.web.app import create_app
from tiddlycam.web.routes import exports

pytestmark = pytest.mark.slow


def choose(page, name, content):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def test_what_was_left_waits_on_the_list_of_matches(visit, library, monkeypatch):
    ordered = []

    def export(log, path, **options):
        ordered.append(options["commentary"])
        path.write_bytes(b"film")

    monkeypatch.setattr(exports, "export", export)
    shutil.copytree(FORMAT_2 / "home", library.root)
    with new_log(library) as log:
        call(log, *SQUOP)
        film(log, log.folder / "game.mp4", [0, 1])
    app = create_app(library, score_upload=lambda *_, **__: saved(library, *SQUOP), keyless=True)
    with serving(app) as address:
        page = visit(f"{address}/matches/{log.id}")
        expect(page.locator("video")).to_be_visible()
        press(page, "Share")
        page.get_by_label("spoken commentary").check()
        with page.expect_download():
            page.get_by_role("button", name="Without the waiting").click()
        assert ordered == [True]

        page.goto(f"{address}/matches")
        choose(page, "night.winks", b"start red\nblue: B1 pot")
        expect(page.get_by_role("alert")).to_have_count(2)
        page.reload()
        expect(page.get_by_role("link", name=".mp4 is ready")).to_be_visible()
        expect(page.get_by_role("alert")).to_contain_text(["night.winks, line 2", "game.mp4: TiddlyCam stopped"])
        expect(page.locator(".match-card", has_text="Scoring stopped at 0:30")).to_be_visible()
        assert fits(page)

        press(page, "Dismiss")
        press(page, "Score it again")
        expect(page.get_by_role("link", name="game.mp4 is ready")).to_be_visible()
        press(page, "Discard")
        expect(page.get_by_role("link", name="is ready")).to_have_count(1)
        page.reload()
        choose(page, "night.winks", (FORMAT_2 / "match.winks").read_bytes())
        expect(page.locator(".title")).to_contain_text("李雷")
