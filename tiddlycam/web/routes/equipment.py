"""The table's own speaker, and its set-up report."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from starlette.concurrency import run_in_threadpool

from tiddlycam.announce.voice import Voice
from tiddlycam.record.formats import setup_report
from tiddlycam.web.bodies import body
from tiddlycam.web.routes.appliance import Done
from tiddlycam.web.schema import gives_file
from tiddlycam.web.site import TheSite


@dataclass(frozen=True)
class SetVolume:
    volume: int


@dataclass(frozen=True)
class TestSpeaker:
    pass


@dataclass(frozen=True)
class SpeakerState:
    volume: int | None  # None where no table is in play
    trouble: str | None


SpeakerOrder = SetVolume | TestSpeaker


async def _voice(site: TheSite) -> Voice:
    if site.voice is None:
        raise HTTPException(404, "There is no table's speaker here.")
    return site.voice


_TheVoice = Annotated[Voice, Depends(_voice)]
_reporting = asyncio.Lock()  # a sample holds hundreds of megabytes

router = APIRouter(prefix="/api")


@router.get("/speaker")
def speaker(site: TheSite) -> SpeakerState:
    return SpeakerState(site.voice.volume.level, site.voice.trouble) if site.voice else SpeakerState(None, None)


@router.post("/speaker")
def order(voice: _TheVoice, given: Annotated[SpeakerOrder, body(SpeakerOrder)]) -> Done:
    match given:
        case SetVolume(volume):
            voice.volume.set(volume)
        case TestSpeaker():
            voice.test()
    return Done()


@router.post("/setup-report", **gives_file("application/zip"))
async def report(site: TheSite) -> Response:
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
