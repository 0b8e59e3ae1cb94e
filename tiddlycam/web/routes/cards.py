"""The table's cards, and replacing the keys on them. Only a key holder may do either."""

from __future__ import annotations

import socket
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Request
from segno.helpers import make_wifi_data

from tiddlycam.web.address import is_loopback, reachable_host, url
from tiddlycam.web.bodies import body
from tiddlycam.web.key import Keys, replace_keys
from tiddlycam.web.qr import qr_code
from tiddlycam.web.site import Site, TheSite, TheTable, key_holder

router = APIRouter(prefix="/api", dependencies=[Depends(key_holder)])


@dataclass(frozen=True)
class WayIn:
    """One way in. `code` is a picture of the QR code, which leads to `address` with `key`."""

    address: str
    key: str
    code: str


@dataclass(frozen=True)
class HotspotCard:
    ssid: str
    password: str
    address: str
    code: str  # joins the network


@dataclass(frozen=True)
class Card(WayIn):
    name: str
    watcher: WayIn
    by_number: WayIn | None  # a Pi's present IP address, since older Android cannot look up its name
    hotspot: HotspotCard | None


@dataclass(frozen=True)
class Replacement:
    replace: Literal["both", "watchers-code"]


@router.get("/card")
def card(site: TheSite, request: Request) -> Card:
    keys, pi, port = keys_of(site), site.appliance, site.access.secure_port
    by_number = address_for_phones(site, request)
    address = url(f"{pi.name}.local", port) if pi else by_number
    hotspot = None
    if pi:
        wifi = qr_code(make_wifi_data(pi.hotspot.ssid, pi.hotspot.password, "WPA"))
        hotspot = HotspotCard(pi.hotspot.ssid, pi.hotspot.password, url(pi.hotspot_host, port), wifi)
    return Card(
        **vars(way_in(address, keys.key)),
        name=pi.name if pi else socket.gethostname().partition(".")[0],
        watcher=way_in(address, keys.watchers_code),
        by_number=way_in(by_number, keys.key) if pi else None,
        hotspot=hotspot,
    )


@router.post("/keys")
async def new_keys(site: TheSite, _: TheTable, order: Annotated[Replacement, body(Replacement)]) -> Keys:
    """Whoever holds an old one is shut out at once."""
    keys_of(site)
    site.access.keys = replace_keys(site.library.root, watchers_only=order.replace == "watchers-code")
    return site.access.keys


def keys_of(site: Site) -> Keys:
    if site.access.keys is None:
        raise HTTPException(404, "These pages are served to this computer alone, so there is no card.")
    return site.access.keys


def address_for_phones(site: Site, request: Request) -> str:
    """A request from another device arrives at an address that is known to work."""
    host = (request.scope.get("server") or ("localhost",))[0].removeprefix("::ffff:")
    unfit = is_loopback(host) or host.startswith("fe80:")
    return url(reachable_host(site.access.host) if unfit else host, site.access.secure_port)


def way_in(address: str, key: str) -> WayIn:
    return WayIn(address, key, qr_code(f"{address}#key={key}"))
