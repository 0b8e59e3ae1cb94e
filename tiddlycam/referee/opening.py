"""Before the first shot: the squidge-off, or joining a game that has already begun."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tiddlycam.model.clock import Clock
from tiddlycam.model.settings import Settings
from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.diff import ObservationDiff, overlaps_in
from tiddlycam.referee.hypothesis import START, Call, Hypothesis, Stage
from tiddlycam.referee.matching import Outcome
from tiddlycam.referee.placement import BASELINE_SLACK_MM, JOG_MM, Placement, Shift
from tiddlycam.rules import Change, Colour, Fate, Game, IllegalMove, SetWinks, Start, Wink, squidge_off
from tiddlycam.rules.squidge_off import OFF_THE_MAT, POTTED

_TIE_MM = 1.0
_TIE_BY_EYE_MM = 4.0
_AT_HOME_SHARE = 2 / 3  # of a colour, in a corner that is set out; a wink or two may lie hidden under the others
_CLOCKWISE = ((False, True), (True, True), (True, False), (False, False))  # corners, by the signs of x and y
_JOINED_RIGHT = 0.9  # a judgement of the chance that a game joined midway gets its true result


def is_set_out(diff: ObservationDiff, *, nearly: bool = False) -> bool:
    """Whether the winks are in their corners. `nearly` allows one of each colour to be still out."""
    out = Counter(disc.colour for disc in diff.discs.values() if not diff.in_corner(disc.mm) and disc.chance > 0.5)
    homes, winks = _homes(diff), diff.table.winks
    full = all(c in homes and homes[c][1] >= int(winks.count(c) * _AT_HOME_SHARE) for c in winks.colours)
    return (
        full and len({corner for corner, _ in homes.values()}) == len(homes) and max(out.values(), default=0) <= nearly
    )


def first_hypotheses(diff: ObservationDiff, settings: Settings) -> list[Hypothesis]:
    """For a table that the referee has not followed up to now. Play may follow the corners, or the usual order."""
    winks, homes = diff.table.winks, _homes(diff)
    orders = [winks.colours]
    if len({corner for corner, _ in homes.values()}) == len(winks.colours):
        orders.insert(0, tuple(sorted(homes, key=lambda colour: homes[colour][0])))
    games = dict.fromkeys(settings.opening(None, {c: winks.count(c) for c in order}).variant for order in orders)
    found = []
    for rank, variant in enumerate(games):
        game = settings.opening(None, {colour: winks.count(colour) for colour in variant.colours})
        found += [
            each.paying(COSTS.ignoring_corners * rank)
            for each in _before_play(game, diff, replace(settings, rules=game.rules).clock)
        ]
    return sorted(found, key=lambda hypothesis: hypothesis.cost)


def _homes(diff: ObservationDiff) -> dict[Colour, tuple[int, int]]:
    """The corner, counted clockwise, that holds most of each colour's winks, and how many it holds."""
    at_home = (
        disc for disc in diff.discs.values() if diff.in_corner(disc.mm) and disc.colour in diff.table.winks.colours
    )
    counts = Counter((disc.colour, _CLOCKWISE.index((disc.mm[0] > 0, disc.mm[1] > 0))) for disc in at_home)
    return {colour: (corner, count) for (colour, corner), count in reversed(counts.most_common())}


def _before_play(game: Game, diff: ObservationDiff, clock: Clock) -> list[Hypothesis]:
    placement = diff.named()
    hypothesis = Hypothesis(Stage.SQUIDGE_OFF, game, placement, clock)
    if is_set_out(diff):
        return [hypothesis]
    joining = replace(hypothesis, stage=Stage.JOINING)
    if not is_set_out(diff, nearly=True):
        return [joining]
    out = {
        w.colour: _distance(w, placement, diff) for w, spot in placement.spots.items() if not diff.in_corner(spot.mm)
    }
    return [_decided(replace(hypothesis, squidges=out), diff, placement), joining.paying(COSTS.just_begun)]


