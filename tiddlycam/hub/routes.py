"""The hub's pages and their API.

Anybody may watch the event that is on. The rest of the club takes the watchers' code, and each change the organiser's
key or a player's card.
"""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, Response
from pydantic import TypeAdapter

from tiddlycam.annotate.safe_text import file_stem
from tiddlycam.events.entrants import tidy
from tiddlycam.events.entrants_sheet import read_entrants
from tiddlycam.events.scores import Winner
from tiddlycam.hub import spreadsheets, view_types
from tiddlycam.hub.club import Club
from tiddlycam.hub.club_views import club_view, season_view
from tiddlycam.hub.dependencies import (
    IsWatcher,
    TheHub,
    download,
    organiser_only,
    own_address,
    shown_event,
    watchers_only,
)
from tiddlycam.hub.event_orders import fixture_of
from tiddlycam.hub.hub import Hub
from tiddlycam.hub.orders import OpenEvent, Order
from tiddlycam.hub.printed import event_page, season_page
from tiddlycam.hub.views import event_view, grid_view, history_view, rehearsal_view
from tiddlycam.model.errors import Refusal
from tiddlycam.web.address import url
from tiddlycam.web.bodies import Sent, body, whole_body
from tiddlycam.web.guard import POLICY
from tiddlycam.web.qr import qr_code
from tiddlycam.web.schema import gives_file
from tiddlycam.web.shell import shell
from tiddlycam.web.site import TheSite

STATIC = Path(__file__).parent / "static"
LARGEST_ORDER = 200_000  # bytes, which holds the longest list of entrants
_PRINTED_POLICY = POLICY.format(connect="'self'") + "; style-src 'unsafe-inline'"
_NEWS = TypeAdapter(view_types.EventNews)
_UNCHECKED = TypeAdapter(object)  # so that one table's faulty board cannot blank the others


@dataclass(frozen=True)
class ShownCard:
    card: str


@dataclass(frozen=True)
class Claim:
    card: str
    event: int
    fixture: int
    left: tuple[int, ...]
    score: str | None  # None takes back what their side said
    winner: Winner = None  # if given, the score may be either way round


pages = APIRouter(default_response_class=HTMLResponse)
public = APIRouter(prefix="/api/hub")
watchers = APIRouter(prefix="/api/hub", dependencies=[Depends(watchers_only)])
organiser = APIRouter(prefix="/api/hub", dependencies=[Depends(organiser_only)])


@pages.get("/", include_in_schema=False)  # it has these two from the table's routes
@pages.get("/strip", include_in_schema=False)
@pages.get("/new")
@pages.get("/standings")
@pages.get("/entrants")
@pages.get("/cards")
@pages.get("/links")
@pages.get("/club")
@pages.get("/season")
@pages.get("/screen")
@pages.get("/me")
def page() -> Response:
    return shell("/hub/main.js", "/static/style/pages.css", "/hub/hub.css")


@pages.get("/print/{part}")
def printed(hub: TheHub, is_watcher: IsWatcher, part: Literal["draw", "grid"], event: int | None = None) -> Response:
    with hub.writer.club() as club:
        try:
            text = event_page(club, shown_event(club, event, is_watcher), [part], to_print=True)
        except HTTPException as refusal:  # the pages' shell says why
            return HTMLResponse(page().body, refusal.status_code)
    return HTMLResponse(text, headers={"content-security-policy": _PRINTED_POLICY})


@pages.post("/api/matches/{match}/commands", include_in_schema=False)
def correct_a_copy(match: str) -> None:
    raise Refusal("This is the hub's copy. Correct the game on its own table, or change its score in the draw.")


@public.get("")
def about(hub: TheHub, site: TheSite, request: Request, is_watcher: IsWatcher) -> view_types.HubView:
    address, is_organiser = url(*own_address(site, request)), site.access.may_change(request.headers)
    return {
        "organiser": is_organiser,
        "watcher": is_watcher,
        "address": address,
        "code": qr_code(f"{address}me"),
        "notice": hub.writer.notice if is_organiser else None,
    }


