"""The pages. They share one shell, and their script picks by the address."""

from __future__ import annotations

import gzip
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import pymupdf_fonts
from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.routing import APIRoute

from tiddlycam import __version__
from tiddlycam.record.library.roster import home_of
from tiddlycam.web.address import is_loopback
from tiddlycam.web.guard import POLICY
from tiddlycam.web.routes.uploads import room_for_upload
from tiddlycam.web.schema import SCHEMA_PATH, gives_file
from tiddlycam.web.shell import shell
from tiddlycam.web.site import TheSite

STATIC = Path(__file__).parent.parent / "static"

_STYLES = ("scoreboard", "review", "count", "family", "strip", "pages", "table", "magnifier", "joining")
_PUBLIC = ("/api/live", "/api/live/events", SCHEMA_PATH)

router = APIRouter(default_response_class=HTMLResponse)  # everything in it is public


@router.get("/")
@router.get("/matches")
@router.get("/matches/{match}")
@router.get("/players")
@router.get("/backup")
@router.get("/setup")
@router.get("/umpire")
@router.get("/card")
@router.get("/camera")
@router.get("/film")
@router.get("/start")
@router.get("/strip")
@router.get("/how-to-play")
def page() -> Response:
    return shell("/static/main.js", *(f"/static/style/{each}.css" for each in _STYLES))


@router.get("/tables")
def tables_page() -> Response:
    """The only page that may fetch from other hosts."""
    response = page()
    response.headers["content-security-policy"] = POLICY.format(connect="'self' http: https:")
    return response


@router.get("/fonts/{weight}.ttf", **gives_file("font/ttf"))
def font(weight: Literal["regular", "bold"]) -> Response:
    headers = {"content-encoding": "gzip", "cache-control": "max-age=31536000"}
    return Response(_packed_font("figbo" if weight == "bold" else "figo"), media_type="font/ttf", headers=headers)


@dataclass(frozen=True)
class SiteView:
    version: str
    in_play: str | None  # the id of the match
    key_fits: bool  # the header holds the key or the watcher's code; one may be able to watch without
    may_watch: bool
    may_change: bool
    appliance: bool
    largest_upload: int  # bytes
    secure_port: int
    in_hub: bool
    demo: bool


@router.get("/api/site", response_class=JSONResponse)
def about(site: TheSite, request: Request, response: Response, cookie: bool = False) -> SiteView:
    """With `cookie`, a browser that may watch is given one, for the requests to which it cannot add a header."""
    access = site.access
    may_watch, secure = access.may_watch(request.headers), request.url.scheme == "https"
    private = secure or is_loopback(request.url.hostname or "")
    value = access.cookie_for(request.headers)
    if cookie and private and value:
        response.set_cookie(access.cookie_name, value, secure=secure, httponly=True, samesite="strict")
    return SiteView(
        version=__version__,
        in_play=site.table.live.status.match if site.table else None,
        key_fits=value is not None,
        may_watch=may_watch,
        may_change=access.may_change(request.headers),
        appliance=site.appliance is not None,
        largest_upload=room_for_upload(site.library) if may_watch else 0,
        secure_port=access.secure_port,
        in_hub=home_of(site.library.root) != site.library.root,
        demo=site.is_demo,
    )


def is_public(path: str) -> bool:
    """What a visitor with no key may read: the pages' empty shell and scripts, and the score."""
    ours = (route.path_regex.match(path) for route in router.routes if isinstance(route, APIRoute))
    return path in _PUBLIC or path.startswith("/static/") or any(ours)


@cache
def _packed_font(name: str) -> bytes:
    return gzip.compress(pymupdf_fonts.myfont(name), 6)
