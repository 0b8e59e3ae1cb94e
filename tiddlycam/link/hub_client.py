"""A table's end of the connection. It asks the hub again for the broker's address whenever the hub goes quiet."""

from __future__ import annotations

import threading
from collections.abc import Callable

from tiddlycam.link.code import JoinCode
from tiddlycam.link.connection import Connection
from tiddlycam.link.joining import ask_to_join
from tiddlycam.link.messages import Login, Presence, Receipt, Schedule, Topics, decode
from tiddlycam.model.errors import Refusal

_ASK_EVERY = 3.0  # seconds

News = Schedule | Receipt | Login | None  # None says that the hub is back, and may have missed anything


class HubClient:
    def __init__(self, code: JoinCode, login: Login, device: str, tell: Callable[[News], None]) -> None:
        self._code, self._login, self._device, self._tell = code, login, device, tell
        self._topics = Topics(login.hub)
        self._hub_is_there = False
        self.trouble: str | None = None
        self._connection = self._connect()
        self._stop, self._lock = threading.Event(), threading.Lock()
        threading.Thread(target=self._watch, name="client", daemon=True).start()

    @property
    def in_touch(self) -> bool:
        return self._connection.connected and self._hub_is_there

    def send(self, subject: str, payload: bytes, *, retain: bool = False) -> None:
        self._connection.send(self._topics.from_table(self._login.table, subject), payload, retain=retain)

    def close(self) -> None:
        with self._lock:
            self._stop.set()
            self._connection.close()

    def _connect(self) -> Connection:
        login, topics = self._login, self._topics
        subscriptions = [topics.hub_presence, topics.to_table(login.table, "+")]
        connection = Connection(
            topics.from_table(login.table, "presence"), subscriptions, self._connected, self._heard, self._device
        )
        connection.open(
            login.host or "", login.port, login.username, login.password, tls=login.tls, key=login.broker_key
        )
        return connection

    def _connected(self) -> None:
        self._hub_is_there = False  # until its retained presence says so

    def _heard(self, topic: str, payload: bytes) -> None:
        match topic.rpartition("/")[2]:
            case "presence":
                self._hub_is_there, self.trouble = decode(Presence, payload).online, None
                self._tell(None)
            case "schedule":
                self._tell(decode(Schedule, payload))
            case "receipt":
                self._tell(decode(Receipt, payload))

    def _watch(self) -> None:
        while not self._stop.wait(_ASK_EVERY):
            if self.in_touch:
                continue
            try:
                login = ask_to_join(self._code, self._device, self._login)
            except Refusal as refusal:
                self.trouble = str(refusal)
                continue
            self.trouble = "The broker refused this table's login." if self._connection.refused else None
            if distrust := self._connection.distrust:
                self.trouble = f"This table does not trust the broker's certificate: {distrust}."
            with self._lock:
                if login != self._login and not self._stop.is_set():
                    self._connection.close()
                    self._login = login
                    self._connection = self._connect()
                    self._tell(login)
