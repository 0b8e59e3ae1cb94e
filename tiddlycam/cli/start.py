"""`tiddlycam start`, which a bare `tiddlycam` runs, and `tiddlycam demo`."""

from tiddlycam.cli.options import HUB_PORT, TABLE_PORT, Host, Port


def start(host: Host = "0.0.0.0", port: Port = TABLE_PORT) -> None:
    """Open the browser on three choices: play with a camera, play without one, or run an event."""
    from contextlib import closing
    from functools import partial

    from tiddlycam.cli.start_page import opened_demo, opened_hub, show_in_browser
    from tiddlycam.cli.table_app import camera_for, opened_table
    from tiddlycam.record.library.matches import Library
    from tiddlycam.web.serve import serve
    from tiddlycam.web.side_server import SideServer

    with (
        opened_table(Library(), camera_for("none")) as app,
        closing(SideServer(partial(opened_hub, host), host, HUB_PORT if port else 0, deed="organise")) as hub,
        closing(SideServer(opened_demo, host, 0, afresh=True)) as demo,
    ):
        app.state.site.side_servers.update(event=hub, demo=demo)
        serve(app, host, port, lambda address: show_in_browser(app, f"{address}start"))


def demo(host: Host = "127.0.0.1", port: Port = 0) -> None:
    """Watch the referee call the first minute of a rendered game. Nothing is kept."""
    from tiddlycam.cli.start_page import opened_demo, say_when_over, show_in_browser
    from tiddlycam.web.serve import serve

    with opened_demo() as app:
        say_when_over(app)
        serve(app, host, port, lambda address: show_in_browser(app, address))