@public.get("/event", response_model=view_types.EventNews, responses={204: {"description": "Nothing has changed"}})
def event(hub: TheHub, is_watcher: IsWatcher, event: int | None = None, after: int | None = None) -> Response:
    """Nothing, if the hub's head is still `after`."""
    with hub.writer.club() as club:
        if after == club.head:
            return Response(status_code=204)
        record = shown_event(club, event, is_watcher) if club.latest or event is not None else None
        if record is None:
            return Response(_NEWS.dump_json({"head": club.head, "event": None}), media_type="application/json")
        if is_watcher not in record.shown or record.shown[is_watcher][0] != club.head:
            view = event_view(club, record, is_public=not is_watcher)
            record.shown[is_watcher] = club.head, _NEWS.dump_json({"head": club.head, "event": view})
        return Response(record.shown[is_watcher][1], media_type="application/json")


@public.get("/grid")
def grid(hub: TheHub, is_watcher: IsWatcher, event: int | None = None) -> view_types.EventGrids:
    with hub.writer.club() as club:
        record = shown_event(club, event, is_watcher)
        return {"event": event_view(club, record, is_public=not is_watcher), "grids": grid_view(record)}


@public.get("/games/{fixture}")
def game(hub: TheHub, is_watcher: IsWatcher, fixture: int, event: int | None = None) -> view_types.FixtureHistory:
    with hub.writer.club() as club:
        record = shown_event(club, event, is_watcher)
        return history_view(record, fixture_of(record, fixture), is_public=not is_watcher)


@public.get("/boards", response_model=view_types.Boards)
def boards(hub: TheHub, is_watcher: IsWatcher) -> Response:
    """What a table plays outside the event is not for the public."""
    tables = hub.tables_client.tables if hub.tables_client and hub.tables_client.connection.connected else {}
    with hub.writer.club() as club:
        on = club.latest and club.latest.id
    shown: view_types.Boards = {
        "tables": {
            number: {
                "playing": table.presence.playing,
                "age": time.monotonic() - table.board_heard,
                "live": table.board,
            }
            for number, table in tables.items()
            if table.presence.online and (is_watcher or (table.presence.playing and table.presence.playing[0] == on))
        }
    }
    return Response(_UNCHECKED.dump_json(shown), media_type="application/json")


@public.get("/exports/{name}", **gives_file("text/csv", "text/html"))
def export(
    hub: TheHub,
    is_watcher: IsWatcher,
    name: Literal["results.csv", "standings.csv", "entrants.csv", "event.html"],
    event: int | None = None,
) -> Response:
    with hub.writer.club() as club:
        record = shown_event(club, event, is_watcher)
        match name:
            case "results.csv":
                text = spreadsheets.results_csv(record)
            case "standings.csv":
                text = spreadsheets.standings_csv(club, record)
            case "entrants.csv":
                text = spreadsheets.entrants_csv(record, is_public=not is_watcher)
            case "event.html":
                text = event_page(club, record, ["grid", "draw"])
    return download(text, f"{file_stem(record.title)}-{record.day}-{name}")


@public.post("/card")
def card_holder(
    hub: TheHub, shown: Annotated[ShownCard, body(ShownCard)], event: int | None = None
) -> view_types.CardHolder:
    """As they are numbered in the event, which may be under a spelling that has since been merged."""
    with hub.writer.club() as club:
        member = club.member(_holder(hub, club, shown.card))
        record = club.latest if event is None else club.events.get(event)
        return {"player": next((p for p in (record.entries if record else ()) if club.member(p) == member), member)}


@public.post("/claims")
def claim(hub: TheHub, said: Annotated[Claim, body(Claim)]) -> view_types.OrderOutcome:
    with hub.writer.club() as club:
        hub.writer.claim(_holder(hub, club, said.card), said.event, said.fixture, said.left, said.score, said.winner)
    return {"head": hub.writer.head, "event": said.event}


