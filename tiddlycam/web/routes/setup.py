"""How far a table is from being ready, and the report that is saved when it will not be."""

from __future__ import annotations

import asyncio
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from starlette.concurrency import run_in_threadpool

from tiddlycam.announce.table_words import count_questions, order_text, set_text
from tiddlycam.model.corners import order_of_play
from tiddlycam.model.lens import Point
from tiddlycam.model.table import Table, counts_of
from tiddlycam.model.wink_set import Size
from tiddlycam.record.formats import setup_report
from tiddlycam.rules import Colour
from tiddlycam.session.corners import seen_elsewhere, snap
from tiddlycam.session.status import Phase, Status
from tiddlycam.web.bodies import body
from tiddlycam.web.schema import gives_file
from tiddlycam.web.site import TheSite, TheTable

_reporting = asyncio.Lock()  # a sample holds hundreds of megabytes

router = APIRouter(prefix="/api")


@dataclass(frozen=True)
class WinksView:
    text: str
    counts: dict[Colour, tuple[int, int]]  # large and small
    sizes: list[Size]
    seen: dict[Colour, int]
    in_corners: bool
    questions: list[str]
    order: str | None


@dataclass(frozen=True)
class SetUpView:
    camera: bool
    searching: bool
    search_failed: str | None
    lost: str | None
    by_hand: bool
    winks: WinksView | None


@dataclass(frozen=True)
class Pointed:
    point_px: Point


@dataclass(frozen=True)
class Snap:
    corner_px: Point | None


@dataclass(frozen=True)
class CornersSeen:
    corners_px: list[Point] | None = None
    astray_mm: float = 0.0  # of the furthest from where it was put


@router.get("/live/set-up")
def set_up(table: TheTable) -> SetUpView:
    status = table.live.status
    return SetUpView(
        camera=not status.blind,
        searching=status.searching,
        search_failed=status.search_failed,
        lost=status.lost,
        by_hand=bool(status.table and status.table.layout.by_hand),
        winks=_winks_view(status, status.table) if status.table else None,
    )


@router.get("/live/corners")
def corners(table: TheTable) -> CornersSeen:
    """Where the camera sees the mat's corners, if a person has put them somewhere else."""
    known, view = table.live.status.table, table.live.view()
    seen = seen_elsewhere(view, known.layout) if view and known and known.layout.by_hand else None
    return CornersSeen(*seen) if seen else CornersSeen()


@router.post("/live/snap")
def snap_corner(table: TheTable, pointed: Annotated[Pointed, body(Pointed)]) -> Snap:
    """The corner of the mat that is within a thumb's reach of `point_px`. Nothing is changed."""
    point, view = pointed.point_px, table.live.view()
    return Snap(snap(view, [point])[0] if view else None)


@router.post("/setup-report", **gives_file("application/zip"))
async def save_report(site: TheSite) -> Response:
    if site.save_setup_report is None:
        raise HTTPException(404, "No camera is in use here, so there is nothing to report on.")
    if _reporting.locked():
        raise HTTPException(429, "A report is being made already. Try again in a moment.")
    async with _reporting:
        return await run_in_threadpool(_download, site.save_setup_report)


def _download(save: Callable[[Path], None]) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tiddlycam-report.zip")
        save(path)
        saved, _ = setup_report.load(path)
        headers = {"content-disposition": f'attachment; filename="{path.name}"', "frames": str(len(saved.clip))}
        return Response(path.read_bytes(), media_type="application/zip", headers=headers)


def _winks_view(status: Status, table: Table) -> WinksView:
    colours = {colour.initial: colour for colour in Colour}
    seen = [(colours[name[0]], mm) for name, mm in status.places.items()]
    order = order_of_play(seen, table.layout.mat)
    in_corners = order is not None
    if status.phase is not Phase.LOOKING and status.set_out:
        order = tuple(status.set_out)  # the referee's own
    return WinksView(
        text=set_text(table.winks),
        counts=dict(counts_of(table.winks)),
        sizes=list(table.winks.sizes),
        seen=Counter(colour for colour, _ in seen),
        in_corners=in_corners,
        questions=list(count_questions(table)),
        order=order_text(order) if order else None,
    )
