"""Explains a change during play as shots, with any passes before them, or as handling."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tiddlycam.referee.bell import rung
from tiddlycam.referee.clusters import Cluster, clusters
from tiddlycam.referee.contact import Contacts, Pair
from tiddlycam.referee.cost_arithmetic import Option, cheapest, combinations
from tiddlycam.referee.costs import COSTS
from tiddlycam.referee.deed_costs import fates, handling, players
from tiddlycam.referee.diff import ObservationDiff
from tiddlycam.referee.hypothesis import Hypothesis
from tiddlycam.referee.matching import Outcome
from tiddlycam.referee.placement import JOG_MM, Shift
from tiddlycam.referee.squops import after_change, likeliest_squops, measures, met
from tiddlycam.referee.turns import freed, known_free, least_turn_cost, turns
from tiddlycam.rules import Change, Colour, Fate, IllegalMove, Position, SetWinks, Shot, Wink

_MOST_CLUSTERS = 4  # in one change
_MOST_UNSEEN_CLUSTERS = 16
_GIVEN_UP = 8  # shots; a wink that is away for longer is lost, and the game goes on without it
_AT_ONCE_SECONDS = 1.5  # the scale on which a shot stops being too soon after the last
_A_MOMENT_SECONDS = 5.0  # and on which a blind spell becomes long enough for one
_NO_NEWS = 1e-4  # a change in a pair's chances
# The widths of the search.
_DEED_WIDTH = 7.0
_MOST_EXPLANATIONS = 5
_ORDERS_KEPT = 6
_FATES_KEPT = 3
_PLAYERS_KEPT = 8


def explanations(hypothesis: Hypothesis, outcome: Outcome, diff: ObservationDiff, limit: float) -> list[Hypothesis]:
    """Shots that would bring a hypothesis's cost over `limit` are not tried."""
    found, moved = clusters(outcome.shifts), {shift.wink for shift in outcome.shifts}
    before, squops = hypothesis, frozenset[Pair]()
    if hypothesis.game.finished:
        hypothesis = replace(hypothesis, contacts={})
    elif not hypothesis.game.result:  # after the end, the piles count as they lay
        cost, contacts = after_change(hypothesis, outcome, diff)
        hypothesis = replace(hypothesis, cost=hypothesis.cost + cost, contacts=contacts)
        squops = likeliest_squops(contacts, hypothesis.game.position, moved)
    search = _DeedSearch(before, outcome, squops, diff, limit)
    main = [cluster for cluster in found if not cluster.is_slight] or found
    # Slight moves elsewhere are misreadings, unless they are all there is.
    base = hypothesis.paying(COSTS.slight_move * (len(found) - len(main)))
    hypotheses = search.in_any_order(base, main)
    landings = [shift.at for shift in outcome.shifts if shift.at is not None] or [0.0]
    several = diff.was_blind or max(landings) - min(landings) > _AT_ONCE_SECONDS
    apart = [cluster for cluster in clusters(outcome.shifts, apart=True) if not cluster.is_slight] if several else []
    if len(apart) > len(main):
        hypotheses += search.in_any_order(base, apart)
    if len(quick := [part for cluster in main for part in cluster.pots_apart()]) > len(main) and quick != apart:
        hypotheses += search.in_any_order(base, quick)
    if len(main) > 1:
        whole = Cluster(tuple(shift for cluster in main for shift in cluster.shifts))
        hypotheses += search.shots(base.paying(COSTS.no_cause * (len(main) - 1)), whole, alone=True)
        hypotheses += search.handled(base, whole) if len(main) > _MOST_CLUSTERS else []
    put_back = {w: mm for w, mm in before.put_back.items() if w not in moved or w not in outcome.placement.spots}
    return [
        replace(
            _with_unseen_shots_noted(each, len(before.calls), diff),
            placement=outcome.placement,
            presumed=before.presumed - moved,
            put_back=put_back if each.calls is before.calls or len(each.shots) == len(before.shots) else {},
        )
        for each in _best(iter(hypotheses))
    ]


