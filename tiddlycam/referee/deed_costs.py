"""What it costs to say that a cluster was a shot, and that it was handling."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from tiddlycam.model.lens import Point
from tiddlycam.referee.clusters import Cluster
from tiddlycam.referee.contact import ways
from tiddlycam.referee.cost_arithmetic import Option
from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.referee.placement import BASELINE_SLACK_MM, EDGE_MM, JOG_MM, TIP_MM, Placement, Shift
from tiddlycam.referee.put_back import IN_PLACE_MM
from tiddlycam.rules import Fate, Rules, Wink

_ADJUSTED_MM = 100.0  # how far a hand moves a wink along the edge
_RIGHTED_MM = 25.0  # and one that leans on the pot
_OVERLAP_MM = -0.3  # gaps between rims
_CROWDED_MM = 2.5
_A_PLAIN_MOVE_MM = 4.0
_SHORT_MM = 30.0  # the scale on which a move stops being short
_FLIGHT_MM = 150.0  # a wink that goes further comes out from under the hand


def fates(shift: Shift, hypothesis: Hypothesis, diff: ObservationDiff) -> list[Option[Fate]]:
    """What a shot did to a wink, from where it ended."""
    mat, end = diff.table.layout.mat, shift.destination
    if end is None:
        return [(0.0, shift.fate)]
    if shift.wink not in hypothesis.game.position.field:
        home = shift.origin if shift.origin and diff.in_corner(shift.origin) else end
        if mat.behind_baseline(end) > min(mat.behind_baseline(home), 0) - BASELINE_SLACK_MM and diff.in_corner(end):
            return [(0.0, Fate.HOME)]
    elif mat.behind_baseline(end) > BASELINE_SLACK_MM or mat.inside_edge(end) < 0:
        return [(0.0, Fate.OFF)]
    at_the_edge = mat.inside_edge(end) < EDGE_MM and hypothesis.game.rules is Rules.TOURNAMENT
    if at_the_edge and shift.distance > 2 * TIP_MM:
        # It may have gone off and been put back before the table ever settled.
        touched = diff.touch_at(end) is not None
        stayed = COSTS.stayed_on_though_touched * touched + COSTS.stayed_on_where_winks_go_back
        off = COSTS.went_off_untouched * (not touched) + COSTS.went_off_though_landed * shift.landed
        return [(stayed, Fate.FIELD), (off, Fate.OFF)]
    return [(0.0, Fate.FIELD)]


def players(cluster: Cluster, hypothesis: Hypothesis, diff: ObservationDiff) -> list[Option[Wink]]:
    """The winks that may have been played, before asking whose turn it was."""
    position, options = hypothesis.game.position, []
    for shift in cluster.shifts:
        cost = _touch_cost(shift, diff) + COSTS.played_but_carried * _was_carried(shift, diff)
        cost += COSTS.hardly_moved * max(1 - shift.distance / _A_PLAIN_MOVE_MM, 0)
        cost += COSTS.played_a_short_way * math.exp(-shift.distance / _SHORT_MM)
        cost += COSTS.flight_unseen * (_FLIGHT_MM < shift.distance < math.inf and not shift.landed)
        cost += COSTS.played_off_a_pile * _only_parted(shift, cluster, hypothesis.placement, diff)
        if diff.now.afresh and not diff.was_blind:
            cost += COSTS.played_while_away
        if shift.origin is None:
            cost += COSTS.landed_from_nowhere if shift.landed else COSTS.appeared_from_nowhere
        if hypothesis.game.finished and _in_a_pile(shift, hypothesis.placement, diff):
            cost += COSTS.played_from_a_parted_pile
        options.append((cost + COSTS.played_instead_of_put_back * (shift.wink in hypothesis.put_back), shift.wink))
    moved = {shift.wink for shift in cluster.shifts}
    # In a boondock or a lunch, the wink played may hardly stir.
    squops = (
        ways(pair)[way] for pair, each in hypothesis.contacts.items() for way in (0, 1) if each.chances[way] > 0.01
    )
    for upper in sorted({squop[0] for squop in (*squops, *position.squops) if squop and squop[1] in moved} - moved):
        if spot := hypothesis.placement.spots.get(upper):
            options.append((COSTS.played_from_on_top + _touch_cost(Shift(upper, spot.mm, spot.mm), diff), upper))
    return options


def handling(cluster: Cluster, hypothesis: Hypothesis, diff: ObservationDiff) -> float:
    """The cost of saying that nobody played these winks."""
    if cluster.is_slight:
        reached = any(diff.was_reached(shift.origin) for shift in cluster.shifts)
        return COSTS.jogged_by_a_player if reached and not hypothesis.game.finished else COSTS.misread
    return sum(_handled(shift, hypothesis, diff) for shift in cluster.shifts)


def _handled(shift: Shift, hypothesis: Hypothesis, diff: ObservationDiff) -> float:
    if shift.distance < JOG_MM:
        return COSTS.jogged
    if shift.destination is None:
        if shift.fate is Fate.POT:
            return COSTS.dropped_in_the_pot
        in_play = shift.wink in hypothesis.game.position.field and shift.wink not in hypothesis.put_back
        return COSTS.taken_away if in_play else COSTS.picked_up
    return min(_reasons(shift, shift.destination, hypothesis, diff)) + COSTS.in_flight * shift.landed


def _reasons(shift: Shift, end: Point, hypothesis: Hypothesis, diff: ObservationDiff) -> Iterator[float]:
    """The cost of each reason that a hand may have had to put a wink here."""
    mat, game, wink, start = diff.table.layout.mat, hypothesis.game, shift.wink, shift.origin
    if wink in hypothesis.put_back:
        yield COSTS.returned if math.dist(end, hypothesis.put_back[wink]) < TIP_MM else COSTS.put_back_elsewhere
    if wink in hypothesis.displaced and math.dist(end, hypothesis.displaced[wink]) < IN_PLACE_MM:
        yield COSTS.back_in_place
    if wink not in game.position.field and diff.in_corner(end):
        yield COSTS.tidied
    if start is None:
        left_from = hypothesis.placement.left_from.get(wink)
        if wink in hypothesis.displaced:
            yield COSTS.put_down_elsewhere
        elif wink in hypothesis.placement.lost or game.rules is Rules.FAMILY:  # found, or back where it was played from
            yield COSTS.returned
        elif left_from and math.dist(end, left_from) < IN_PLACE_MM:
            yield COSTS.off_to_its_own_place
        else:
            at_the_edge = mat.inside_edge(end) < 2 * EDGE_MM or diff.in_corner(end)
            yield COSTS.returned if at_the_edge else COSTS.put_down_elsewhere
        return
    if wink in game.position.field and (mat.behind_baseline(start) > BASELINE_SLACK_MM or mat.inside_edge(start) < 0):
        yield COSTS.returned
    if game.finished and shift.distance < 2 * TIP_MM and _in_a_pile(shift, hypothesis.placement, diff, _CROWDED_MM):
        yield COSTS.parted
    leaning = math.dist(start, diff.now.pot) < diff.table.layout.pot.top_mm / 2 + diff.radius(wink)
    along_the_edge = max(mat.inside_edge(start), mat.inside_edge(end)) < EDGE_MM and shift.distance < _ADJUSTED_MM
    if (leaning and shift.distance < _RIGHTED_MM) or along_the_edge:
        yield COSTS.adjusted
    if _was_carried(shift, diff):
        yield COSTS.carried
    yield COSTS.dragged + COSTS.dragged_further * math.log(shift.distance / _SHORT_MM)


def _touch_cost(shift: Shift, diff: ObservationDiff) -> float:
    if diff.touch_at(shift.origin):
        return 0.0
    return COSTS.only_reached if diff.was_blind or diff.was_reached(shift.origin) else COSTS.no_hand_near


def _was_carried(shift: Shift, diff: ObservationDiff) -> bool:
    """A hand rested at both ends, and the wink was not seen to land. At the edge, that is a wink put back."""
    if shift.landed or not shift.destination or shift.distance < 2 * TIP_MM:
        return False
    at_the_edge = diff.table.layout.mat.inside_edge(shift.destination) < EDGE_MM
    return bool(diff.touch_at(shift.destination)) and (not at_the_edge or diff.in_corner(shift.destination))


def _only_parted(shift: Shift, cluster: Cluster, placement: Placement, diff: ObservationDiff) -> bool:
    """It left a pile for the open felt just beside it, and the pile lies as it did."""
    if shift.landed or shift.distance > TIP_MM or any(not each.guessed for each in cluster.shifts if each is not shift):
        return False
    return _in_a_pile(shift, placement, diff) and not _in_a_pile(
        replace(shift, origin=shift.destination), placement, diff
    )


def _in_a_pile(shift: Shift, placement: Placement, diff: ObservationDiff, margin: float = _OVERLAP_MM) -> bool:
    return any(
        shift.origin and math.dist(shift.origin, spot.mm) < diff.radius(shift.wink) + diff.radius(wink) + margin
        for wink, spot in placement.spots.items()
        if wink != shift.wink
    )
