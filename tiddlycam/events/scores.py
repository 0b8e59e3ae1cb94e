"""A game's score, as it is kept and as people write it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from tiddlycam.events.errors import EventError
from tiddlycam.rules import MalformedLine, scoring
from tiddlycam.rules.scoring import PLACES, points_text, score_text

Seat = Literal["left", "right"]  # left has blue and red
Winner = Literal["left", "right", "nobody"] | None  # what was said of a score: "nobody" is only true of a tie
SEATS: tuple[Seat, Seat] = ("left", "right")
GAME_POINTS = Fraction(sum(PLACES))

_LONGEST_SCORE = 50  # characters in a number or a score
_FORFEIT = re.compile(r"\b(?:forfeit|f)\b")
_DATE = re.compile(
    r"[0-9]+([-/.]) ?[0-9]+\1 ?[0-9]+.*"  # 04/03/2025
    r"|[0-9]{1,2}/[0-9]{1,2}|[0-9]{1,2}\.[0-9]{1,2}\.|0[0-9]-0[0-9]"  # 4/3, 4.3. and 04-03
    r"|[0-9]{5}"  # a date's serial number
    r"|[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?( [ap]m)?"  # 4:3, taken for a time
    r"|[0-9]{1,2}[-. ]+[^\W\d]{3,9}\.?([-, ]+[0-9]+)?|[^\W\d]{3,9}[-. ]+[0-9]{1,2}([-, ]+[0-9]+)?"  # 4-Mar, Apr-03
)


@dataclass(frozen=True)
class Score:
    """Raw points. They total 7, unless a side forfeited: it has 0, and the other whatever the event awards."""

    left: Fraction
    right: Fraction
    starred: bool = False
    forfeit: Seat | None = None

    def __str__(self) -> str:
        if self.forfeit:
            return "–".join("forfeit" if seat == self.forfeit else points_text(self.of(seat)) for seat in SEATS)
        return score_text(self.left, self.right, starred=self.starred)

    def of(self, seat: Seat) -> Fraction:
        return self.left if seat == "left" else self.right

    def swapped(self) -> Score:
        return Score(self.right, self.left, self.starred, self.forfeit and other(self.forfeit))


def other(seat: Seat) -> Seat:
    return "right" if seat == "left" else "left"


def forfeited(seat: Seat, awarded: Fraction) -> Score:
    score = Score(Fraction(0), awarded, forfeit="left")
    return score if seat == "left" else score.swapped()


def won_by(score: Score, winner: Winner) -> Score:
    """Turned so that the winner has the larger part, whichever was written first. With None, it stays as written."""
    if score.forfeit and winner in SEATS:
        return score.swapped() if score.forfeit == winner else score
    if winner is None or score.left == score.right:
        return score
    if winner == "nobody":
        raise EventError("choose who won")
    return score if score.of(winner) > score.of(other(winner)) else score.swapped()


def read_number(text: str) -> Fraction | None:
    """A handicap or a rating. 2½, 2.5, 2,5 and 2 1/2 are alike."""
    found = re.fullmatch(r"([-+−–]?) ?(.+)", text.strip())
    if not found or len(text) > _LONGEST_SCORE:
        return None
    sign = 1 if found[1] in ("", "+") else -1
    if re.fullmatch(r"[0-9]+([.,][0-9]+)?([eE][-+]?0?[0-9])?", found[2]):
        return sign * Fraction(found[2].replace(",", "."))
    with suppress(MalformedLine):
        return sign * scoring.read_points(found[2])
    return None


def read_score(text: str) -> Score:
    """A side that forfeited has "forfeit" or "f" in place of its points."""
    typed = text.strip()[:_LONGEST_SCORE]
    plain, forfeits = _FORFEIT.subn("0", typed.lower().strip("'=\""))  # the marks that tell a spreadsheet it is text
    if not forfeits and _DATE.fullmatch(plain):
        raise EventError(
            f'"{typed}" looks like a score that a spreadsheet has turned into a date or a time. '
            "Format the column as text, and type the score again"
        )
    try:
        (left, right), starred = scoring.read_score(plain)
    except MalformedLine:
        raise EventError(f'"{typed}" is not a score; write one like 4-3, 5½-1½ or 6*-1*') from None
    if forfeits == 1 and left + right <= GAME_POINTS:
        return Score(left, right, forfeit="left" if typed.lower().lstrip("'=\"").startswith("f") else "right")
    if left + right != GAME_POINTS:
        raise EventError(f'the score "{typed}" totals {points_text(left + right)}, and every game\'s totals 7')
    return Score(left, right, starred)
