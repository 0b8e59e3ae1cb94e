"""What the hub's routes ask of a request: who sent it, and which event it is about."""

from __future__ import annotations

from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request
from fastapi.responses import Response

from tiddlycam.hub.club import Club
from tiddlycam.hub.event_record import EventRecord
from tiddlycam.hub.hub import Hub
from tiddlycam.web.address import is_loopback, reachable_host
from tiddlycam.web.site import TheSite

FOR_THE_CLUB = "That is for the club. Ask the organiser for the watchers' code."


async def _hub(request: Request) -> Hub:
    hub: Hub = request.app.state.hub
    return hub


async def _is_watcher(site: TheSite, request: Request) -> bool:
    return site.access.may_watch(request.headers)


TheHub = Annotated[Hub, Depends(_hub)]
IsWatcher = Annotated[bool, Depends(_is_watcher)]


async def watchers_only(is_watcher: IsWatcher) -> None:
    if not is_watcher:
        raise HTTPException(403, FOR_THE_CLUB)


async def organiser_only(site: TheSite, request: Request, response: Response) -> None:
    response.headers["cache-control"] = "no-store"
    if not site.access.may_change(request.headers):
        raise HTTPException(403, "Only the organiser can do that. Open the address that the hub printed, with its key.")


def shown_event(club: Club, event: int | None, is_watcher: bool) -> EventRecord:
    """Anybody may see the event that is on, and no other."""
    record = club.latest if event is None else club.events.get(event)
    if record is None:
        raise HTTPException(404, "There is no such event. It may have been deleted.")
    if not is_watcher and record is not club.latest:
        raise HTTPException(403, FOR_THE_CLUB)
    return record


def own_address(site: TheSite, request: Request) -> tuple[str, int]:
    """Where others can reach the hub. A request from another device shows an address that works."""
    host, port = request.scope["server"]
    return reachable_host(site.access.host) if is_loopback(host) else host, port


def download(text: str, name: str) -> Response:
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(text, media_type=f"text/{name.rpartition('.')[2]}", headers=headers)
