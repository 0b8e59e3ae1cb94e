"""What a phone may ask of the Pi itself."""

from __future__ import annotations

import json
import queue
import re
import socket
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from tiddlycam.appliance.commands import run
from tiddlycam.appliance.network_keeper import NetworkKeeper, NoPhoneGotThrough
from tiddlycam.appliance.wifi import HOTSPOT_IP, Hotspot, Network
from tiddlycam.model.errors import Refusal

SETTINGS = Path("/etc/tiddlycam/appliance.json")
WIFI_MEMORY = Path("/var/lib/tiddlycam/wifi.json")
_VERSION = 1
_CHECK_SECONDS = 3.0
_YEARS = range(2024, 2100)
_LONGEST_SSID_BYTES = 32
_TIMEDATED_TRIES = 5
_TIMEDATED_PAUSE_SECONDS = 0.2


class Appliance:
    hotspot_host = HOTSPOT_IP

    def __init__(self, hotspot: Hotspot, memory_file: Path = WIFI_MEMORY, pause: float = _CHECK_SECONDS) -> None:
        self.hotspot = hotspot
        self.joining: str | None = None  # the network being tried
        self._pause = pause
        self._keeper = NetworkKeeper(hotspot, memory_file)
        self._tell: Callable[[str], object] = lambda sentence: None
        self._order_trouble: str | None = None
        self._radio_trouble: str | None = None
        self._orders: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._visited: set[str] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._watcher: threading.Thread | None = None

    @classmethod
    def find(cls, settings: Path = SETTINGS) -> Appliance | None:
        """None unless the install script set this machine up and we are its service, which alone may read the file."""
        try:
            text = settings.read_bytes()
        except OSError:
            return None
        try:
            stored = json.loads(text)
            if stored["version"] > _VERSION:
                raise Refusal(f"{settings} is from a newer TiddlyCam; install that release again.")
            return cls(Hotspot(str(stored["hotspot_ssid"]), str(stored["hotspot_password"])))
        except (ValueError, KeyError, TypeError):
            raise Refusal(f"{settings} is damaged; run the install script again.") from None

    @property
    def name(self) -> str:
        return socket.gethostname().partition(".")[0]

    @property
    def trouble(self) -> str | None:
        """Why the last join failed, or why there is no Wi-Fi."""
        return self._order_trouble or self._radio_trouble

    @property
    def testing(self) -> str | None:
        """The network that has been joined, and will be left again unless a phone gets through."""
        return self._keeper.testing

    @property
    def known(self) -> list[str]:
        """The names of the saved networks, as of the last call of `networks`."""
        return self._keeper.known

    @property
    def on_hotspot(self) -> bool:
        return self._keeper.on_hotspot

    def networks(self, listen: bool = True) -> list[Network]:
        """Listening afresh may take some seconds."""
        if listen and not self.joining:
            self._keeper.listen()
        return self._keeper.heard

    def join(self, ssid: str, password: str) -> None:
        """See `joining`, `testing` and `trouble` for how it goes."""
        if password or ssid not in self.known:
            _check(ssid, password, next((each.security for each in self._keeper.heard if each.ssid == ssid), None))

        self._order(lambda: self._keeper.join(ssid, password), joining=ssid)

    def use_hotspot(self) -> None:
        self._order(self._keeper.use_hotspot)

    def forget(self, ssid: str) -> None:
        if ssid not in self.known:
            raise Refusal("The table does not know that network.")
        self._order(lambda: self._keeper.forget(ssid))

    def visited(self, address: str) -> None:
        """A page's request has arrived at this one of the Pi's own addresses."""
        with self._lock:
            self._visited.add(address)

    def set_date(self, when: datetime) -> None:
        """A date that came from the internet is better than a phone's, and is left alone."""
        if when.year not in _YEARS:
            raise Refusal(f"The year cannot be {when.year}; check the phone's own date.")
        if run("timedatectl", "show", "--property=NTPSynchronized", "--value").strip() == "yes":
            return
        run("timedatectl", "--no-ask-password", "set-ntp", "false")  # the time cannot be set while this is on
        try:
            _insist("timedatectl", "--no-ask-password", "set-time", f"{when.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC")
        finally:
            _insist("timedatectl", "--no-ask-password", "set-ntp", "true")

    def shut_down(self) -> None:
        run("systemctl", "--no-ask-password", "poweroff")

    def watch(self, tell: Callable[[str], object] | None = None) -> None:
        """From now until `close`, keeps the table reachable. `tell` hears of failures, which no phone may be seeing."""
        with self._lock:
            self._tell = tell or self._tell
            if self._watcher is None:
                self._watcher = threading.Thread(target=self._watch, name="wifi", daemon=True)
                self._watcher.start()

    def close(self) -> None:
        """Leaves the network as it is, so that phones stay on it through a restart."""
        self._closed.set()
        if self._watcher is not None:
            self._watcher.join(timeout=_CHECK_SECONDS)

    def _order(self, change: Callable[[], None], joining: str | None = None) -> None:
        """Returns at once, so that the phone hears back before it is cut off."""
        with self._lock:
            if self.joining is not None:
                raise Refusal(f"Still trying to join {self.joining}; wait a minute.")
            self.joining, self._order_trouble = joining, None
            self._orders.put(change)
        self.watch()

    def _watch(self) -> None:
        while not self._closed.wait(self._pause):
            if not self._orders.empty():
                time.sleep(self._pause / 3)  # for the answer to reach the phone
                try:
                    self._orders.get()()
                except Refusal as refusal:
                    self._fail(refusal)
                with self._lock:
                    self._visited.clear()  # they came over the network before, which may have given the same address
                    if self._orders.empty():
                        self.joining = None
            with self._lock:
                visited, self._visited = self._visited, set()
            try:
                self._keeper.check(time.monotonic(), visited)
                self._radio_trouble = None
            except NoPhoneGotThrough as refusal:
                self._fail(refusal)
            except Refusal as refusal:
                self._radio_trouble = str(refusal)

    def _fail(self, refusal: Refusal) -> None:
        self._order_trouble = str(refusal)
        self._tell(self._order_trouble)


def _check(ssid: str, password: str, security: str | None) -> None:
    if not ssid.strip() or re.search(r"[\x00-\x1f\ud800-\udfff]", ssid) or len(ssid.encode()) > _LONGEST_SSID_BYTES:
        raise Refusal(f"A network's name is 1 to {_LONGEST_SSID_BYTES} characters on one line.")
    if security and ("802.1X" in security or "WEP" in security):
        raise Refusal(f"{ssid} needs a user name or uses WEP, which TiddlyCam cannot do; use the hotspot.")
    if (password or "WPA" in (security or "")) and not re.fullmatch(r"[ -~]{8,63}|[0-9a-fA-F]{64}", password):
        raise Refusal("A Wi-Fi password is 8 to 63 characters, without accents.")


def _insist(*command: str) -> None:
    """timedated refuses everything until its time service has finished stopping."""
    for _ in range(_TIMEDATED_TRIES):
        try:
            run(*command)
            return
        except Refusal:
            time.sleep(_TIMEDATED_PAUSE_SECONDS)
    run(*command)
