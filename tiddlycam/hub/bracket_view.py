"""A knock-out as boxes to be drawn, with those of the rounds to come."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from tiddlycam.events.event import EventState
from tiddlycam.events.knock_out import Bracket, Tie
from tiddlycam.events.plan import Sides
from tiddlycam.events.scores import SEATS
from tiddlycam.hub.view_types import BracketSide, BracketStage, BracketTie
from tiddlycam.rules.scoring import points_text

_LAST_STAGES = ("Final", "Semi-finals", "Quarter-finals")


def bracket_view(event: EventState, bracket: Bracket) -> list[BracketStage]:
    """With changing partners the winners are paired afresh, so there is no tree, and no round to come is known."""
    stages = [[_tie_view(event, tie) for tie in ties] for ties in bracket.stages]
    if event.plan.sides is Sides.CHANGING_PARTNERS:
        return [{"name": f"Stage {number}", "ties": ties} for number, ties in enumerate(stages, 1)]
    through = [_name(event, tie.winners or ()) for ties in bracket.stages[-1:] for tie in ties]
    while len(through) > 1:
        sides: list[BracketSide] = [{"name": name, "points": "", "won": False} for name in through]
        stages.append([{"sides": sides[n : n + 2], "game": None} for n in range(0, len(sides), 2)])
        through = [None] * len(stages[-1])
    return [
        {"name": _LAST_STAGES[left] if left < len(_LAST_STAGES) else f"Last {2 * len(ties)}", "ties": ties}
        for left, ties in zip(reversed(range(len(stages))), stages, strict=True)
    ]


def _tie_view(event: EventState, tie: Tie) -> BracketTie:
    scoring, played = replace(event.scoring, halve_lone=False), list(event.scored(tie.games))

    def side_view(side: tuple[int, ...]) -> BracketSide:
        ours = [(game, seat) for game in played for seat in SEATS if event.competitor_of[game.side(seat)[0]] in side]
        points = sum((scoring.points(game, seat)[0] for game, seat in ours), Fraction(0))
        return {"name": _name(event, side), "points": points_text(points) * bool(ours), "won": side == tie.winners}

    return {"sides": [side_view(side) for side in tie.meeting if side], "game": tie.games[-1].id if tie.games else None}


def _name(event: EventState, side: tuple[int, ...]) -> str | None:
    return " & ".join(event.competitors[each].name for each in side) or None
