"""What a live camera's driver gives to the thread that reads it."""

from __future__ import annotations

from typing import Any, Protocol

from tiddlycam.model.frame import Frame

WAIT_SECONDS = 3.0  # for one frame
BACKLOG = 3  # frames, which carries the referee over a hitch of a quarter of a second


class Device(Protocol):
    """Used from one thread. Any call may fail, or block for ever; a Refusal's sentence is shown to the players."""

    backlog: int  # how many frames may wait to be read

    def facts(self) -> dict[str, Any]:
        """For a developer: its modes and settings, with no address or password. Any thread may ask; it never waits."""

    def grab(self) -> Frame | None:
        """The next frame, or None for one not worth showing yet. Its time is set later."""

    def release(self, frame: Frame) -> None:
        """Nobody will look at this frame again."""

    def settle(self) -> None:
        """Choose focus, exposure and white balance afresh."""

    def close(self) -> None:
        """Frames not yet released stay readable."""
