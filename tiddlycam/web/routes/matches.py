"""Saved matches, and the one in play: browsing, watching and correcting."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse, JSONResponse, Response

from tiddlycam.announce.undo_words import redo_text, undo_text
from tiddlycam.model.commands import Command, Correction
from tiddlycam.model.errors import Refusal
from tiddlycam.record.library.catalogue import by_day_played, careers, catalogue, chosen, people_in
from tiddlycam.record.library.moved_video import file_name, missing
from tiddlycam.record.match.fold import MatchRecord
from tiddlycam.session.rulings import rule
from tiddlycam.web.bodies import NEEDS_SEEN, Sent, whole_body
from tiddlycam.web.schema import gives_file
from tiddlycam.web.site import TheSite
from tiddlycam.web.views.evidence import EvidenceView, evidence_view
from tiddlycam.web.views.listing import CareerView, ListedMatch, career_view, listed_view
from tiddlycam.web.views.review import ReviewView, review_view

MATCHES_A_PAGE = 40

router = APIRouter(prefix="/api")


@dataclass(frozen=True)
class MatchesView:
    matches: list[ListedMatch]
    total: int
    players: list[str]
    people: dict[str, str]  # the same names, by id


@dataclass(frozen=True)
class PlayersView:
    players: list[CareerView]


@dataclass(frozen=True)
class CommandOutcome:
    """After an undo, `redo` names what was undone; and the other way round."""

    head: int
    match: str
    undo: str | None
    redo: str | None


@dataclass(frozen=True)
class VideoView:
    preparing: bool
    address: str | None
    missing: list[str]  # the file names of the recordings that are not where they were


@router.get("/matches")
def matches(
    site: TheSite, player: str | None = None, day: date | None = None, skip: Annotated[int, Query(ge=0)] = 0
) -> MatchesView:
    every = catalogue(site.library)
    found = by_day_played(card for card in chosen(every, player, day) if card.games or card.trouble or card.remark)
    people = dict(sorted(people_in(every).items(), key=lambda person: person[1].casefold()))
    return MatchesView(
        [listed_view(card) for card in found[skip : skip + MATCHES_A_PAGE]], len(found), [*people.values()], people
    )


@router.get("/players")
def players(site: TheSite) -> PlayersView:
    names = people_in(cards := catalogue(site.library))
    return PlayersView([career_view(*pair, names) for pair in careers(cards).items()])


@router.get("/matches/{match}", response_model=ReviewView)
def review(site: TheSite, match: str, game: int | None = None, move: int | None = None) -> Response:
    with site.open(match) as log:
        return JSONResponse(
            review_view(log, site.records.read(log), game, move, in_play=site.playing(match) is not None)
        )


@router.delete("/matches/{match}", status_code=204)
def delete(site: TheSite, match: str) -> None:
    if site.playing(match):
        raise Refusal("This match is in play. Begin a new match from the scoreboard, then delete this one.")
    site.check_at_rest(match)
    site.library.delete(match)


@router.post("/matches/{match}/commands")
def command(site: TheSite, match: str, sent: Annotated[Sent[Command], whole_body(Command)]) -> CommandOutcome:
    order, seen = sent.value, sent.seen
    if seen is None:
        raise Refusal(NEEDS_SEEN)
    if live := site.playing(match):
        live.submit(order, seen)
        return _outcome(live.status.match, live.status.record)
    site.check_at_rest(match)
    with site.open(match) as log:
        if not isinstance(order, Correction):
            raise Refusal("That can only be done to the match in play.")
        rule(log, order, seen)
        return _outcome(match, site.records.read(log))


def _outcome(match: str, record: MatchRecord) -> CommandOutcome:
    return CommandOutcome(record.head, match, undo_text(record), redo_text(record))


@router.get("/matches/{match}/evidence/{move}", response_model=EvidenceView)
def evidence(site: TheSite, match: str, move: int) -> Response:
    live = site.playing(match)
    with site.open(match) as log:
        record = live.status.record if live else site.records.read(log)
        for game in record.games:
            for step in game.steps:
                if step.slot == move:
                    return JSONResponse(evidence_view(log, game, step))
    raise HTTPException(404, "That move is no longer in the match.")


@router.get("/matches/{match}/video")
def video(site: TheSite, match: str, seekable: bool = False) -> VideoView:
    with site.open(match) as log:
        found, lost = site.videos.prepare(log, seekable=seekable), missing(log)
    preparing, path = found.preparing, found.path
    address = f"/api/matches/{match}/video.mp4?copy={site.videos.offer(match, path)}" if path else None
    return VideoView(preparing, address, [file_name(each) for each in lost])


@router.get("/matches/{match}/video.mp4", **gives_file("video/mp4"))
def video_file(site: TheSite, match: str, copy: int = 0) -> Response:
    if (path := site.videos.file(match, copy)) is None:
        raise HTTPException(404, "This match's video is not ready.")
    return FileResponse(path, media_type="video/mp4")
