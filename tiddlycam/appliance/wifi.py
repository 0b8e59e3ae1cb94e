"""Wi-Fi through NetworkManager's nmcli. A profile that is not TiddlyCam's own is only ever used or forgotten."""

from __future__ import annotations

import contextlib
import hashlib
import re
from typing import NamedTuple

from tiddlycam.appliance.commands import run
from tiddlycam.model.errors import Refusal

HOTSPOT_IP = "10.42.0.1"
_HOTSPOT = "tiddlycam-hotspot"
_TRIAL = "tiddlycam-trial"
_CONNECT_SECONDS = 45
_EXIT_SECONDS = 10  # for nmcli to give up and say why


class Hotspot(NamedTuple):
    ssid: str
    password: str


class Network(NamedTuple):
    ssid: str
    signal: int  # 0 to 100
    security: str  # as NetworkManager names it, such as "WPA1 WPA2"; empty if open
    joined: bool

    @property
    def only_wpa3(self) -> bool:
        return self.security == "WPA3"


class Profile(NamedTuple):
    """A network that NetworkManager has saved."""

    name: str
    uuid: str


class Radio(NamedTuple):
    device: str
    state: str
    profile: Profile

    @property
    def offering(self) -> bool:
        return self.state == "connected" and self.profile.name == _HOTSPOT

    @property
    def joined(self) -> bool:
        return self.state.startswith("connected") and self.profile.name != _HOTSPOT

    @property
    def on_trial(self) -> bool:
        """Joined to a network that will not be joined again unless it is kept."""
        return self.joined and self.profile.name == _TRIAL


def radio() -> Radio:
    rows = _table("DEVICE,STATE,CONNECTION,CON-UUID,TYPE", "device", "status")
    radios = [Radio(device, state, Profile(name, uuid)) for device, state, name, uuid, kind in rows if kind == "wifi"]
    if not radios:
        raise Refusal("This computer has no Wi-Fi.")
    return max(radios, key=lambda each: (each.joined, each.offering))


def addresses(device: str) -> set[str]:
    return {cidr.partition("/")[0] for _, cidr in _table("IP4.ADDRESS", "device", "show", device, columns=2)}


def scan() -> list[Network]:
    """Strongest first, each name once."""
    rows = _table("SSID,SIGNAL,SECURITY,IN-USE", "device", "wifi", "list", "--rescan", "auto")
    heard = [
        Network(ssid, int(signal), security.strip("- "), used == "*")
        for ssid, signal, security, used in rows
        if ssid and signal.isdecimal()
    ]
    best = {network.ssid: network for network in sorted(heard, key=lambda each: (each.joined, each.signal))}
    return sorted(best.values(), key=lambda each: -each.signal)


def profiles() -> list[Profile]:
    """The networks that NetworkManager knows, and may join by itself."""
    rows = _table("NAME,UUID,TYPE", "connection", "show")
    return [Profile(*row[:2]) for row in rows if row[2] == "802-11-wireless" and row[0] not in (_HOTSPOT, _TRIAL)]


def ssid_of(profile: Profile) -> str:
    shown = run(
        "nmcli", "--escape", "no", "--get-values", "802-11-wireless.ssid", "connection", "show", "uuid", profile.uuid
    )
    return shown.removesuffix("\n")


def has_guests(device: str) -> bool:
    return "Station" in run("iw", "dev", device, "station", "dump")


def offer(hotspot: Hotspot, device: str) -> None:
    # Not `device wifi hotspot`, which may choose WEP. Phones refuse TKIP, and a Pi's radio cannot host with PMF.
    settings = {
        "wifi.mode": "ap",
        "wifi.band": "bg",
        "wifi-sec.key-mgmt": "wpa-psk",
        "wifi-sec.proto": "rsn",
        "wifi-sec.pairwise": "ccmp",
        "wifi-sec.group": "ccmp",
        "wifi-sec.pmf": "disable",
        "wifi-sec.psk": hotspot.password,
        "ipv4.method": "shared",
        "ipv4.addresses": f"{HOTSPOT_IP}/24",
        "ipv6.method": "disabled",
    }
    _add(_HOTSPOT, hotspot.ssid, device, settings)
    _up("id", _HOTSPOT)


def withdraw() -> None:
    """NetworkManager then joins a known network by itself, if it hears one."""
    run("nmcli", "connection", "down", "id", _HOTSPOT)


def connect(profile: Profile) -> None:
    _up("uuid", profile.uuid)


def begin_trial(ssid: str, password: str, heard: Network | None, device: str) -> None:
    """Under a passing name, so that a mistyped password never replaces one that worked."""
    settings = {"wifi.hidden": "no" if heard else "yes"}
    if password:
        settings |= {"wifi-sec.key-mgmt": "sae" if heard and heard.only_wpa3 else "wpa-psk", "wifi-sec.psk": password}
    _add(_TRIAL, ssid, device, settings)
    _up("id", _TRIAL)


def keep_trial(ssid: str) -> None:
    name = f"tiddlycam-{hashlib.sha256(ssid.encode()).hexdigest()[:8]}"
    _delete(name)
    run("nmcli", "connection", "modify", "id", _TRIAL, "connection.id", name, "connection.autoconnect", "yes")


def drop_trial() -> None:
    _delete(_TRIAL)


def forget(profile: Profile) -> None:
    run("nmcli", "connection", "delete", "uuid", profile.uuid)


def _up(*profile: str) -> None:
    command = ("nmcli", "--wait", str(_CONNECT_SECONDS), "connection", "up", *profile)
    run(*command, seconds=_CONNECT_SECONDS + _EXIT_SECONDS)


def _add(name: str, ssid: str, device: str, settings: dict[str, str]) -> None:
    _delete(name)
    common = {"type": "wifi", "con-name": name, "ifname": device, "autoconnect": "no", "ssid": ssid}
    settings = common | {"wifi.powersave": "disable"} | settings  # a dozing radio misses phones' look-ups of its name
    run("nmcli", "connection", "add", *(word for pair in settings.items() for word in pair))


def _delete(name: str) -> None:
    with contextlib.suppress(Refusal):  # there may be none
        run("nmcli", "connection", "delete", "id", name)


def _table(fields: str, *command: str, columns: int | None = None) -> list[list[str]]:
    """Terse output parts its fields with colons, and puts a backslash before a colon or backslash in a value."""
    lines = run("nmcli", "--terse", "--fields", fields, *command).split("\n")
    rows = [[re.sub(r"\\(.)", r"\1", cell) for cell in re.findall(r"((?:\\.|[^:\\])*):", f"{line}:")] for line in lines]
    return [row for row in rows if len(row) == (columns or fields.count(",") + 1)]
