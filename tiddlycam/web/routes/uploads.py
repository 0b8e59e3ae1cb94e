"""Takes in a recording to score, a match file or a transcript: in pieces that resume, or in one request."""

from __future__ import annotations

import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import anyio
from fastapi import APIRouter, FastAPI, HTTPException, Query, Request
from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from tiddlycam.model.errors import Conflict, Refusal
from tiddlycam.model.settings import Settings
from tiddlycam.record.formats import match_file, transcript_file, transcript_match
from tiddlycam.record.library.matches import Library
from tiddlycam.web.bodies import body, json_object, read
from tiddlycam.web.jobs import Job, Progress
from tiddlycam.web.kept_upload import AnotherFile, KeptUpload, stopped_uploads, unfinished_uploads
from tiddlycam.web.routes.jobs import JobView, job_view
from tiddlycam.web.schema import takes_file
from tiddlycam.web.site import Site, TheSite

LARGEST_UPLOAD = match_file.MOST_BYTES
LARGEST_PIECE = 2**24  # bytes
MOST_PARTS = 20
MOST_UNFINISHED = 8
_SPARE_DISK_BYTES = 300 * 10**6  # bytes of disk, left free for a game in play
_LONGEST_STALL = 120  # seconds
_LONGEST_NAME = 80  # characters
_CLAIM_SECONDS = 5.0  # seconds to wait for another piece to be written, or for a page that is glancing at the upload
_MOST_TRIES = 3  # after which the upload may be what stops the server, and it waits to be asked for
_TOO_FULL = "The disk is too full for this upload; delete some matches."


@dataclass(frozen=True)
class UploadFile:
    name: str
    size: int  # bytes


@dataclass(frozen=True)
class NewUpload:
    files: Annotated[tuple[UploadFile, ...], Field(min_length=1, max_length=MOST_PARTS)]
    settings: Settings = field(default_factory=Settings)
    modified: Annotated[int, Field(ge=0, lt=2**32)] = 0  # Unix seconds; for a recording that has no date of its own


@dataclass(frozen=True)
class UploadView:
    id: str  # and of its job
    files: list[UploadFile]
    received: int  # bytes, of the files end to end
    job: JobView | None = None  # once they have all come


@dataclass(frozen=True)
class UploadList:
    uploads: list[UploadView]


@asynccontextmanager
async def _carrying_on(app: FastAPI) -> AsyncIterator[None]:
    """Scoring that the last server left unfinished goes on by itself."""
    site: Site = app.state.site
    for kept in stopped_uploads(site.library.root):
        if site.scorer and kept.tries < _MOST_TRIES and kept.claim():
            _begin(site, kept)
    yield


router = APIRouter(prefix="/api", lifespan=_carrying_on)


def room_for_upload(library: Library) -> int:
    folder = next(each for each in (library.root.absolute(), *library.root.absolute().parents) if each.exists())
    return max(min(shutil.disk_usage(folder).free - _SPARE_DISK_BYTES, LARGEST_UPLOAD), 0)


@router.get("/uploads")
def unfinished(site: TheSite) -> UploadList:
    return UploadList([_view(kept) for kept in unfinished_uploads(site.library.root)])


@router.post("/uploads", status_code=201)
async def begin_upload(site: TheSite, new: Annotated[NewUpload, body(NewUpload)]) -> UploadView:
    return _view(await run_in_threadpool(_create, site, new))


@router.put("/uploads/{upload}", openapi_extra=takes_file())
async def send_piece(site: TheSite, request: Request, upload: str, at: Annotated[int, Query(ge=0)]) -> UploadView:
    """The body is a piece of the files end to end, from byte `at`. The last piece starts the job."""
    piece = bytearray()
    async for chunk in _chunks(request):
        piece += chunk
        if len(piece) > LARGEST_PIECE:
            raise HTTPException(413, f"A piece can be at most {LARGEST_PIECE} bytes long.")
    return await run_in_threadpool(_add_piece, site, upload, at, bytes(piece))


@router.delete("/uploads/{upload}", status_code=204)
def give_up(site: TheSite, upload: str) -> None:
    for kept in unfinished_uploads(site.library.root):
        if kept.id == upload and kept.claim(_CLAIM_SECONDS):
            kept.clear()


@router.post("/matches", status_code=202, openapi_extra=takes_file())
async def upload(
    site: TheSite,
    request: Request,
    name: Annotated[list[str], Query(max_length=MOST_PARTS)],
    size: Annotated[list[int], Query(max_length=MOST_PARTS)],
    settings: str = "{}",
    modified: Annotated[int, Query(ge=0, lt=2**32)] = 0,
) -> JobView:
    """The body is the files end to end, since a camera may cut one recording into several.

    `modified` is the first file's date in Unix seconds, for a recording that does not say when it was made.
    """
    if len(name) != len(size):
        raise Refusal("Give one name and one size for each file.")
    new = NewUpload(tuple(map(UploadFile, name, size)), read(Settings, json_object(settings)), modified)
    kept = await run_in_threadpool(_create, site, new)
    kept.claim(_CLAIM_SECONDS)
    try:
        at, piece = 0, bytearray()
        async for chunk in _chunks(request):
            piece += chunk
            _check_length(kept, at + len(piece))
            if len(piece) >= LARGEST_PIECE or not chunk:
                await run_in_threadpool(kept.write, at, bytes(piece))
                at, piece = at + len(piece), bytearray()
        if not kept.is_whole:
            raise Refusal("The upload was cut short; try again.")
    except BaseException:
        kept.clear()
        raise
    return await run_in_threadpool(_begin, site, kept)


