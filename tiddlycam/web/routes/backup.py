"""Backing up, restoring, and giving a match back its video."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated

import anyio
from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import FileResponse, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from tiddlycam.capture.tags import read_tags
from tiddlycam.model.errors import DiskFull, Refusal
from tiddlycam.record.formats import backup
from tiddlycam.record.library import moved_video
from tiddlycam.record.video.segments import RESERVE_BYTES
from tiddlycam.web.bodies import body
from tiddlycam.web.jobs import Job, Jobs, Progress, State
from tiddlycam.web.schema import ANY_FILE, gives_file, takes_file
from tiddlycam.web.scratch import Scratch
from tiddlycam.web.site import TheSite, key_holder

_LONGEST_NAME = 255  # characters

router = APIRouter(prefix="/api")


@dataclass(frozen=True)
class BackUp:
    videos: bool = False


@dataclass(frozen=True)
class TransferView:
    id: str
    state: State
    share: float
    error: str | None
    summary: str | None  # what went in, or what was added
    notes: list[str]
    troubles: list[str]
    file: str | None


@dataclass(frozen=True)
class StillMissing:
    missing: list[str]


@dataclass
class Transfers:
    """Apart from the other jobs, which watchers can list: only whoever asks for a backup learns its address."""

    jobs: Jobs = field(default_factory=Jobs)
    tallies: dict[str, backup.Tally] = field(default_factory=dict)

    def begin(self, title: str, scratch: Scratch, work: Callable[[Progress], backup.Tally]) -> TransferView:
        def run(progress: Progress) -> None:
            self.tallies[job.id] = work(progress)

        self.forget_finished()  # each may be gigabytes
        job = Job(title, run, scratch)
        return self.view(self.jobs.add(job).id)

    def forget_finished(self) -> None:
        for job in self.jobs.all():
            if job.over.is_set():
                self.jobs.forget(job.id)
                self.tallies.pop(job.id, None)

    def find(self, name: str) -> Job:
        if found := [job for job in self.jobs.all() if job.id == name]:
            return found[0]
        raise HTTPException(404, "That backup is no longer here; make it again.")

    def view(self, name: str) -> TransferView:
        job = self.find(name)
        if job.state != "done":
            return TransferView(name, job.state, job.share, job.error, None, [], [], None)
        tally, file = self.tallies[name], f"/api/backups/{name}/file" if job.title else None
        return TransferView(name, job.state, 1.0, None, str(tally), tally.notes, tally.troubles, file)


async def _transfers(request: Request) -> Transfers:
    if not hasattr(request.app.state, "transfers"):
        request.app.state.transfers = Transfers()
    transfers: Transfers = request.app.state.transfers
    return transfers


TheTransfers = Annotated[Transfers, Depends(_transfers)]


@router.post("/backups", status_code=202)
def back_up(site: TheSite, transfers: TheTransfers, wanted: Annotated[BackUp, body(BackUp)]) -> TransferView:
    videos, home = wanted.videos, site.library.root
    transfers.jobs.check_room()
    scratch, name = Scratch(home), f"{date.today()}{backup.SUFFIX}"
    return transfers.begin(
        name, scratch, lambda progress: backup.save(home, scratch.path / name, videos=videos, progress=progress)
    )


@router.post("/restores", status_code=202, openapi_extra=takes_file())
async def restore(site: TheSite, transfers: TheTransfers, request: Request) -> TransferView:
    """The body is the backup."""
    transfers.jobs.check_room()
    scratch, path = await _received(request, site.library.root, "backup")

    def work(progress: Progress) -> backup.Tally:
        try:
            return backup.restore(site.library.root, path, progress)
        finally:
            scratch.clear()

    return transfers.begin("", scratch, work)


@router.get("/backups/{transfer}", dependencies=[Depends(key_holder)])
def progress_of(transfers: TheTransfers, transfer: str) -> TransferView:
    return transfers.view(transfer)


@router.get("/backups/{transfer}/file", **gives_file(ANY_FILE))
def file(transfers: TheTransfers, transfer: str) -> Response:
    job = transfers.find(transfer)
    if not (job.scratch and transfers.view(transfer).file):
        raise HTTPException(404, "That backup is not ready.")
    return FileResponse(job.scratch.path / job.title, filename=job.title, media_type=ANY_FILE)


@router.post("/matches/{match}/video", openapi_extra=takes_file("video/*"))
async def find_video(
    site: TheSite, request: Request, match: str, name: Annotated[str, Query(max_length=_LONGEST_NAME)]
) -> StillMissing:
    """The body is a recording of the match, which from now on is kept in the match's folder."""
    await run_in_threadpool(site.check_at_rest, match)
    suffix = Path(name).suffix.lower()
    scratch, path = await _received(request, site.library.root, f"video{suffix if suffix[1:].isalnum() else ''}")

    def give_back() -> StillMissing:
        try:
            seconds = read_tags(path).seconds
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(path), path.name).replace(path.name, name)) from refusal
        with site.open(match) as log:
            moved_video.take_in(log, path, name, seconds)
            return StillMissing([moved_video.file_name(each) for each in moved_video.missing(log)])

    try:
        return await run_in_threadpool(give_back)
    finally:
        scratch.clear()


async def _received(request: Request, home: Path, name: str) -> tuple[Scratch, Path]:
    scratch = await run_in_threadpool(Scratch, home)
    room = shutil.disk_usage(scratch.path).free - RESERVE_BYTES
    too_full = DiskFull("The disk is too full for this file; free some space.")
    try:
        if int(request.headers.get("content-length", 0)) > room:
            raise too_full
        async with await anyio.open_file(scratch.path / name, "wb") as received:
            async for chunk in request.stream():
                if (room := room - await received.write(chunk)) < 0:
                    raise too_full
    except BaseException as fault:
        scratch.clear()
        if isinstance(fault, ClientDisconnect):
            raise Refusal("The upload was cut short; try again.") from None
        raise
    return scratch, scratch.path / name
