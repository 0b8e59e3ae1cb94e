"""The table's own speaker."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query

from tiddlycam.announce.voice import Voice
from tiddlycam.web.bodies import body
from tiddlycam.web.routes.appliance import Done
from tiddlycam.web.site import TheSite

LONGEST_SILENCE = 120  # seconds; so that the table speaks again if the page has gone without a word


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


@router.post("/speaker/give-way", status_code=204)
def give_way(site: TheSite, seconds: Annotated[int, Query(ge=0, le=LONGEST_SILENCE)]) -> None:
    """A page on this computer speaks through the same loudspeaker as the table, so one of them gives way."""
    if site.voice:
        site.voice.give_way(seconds)
