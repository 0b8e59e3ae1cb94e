"""A game's clock, as the spans of time in which it ran."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Clock:
    limit: float | None = None
    spans: tuple[tuple[float, float], ...] = ()  # the last ends at infinity while the clock runs
    rings: bool = True  # False when the players keep time on a clock of their own, and ring the bell themselves

    @property
    def running(self) -> bool:
        return bool(self.spans) and math.isinf(self.spans[-1][1])

    def started(self, t: float) -> Clock:
        return self if self.running else replace(self, spans=(*self.spans, (t, math.inf)))

    def stopped(self, t: float) -> Clock:
        return replace(self, spans=(*self.spans[:-1], (self.spans[-1][0], t))) if self.running else self

    def elapsed(self, t: float) -> float:
        return sum(max(min(end, t) - start, 0.0) for start, end in self.spans)

    def left(self, t: float) -> float | None:
        return None if self.limit is None else max(self.limit - self.elapsed(t), 0.0)

    @property
    def runs_out(self) -> float:
        """When this clock rings the bell, if nobody stops it again; infinity if it never does."""
        left = self.limit if self.rings else None
        for start, end in self.spans:
            if left is not None:
                if left <= end - start:
                    return start + left
                left -= end - start
        return math.inf


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(seconds), 60)
    return f"{minutes}:{rest:02}"
