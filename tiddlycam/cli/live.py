"""`tiddlycam live`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from tiddlycam.cli.options import TABLE_PORT, Host, Players, Port, RulesOption, TimeLimit, chosen

if TYPE_CHECKING:
    from tiddlycam.web.site import Site


def live(
    source: Annotated[
        str | None,
        typer.Option(
            "--source",
            metavar="SOURCE",
            help="phone, picamera, a USB camera's number or device, a stream's URL, or a video file. "
            "By default, the camera plugged in, or else a phone; none, to score by taps.",
        ),
    ] = None,
    rules: RulesOption = None,
    players: Players = None,
    time_limit: TimeLimit = None,
    host: Host = "0.0.0.0",
    port: Port = TABLE_PORT,
    join: Annotated[str | None, typer.Option(metavar="CODE", help="Join an event, by this table's code.")] = None,
) -> None:
    """Referee a table, with a voice and a scoreboard for every phone."""
    from tiddlycam.cli.table_app import camera_for, opened_table
    from tiddlycam.model.settings import Settings
    from tiddlycam.record.library.matches import Library
    from tiddlycam.web.serve import serve

    def choose(last: Settings) -> Settings:
        return chosen(last, rules, players, time_limit)

    choose(Settings())  # a bad option is refused before anything is opened
    with opened_table(Library(), camera_for(source), choose, join) as app:
        serve(app, host, port, lambda _: _offer_phone(app.state.site) if source in (None, "phone") else None)


def _offer_phone(site: "Site") -> None:
    """The code is drawn only for a camera that is known to be missing."""
    import segno

    from tiddlycam.web.address import is_loopback, reachable_host, url
    from tiddlycam.web.routes.camera import FILMING_PAGE
    from tiddlycam.web.serve import may_print_keys

    access, switch = site.access, site.table and site.table.switch
    if not (access.keys and switch and may_print_keys()):
        return
    host = reachable_host(access.host)
    address = f"{url(host, access.secure_port)}{FILMING_PAGE}#key={access.keys.key}"
    device = "this computer's browser" if is_loopback(host) else "a phone"
    print(f"To make {device} the camera, open {address}", file=sys.stderr, flush=True)
    if switch.trouble and sys.stderr.isatty() and not is_loopback(host):
        segno.make(address, micro=False).terminal(out=sys.stderr, compact=True)