@router.post("/jobs/{job}/again", status_code=202)
def again(site: TheSite, job: str) -> JobView:
    site.jobs.check_room()
    for kept in stopped_uploads(site.library.root):
        if kept.id == job and kept.claim():
            return _begin(site, kept)
    raise HTTPException(404, "That upload is no longer waiting.")


def _view(kept: KeptUpload) -> UploadView:
    return UploadView(kept.id, list(map(UploadFile, kept.names, kept.sizes)), kept.received)


def _create(site: Site, new: NewUpload) -> KeptUpload:
    sizes, settings = [file.size for file in new.files], new.settings.checked()
    if min(sizes) <= 0:
        raise Refusal("That file is empty.")
    if sum(sizes) > LARGEST_UPLOAD:
        raise HTTPException(413, f"An upload can be at most {LARGEST_UPLOAD // 10**9} GB.")
    if len(list(unfinished_uploads(site.library.root))) >= MOST_UNFINISHED:
        raise HTTPException(429, f"{MOST_UNFINISHED} uploads are unfinished; finish or discard one first.")
    if sum(sizes) > room_for_upload(site.library):
        raise HTTPException(413, _TOO_FULL)
    site.jobs.check_room()
    names = [re.split(r"[/\\]", file.name)[-1][:_LONGEST_NAME] or "The file" for file in new.files]
    return KeptUpload.create(site.library.root, names, sizes, settings, new.modified)


def _add_piece(site: Site, upload: str, at: int, piece: bytes) -> UploadView:
    kept = next((each for each in unfinished_uploads(site.library.root) if each.id == upload), None)
    if kept is None:
        raise HTTPException(404, "That upload has been finished or discarded.")
    _check_length(kept, at + len(piece))
    if len(piece) > room_for_upload(site.library):
        raise HTTPException(413, _TOO_FULL)
    if not kept.claim(_CLAIM_SECONDS):
        raise Conflict("That upload is being sent from somewhere else.")
    try:
        if kept.is_whole:
            raise Conflict("That upload has just been finished from somewhere else.")
        kept.write(at, piece)
        view = _view(kept)
    except BaseException as fault:
        kept.release()
        if isinstance(fault, AnotherFile):
            raise HTTPException(412, str(fault)) from None
        raise
    if view.received < sum(kept.sizes):
        kept.release()
        return view
    return UploadView(view.id, view.files, view.received, _begin(site, kept))


def _check_length(kept: KeptUpload, length: int) -> None:
    if length > sum(kept.sizes):
        raise HTTPException(413, "The upload is longer than the sizes given for it.")


async def _chunks(request: Request) -> AsyncIterator[bytes]:
    """They end with an empty one, also if the sender stalls or goes."""
    stream = request.stream()
    with suppress(ClientDisconnect, TimeoutError):
        while True:
            with anyio.fail_after(_LONGEST_STALL):
                chunk = await anext(stream, b"")
            if not chunk:
                break
            yield chunk
    yield b""


def _begin(site: Site, kept: KeptUpload) -> JobView:
    """The claim on it passes to the job."""

    def work(progress: Progress) -> str:
        kept.count_try()
        try:
            return _take_in(site, kept.paths, kept.settings, progress)
        except Refusal as refusal:
            message = str(refusal)
            for path, given in zip(kept.paths, kept.names, strict=True):
                message = message.replace(str(path), path.name).replace(path.name, given)
            raise Refusal(message) from refusal

    return job_view(site.jobs.add(Job(kept.names[0], work, upload=kept, id=kept.id)))


def _take_in(site: Site, paths: list[Path], settings: Settings, progress: Progress) -> str:
    with paths[0].open("rb") as file:
        is_match = file.read(2) == b"PK"
    is_transcript = paths[0].suffix in transcript_file.SUFFIXES
    if (is_match or is_transcript) and len(paths) > 1:
        raise Refusal("Open match files and transcripts one at a time.")
    if is_transcript:
        return transcript_match.add(site.library, transcript_file.load(paths[0], settings.rules))
    if is_match:
        return match_file.load(site.library, paths[0])
    if site.scorer is None:
        raise Refusal("This TiddlyCam opens match files, but does not score recordings.")
    return site.scorer(paths, site.library, settings, progress, keep=True)
