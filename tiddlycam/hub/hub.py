"""Everything that a running hub holds."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from tiddlycam.hub.broker import FOLDER as BROKER_FOLDER
from tiddlycam.hub.broker import NO_BROKER, BrokerAddress, Mosquitto, find_mosquitto, write_logins
from tiddlycam.hub.club_writer import ClubWriter
from tiddlycam.hub.credentials import Credentials
from tiddlycam.hub.tables_client import TablesClient
from tiddlycam.model.errors import Refusal
from tiddlycam.record.certificate import lasting_certificate
from tiddlycam.record.library.hub_log import FOLDER
from tiddlycam.record.library.matches import Library
from tiddlycam.web.key import lasting_key

_STOPPING_SECONDS = 3.0  # seconds, for a hub that is stopping


@dataclass
class Hub:
    writer: ClubWriter
    library: Library  # the matches that tables have sent
    credentials: Credentials
    host: str
    broker: BrokerAddress | int  # somebody else's, or the port for the hub's own
    tables_client: TablesClient | None = None
    mosquitto: Mosquitto | None = None
    _linked: ExitStack = field(default_factory=ExitStack)
    _linking: threading.Lock = field(default_factory=threading.Lock)

    def link(self, key: str) -> None:
        """Starts the broker and its client, or starts them again with the logins that follow from a new key."""
        with self._linking:
            self.unlink()
            self.credentials, folder = Credentials(key), self.library.root / BROKER_FOLDER
            write_logins(folder, self.credentials)
            address = self.broker
            if isinstance(address, int) and (program := find_mosquitto()):
                mosquitto = Mosquitto(program, folder, self.host, address, lasting_certificate(self.library.root))
                self.mosquitto, address = self._linked.enter_context(closing(mosquitto)), mosquitto.address
            if isinstance(address, BrokerAddress):
                tables_client = TablesClient(self.writer, self.library, self.credentials, address)
                self.tables_client = self._linked.enter_context(closing(tables_client))

    def unlink(self) -> None:
        self._linked.close()

    @property
    def link_trouble(self) -> str | None:
        if self.tables_client is None:
            return NO_BROKER
        if self.tables_client.connection.connected:
            return None
        if self.tables_client.connection.refused:
            logins = self.library.root / BROKER_FOLDER
            return f"The broker refused the hub's login. Give it the passwords and acl in {logins}."
        if distrust := self.tables_client.connection.distrust:
            return f"The broker's certificate is not trusted: {distrust}. Set SSL_CERT_FILE to its authority's."
        complaint = self.mosquitto.complaint if self.mosquitto else ""
        return f"The broker is not answering. Tables keep their results until it does. {complaint}".strip()


@contextmanager
def open_hub(home: Path, host: str, broker: str | None = None, broker_port: int = 0) -> Iterator[Hub]:
    address = BrokerAddress.read(broker) if broker else None
    folder = home / FOLDER
    key = lasting_key(folder)
    with ExitStack() as opened:
        try:
            opened.enter_context(FileLock(folder / "hub.lock").acquire(_STOPPING_SECONDS))
        except Timeout:
            raise Refusal(f"Another hub is using {home}. Stop it, or give this one its own TIDDLYCAM_HOME.") from None
        writer = opened.enter_context(closing(ClubWriter(folder)))
        hub = Hub(writer, Library(folder), Credentials(key), host, address or broker_port)
        opened.callback(hub.unlink)
        hub.link(key)
        yield hub
