"""Spares the decoder the frames that nobody will look at, where no other frame is predicted from them."""

from __future__ import annotations

from collections import deque
from typing import Any

_REORDERED = 16  # frames; H.264 reorders no more than this
_WHOLE_END = 1.0  # seconds left unthinned, because a file's last step tells where the next file begins
_ROUNDING = 0.002  # seconds


class Thinner:
    """A B-frame is decoded after the frames on both sides of it, so the gap that it would leave is known."""

    def __init__(self, stream: Any, longest_step: float, length: float) -> None:
        self._codec, tick = stream.codec_context, float(stream.time_base)
        self._longest = (longest_step + _ROUNDING) / tick
        self._until = (stream.start_time or 0) + (length - _WHOLE_END) / tick
        self._decoded: deque[int] = deque(maxlen=_REORDERED)

    @staticmethod
    def suits(container: Any, stream: Any) -> bool:
        """HEVC's unreferenced frames may still serve its higher layers, and other files' times are guesses."""
        return bool(stream.codec_context.name == "h264" and container.format.name.startswith(("mov", "matroska")))

    def prepare_for(self, pts: int | None) -> None:
        """Tells the decoder whether it may skip the next packet."""
        spare = pts is not None and self._is_spare(pts)
        if pts is not None and not spare:
            self._decoded.append(pts)
        self._codec.skip_frame = "NONREF" if spare else "DEFAULT"

    def _is_spare(self, pts: int) -> bool:
        before = max((each for each in self._decoded if each < pts), default=None)
        after = min((each for each in self._decoded if each > pts), default=None)
        return before is not None and after is not None and after - before <= self._longest and after < self._until
