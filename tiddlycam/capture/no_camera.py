"""A table with no camera: only the time passes."""

from __future__ import annotations

import time

SOURCE = "none"


class NoCamera:
    trouble: str | None = None
    ended = False

    def __init__(self) -> None:
        self._began = time.monotonic()

    def read(self, timeout: float) -> None:
        time.sleep(timeout)

    def now(self) -> float:
        return time.monotonic() - self._began

    def settle(self) -> None:
        """There is nothing to focus."""

    def close(self) -> None:
        """Nothing was opened."""
