"""How tables join the hub, the organiser's list of their codes, and retiring every code."""

from __future__ import annotations

from dataclasses import dataclass
from ipaddress import IPv4Address
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request

from tiddlycam.hub.dependencies import TheHub, own_address
from tiddlycam.hub.routes import organiser
from tiddlycam.link.code import JoinCode
from tiddlycam.link.messages import Joining, Login
from tiddlycam.web.bodies import body
from tiddlycam.web.key import Keys, replace_keys
from tiddlycam.web.site import TheSite

router = APIRouter(prefix="/api/hub")


@dataclass(frozen=True)
class TableCode:
    table: int
    code: str
    online: bool | None  # None if it has not joined


@dataclass(frozen=True)
class Links:
    trouble: str | None
    tables: list[TableCode]


@router.post("/join")
def join(hub: TheHub, asked: Annotated[Joining, body(Joining)]) -> Login:
    table = hub.credentials.table_with(JoinCode.read(asked.code).secret)
    if table is None:
        raise HTTPException(403, "The hub does not know that code. Take a new one from its Tables page.")
    if hub.tables_client is None:
        raise HTTPException(503, f"The hub has no broker. {hub.link_trouble}")
    return hub.tables_client.login(table, asked.device, again=asked.again)


@router.get("/links", dependencies=organiser.dependencies)
def links(hub: TheHub, site: TheSite, request: Request) -> Links:
    if hub.tables_client is None:
        return Links(hub.link_trouble, [])
    host, port = own_address(site, request)
    try:
        address = IPv4Address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        return Links("To link tables, ask whoever started the hub to give it an IPv4 address.", [])
    online = {number: table.presence.online for number, table in hub.tables_client.tables.items()}
    with hub.writer.club() as club:
        record = club.latest
        most = max([1, *online, *((*record.plan.cameras, *(table for _, table in record.seatings)) if record else ())])
    codes = {table: JoinCode(address, port, hub.credentials.secret(table)) for table in range(1, most + 1)}
    return Links(hub.link_trouble, [TableCode(table, str(code), online.get(table)) for table, code in codes.items()])


@router.post("/keys", dependencies=organiser.dependencies)
def new_keys(hub: TheHub, site: TheSite) -> Keys:
    """Retires the organiser's key, the watchers' code, every player's card and every table's code."""
    keys = replace_keys(hub.library.root)
    site.access.keys = site.access.keys and keys
    hub.link(keys.key)
    return keys
