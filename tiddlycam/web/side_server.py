"""Another of TiddlyCam's servers, which the opening page starts on a port of its own."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager

from fastapi import FastAPI

from tiddlycam.web.serve import serve
from tiddlycam.web.site import ServerEntrance


class SideServer:
    def __init__(
        self,
        open_app: Callable[[], AbstractContextManager[FastAPI]],
        host: str,
        port: int,
        *,
        deed: str = "play",
        afresh: bool = False,
    ) -> None:
        """With `afresh`, it begins again each time that it is opened."""
        self._open_app, self._host, self._port, self._deed, self._afresh = open_app, host, port, deed, afresh
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._app: Future[FastAPI] = Future()

    def open(self) -> ServerEntrance:
        """Returns once it is listening, or raises what stopped it."""
        with self._lock:
            if self._afresh or self._thread is None or not self._thread.is_alive():
                self.close()
                self._stop, self._app = threading.Event(), Future()
                self._thread = threading.Thread(target=self._run, name="side server")
                self._thread.start()
            try:
                access = self._app.result().state.site.access
            except Exception:
                self.close()
                raise
            return ServerEntrance(access.secure_port, access.keys and access.keys.key)

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _run(self) -> None:
        try:
            with self._open_app() as app:
                serve(app, self._host, self._port, lambda _: self._app.set_result(app), self._stop, deed=self._deed)
        except Exception as fault:
            if self._app.done():
                raise
            self._app.set_exception(fault)
