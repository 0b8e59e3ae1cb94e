"""Puts the routes together."""

from __future__ import annotations

import mimetypes
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from tiddlycam.announce.announcer import Announcer
from tiddlycam.announce.voice import Voice
from tiddlycam.appliance import Appliance
from tiddlycam.capture.switch import CameraSwitch
from tiddlycam.model.errors import Conflict, DiskFull, Refusal
from tiddlycam.model.photograph import CloseUpReader
from tiddlycam.record.atomic_write import cause
from tiddlycam.record.library.catalogue import catalogue
from tiddlycam.record.library.matches import Library
from tiddlycam.session.status import Live
from tiddlycam.web.access import Access
from tiddlycam.web.bodies import complaint
from tiddlycam.web.guard import Guard, refusal
from tiddlycam.web.jobs import Jobs
from tiddlycam.web.key import lasting_keys
from tiddlycam.web.routes import appliance as appliance_routes
from tiddlycam.web.routes import (
    backup,
    camera,
    cards,
    count,
    exports,
    jobs,
    matches,
    pages,
    people,
    setup,
    speaker,
    start,
    umpire,
    uploads,
)
from tiddlycam.web.routes import live as live_routes
from tiddlycam.web.schema import SCHEMA_PATH, publish
from tiddlycam.web.site import ServedTable, Site, UploadScorer
from tiddlycam.web.videos import Videos

ROUTERS = [
    each.router
    for each in (
        pages,
        live_routes,
        matches,
        people,
        backup,
        exports,
        uploads,
        jobs,
        camera,
        cards,
        start,
        appliance_routes,
        speaker,
        setup,
        umpire,
        count,
    )
]


def create_app(
    library: Library,
    live: Live | None = None,
    announcer: Announcer | None = None,
    appliance: Appliance | None = None,
    score_upload: UploadScorer | None = None,
    *,
    keyless: bool = False,
    voice: Voice | None = None,
    save_setup_report: Callable[[Path], None] | None = None,
    read_close_up: CloseUpReader | None = None,
    switch: CameraSwitch | None = None,
) -> FastAPI:
    """`keyless` is for a server on loopback: its own pages may change things, and it answers to no other name."""
    # Windows takes these from its registry, where other programs often set them wrong.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    access = Access(None if keyless else lasting_keys(library.root))
    table = ServedTable.of(live, announcer, switch) if live else None
    app = FastAPI(
        openapi_url=SCHEMA_PATH,
        docs_url=None,  # these two pages load their scripts from the internet
        redoc_url=None,
        lifespan=_warmed,
        dependencies=[Depends(appliance_routes.note_visit)],
    )
    publish(app, ROUTERS)
    app.state.site = Site(
        library, access, Jobs(), Videos(library), table, appliance, score_upload, voice, save_setup_report
    )
    app.state.umpire = read_close_up and umpire.PocketUmpire(read_close_up)
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=pages.STATIC))
    for fault in (Refusal, HTTPException, RequestValidationError, OSError):
        app.add_exception_handler(fault, _explain)
    app.add_middleware(Guard, access=access, is_public=pages.is_public)
    return app


@asynccontextmanager
async def _warmed(app: FastAPI) -> AsyncIterator[None]:
    """After an upgrade every score card is worked out again, which had better begin before anybody asks."""

    def list_matches() -> None:
        with suppress(Refusal):
            catalogue(app.state.site.library)

    threading.Thread(target=list_matches, name="catalogue", daemon=True).start()
    yield


async def _explain(_: Request, fault: Exception) -> Response:
    match fault:
        case HTTPException():
            return refusal(fault.status_code, fault.detail)
        case RequestValidationError():
            return refusal(400, complaint(fault.errors()[0]))
        case OSError():
            return refusal(507, f"A file cannot be read or saved: {cause(fault)}.")
        case DiskFull():
            return refusal(507, str(fault))
    return refusal(409 if isinstance(fault, Conflict) else 400, str(fault))
