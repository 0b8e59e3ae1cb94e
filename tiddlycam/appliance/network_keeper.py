"""Keeps the table reachable: on a network that lets phones through if there is one, else on its own hotspot.

Being connected proves nothing. Guest Wi-Fi often keeps its clients apart, or holds them at a sign-in page, so a
network counts as working only once a phone's request has arrived over it.
"""

from __future__ import annotations

import contextlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from tiddlycam.appliance import wifi, wifi_memory
from tiddlycam.appliance.wifi import Hotspot, Network, Profile, Radio
from tiddlycam.appliance.wifi_memory import WifiMemory
from tiddlycam.model.errors import Refusal

GRACE_SECONDS = 45.0  # for NetworkManager to find a known network
EMPTY_SECONDS = 300.0  # of a hotspot with nobody on it, before looking again: routers start slowly after a power cut
TRIAL_SECONDS = 180.0  # for a phone to follow onto a network that it asked for
UNVISITED_SECONDS = 600.0  # for a phone to get through on a network that NetworkManager joined by itself


class NoPhoneGotThrough(Refusal):
    """The Pi joined a network that a phone asked for, and has left it because no phone got through."""


@dataclass
class _NetworkSpell:
    """One spell on one network."""

    profile: Profile
    ssid: str
    asked: bool  # for by a phone
    came_from: Profile | None = None
    since: float | None = None  # the first check
    waiting: bool = True  # for a phone


