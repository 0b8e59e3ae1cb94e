"""HTTP and HTTPS on one port, told apart by a connection's first byte.

One port lets a script or a typed address do without HTTPS, and leaves only one to open in a firewall.
"""

from __future__ import annotations

import asyncio
import errno
import socket
import ssl
from collections.abc import Callable

from tiddlycam.model.errors import Refusal

_TLS_HANDSHAKE = b"\x16"
_HANDSHAKE_SECONDS = 20.0  # seconds for the first byte, and again for a handshake
_MOST_UNDECIDED = 100  # connections; with more, the one that has been silent longest is dropped
_RETRY_SECONDS = 0.1  # seconds, after the system refuses a connection


def listen(host: str, port: int) -> socket.socket:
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


async def accept_both(listener: socket.socket, protocol: Callable[[], asyncio.Protocol], tls: ssl.SSLContext) -> None:
    """Until cancelled. It needs a selector event loop."""
    loop = asyncio.get_running_loop()
    listener.setblocking(False)
    undecided: dict[asyncio.Task[None], None] = {}  # oldest first
    while True:
        try:
            connection, _ = await loop.sock_accept(listener)
        except OSError:
            await asyncio.sleep(_RETRY_SECONDS)
            continue
        task = asyncio.create_task(_hand_over(connection, protocol, tls))
        undecided[task] = None
        task.add_done_callback(undecided.pop)
        await asyncio.sleep(0)  # a queue of connections must not starve those already taken
        if len(undecided) > _MOST_UNDECIDED:
            next(iter(undecided)).cancel()


async def _hand_over(connection: socket.socket, protocol: Callable[[], asyncio.Protocol], tls: ssl.SSLContext) -> None:
    loop = asyncio.get_running_loop()
    try:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if await _first_byte(connection) == _TLS_HANDSHAKE:
            await loop.connect_accepted_socket(protocol, connection, ssl=tls, ssl_handshake_timeout=_HANDSHAKE_SECONDS)
        else:
            await loop.connect_accepted_socket(protocol, connection)
    except (OSError, asyncio.CancelledError):  # every browser breaks off one handshake, to show its warning
        connection.close()


async def _first_byte(connection: socket.socket) -> bytes:
    loop, arrived = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(connection, arrived.set)
    try:
        async with asyncio.timeout(_HANDSHAKE_SECONDS):
            await arrived.wait()
    finally:
        loop.remove_reader(connection)
    return connection.recv(1, socket.MSG_PEEK)
