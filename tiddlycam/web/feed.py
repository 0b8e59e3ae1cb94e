"""Pushes the scoreboard to every screen as server-sent events."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Callable

from tiddlycam.announce.announcer import Announcer
from tiddlycam.session.status import Live
from tiddlycam.web.views.scoreboard import scoreboard_view
from tiddlycam.web.views.visitor import visitors_view

MOST_SCREENS = 200
_KEPT_FOR_PLAYERS = 20  # screens
_POLL_SECONDS = 0.04  # seconds
_HEARTBEAT_SECONDS = 3.0  # seconds between tellings of the time, by which a page also knows that it is still connected


class Feed:
    """Use it from the event loop only."""

    def __init__(self, live: Live, announcer: Announcer | None) -> None:
        self._live = live
        self._announcer = announcer
        self._shown: tuple[object, object] = (None, None)
        self._board = self._visitors_board = ""
        self._screens: set[asyncio.Event] = set()
        self._watcher: asyncio.Task[None] | None = None

    def is_full(self, *, for_visitors: bool = False) -> bool:
        return len(self._screens) >= MOST_SCREENS - for_visitors * _KEPT_FOR_PLAYERS

    def board(self, *, whole: bool = True) -> str:
        """The scoreboard as JSON, or a visitor's part of it. A change is built once, and wakes the screens."""
        status, lines = self._live.status, self._announcer.lines if self._announcer else ()
        if status is not self._shown[0] or lines != self._shown[1]:
            self._board = json.dumps(scoreboard_view(status, lines), separators=(",", ":"))
            self._shown, self._visitors_board = (status, lines), ""
            for screen in self._screens:
                screen.set()
        if not whole and not self._visitors_board:
            self._visitors_board = json.dumps(visitors_view(status), separators=(",", ":"))
        return self._board if whole else self._visitors_board

    async def events(self, may_watch: Callable[[], bool]) -> AsyncIterator[str]:
        """A slow screen skips to the latest board, so nothing queues up for it. Its key may be replaced meanwhile."""
        changed = asyncio.Event()
        self._screens.add(changed)
        try:
            sent = None
            while True:
                board = self.board(whole=may_watch())
                changed.clear()
                if self._watcher is None or self._watcher.done():
                    self._watcher = asyncio.create_task(self._watch())
                news = "" if board == sent else f"event: board\ndata: {board}\n\n"
                sent = board
                yield f"event: now\ndata: {self._live.now():.3f}\n\n{news}"
                beat = asyncio.get_running_loop().call_later(_HEARTBEAT_SECONDS, changed.set)
                await changed.wait()
                beat.cancel()
        finally:
            self._screens.discard(changed)

    async def _watch(self) -> None:
        while self._screens:
            self.board()
            await asyncio.sleep(_POLL_SECONDS)
