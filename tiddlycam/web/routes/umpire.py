"""The pocket umpire: reads a photograph of a pile, and makes its answer a ruling."""

from __future__ import annotations

import secrets
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from starlette.concurrency import run_in_threadpool
from typing_extensions import TypedDict

from tiddlycam.model.commands import RuleByPhotograph
from tiddlycam.model.errors import Conflict, Refusal
from tiddlycam.model.photograph import CloseUpReader, Photograph
from tiddlycam.model.reading import Reading
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.session.status import Live, Phase
from tiddlycam.session.umpire import ProposedRuling, propose
from tiddlycam.web.photographs import opened, received
from tiddlycam.web.schema import takes_file
from tiddlycam.web.site import TheSite
from tiddlycam.web.views.umpire import UmpiredPicture, UmpireView, proposal_view

_MOST_OFFERS = 8

router = APIRouter(prefix="/api/umpire")


class RulingMade(TypedDict):
    match: str
    head: int
    seq: int


@dataclass(frozen=True)
class _OfferedRuling:
    match: str
    winks: WinkSet
    reading: Reading
    proposal: ProposedRuling
    photograph: Photograph


class PocketUmpire:
    """Keeps the rulings that it has lately offered, and nothing else of a photograph."""

    def __init__(self, reader: CloseUpReader) -> None:
        self._reader = reader
        self._offers: dict[str, _OfferedRuling] = {}
        self._ruling = threading.Lock()

    def read(self, path: Path, live: Live | None) -> UmpireView:
        with opened(path) as image:
            lens, winks, reading = self._reader(image)
            if not reading.discs:
                raise Refusal("No winks can be seen in that photograph.")
            status = live.status if live and live.status.phase is Phase.PLAYING else None
            proposal = status and propose(status, winks, reading)
            picture = UmpiredPicture(image, lens, winks, reading, proposal.names if proposal else {})
            name = secrets.token_hex(8)
            if status and proposal and proposal.ruling:
                offer = _OfferedRuling(status.match, winks, reading, proposal, picture.evidence())
                with self._ruling:
                    self._offers = dict([*self._offers.items(), (name, offer)][-_MOST_OFFERS:])
            return {
                "id": name,
                "rules": status.record.games[-1].game.rules if status and status.record.games else None,
                "ruling": proposal_view(proposal) if proposal else None,
                **picture.view(),
            }

    def rule(self, name: str, live: Live | None) -> RulingMade:
        with self._ruling:
            if live is None or (offer := self._offers.get(name)) is None:
                raise HTTPException(404, "That photograph has been ruled on, or is no longer here. Take another.")
            status, ruling = live.status, offer.proposal.ruling
            if (
                not ruling
                or status.match != offer.match
                or propose(status, offer.winks, offer.reading) != offer.proposal
            ):
                raise Conflict("The pile has changed since that photograph. Take another.")
            live.submit(RuleByPhotograph(ruling, offer.photograph), status.record.head)
            del self._offers[name]
            record = live.status.record
            return {"match": status.match, "head": record.head, "seq": record.rulings[-1].seq}


async def _umpire(request: Request) -> PocketUmpire:
    umpire: PocketUmpire | None = request.app.state.umpire
    if umpire is None:
        raise HTTPException(404, "This TiddlyCam does not read photographs.")
    return umpire


TheUmpire = Annotated[PocketUmpire, Depends(_umpire)]


@router.post("", openapi_extra=takes_file("image/*"))
async def read(site: TheSite, umpire: TheUmpire, request: Request) -> UmpireView:
    """The body is the picture's file."""
    async with received(request, site.library.root) as path:
        return await run_in_threadpool(umpire.read, path, site.table.live if site.table else None)


@router.post("/{name}/ruling")
def rule(site: TheSite, umpire: TheUmpire, name: str) -> RulingMade:
    return umpire.rule(name, site.table.live if site.table else None)
