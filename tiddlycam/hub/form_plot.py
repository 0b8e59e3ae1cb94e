"""A player's form, night by night: their rating as a line, over their points per game as bars."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import date
from urllib.parse import quote

from tiddlycam.events.scores import GAME_POINTS
from tiddlycam.hub.view_types import NightView

_WIDTH = 340  # pixels, as are those below
_HEIGHT = 210
_LEFT = 38
_LINE_TOP = 24
_LINE_HEIGHT = 64
_BARS_TOP = 130
_BARS_HEIGHT = 60
_WIDEST_BAR = 22
_RATING_STEP = 50  # the ends of the scale are multiples of this
_MOST_DATES = 6
# They show on the dark pages and on paper.
_INK = "#80918a"
_LINE = "#d98a1f"
_BAR = "#35a56a"


def form_plot(days: Sequence[date], nights: Sequence[NightView | None]) -> str:
    """As a data: address. A night that does not count towards the season has a pale bar."""
    slot = (_WIDTH - _LEFT) / len(days)
    played = [(_LEFT + slot * (n + 0.5), night) for n, night in enumerate(nights) if night]
    ratings = [night["rating"] for _, night in played]
    low = _RATING_STEP * math.floor(min(ratings) / _RATING_STEP)
    high = _RATING_STEP * (math.floor(max(ratings) / _RATING_STEP) + 1)
    most, floor = float(GAME_POINTS), _BARS_TOP + _BARS_HEIGHT
    parts = [_text(0, _LINE_TOP - 12, "Rating", "start"), _text(0, _BARS_TOP - 12, "Points per game", "start")]
    scale = {_LINE_TOP: high, _LINE_TOP + _LINE_HEIGHT: low, _BARS_TOP: most, floor - _BARS_HEIGHT // 2: "3½", floor: 0}
    for y, label in scale.items():
        parts.append(f'<path d="M{_LEFT} {y}H{_WIDTH}" stroke="{_INK}" opacity=".35"/>')
        parts.append(_text(_LEFT - 5, y + 4, label if isinstance(label, str) else f"{label:g}", "end"))
    points = [(x, _LINE_TOP + _LINE_HEIGHT * (high - night["rating"]) / (high - low)) for x, night in played]
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    parts.append(f'<polyline points="{line}" fill="none" stroke="{_LINE}" stroke-width="2"/>')
    parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{_LINE}"/>' for x, y in points]
    width = min(_WIDEST_BAR, slot * 0.7)
    for x, night in played:
        height = max(1, _BARS_HEIGHT * min(night["ppg"] / most, 1))  # handicaps can take it past either end
        parts.append(
            f'<rect x="{x - width / 2:.1f}" y="{floor - height:.1f}" width="{width:.1f}" height="{height:.1f}" '
            f'fill="{_BAR}" opacity="{1 if night["counted"] else 0.35}"/>'
        )
    for n in range(0, len(days), math.ceil(len(days) / _MOST_DATES)):
        x = min(_LEFT + slot * (n + 0.5), _WIDTH - _LEFT / 2)
        parts.append(_text(x, _HEIGHT - 4, f"{days[n].day} {days[n]:%b}", "middle"))
    picture = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" height="{_HEIGHT}" '
        f'font-family="sans-serif" font-size="11" fill="{_INK}">{"".join(parts)}</svg>'
    )
    return f"data:image/svg+xml,{quote(picture, safe=' =/:,')}"


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}">{words}</text>'