def _with_unseen_shots_noted(hypothesis: Hypothesis, known: int, diff: ObservationDiff) -> Hypothesis:
    """Says which of the calls from index `known` on were worked out rather than seen."""
    new = hypothesis.calls[known:]
    colours = [str(call.move.colour) for call in new if call.inferred and isinstance(call.move, Shot)]
    if not colours and not (diff.was_blind and any(isinstance(call.move, SetWinks) for call in new)):
        return hypothesis
    listed = " and ".join(filter(None, (", ".join(colours[:-1]), *colours[-1:])))
    text = f"A shot by {listed} was not seen, and is worked out from the table."
    if len(colours) != 1:
        text = f"Shots by {listed} were not seen, and are worked out from the table."
    text = text if colours else "Winks were moved out of sight. Play goes on from where they lie."
    game = hypothesis.game
    # A missed shot costs nothing once the winks are seen again, unless it was one of the last.
    guess = diff.was_blind and (game.result is not None or game.round is not None)
    return hypothesis.remarking(("unseen", diff.seq, 0), diff.now.changed_at, text, guess=guess)


def _best(hypotheses: Iterator[Hypothesis]) -> list[Hypothesis]:
    return [
        hypothesis
        for _, hypothesis in cheapest(
            ((hypothesis.cost, hypothesis) for hypothesis in hypotheses), _MOST_EXPLANATIONS, _DEED_WIDTH
        )
    ]