def squidged(hypothesis: Hypothesis, outcome: Outcome, diff: ObservationDiff) -> Iterator[Hypothesis]:
    """The change, read as part of the squidge-off, or of a new one if all the winks had gone back."""
    yield _squidged(hypothesis, outcome, diff)
    at_home = all(diff.in_corner(spot.mm) for spot in hypothesis.placement.spots.values())
    declared = hypothesis.calls and hypothesis.calls[0].ruled
    if at_home and hypothesis.squidges and not declared and any(_leaves_home(each, diff) for each in outcome.shifts):
        afresh = replace(hypothesis, squidges={}, calls=(), remarks=())
        yield _squidged(afresh.paying(COSTS.squidge_off_again), outcome, diff)


def _squidged(hypothesis: Hypothesis, outcome: Outcome, diff: ObservationDiff) -> Hypothesis:
    squidges, cost = dict(hypothesis.squidges), 0.0
    for shift in outcome.shifts:
        colour = shift.wink.colour
        if _leaves_home(shift, diff):
            if hypothesis.calls and hypothesis.calls[0].ruled:
                cost += COSTS.second_squidge
            elif colour in squidges:
                tied = (
                    squidge_off(squidges, _TIE_BY_EYE_MM)
                    if len(squidges) == len(hypothesis.game.variant.colours)
                    else ()
                )
                if len(tied) > 1 and colour in tied:
                    squidges = {each: OFF_THE_MAT for each in hypothesis.game.variant.colours if each not in tied}
                    cost += COSTS.tie_played_off
                else:
                    cost += COSTS.second_squidge
            lost = POTTED if shift.fate is Fate.POT else OFF_THE_MAT
            squidges[colour] = _distance(shift.wink, outcome.placement, diff) if shift.destination else lost
        elif shift.fate is Fate.POT:
            cost += COSTS.second_squidge
        elif shift.destination and shift.origin and not diff.in_corner(shift.destination) and shift.distance > JOG_MM:
            knocked = any(_leaves_home(other, diff) for other in outcome.shifts)
            cost += COSTS.knocked if knocked else COSTS.second_squidge
            if knocked and colour in squidges:
                squidges[colour] = _distance(shift.wink, outcome.placement, diff)
    changed = squidges != hypothesis.squidges
    hypothesis = replace(hypothesis, placement=outcome.placement, squidges=squidges).paying(cost)
    return _decided(hypothesis, diff, outcome.placement) if changed else hypothesis


def beginnings(hypothesis: Hypothesis, outcome: Outcome, diff: ObservationDiff) -> Iterator[Hypothesis]:
    """Hypotheses in which this change is the first shot of the game that the camera sees."""
    joining = hypothesis.stage is not Stage.SQUIDGE_OFF
    moved = [shift for shift in outcome.shifts if shift.distance > JOG_MM]
    moved = [shift for shift in moved if joining or not shift.origin or diff.in_corner(shift.origin)]
    declared = hypothesis.calls and hypothesis.calls[0].ruled
    for colour in [hypothesis.game.starter] if declared else dict.fromkeys(shift.wink.colour for shift in moved):
        at = hypothesis.calls[0].at if hypothesis.calls else diff.now.changed_at - 1
        begun = hypothesis if declared else _started(hypothesis, colour, at, hypothesis.placement)
        begun = replace(begun, stage=Stage.PLAYING, squidges={})
        if joining:
            try:
                warmed_up = hypothesis.stage is Stage.WARMING_UP
                yield _joined(begun, diff, at).paying(COSTS.joined_after_a_warm_up if warmed_up else COSTS.joined)
            except IllegalMove:
                continue
        elif moved:
            yield begun if declared else _after_squidge_off(hypothesis, begun, diff, at)


