"""A Pi's tools, with a few networks in range."""

import json
import sys
from pathlib import Path

from tiddlycam.appliance import Hotspot

HOTSPOT = Hotspot("table-1", "squidger22")
ODD = "-Dog: & \\Duck; $(id) é"
AIR = [
    {"SSID": "Pub", "SIGNAL": 40, "SECURITY": "WPA2", "psk": "last orders"},
    {"SSID": "Pub", "SIGNAL": 70, "SECURITY": "WPA2", "psk": "last orders"},
    {"SSID": ODD, "SIGNAL": 90, "SECURITY": "WPA3", "psk": "--ask 'me' \"x\""},
    {"SSID": "Cafe", "SIGNAL": 30, "SECURITY": "", "psk": None},
    {"SSID": "College", "SIGNAL": 20, "SECURITY": "WPA2 802.1X", "psk": None},
    {"SSID": "", "SIGNAL": 99, "SECURITY": "WPA2", "psk": None},
]
ADDRESS = "192.168.1.20"
KNOWN = {"Pub": {"ssid": "Pub", "wifi-sec.psk": "last orders"}}


class System:
    def __init__(self, file):
        self.file = file

    def __getitem__(self, key):
        return json.loads(self.file.read_text())[key]

    def set(self, **changes):
        self.file.write_text(json.dumps(json.loads(self.file.read_text()) | changes))

    @property
    def profile(self):
        state = json.loads(self.file.read_text())
        return state["profiles"].get(state["active"], {})


def stand_in_for_the_tools(folder, monkeypatch):
    """PATH then holds nothing but stand-ins, so the test cannot reach the real tools."""
    system = System(folder / "state.json")
    system.file.write_text("{}")
    system.set(profiles={}, active=None, air=AIR, address=ADDRESS, guests=False)
    system.set(calls=[], ntp=True, synchronised=False, time=None)
    script = Path(__file__).with_name("stand_in.py")
    for name in ("nmcli", "iw", "timedatectl", "systemctl"):
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{script}" "{system.file}" {name} "$@"\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    return system
