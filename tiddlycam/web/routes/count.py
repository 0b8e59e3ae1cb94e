"""The count of a game: its winks, the pictures of its piles, and a photograph of the whole mat."""

from __future__ import annotations

from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from starlette.concurrency import run_in_threadpool

from tiddlycam.annotate.mat_plan import plan_of
from tiddlycam.model.commands import Declare, RuleByPhotograph
from tiddlycam.model.errors import Refusal
from tiddlycam.record.match.counting import last_played
from tiddlycam.record.match.fold import GameRecord, MatchRecord
from tiddlycam.rules import Start, write_move
from tiddlycam.session.rulings import check_seen, rule
from tiddlycam.session.umpire.whole_mat import count_of, read_mat
from tiddlycam.web.photographs import opened, received
from tiddlycam.web.schema import takes_file
from tiddlycam.web.site import Site, TheSite
from tiddlycam.web.views.count import CountView, count_view, is_by_camera
from tiddlycam.web.views.pile_picture import PilePictureView, pile_picture_view
from tiddlycam.web.views.scoreboard import CountAddress

router = APIRouter(prefix="/api/matches/{match}")


@router.get("/games/{game}/count")
def count(site: TheSite, match: str, game: int) -> CountView:
    with site.open(match) as log:
        record = site.records.read(log)
        return count_view(log, record, _finished(record, game))


@router.get("/games/{game}/count/{wink}")
def pile_picture(site: TheSite, match: str, game: int, wink: str) -> PilePictureView:
    with site.open(match) as log:
        record = _finished(site.records.read(log), game)
        if (found := next((each for each in record.game.position.winks() if str(each) == wink), None)) is None:
            raise HTTPException(404, "That game has no such wink.")
        return pile_picture_view(log, record, found)


@router.post("/photograph", openapi_extra=takes_file("image/*"))
async def photograph(site: TheSite, request: Request, match: str, seen: int, game: int | None = None) -> CountAddress:
    """The body is the picture's file. With no `game`, it is the count of a game of its own."""
    site.check(match)
    async with received(request, site.library.root) as path:
        return await run_in_threadpool(_count_photograph, site, path, match, game, seen)


def _count_photograph(site: Site, path: Path, match: str, number: int | None, seen: int) -> CountAddress:
    live = site.playing(match)
    with site.open(match) as log:
        record = site.records.read(log)
    check_seen(record, seen)
    known = record.in_progress if number is None else _numbered(record, number)
    if known is None and live is None:
        raise Refusal("Say which game of this match the photograph is of.")
    if known and is_by_camera(known):
        raise Refusal("The camera has counted that game. Change its count wink by wink, or umpire a pile.")
    game = known.game if known else record.settings.opening()
    with opened(path) as image:
        mat = read_mat(image, game)
        labels = [str(mat.names.get(index, "?")) for index in range(len(mat.reading.discs))]
        plan = plan_of(image, mat.table, mat.reading, labels)
    if live and known is None:  # which may begin a new match
        live.submit(Declare(write_move(Start(game.starter))), seen)
        match, seen, known = live.status.match, live.status.record.head, live.status.record.games[-1]
    assert known
    as_tapped = last_played(known).after if known.game.result else known.game  # an earlier count is no evidence
    counted = count_of(mat, as_tapped, known.number)
    if live:
        live.submit(RuleByPhotograph(counted, plan), seen)
    else:
        site.check_at_rest(match)
        with site.open(match) as log, log.together():
            log.add_picture(rule(log, counted, seen).seq, plan.box, plan.plain, plan.marked)
    return {"match": match, "game": known.number}


def _numbered(record: MatchRecord, number: int) -> GameRecord:
    if (game := record.game(number)) is None:
        raise HTTPException(404, f"This match has no game {number}.")
    return game


def _finished(record: MatchRecord, number: int) -> GameRecord:
    if not (game := _numbered(record, number)).game.result:
        raise HTTPException(404, "That game is not over, so it has no count yet.")
    return game
