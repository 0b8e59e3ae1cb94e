"""Before the first shot: the squidge-off, or joining a game that has already begun."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tiddlycam.model.clock import Clock
from tiddlycam.model.settings import Settings
from tiddlycam.referee.board import BASELINE_SLACK_MM, JOG_MM, Board, Look, Shift, named
from tiddlycam.referee.hypothesis import START, Call, Hypothesis, Stage
from tiddlycam.referee.matching import Outcome
from tiddlycam.rules import Change, Colour, Fate, Game, IllegalMove, SetWinks, Start, Wink, squidge_off
from tiddlycam.rules.squidge_off import OFF_THE_MAT, POTTED

_TIE_MM = 1.0
_NO_SQUIDGE_OFF = 3.0
_AGAIN = 5.5  # a second squidge by one colour, with no tie to explain it


def is_set_out(look: Look, *, nearly: bool = False) -> bool:
    """Whether the winks are in their corners. `nearly` allows one of each colour to be still out."""
    out = Counter(disc.colour for disc in look.discs.values() if not look.in_corner(disc.mm) and disc.chance > 0.5)
    corners = Counter((d.colour, d.mm[0] > 0, d.mm[1] > 0) for d in look.discs.values() if look.in_corner(d.mm))
    # A wink or two may lie hidden under the others.
    full = [corner for corner, count in corners.items() if count >= max(look.per_colour * 2 // 3, 1)]
    return (
        len({colour for colour, _, _ in full}) == len({c[1:] for c in full}) == 4
        and max(out.values(), default=0) <= nearly
    )


def first_hypotheses(look: Look, settings: Settings) -> list[Hypothesis]:
    """For a table that the referee has not followed up to now."""
    board = named(look)
    hypothesis = Hypothesis(
        Stage.SQUIDGE_OFF, Game.start(Colour.BLUE, settings.rules, look.per_colour), board, Clock(settings.seconds)
    )
    if is_set_out(look):
        return [hypothesis]
    joining = replace(hypothesis, stage=Stage.JOINING)
    if not is_set_out(look, nearly=True):
        return [joining]
    out = {
        wink.colour: _distance(wink, board, look) for wink, spot in board.spots.items() if not look.in_corner(spot.mm)
    }
    return [_decided(replace(hypothesis, squidges=out), look, board), joining.paying(1.0)]


def squidged(hypothesis: Hypothesis, outcome: Outcome, look: Look) -> Hypothesis:
    """The change, read as part of the squidge-off."""
    squidges, cost = dict(hypothesis.squidges), 0.0
    for shift in outcome.shifts:
        colour = shift.wink.colour
        if _leaves_home(shift, look):
            if hypothesis.calls and hypothesis.calls[0].ruled:
                cost += _AGAIN
            elif colour in squidges:
                tied = squidge_off(squidges, 4 * _TIE_MM) if len(squidges) == len(Colour) else ()
                if len(tied) > 1 and colour in tied:
                    squidges = {each: OFF_THE_MAT for each in Colour if each not in tied}
                    cost += 0.5
                else:
                    cost += _AGAIN
            lost = POTTED if shift.fate is Fate.POT else OFF_THE_MAT
            squidges[colour] = _distance(shift.wink, outcome.board, look) if shift.destination else lost
        elif shift.destination and shift.origin and not look.in_corner(shift.destination) and shift.distance > JOG_MM:
            knocked = any(_leaves_home(other, look) for other in outcome.shifts)
            cost += 1.0 if knocked else _AGAIN
            if knocked and colour in squidges:
                squidges[colour] = _distance(shift.wink, outcome.board, look)
    changed = squidges != hypothesis.squidges
    hypothesis = replace(hypothesis, board=outcome.board, squidges=squidges).paying(cost)
    return _decided(hypothesis, look, outcome.board) if changed else hypothesis


def beginnings(hypothesis: Hypothesis, outcome: Outcome, look: Look) -> Iterator[Hypothesis]:
    """Hypotheses in which this change is the first shot of the game that the camera sees."""
    joining = hypothesis.stage is Stage.JOINING
    moved = [shift for shift in outcome.shifts if (shift.distance > JOG_MM if joining else _leaves_home(shift, look))]
    declared = hypothesis.calls and hypothesis.calls[0].ruled
    for colour in [hypothesis.game.starter] if declared else dict.fromkeys(shift.wink.colour for shift in moved):
        at = hypothesis.calls[0].at if hypothesis.calls else look.seen.changed_at - 1
        begun = hypothesis if declared else _started(hypothesis, colour, at, hypothesis.board)
        begun = replace(begun, stage=Stage.PLAYING, squidges={})
        if joining:
            try:
                yield _joined(begun, look, at).paying(1.5)
            except IllegalMove:
                continue
        elif moved:
            yield begun if declared else _after_squidge_off(hypothesis, begun, look, at)


def _after_squidge_off(hypothesis: Hypothesis, begun: Hypothesis, look: Look, at: float) -> Hypothesis:
    still_out = sum(not look.in_corner(spot.mm) for spot in hypothesis.board.spots.values())
    begun = begun.paying(1.5 * still_out)
    if len(hypothesis.squidges) < len(Colour):
        begun = begun.paying(_NO_SQUIDGE_OFF - (2.0 if hypothesis.squidges and not still_out else 0.0))
        return begun.remarking(START, at, "No whole squidge-off was seen, so the first colour to play is the starter.")
    own, best = hypothesis.squidges[begun.game.starter], min(hypothesis.squidges.values())
    tied = len(squidge_off(hypothesis.squidges, _TIE_MM)) > 1
    return begun.paying(1.0 * tied + (0.0 if own == best else min(1.0 + (own - best) / 10, 3.5)))


def _joined(hypothesis: Hypothesis, look: Look, at: float) -> Hypothesis:
    spots, changes = hypothesis.board.spots, []
    squops = {
        pair
        for pair, overlap in Look(look.seq, look.table, look.previous or look.seen, None).overlaps.items()
        if overlap.squops
    }
    for wink in hypothesis.game.position.winks():
        if wink not in spots:
            changes.append(Change(wink, Fate.POT))
        elif look.table.layout.mat.behind_baseline(spots[wink].mm) < 0:
            under = frozenset(other for other, spot in spots.items() if (spots[wink].mm, spot.mm) in squops)
            changes.append(Change(wink, Fate.FIELD, under))
    if changes:
        hypothesis = hypothesis.playing(("joined", 0, 0), at, SetWinks(tuple(changes)), hypothesis.board.places)
    text = "This game was joined midway: its starter and its clock are guesses, and missing winks are taken as potted."
    return replace(hypothesis, presumed=hypothesis.game.position.potted).remarking(START, at, text)


def _leaves_home(shift: Shift, look: Look) -> bool:
    from_home = look.in_corner(shift.origin) if shift.origin else shift.landed
    start, end, mat = shift.origin, shift.destination, look.table.layout.mat
    crossed = start and end and mat.behind_baseline(start) > 0 and mat.behind_baseline(end) < -BASELINE_SLACK_MM
    return from_home and bool(crossed or not (end and look.in_corner(end)))


def _distance(wink: Wink, board: Board, look: Look) -> float:
    return math.dist(board.spots[wink].mm, look.seen.pot) - look.radius(wink)


def _started(hypothesis: Hypothesis, colour: Colour, at: float, board: Board) -> Hypothesis:
    game = Game.start(colour, hypothesis.game.rules, hypothesis.game.position.per_colour)
    return replace(hypothesis, game=game, calls=(Call(START, at, Start(colour), game, board.places),))


def _decided(hypothesis: Hypothesis, look: Look, board: Board) -> Hypothesis:
    if len(hypothesis.squidges) < len(Colour) or (hypothesis.calls and hypothesis.calls[0].ruled):
        return hypothesis
    nearest = squidge_off(hypothesis.squidges, _TIE_MM)
    if len(nearest) == 1:
        return _started(hypothesis, nearest[0], look.seen.changed_at, board)
    text = f"{' and '.join(nearest).capitalize()} are level in the squidge-off, and go again."
    return hypothesis.remarking(("tie", look.seq, 0), look.seen.t, text)
