"""What the opening page can start, and the browser that shows it. Import it only when a command runs."""

from __future__ import annotations

import os
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from fastapi import FastAPI

from tiddlycam.capture.camera import open_camera
from tiddlycam.cli.table_app import opened_table
from tiddlycam.hub.app import create_hub_app
from tiddlycam.hub.hub import open_hub
from tiddlycam.record.library.matches import Library, home
from tiddlycam.web.address import is_loopback

DEMO = Path(__file__).with_name("demo.mp4")  # the sample game's squidge-off and first eight shots
_DEMO_PACE = 1.25  # times its own speed; any faster, and the voice falls behind


@contextmanager
def opened_demo() -> Iterator[FastAPI]:
    with (
        tempfile.TemporaryDirectory(prefix="tiddlycam-demo-", ignore_cleanup_errors=True) as folder,
        opened_table(Library(Path(folder)), open_camera(str(DEMO), _DEMO_PACE)) as app,
    ):
        app.state.site = replace(app.state.site, is_demo=True)
        yield app


@contextmanager
def opened_hub(host: str) -> Iterator[FastAPI]:
    with open_hub(home(), host, None, 0) as hub:
        yield create_hub_app(hub, keyless=is_loopback(host))


def say_when_over(app: FastAPI) -> None:
    def wait() -> None:
        app.state.site.table.live.ended.wait()
        print("That is the end of the demo. Press Ctrl-C, and run `tiddlycam` to play.", file=sys.stderr, flush=True)

    threading.Thread(target=wait, name="demo's end", daemon=True).start()


def show_in_browser(app: FastAPI, address: str) -> None:
    print("Press Ctrl-C here to stop.", file=sys.stderr, flush=True)
    # With no desktop, Python would start a text browser in this terminal.
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        return
    keyed = f"{address}#key={app.state.site.access.keys.key}"
    threading.Thread(target=webbrowser.open, args=(keyed,), name="browser", daemon=True).start()  # it may not return