def _after_squidge_off(hypothesis: Hypothesis, begun: Hypothesis, diff: ObservationDiff, at: float) -> Hypothesis:
    still_out = sum(not diff.in_corner(spot.mm) for spot in hypothesis.placement.spots.values())
    begun = begun.paying(COSTS.left_out * still_out)
    if len(hypothesis.squidges) < len(hypothesis.game.variant.colours):
        begun = begun.paying(
            COSTS.part_of_a_squidge_off if hypothesis.squidges and not still_out else COSTS.no_squidge_off
        )
        return begun.remarking(START, at, "No whole squidge-off was seen, so the first colour to play is the starter.")
    own, best = hypothesis.squidges[begun.game.starter], min(hypothesis.squidges.values())
    tied = len(squidge_off(hypothesis.squidges, _TIE_MM)) > 1
    beaten = (
        0.0
        if own == best
        else min(
            COSTS.loser_starts + COSTS.loser_starts_each_cm * min(own - best, 1e3) / 10, COSTS.loser_starts_at_most
        )
    )
    return begun.paying(COSTS.tie_ignored * tied + beaten)


def _joined(hypothesis: Hypothesis, diff: ObservationDiff, at: float) -> Hypothesis:
    spots, changes = hypothesis.placement.spots, []
    squops = {pair for pair, overlap in overlaps_in(diff.previous or diff.now).items() if overlap.squops}
    for wink in hypothesis.game.position.winks():
        if wink not in spots:
            changes.append(Change(wink, Fate.POT))
        elif diff.table.layout.mat.behind_baseline(spots[wink].mm) < 0:
            under = frozenset(other for other, spot in spots.items() if (spots[wink].track, spot.track) in squops)
            changes.append(Change(wink, Fate.FIELD, under))
    if changes:
        hypothesis = hypothesis.playing(("joined", 0, 0), at, SetWinks(tuple(changes)), hypothesis.placement.places)
    text = "This game was joined midway: its starter and its clock are guesses, and missing winks are taken as potted."
    return replace(hypothesis, presumed=hypothesis.game.position.potted).remarking(
        START, at, text, guess=True, chance=_JOINED_RIGHT
    )


def _leaves_home(shift: Shift, diff: ObservationDiff) -> bool:
    from_home = diff.in_corner(shift.origin) if shift.origin else shift.landed
    start, end, mat = shift.origin, shift.destination, diff.table.layout.mat
    crossed = start and end and mat.behind_baseline(start) > 0 and mat.behind_baseline(end) < -BASELINE_SLACK_MM
    return from_home and bool(crossed or not (end and diff.in_corner(end)))


def _distance(wink: Wink, placement: Placement, diff: ObservationDiff) -> float:
    return math.dist(placement.spots[wink].mm, diff.now.pot) - diff.radius(wink)


def _started(hypothesis: Hypothesis, colour: Colour, at: float, placement: Placement) -> Hypothesis:
    game = Game.start(colour, hypothesis.game.rules, hypothesis.game.position.per_colour, hypothesis.game.variant)
    hypothesis = replace(hypothesis, game=game, calls=(Call(START, at, Start(colour), game, placement.places),))
    if game.variant.is_usual_order:
        return hypothesis
    text = f"The corners give the order of play: {', '.join(game.variant.colours)}. It is not the usual one."
    return hypothesis.remarking(("order", 0, 0), at, text)


def _decided(hypothesis: Hypothesis, diff: ObservationDiff, placement: Placement) -> Hypothesis:
    if len(hypothesis.squidges) < len(hypothesis.game.variant.colours) or (
        hypothesis.calls and hypothesis.calls[0].ruled
    ):
        return hypothesis
    nearest = squidge_off(hypothesis.squidges, _TIE_MM)
    if len(nearest) == 1:
        return _started(hypothesis, nearest[0], diff.now.changed_at, placement)
    text = f"{' and '.join(nearest).capitalize()} are level in the squidge-off, and go again."
    return hypothesis.remarking(("tie", diff.seq, 0), diff.now.t, text)
