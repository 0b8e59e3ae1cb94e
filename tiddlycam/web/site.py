"""Everything that the routes work with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Protocol

from fastapi import Depends, HTTPException, Request, Response

from tiddlycam.announce.announcer import Announcer
from tiddlycam.announce.voice import Voice
from tiddlycam.appliance import Appliance
from tiddlycam.capture.switch import CameraSwitch
from tiddlycam.model.errors import Refusal
from tiddlycam.model.settings import Settings
from tiddlycam.record.library.in_play import is_being_played
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.log import Log
from tiddlycam.session.status import Live
from tiddlycam.web.access import Access
from tiddlycam.web.feed import Feed
from tiddlycam.web.guard import NEEDS_KEY
from tiddlycam.web.jobs import Jobs, Progress
from tiddlycam.web.recent_records import RecentRecords
from tiddlycam.web.videos import Videos
from tiddlycam.web.viewfinder import Viewfinder


class UploadScorer(Protocol):
    def __call__(
        self,
        paths: Sequence[Path],
        library: Library,
        settings: Settings,
        progress: Progress | None = None,
        keep: bool = False,
    ) -> str: ...


@dataclass(frozen=True)
class ServerEntrance:
    """The way into another server on this computer."""

    port: int
    key: str | None


class Openable(Protocol):
    def open(self) -> ServerEntrance: ...


@dataclass(frozen=True)
class ServedTable:
    live: Live
    feed: Feed
    viewfinder: Viewfinder
    switch: CameraSwitch | None

    @classmethod
    def of(cls, live: Live, announcer: Announcer | None, switch: CameraSwitch | None = None) -> ServedTable:
        return cls(live, Feed(live, announcer), Viewfinder(live), switch)


@dataclass(frozen=True)
class Site:
    library: Library
    access: Access
    jobs: Jobs
    videos: Videos
    table: ServedTable | None
    appliance: Appliance | None
    scorer: UploadScorer | None
    voice: Voice | None = None
    save_setup_report: Callable[[Path], None] | None = None
    records: RecentRecords = field(default_factory=RecentRecords)
    side_servers: dict[str, Openable] = field(default_factory=dict)
    is_demo: bool = False

    def playing(self, match: str) -> Live | None:
        """The table, if `match` is the one in play. Its session is then the only writer."""
        return self.table.live if self.table and self.table.live.status.match == match else None

    def open(self, match: str) -> Log:
        self.check(match)
        return self.library.open(match)

    def check(self, match: str) -> None:
        try:
            self.library.folder(match)
        except Refusal:
            raise HTTPException(404, "There is no such match. It may have been deleted.") from None

    def check_at_rest(self, match: str) -> None:
        """Before a change: another program may be refereeing it."""
        self.check(match)
        if is_being_played(self.library, match):
            raise Refusal("This match is in play, or is being scored. Change it from its scoreboard, or afterwards.")


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


async def _table(site: TheSite) -> ServedTable:
    if site.table is None:
        raise HTTPException(404, "No table is in play here: this TiddlyCam only shows saved matches.")
    return site.table


TheTable = Annotated[ServedTable, Depends(_table)]


async def key_holder(site: TheSite, request: Request, response: Response) -> None:
    """For reading secrets. The guard already asks for the key before any change."""
    response.headers["cache-control"] = "no-store"
    if not site.access.may_change(request.headers):
        raise HTTPException(403, NEEDS_KEY)
