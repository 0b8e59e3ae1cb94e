"""What the opening page starts beside the table."""

from __future__ import annotations

from typing import Literal

from fastapi import APIRouter, HTTPException

from tiddlycam.web.site import ServerEntrance, TheSite

router = APIRouter(prefix="/api")


@router.post("/start/{what}")
def start_beside(site: TheSite, what: Literal["event", "demo"]) -> ServerEntrance:
    if what not in site.side_servers:
        command = "hub" if what == "event" else what
        raise HTTPException(404, f"Run `tiddlycam {command}` for that, or start TiddlyCam with no command.")
    return site.side_servers[what].open()
