"""The real reader's errors, drawn from what `benchmarks.misreadings` recorded of it.

A whole record is drawn at once, so an error comes with the chance that the reader stated when it made it.
"""

from __future__ import annotations

import bisect
import json
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

FOLDER = Path(__file__).with_name("misreadings")
VERSION = 1
VISIBLE_BANDS = (0.05, 0.25, 0.5, 0.9)  # shares of a wink's face
NEIGHBOURS = 20  # a pair's record is drawn from this many with the nearest true gaps


class DiscRecord(NamedTuple):
    error_mm: float
    sigma_mm: float
    chance: float  # 0 if it was missed
    wrong_size: bool = False


class PairRecord(NamedTuple):
    true_gap_mm: float
    error_mm: float
    sigma_mm: float
    chance: float
    order_chance: float
    swapped: bool


class GhostRecord(NamedTuple):
    apart_mm: float  # from the centre of the nearest true wink
    same_colour: bool
    sigma_mm: float
    visible: float
    chance: float


def disc_kind(visible: float, known: bool) -> str:
    return f"{'known' if known else 'new'}, band {bisect.bisect_right(VISIBLE_BANDS, visible)}"


def pair_kind(gap_mm: float, same_colour: bool, visible: float) -> str:
    """`visible` is for the wink that shows less."""
    colours = "one colour" if same_colour else "two colours"
    return f"{colours}, {'apart' if gap_mm >= 0 else 'overlapping'}, {'buried' if visible < 0.25 else 'in view'}"


class Misreader:
    """One that makes no mistakes. A wink that it has never seen, and cannot see, it does not report."""

    pot_missed = 0.0  # the chance that a change inside the pot hardly shows
    pot_camouflaged = 0.0  # the same, of a wink that drops on one of its own colour

    def disc(self, rng: Random, visible: float, known: bool) -> DiscRecord:
        sigma = 0.01 / max(visible, 0.01) ** 0.5
        return DiscRecord(sigma, sigma, min(1.0, 0.6 + 2 * visible) * (known or visible >= VISIBLE_BANDS[0]))

    def pair(self, rng: Random, gap_mm: float, same_colour: bool, visible: float) -> PairRecord:
        return PairRecord(gap_mm, 0.0, 0.02, float(gap_mm < 0), 1.0, False)

    def ghost(self, rng: Random) -> GhostRecord | None:
        return None


class MeasuredMisreader(Misreader):
    """As the reader did in one kind of game. It falls back on no mistake for what it was never shown."""

    # In nine path-traced games the pot's reader missed 1 of 78 winks, and 11 of 26 that fell on their own colour.
    pot_missed = 0.02
    pot_camouflaged = 0.45

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def disc(self, rng: Random, visible: float, known: bool) -> DiscRecord:
        rows = _table(self._kind)["discs"].get(disc_kind(visible, known))
        return DiscRecord(*rng.choice(rows)) if rows else super().disc(rng, visible, known)

    def pair(self, rng: Random, gap_mm: float, same_colour: bool, visible: float) -> PairRecord:
        pairs = _table(self._kind)["pairs"]
        like = (pair_kind(gap_mm, same, seen) for same in (same_colour, not same_colour) for seen in (visible, 1.0))
        rows = next((pairs[kind] for kind in like if kind in pairs), None)
        if not rows:
            return super().pair(rng, gap_mm, same_colour, visible)
        nearest = sorted(rows, key=lambda row: abs(row[0] - gap_mm))[: min(NEIGHBOURS, len(rows) // 3 + 1)]
        return PairRecord(*rng.choice(nearest))

    def ghost(self, rng: Random) -> GhostRecord | None:
        table = _table(self._kind)
        index = rng.randrange(table["readings"])
        return GhostRecord(*table["ghosts"][index]) if index < len(table["ghosts"]) else None


@cache
def _table(kind: str) -> dict[str, Any]:
    table: dict[str, Any] = json.loads((FOLDER / f"{kind}.json").read_text(encoding="utf-8"))
    assert table["version"] == VERSION, "run python -m benchmarks.misreadings"
    return table
