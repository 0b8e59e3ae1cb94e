"""A shot in the players' words: what it did and, where the camera saw the winks travel, what kind of shot it was."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from tiddlycam.model.lens import Point
from tiddlycam.rules import Colour, Fate, Game, Rules, Shot, Wink

Travel = Mapping[str, tuple[Point, Point]]  # where each wink lay before and after, from the mat's centre

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_BOONDOCK_MM = 120.0  # a freed wink that is sent this far is out of the fight
_PIDDLE_MM = 15.0  # a pile that moves less than this has only been adjusted
_POTTING_RANGE_MM = 300.0
_AT_THE_POT_MM = 45.0  # a flight that passes this near the pot's centre was aimed at it


def number_text(count: int) -> str:
    return _NUMBERS[count] if 0 <= count < len(_NUMBERS) else str(count)


def counted(count: int, thing: str) -> str:
    return f"{number_text(count)} {thing}{'' if count == 1 else 's'}"


def listed(parts: Iterable[str]) -> str:
    *most, last = parts
    return " and ".join(filter(None, (", ".join(most), last)))


def deeds(shot: Shot, before: Game, after: Game, travel: Travel) -> str:
    played = shot.changes[0].wink
    was, now = before.position, after.position
    potted, off = shot.winks(Fate.POT), shot.winks(Fate.OFF)
    squopped = (now.squopped - was.squopped | now.under(played) - was.under(played)) - {played}
    freed = frozenset() if after.finished else was.squopped - now.squopped - {*potted, *off}
    reach = max(_BOONDOCK_MM, _distance(played, travel))
    boondocked = {wink for wink in freed & was.under(played) if _distance(wink, travel) > reach}
    carried = was.under(played) & now.under(played)
    gromp = carried and all(_distance(wink, travel) > _PIDDLE_MM for wink in carried)
    above = [upper for upper, lower in now.squops if lower == played]
    done = [
        potted and ("pots" if potted == (played,) else f"pots {_winks(potted)}"),
        off and ("goes off" if off == (played,) else f"sends {_winks(off)} off"),
        squopped and f"{'gromps on to' if gromp else 'squops'} {_winks(squopped)}",
        above and f"goes under {_winks(above)}",
        boondocked and f"boondocks {_winks(boondocked)}",
        freed - boondocked and f"{'piddles' if carried and not gromp else 'frees'} {_winks(freed - boondocked)}",
    ]
    if said := [f"{each} free" if each.startswith("piddles") else each for each in done if isinstance(each, str)]:
        return listed(said)
    if played not in was.field:
        return "brings in" if played in now.field else "stays behind the baseline"
    if now.under(played):
        return "gromps" if gromp else "piddles"
    return _lone_shot(travel.get(str(played)), potting=before.rules is Rules.FAMILY or bool(before.finished))


def _lone_shot(path: tuple[Point, Point] | None, *, potting: bool) -> str:
    """`potting` is for a race to the pot, in which nobody plays for position."""
    if path is None:
        return "misses the pot" if potting else "moves a wink"
    start, end = (complex(*mm) for mm in path)
    # The nearest that the line of flight comes to the pot, and whether the wink got that far.
    share = -(start / (end - start)).real if end != start else 0.0
    overshot = 0 < share <= 1 and abs(start + share * (end - start)) < _AT_THE_POT_MM
    if (potting and abs(end) < _POTTING_RANGE_MM) or (overshot and abs(start) < _POTTING_RANGE_MM):
        return "misses the pot"
    return "approaches the pot" if abs(end) < abs(start) - _PIDDLE_MM else "plays for position"


def _distance(wink: Wink, travel: Travel) -> float:
    return math.dist(*travel[str(wink)]) if str(wink) in travel else 0.0


def _winks(winks: Iterable[Wink]) -> str:
    counts = Counter(wink.colour for wink in winks)
    return listed(
        colour if counts[colour] == 1 else counted(counts[colour], colour) for colour in Colour if counts[colour]
    )
