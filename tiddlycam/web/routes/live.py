"""The table in play."""

from __future__ import annotations

from dataclasses import dataclass

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse, Response, StreamingResponse

from tiddlycam.model.advice import Advice
from tiddlycam.record.formats.report import MatchReport, match_report
from tiddlycam.web.access import is_neighbour
from tiddlycam.web.feed import MOST_SCREENS
from tiddlycam.web.schema import gives_file
from tiddlycam.web.site import TheSite, TheTable
from tiddlycam.web.views.scoreboard import LiveView

router = APIRouter(prefix="/api")


@dataclass(frozen=True)
class AdviceList:
    advice: list[Advice]


@router.get("/report", response_model=MatchReport)
def report(table: TheTable) -> Response:
    """The `score --json` document for the match so far."""
    return JSONResponse(match_report(table.live.status.record))


@router.get("/live", response_model=LiveView)
async def scoreboard(site: TheSite, table: TheTable, request: Request) -> Response:
    """With no key, the score alone. A page served by another table may read that."""
    origin = request.headers.get("origin", "")
    headers = {"vary": "Origin", **({"access-control-allow-origin": origin} if is_neighbour(origin) else {})}
    board = table.feed.board(whole=site.access.may_watch(request.headers))
    return Response(f'{{"now":{table.live.now():.3f},"board":{board}}}', media_type="application/json", headers=headers)


@router.get("/live/events", **gives_file("text/event-stream"))
async def events(site: TheSite, table: TheTable, request: Request) -> Response:
    """`board` at once and on each change, and `now` before it and every 3 s."""

    def may_watch() -> bool:
        return site.access.may_watch(request.headers)

    if table.feed.is_full(for_visitors=not may_watch()):
        raise HTTPException(429, f"Too many screens are already watching this table: it takes {MOST_SCREENS}.")
    stream = table.feed.events(may_watch)
    return StreamingResponse(stream, media_type="text/event-stream", headers={"x-accel-buffering": "no"})


@router.get("/live/view", **gives_file("image/jpeg"))
async def view(table: TheTable) -> Response:
    if (seen := await table.viewfinder.view.get()) is None:
        raise HTTPException(503, "The camera has no picture at the moment.")
    headers = {"full-size": "{}x{}".format(*seen.size), "cache-control": "no-store"}
    return Response(seen.jpeg, media_type="image/jpeg", headers=headers)


@router.get("/live/advice")
async def advice(table: TheTable) -> AdviceList:
    return AdviceList(await table.viewfinder.advice.get())