@watchers.get("/club")
def members(hub: TheHub) -> view_types.ClubView:
    with hub.writer.club() as club:
        return club_view(club)


@watchers.get("/season")
def season(hub: TheHub, season: str | None = None) -> view_types.SeasonView:
    with hub.writer.club() as club:
        return season_view(club, _season(club, season))


@watchers.get("/club/exports/{name}", **gives_file("text/csv", "text/html"))
def club_export(
    hub: TheHub,
    name: Literal["results.csv", "ratings.csv", "season.csv", "form.csv", "season.html"],
    season: str | None = None,
) -> Response:
    """The first two are of every season."""
    with hub.writer.club() as club:
        if name in ("results.csv", "ratings.csv"):
            write = spreadsheets.club_results_csv if name == "results.csv" else spreadsheets.ratings_csv
            return download(write(club), f"club-{name}")
        view = season_view(club, _season(club, season))
    writers = {"season.csv": spreadsheets.season_csv, "form.csv": spreadsheets.form_csv, "season.html": season_page}
    return download(writers[name](view), f"{file_stem(view['name'])}-{name}")


@organiser.post("/orders")
def order(hub: TheHub, sent: Annotated[Sent[Order], whole_body(Order, LARGEST_ORDER)]) -> view_types.OrderOutcome:
    given, seen = sent.value, sent.seen
    if isinstance(given, OpenEvent):
        given = _with_listed_handicaps(hub, given, sent)
    event = hub.writer.obey(given, hub.tables_client.playing if hub.tables_client else (), seen)
    return {"head": hub.writer.head, "event": event}


@organiser.post("/rehearsals")
def rehearse(
    hub: TheHub, sent: Annotated[Sent[OpenEvent], whole_body(OpenEvent, LARGEST_ORDER)]
) -> view_types.Rehearsal:
    """The event that `open-event` would make, and how its entrants were read."""
    given = _with_listed_handicaps(hub, sent.value, sent)
    with hub.writer.club() as club:
        return rehearsal_view(club, hub.writer.rehearse(given), read_entrants(given.entrants))


@organiser.get("/cards")
def cards(
    hub: TheHub, site: TheSite, request: Request, event: int | None = None, player: int | None = None
) -> view_types.PlayerCards:
    home = url(*own_address(site, request))
    with hub.writer.club() as club:
        entrants = shown_event(club, event, is_watcher=True).event.entrants
        codes = {each: hub.credentials.card(club.cards[each]) for each in entrants if player in (None, each)}
    watching = site.access.keys.watchers_code if site.access.keys else None
    return {
        "address": f"{home}me",
        "cards": [
            {"name": entrants[each].name, "card": code, "code": qr_code(f"{home}me#card={code}")}
            for each, code in codes.items()
        ],
        "watchers": {"name": "The season", "card": watching, "code": qr_code(f"{home}season#key={watching}")}
        if watching
        else None,
    }


def _with_listed_handicaps(hub: Hub, order: OpenEvent, sent: Sent[Order]) -> OpenEvent:
    """Handicaps in the list are played with, unless the plan says otherwise."""
    if sent.has("plan", "handicaps"):
        return order
    with hub.writer.club():
        are_listed = any(each.handicap for each in read_entrants(order.entrants).entrants)
    return replace(order, plan=replace(order.plan, handicaps=are_listed))


def _season(club: Club, typed: str | None) -> str:
    """By default, that of the event that is on."""
    usual = club.latest or next(reversed(club.by_day), None)
    name = club.season_called(tidy(typed)) if typed else usual.season if usual else ""
    if not any(record.season == name for record in club.events.values()):
        raise HTTPException(404, "There is no such season. One begins with its first event.")
    return name


def _holder(hub: Hub, club: Club, card: str) -> int:
    player = hub.credentials.card_holder(card, club.cards)
    if player is None:
        raise HTTPException(403, "That is nobody's code. Scan your own card, which the organiser has.")
    return player
