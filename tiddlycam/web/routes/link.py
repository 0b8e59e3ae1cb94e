"""Joining this table to an event at a hub."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, FastAPI, Request

from tiddlycam.link.differences import Difference
from tiddlycam.link.messages import Booking
from tiddlycam.link.table import TableLink
from tiddlycam.session.status import Status
from tiddlycam.web.bodies import body
from tiddlycam.web.site import Site
from tiddlycam.web.views.scoreboard import scoreboard_view


@dataclass(frozen=True)
class JoinEvent:
    code: str


@dataclass(frozen=True)
class LeaveEvent:
    pass


@dataclass(frozen=True)
class TakeUpGame:
    pass


@dataclass(frozen=True)
class TakeHubsScore:
    match: str
    score: str | None  # as the page showed it


@dataclass(frozen=True)
class DrawnGame:
    round: int
    players: str


@dataclass(frozen=True)
class LinkView:
    table: int
    title: str
    in_touch: bool
    trouble: str | None
    unsent: int
    playing: DrawnGame | None
    waiting: DrawnGame | None
    in_play: bool
    differences: list[Difference]


@dataclass(frozen=True)
class LinkAnswer:
    link: LinkView | None


LinkOrder = JoinEvent | LeaveEvent | TakeUpGame | TakeHubsScore

router = APIRouter(prefix="/api/link")


@contextmanager
def linked(app: FastAPI, code: str | None = None) -> Iterator[FastAPI]:
    """Lets the app's table take part in an event: the one that it was in, or the one that `code` joins."""
    site: Site = app.state.site
    assert site.table
    live = site.table.live

    def board(status: Status) -> bytes:
        return json.dumps({"now": live.now(), "board": scoreboard_view(status, ())}, separators=(",", ":")).encode()

    with closing(TableLink(live, site.library, board)) as link:
        if code:
            link.join(code)
        app.state.link = link
        app.include_router(router)
        app.state.routers.append(router)
        yield app


@router.get("")
def state(request: Request) -> LinkAnswer:
    if (now := request.app.state.link.state) is None:
        return LinkAnswer(None)
    return LinkAnswer(LinkView(**vars(now) | {"playing": _game(now.playing), "waiting": _game(now.waiting)}))


@router.post("")
def order(request: Request, given: Annotated[LinkOrder, body(LinkOrder)]) -> LinkAnswer:
    link: TableLink = request.app.state.link
    match given:
        case JoinEvent(code):
            link.join(code)
        case LeaveEvent():
            link.leave()
        case TakeUpGame():
            link.take_up()
        case TakeHubsScore(match, score):
            link.take_hubs_score(match, score)
    return state(request)


def _game(booking: Booking | None) -> DrawnGame | None:
    return DrawnGame(booking.round, str(booking)) if booking else None
