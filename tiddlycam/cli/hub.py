"""tiddlycam hub"""

import sys
from typing import Annotated

import typer

from tiddlycam.cli.options import Host, Port


def hub(
    host: Host = "0.0.0.0",
    port: Port = 8452,
    broker: Annotated[
        str | None,
        typer.Option(metavar="URL", help="An MQTT broker for linked tables. By default the hub starts Mosquitto."),
    ] = None,
    broker_port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port for that Mosquitto. By default, any.")
    ] = 0,
) -> None:
    """Run a club night or a tournament in a browser."""
    from tiddlycam.hub.app import create_hub_app
    from tiddlycam.hub.broker import NOT_INSTALLED
    from tiddlycam.hub.hub import open_hub
    from tiddlycam.record.library.matches import home
    from tiddlycam.web.access import is_loopback
    from tiddlycam.web.serve import serve

    with open_hub(home(), host, broker, broker_port) as opened:
        if opened.tables_client is None:
            print(NOT_INSTALLED, file=sys.stderr)
        serve(create_hub_app(opened, keyless=is_loopback(host)), host, port, deed="organise")
