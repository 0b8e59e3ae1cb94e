"""Downloads. Those with video in them take minutes and gigabytes, so they are jobs, and need the key."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, Response
from starlette.types import Receive, Scope, Send

from tiddlycam.annotate.exports import FORMS, export, export_day, file_name
from tiddlycam.record.formats import match_file
from tiddlycam.web.bodies import body
from tiddlycam.web.jobs import Job, Progress
from tiddlycam.web.routes.jobs import JobView, job_view
from tiddlycam.web.schema import gives_file
from tiddlycam.web.scratch import Scratch
from tiddlycam.web.site import Site, TheSite

_AT_ONCE = [suffix for suffix in FORMS if suffix != ".mp4"]  # the forms that need no job
_SHEET_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

router = APIRouter(prefix="/api")


@dataclass(frozen=True)
class ExportOrder:
    form: Literal["mp4", "tiddlycam"]
    waiting: bool = True
    move: int | None = None
    commentary: bool = False


@router.get("/matches/{match}/exports/{form}", **gives_file(*(FORMS[each] for each in _AT_ONCE)))
def download(site: TheSite, match: str, form: str, waiting: bool = True, move: int | None = None) -> Response:
    suffix = f".{form}"
    if suffix not in _AT_ONCE:
        raise HTTPException(404, f"The forms are {', '.join(each[1:] for each in _AT_ONCE)}.")
    with site.open(match) as log:
        video = suffix != match_file.SUFFIX
        return _Download(
            site, file_name(log, suffix), lambda path: export(log, path, waiting=waiting, slot=move, video=video)
        )


@router.post("/matches/{match}/exports", status_code=202)
def order(site: TheSite, match: str, wanted: Annotated[ExportOrder, body(ExportOrder)]) -> JobView:
    site.jobs.check_room()
    with site.open(match) as log:
        name = file_name(log, f".{wanted.form}")
    scratch = Scratch(site.library.root)

    def work(progress: Progress) -> None:
        with site.library.open(match) as log:
            path, spoken = scratch.path / name, wanted.commentary
            export(log, path, waiting=wanted.waiting, slot=wanted.move, commentary=spoken, progress=progress)

    return job_view(site.jobs.add(Job(name, work, scratch, source=match)))


@router.get("/days/{day}.csv", **gives_file("text/csv"))
def day_of_games(site: TheSite, day: date) -> Response:
    return _Download(site, f"{day}-games.csv", lambda path: export_day(site.library, day, path))


class _Download(FileResponse):
    """A file that is made for one request, and goes however that ends."""

    def __init__(self, site: Site, name: str, write: Callable[[Path], None]) -> None:
        self._scratch = Scratch(site.library.root)
        path = self._scratch.path / name
        try:
            write(path)
        except BaseException:
            self._scratch.clear()
            raise
        is_page = path.suffix == ".html"
        super().__init__(
            path,
            headers={"content-security-policy": _SHEET_POLICY} if is_page else None,
            media_type=FORMS[path.suffix],
            filename=name,
            content_disposition_type="inline" if is_page else "attachment",
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._scratch.clear()