class NetworkKeeper:
    """Driven from one thread, but for `listen`. The radio does one thing at a time, so no two changes overlap."""

    def __init__(self, hotspot: Hotspot, memory_file: Path) -> None:
        self.known: list[str] = []
        self.on_hotspot = False
        self._hotspot = hotspot
        self._memory_file = memory_file
        self._memory = wifi_memory.load(memory_file)
        self._stay: _NetworkSpell | None = None
        self._doubted: set[str] = set()  # left once for want of a phone, which is enough for one evening
        self._hotspot_chosen = False
        self._lost_since: float | None = None
        self._empty_since: float | None = None

    @property
    def heard(self) -> list[Network]:
        if stay := self._stay:  # which may be newer than the scan
            return [each._replace(joined=each.ssid == stay.ssid) for each in self._memory.heard]
        return [each._replace(joined=each.joined and not self.on_hotspot) for each in self._memory.heard]

    @property
    def testing(self) -> str | None:
        """The network that has been joined as asked, until a phone gets through."""
        stay = self._stay
        return stay.ssid if stay and stay.asked and stay.waiting else None

    def listen(self) -> None:
        """A radio that is a hotspot cannot scan, so what it heard before then stands."""
        self.known = sorted({wifi.ssid_of(profile) for profile in wifi.profiles()})
        if not wifi.radio().offering and (heard := [each for each in wifi.scan() if each.ssid != self._hotspot.ssid]):
            self._remember(replace(self._memory, heard=tuple(heard)))

    def check(self, now: float, visited: Collection[str] = ()) -> None:
        """`visited` holds those of the Pi's own addresses at which requests have arrived since the last check."""
        radio = wifi.radio()
        self.on_hotspot = radio.offering
        if radio.state == "unavailable":
            raise Refusal("Wi-Fi is switched off; ask whoever set up the table to reinstall with a Wi-Fi country.")
        if radio.joined:
            self._lost_since = self._empty_since = None
            self._await_a_phone(radio, now, visited)
            return
        self._stay = None
        if radio.offering:
            self._lost_since = None
            if self._empty_since is None or wifi.has_guests(radio.device):
                self._empty_since = now
            elif now - self._empty_since >= EMPTY_SECONDS and self._worth_looking():
                wifi.withdraw()
        else:
            self._empty_since = None
            self._lost_since = now if self._lost_since is None else self._lost_since
            grace = GRACE_SECONDS * (2 if radio.state.startswith("connecting") else 1)
            if now - self._lost_since >= grace or not wifi.profiles():
                self._offer(radio.device)

    def join(self, ssid: str, password: str) -> None:
        """With no password, a known network is joined as it was saved. If it fails, goes back to where it was."""
        before = wifi.radio()
        came_from = before.profile if before.joined and not before.on_trial else None
        heard = next((each for each in self._memory.heard if each.ssid == ssid), None)
        self._stay = None
        try:
            if not password and (saved := self._saved_as(ssid)):
                wifi.connect(saved[0])
            else:
                wifi.begin_trial(ssid, password, heard, before.device)
        except Refusal as refusal:
            self._go_back(came_from, before.device)
            raise Refusal(f"Could not join {ssid}: {_why_not(str(refusal), heard)}.") from refusal
        self._stay = _NetworkSpell(wifi.radio().profile, ssid, asked=True, came_from=came_from)
        self.on_hotspot = self._hotspot_chosen = False

    def use_hotspot(self) -> None:
        """Until a phone asks for a network, or the next start."""
        self._hotspot_chosen = True
        if not (radio := wifi.radio()).offering:
            self._offer(radio.device)

    def forget(self, ssid: str) -> None:
        radio = wifi.radio()
        leaving = radio.joined and wifi.ssid_of(radio.profile) == ssid
        for profile in self._saved_as(ssid):
            wifi.forget(profile)
        self.known = [each for each in self.known if each != ssid]
        self._remember(replace(self._memory, proven=self._memory.proven - {ssid}))
        if leaving:
            self._offer(radio.device)

    def _await_a_phone(self, radio: Radio, now: float, visited: Collection[str]) -> None:
        if self._stay is None or self._stay.profile.uuid != radio.profile.uuid:
            self._stay = _NetworkSpell(radio.profile, wifi.ssid_of(radio.profile), asked=radio.on_trial)
        stay, proven = self._stay, self._memory.proven
        stay.since = now if stay.since is None else stay.since
        unproven = stay.waiting or stay.ssid not in proven
        if unproven and visited and not wifi.addresses(radio.device).isdisjoint(visited):
            if radio.on_trial:
                wifi.keep_trial(stay.ssid)
                self.known = sorted({*self.known, stay.ssid})
            self._remember(replace(self._memory, proven=proven | {stay.ssid}))
            stay.waiting = False
        elif stay.waiting and now - stay.since >= (TRIAL_SECONDS if stay.asked else UNVISITED_SECONDS):
            stay.waiting = False
            self._remember(replace(self._memory, proven=proven - {stay.ssid}))
            if stay.asked:
                self._go_back(None if stay.came_from == stay.profile else stay.came_from, radio.device)
                raise NoPhoneGotThrough(
                    f"No phone got through on {stay.ssid}, so the table has left it. "
                    "It may keep its guests apart, or have a sign-in page; the hotspot will do instead."
                )
            # A network that worked last time is only doubted, so that a table left idle stays where it is looked for.
            if stay.ssid not in proven | self._doubted:
                self._offer(radio.device)
            self._doubted.add(stay.ssid)

    def _worth_looking(self) -> bool:
        return not self._hotspot_chosen and (not self._memory.heard or bool(wifi.profiles()))

    def _go_back(self, profile: Profile | None, device: str) -> None:
        """To where the phone that asked can find us."""
        self._stay = None
        wifi.drop_trial()
        if profile:
            with contextlib.suppress(Refusal):
                wifi.connect(profile)
                return
        self._offer(device)

    def _offer(self, device: str) -> None:
        with contextlib.suppress(Refusal):
            self.listen()
        self._stay = self._empty_since = None
        wifi.drop_trial()
        wifi.offer(self._hotspot, device)
        self.on_hotspot = True

    def _saved_as(self, ssid: str) -> list[Profile]:
        return [profile for profile in wifi.profiles() if wifi.ssid_of(profile) == ssid]

    def _remember(self, memory: WifiMemory) -> None:
        if memory != self._memory:
            self._memory = memory
            wifi_memory.save(memory, self._memory_file)


def _why_not(said: str, heard: Network | None) -> str:
    """From nmcli's words. It asks for secrets again after any failed handshake, whatever the cause."""
    if heard and heard.only_wpa3:
        return "it takes only WPA3, which a Pi's radio often cannot do, so the password may well be right"
    if "IP configuration" in said:
        return "it let the table in, but gave it no address"
    if "Secrets were required" in said:
        return "check its password" if heard else "check its password, and that it allows WPA2"
    return "it did not answer; check its name, and that it is in range"