@dataclass(frozen=True)
class _DeedSearch:
    """For what each cluster of one change was."""

    before: Hypothesis
    outcome: Outcome
    squops: frozenset[Pair]
    diff: ObservationDiff
    limit: float

    def in_any_order(self, hypothesis: Hypothesis, found: list[Cluster]) -> list[Hypothesis]:
        """A beam search over the order of clusters, and over what each one was."""
        if len(found) > (_MOST_UNSEEN_CLUSTERS if self.diff.was_blind else _MOST_CLUSTERS):
            return []
        times = [cluster.at(self.diff) for cluster in found]
        beam = {frozenset(range(len(found))): [hypothesis]}
        for _ in found:
            grown: dict[frozenset[int], list[Hypothesis]] = {}
            for left, partial in beam.items():
                for index in sorted(left):
                    early = any((at := times[index]) and (times[other] or at) < at for other in left)
                    later = {shift.wink for other in left - {index} for shift in found[other].shifts}
                    for each in (each for n, each in enumerate(partial) if not n or each.cost < self.limit):
                        told = self._before(later, each).tell(
                            each.paying(COSTS.out_of_order * early), found[index], alone=len(found) == 1
                        )
                        grown.setdefault(left - {index}, []).extend(told)
            ranked = sorted(((left, _best(iter(all_))) for left, all_ in grown.items()), key=lambda it: it[1][0].cost)
            beam = dict(ranked[:_ORDERS_KEPT])
        return beam[frozenset()]

    def _before(self, later: set[Wink], hypothesis: Hypothesis) -> _DeedSearch:
        """With only the squops that there can be while the `later` winks have yet to move."""
        if not later:
            return self
        moved = {shift.wink for shift in self.outcome.shifts if shift.distance > JOG_MM} - later
        kept = {
            pair for pair in hypothesis.game.position.squops if not later.isdisjoint(pair) and moved.isdisjoint(pair)
        }
        return replace(self, squops=frozenset(kept | {pair for pair in self.squops if later.isdisjoint(pair)}))

    def tell(self, hypothesis: Hypothesis, cluster: Cluster, *, alone: bool) -> list[Hypothesis]:
        return [*self.handled(hypothesis, cluster), *self.shots(hypothesis, cluster, alone=alone)]

    def handled(self, hypothesis: Hypothesis, cluster: Cluster) -> list[Hypothesis]:
        hypothesis = hypothesis.paying(handling(cluster, self.before, self.diff))
        if cluster.is_slight or hypothesis.game.result:
            return [hypothesis]
        position = hypothesis.game.position
        left = {shift.wink: shift.origin for shift in cluster.shifts if shift.origin and shift.distance > JOG_MM}
        hypothesis = replace(hypothesis, displaced=left | hypothesis.displaced)
        ends = {s.wink: self._handled_fate(s, position) for s in cluster.shifts if s.wink not in hypothesis.put_back}
        changes = self._changes(
            position, {wink: fate for wink, fate in ends.items() if fate}, parted=bool(hypothesis.game.finished)
        )
        changes = tuple(change for change in changes if _alters(change, position))
        if not changes:
            return [hypothesis]
        key = ("set", self.diff.seq, len(hypothesis.calls) - len(self.before.calls))
        try:
            places = self.outcome.placement.places
            return [hypothesis.playing(key, self.diff.now.changed_at, SetWinks(changes), places, (), self.diff.cites)]
        except IllegalMove:
            return [hypothesis.paying(COSTS.illegal_handling)]

    def _handled_fate(self, shift: Shift, position: Position) -> Fate | None:
        if shift.destination is None:
            return Fate.POT if shift.fate is Fate.POT else None
        at_home = shift.wink not in position.field and self.diff.in_corner(shift.destination)
        return Fate.HOME if at_home else Fate.FIELD

    def shots(self, hypothesis: Hypothesis, cluster: Cluster, *, alone: bool) -> list[Hypothesis]:
        if hypothesis.cost > self.limit:
            return []
        diff = self.diff
        earlier = sum(isinstance(call.move, Shot) for call in hypothesis.calls[len(self.before.calls) :])
        at = diff.now.changed_at if alone else (cluster.at(diff) or diff.now.changed_at)
        inferred = not any(diff.was_reached(shift.origin) for shift in cluster.shifts)
        if (since := diff.now.unseen_since) is not None and cluster.at(diff) is None:
            share = (earlier + 0.5) / max(len(self.outcome.shifts), earlier + 1)
            inferred, at = True, since + (diff.now.t - since) * share
            hypothesis = hypothesis.paying(
                COSTS.played_in_a_moment * math.exp((since - diff.now.t) / _A_MOMENT_SECONDS)
            )
        expected = diff.was_blind or earlier <= diff.now.drops  # a pot earns another shot, often played at once
        hypothesis = rung(hypothesis, at).paying(COSTS.another_shot * (not expected))
        if hypothesis.game.result:
            return []
        hypothesis = self._with_winks_overdue(hypothesis)
        choices = combinations((fates(shift, self.before, diff) for shift in cluster.shifts), _FATES_KEPT, _DEED_WIDTH)
        found, limit = [], self.limit
        displaced = {w: mm for w, mm in hypothesis.displaced.items() if w not in self.before.placement.spots}
        for least, (cost, wink, shown) in cheapest(
            self._players(hypothesis, cluster, at), _PLAYERS_KEPT, 2 * _DEED_WIDTH
        ):
            if hypothesis.cost + least > limit:
                break
            free = freed(self._knowing(hypothesis.paying(cost), shown), wink, shown, diff.seq, at)
            for ready, nominated, foul in turns(free, wink.colour, diff.seq, at):
                for more, ends in (choice for choice in choices if ready.cost + choice[0] <= limit):
                    fated = dict(zip((shift.wink for shift in cluster.shifts), ends, strict=True))
                    # A wink that is already back on the mat left it when the hand left the wink.
                    back = fated.get(wink) is Fate.OFF and wink in self.outcome.placement.spots
                    when = min(cluster.touched_at(diff) or at, at) if back else at
                    if shot := self._shot(ready.paying(more), wink, fated, nominated, foul, when, earlier):
                        calls = (*shot.calls[:-1], replace(shot.calls[-1], inferred=inferred))
                        found.append(
                            replace(shot, calls=calls, turn_in_doubt=inferred and diff.was_blind, displaced=displaced)
                        )
                        limit = min(limit, float(shot.cost) + _DEED_WIDTH)
        return found

    def _players(
        self, hypothesis: Hypothesis, cluster: Cluster, at: float
    ) -> Iterator[Option[tuple[float, Wink, Contacts]]]:
        """Each wink that may have been played, its cost and what that shows, by the least that the shot can cost."""
        last = hypothesis.calls[-1]
        # An earlier shot of this change may have uncovered the wink.
        first = not any(isinstance(call.move, Shot) for call in hypothesis.calls[len(self.before.calls) :])
        for cost, wink in players(cluster, self.before, self.diff):
            if hypothesis.cost + cost + least_turn_cost(hypothesis, wink.colour) > self.limit:
                continue
            pinned, shown = known_free(self.before if first else replace(hypothesis, contacts={}), wink)
            if isinstance(last.move, Shot) and last.move.colour is not wink.colour:
                cost += COSTS.at_once * math.exp(-max(at - last.at, 0.0) / _AT_ONCE_SECONDS)
            yield cost + pinned + least_turn_cost(hypothesis, wink.colour), (cost + pinned, wink, shown)

    def _knowing(self, hypothesis: Hypothesis, shown: Contacts) -> Hypothesis:
        """A wink that was played from a pile was on top, which tells how the winks that went with it lie."""
        shifts = {shift.wink: shift for shift in self.outcome.shifts}
        for pair in sorted(shown.keys() & hypothesis.contacts.keys()):
            if math.dist(shown[pair].chances, self.before.contacts[pair].chances) < _NO_NEWS:
                continue
            if shifts.keys().isdisjoint(pair):
                hypothesis = hypothesis.believing(pair, shown[pair], 0.0)
            else:
                paid, _ = met(pair, self.before.contacts[pair], shifts, self.outcome.placement, self.diff)
                cost, contact = met(pair, shown[pair], shifts, self.outcome.placement, self.diff)
                hypothesis = hypothesis.believing(pair, contact, cost - paid)
        return hypothesis

    def _with_winks_overdue(self, hypothesis: Hypothesis) -> Hypothesis:
        """Players put a wink back before the next shot. If it has not come, perhaps it never went off."""
        away = hypothesis.game.position.field - self.before.placement.spots.keys() - self.outcome.placement.spots.keys()
        if not away:
            return replace(hypothesis, overdue=0) if hypothesis.overdue else hypothesis
        cost = COSTS.not_put_back if hypothesis.overdue < 2 else COSTS.still_not_put_back
        cost = (COSTS.still_lost if away <= self.before.placement.lost else cost) * (hypothesis.overdue < _GIVEN_UP)
        return replace(hypothesis, overdue=hypothesis.overdue + 1).paying(cost)

    def _shot(
        self,
        hypothesis: Hypothesis,
        wink: Wink,
        ends: dict[Wink, Fate],
        nominated: Colour | None,
        foul: bool,
        at: float,
        n: int,
    ) -> Hypothesis | None:
        game, diff = hypothesis.game, self.diff
        assert game.turn
        ends = {wink: Fate.FIELD if wink in game.position.field else Fate.HOME} | ends
        changes = self._changes(game.position, ends, parted=bool(game.finished))
        changes = (
            changes[0],
            *(
                c
                for c in changes[1:]
                if c.wink not in game.position.potted and (c.wink in ends or _alters(c, game.position))
            ),
        )
        foul = foul or wink not in game.playable(wink.colour)
        shot = Shot(game.turn if nominated else wink.colour, changes, nominated, foul)
        placement = self.outcome.placement
        try:
            hypothesis = hypothesis.playing(
                ("shot", diff.seq, n), at, shot, placement.places, measures(placement, set(ends), diff), diff.cites
            )
        except IllegalMove:
            return None
        gone = {other for other, fate in ends.items() if fate in (Fate.POT, Fate.OFF) and other != wink}
        beneath = len(gone & game.position.under(wink))
        hypothesis = hypothesis.paying(COSTS.sent_from_beneath * beneath + COSTS.knocked_away * (len(gone) - beneath))
        return hypothesis.paying(COSTS.still_at_home * (ends[wink] is Fate.HOME) + COSTS.foul * foul)

    def _changes(self, position: Position, ends: dict[Wink, Fate], *, parted: bool) -> tuple[Change, ...]:
        """One for each wink that moved, then one for each that only lies on something else."""
        squops = frozenset() if parted else self.squops
        # Winks in their corners lie as they were tipped out, which is no squop.
        playing = (position.field | {wink for wink, fate in ends.items() if fate is Fate.FIELD}) - {
            wink for wink, fate in ends.items() if fate is not Fate.FIELD
        }
        others = sorted({upper for upper, _ in squops ^ position.squops} & playing - ends.keys())
        return tuple(
            Change(
                wink,
                fate,
                frozenset(
                    low for up, low in squops if up == wink and fate is Fate.FIELD and low not in position.potted
                ),
            )
            for wink, fate in (*ends.items(), *((wink, Fate.FIELD) for wink in others))
        )


def _alters(change: Change, position: Position) -> bool:
    wink = change.wink
    was = Fate.POT if wink in position.potted else Fate.FIELD if wink in position.field else Fate.HOME
    return change.fate is not was or change.on != position.under(wink)
