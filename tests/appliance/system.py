"""A Pi's tools, with a few networks in range."""

import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

from tests.appliance import stand_in
from tiddlycam.appliance import Hotspot, commands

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


def run_the_stand_ins_in_this_process(system, monkeypatch):
    """For tests that make hundreds of calls, each of which would start a Python."""

    def run(command, **_):
        with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as errors:
            code = stand_in.main(system.file, *command)
        return subprocess.CompletedProcess(command, code, out.getvalue(), errors.getvalue())

    monkeypatch.setattr(commands, "subprocess", SimpleNamespace(**vars(subprocess) | {"run": run}))
