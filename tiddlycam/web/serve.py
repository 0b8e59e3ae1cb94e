"""Runs the pages on a port until told to stop."""

from __future__ import annotations

import errno
import os
import socket
import sys
import threading
from collections.abc import Callable
from types import FrameType

import uvicorn
from fastapi import FastAPI

from tiddlycam.model.errors import Refusal
from tiddlycam.web.access import Access
from tiddlycam.web.address import reachable_host, url

MOST_CONNECTIONS = 500


def serve(
    app: FastAPI,
    host: str,
    port: int,
    ready: Callable[[str], object] | None = None,
    stop: threading.Event | None = None,
    *,
    deed: str = "play",
) -> None:
    """Returns on Ctrl-C, on SIGTERM or when `stop` is set. `ready` is given the address, without the key.

    `deed` is what the key lets its holder do.
    """
    access: Access = app.state.site.access
    access.host = host
    with _listen(host, port) as listener:
        address = url(reachable_host(host), listener.getsockname()[1])

        def started() -> None:
            print(_invitation(address, access.key, deed), file=sys.stderr, flush=True)
            if ready:
                ready(address)

        config = uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=5,
        )
        _Server(config, started, stop or threading.Event()).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, started: Callable[[], None], stop: threading.Event) -> None:
        super().__init__(config)
        self._on_start = started
        self._stop = stop

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_start()

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # A scoreboard or a paused video would hold its connection for ever.
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn's own raises the signal again afterwards, which would skip the caller's tidying up."""
        self.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as fault:
        if fault.errno == errno.EADDRINUSE:
            raise Refusal(f"Port {port} is already in use. Stop what is using it, or choose another --port.") from fault
        if fault.errno == errno.EACCES:
            raise Refusal(f"This user may not listen on port {port}. Choose a --port above 1023.") from fault
        raise Refusal(f"Cannot listen on {host!r}: --host must be an address of this computer.") from fault
    except (OverflowError, TypeError) as fault:
        raise Refusal(f"Cannot listen on {host!r}, port {port}: check --host and --port.") from fault


def _invitation(address: str, key: str | None, deed: str) -> str:
    # systemd sets JOURNAL_STREAM, and its journal is kept and read by others.
    if key is None or ("JOURNAL_STREAM" in os.environ and not sys.stderr.isatty()):
        return f"Open {address}"
    return f"Open {address} to watch, or {address}#key={key} to {deed}."
