"""Turns a script into the noisy observations that vision might make of it, with no pixels."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from tiddlycam.model.observation import Observation, Touch
from tiddlycam.model.reading import Disc, Overlap, Reading
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules.winks import COLOURS, Wink
from tiddlycam.simulate.camera import Point
from tiddlycam.simulate.misreading import MeasuredMisreader, Misreader, PairRecord
from tiddlycam.simulate.position import Arrangement, step
from tiddlycam.simulate.script import Script
from tiddlycam.simulate.venues import Kit
from tiddlycam.vision.watch.episode import Episode

Lying = tuple[Wink, Point]  # a wink in one place; once it moves, it is another of these
Arm = tuple[Point, float]  # its fingertips, and the bearing to its shoulder

TICK = 0.2
SETTLE = 0.35  # seconds without change before a place is measured
CLOSE_MM = 2.0
_FACE = [step((0, 0), math.sqrt((n + 0.5) / 40), n * 2.39996) for n in range(40)]


EXACT = Misreader()
USUAL = MeasuredMisreader("lifelike")


def observations(script: Script, seed: int = 0, noise: Misreader = USUAL) -> Iterator[Observation]:
    """Changes are gathered into whole shots by the same Episode as the real watcher's."""
    observer = _Observer(script, Random(f"observer {seed}"), noise)
    for tick in range(int(script.seconds / TICK)):
        if observation := observer.look(round(tick * TICK, 3)):
            yield observation


def wink_set(kit: Kit) -> WinkSet:
    """What calibration should learn of a kit, but for the shades."""
    shades = dict.fromkeys(COLOURS, (0.5, 0.5, 0.5))
    whole = WinkSet(shades, kit.large, kit.small, kit.large_mm, kit.small_mm, kit.thickness_mm)
    return whole.with_counts({colour: (kit.large, kit.small - (colour is kit.lost)) for colour in kit.colours})


class _Observer:
    def __init__(self, script: Script, rng: Random, noise: Misreader) -> None:
        self._script, self._rng, self._noise = script, rng, noise
        self._table = script.table(0)
        self._changed = self._surveyed = -1.0
        self._episode = Episode(Reading(), 0.0)
        kit = self._table.kit
        self._set = wink_set(kit)
        self._pending = True
        self._discs: dict[Lying, Disc] = {}
        self._seen: dict[Lying, frozenset[Lying]] = {}  # each with what lay over it when it was measured
        self._rank: dict[Lying, int] = {}
        self._in_the_open: dict[Lying, float] = {}  # when each landed where no hand was
        self._pairs: dict[tuple[Lying, Lying], PairRecord] = {}  # a pair is misread alike until a wink moves
        self._ghost: Disc | None = None
        self._tracks: dict[Lying, int] = {}
        self._ids = itertools.count(1)
        self._pot, self._potted = self._table.pot, self._table.potted
        self._arms: list[Arm] = []
        self._touches = sorted(
            (
                Touch(step(a.mm, rng.gauss(0, 15), rng.uniform(0, math.tau)), a.t, b.t)
                for reach in script.reaches
                for a, b in itertools.pairwise(reach.path)
                if a.mm == b.mm and b.t - a.t > 0.19 and reach.part != "body"
            ),
            key=lambda touch: touch.since,
        )

    def look(self, t: float) -> Observation | None:
        script, earlier, episode = self._script, self._arms, self._episode
        self._arms = [(tip[:2], r.away) for r in script.reaches if r.path[0].t <= t and (tip := r.fingertips(t))]
        if (table := script.table(t)) is not self._table:
            arrived = set(table.winks.items()) - set(self._table.winks.items())
            self._in_the_open |= {lying: t for lying in arrived if not _hides(earlier + self._arms, lying[1])}
            self._table, self._changed, self._pending = table, t, True
        arms = earlier + self._arms if self._arms else []
        knocked = not arms and any(self._surveyed < knock.t + 1 <= t for knock in script.knocks)
        afresh = knocked or self._surveyed < 0
        episode.reached |= {disc.mm for lying, disc in self._discs.items() if _hides(self._arms, lying[1])}
        if t - self._changed < SETTLE or any(flight.start.t <= t < flight.end.t for flight in script.flights):
            return None
        if self._pending or afresh:
            self._measure(arms, afresh)
            self._look_in_pot(t, arms)
            self._pending = bool(arms)
        now = Reading(tuple(self._discs.values()))
        if not afresh and not episode.happened(now):
            episode.idle(t, busy=bool(arms))
            return None
        episode.began = min(episode.began, t)
        episode.landed = {self._discs[lying].mm: at for lying, at in self._in_the_open.items() if lying in self._discs}
        covered = [disc for lying, disc in self._discs.items() if _hides(arms, lying[1])]
        touches = [
            replace(touch, until=min(touch.until, t))
            for touch in self._touches
            if touch.since < t and touch.until > episode.since
        ]
        if not afresh and not episode.is_whole(t, now, self._set, covered, bool(arms), touches):
            return None
        reading = self._reading()
        self._episode = Episode(now, t)
        self._in_the_open = {lying: at for lying, at in self._in_the_open.items() if lying not in self._seen}
        self._surveyed = t if afresh else self._surveyed
        showing = Counter(wink.colour for wink in self._potted[-2:] if afresh or episode.pot_stirred > 0.2)
        return Observation(
            t=t,
            changed_at=t if afresh else episode.changed_at(now, touches),
            reading=reading,
            pot=self._pot,
            covered=tuple(index for index, disc in enumerate(reading.discs) if disc in covered),
            busy=bool(arms),
            landed=tuple(index for index, disc in enumerate(reading.discs) if disc.mm in episode.landed),
            reached=tuple(disc.mm for disc in episode.departures(now) if disc.mm in episode.reached),
            touches=tuple(touches),
            pot_stirred=episode.pot_stirred,
            in_pot={colour: float(count) for colour, count in showing.items()},
            afresh=afresh,
        )

    def _measure(self, arms: list[Arm], afresh: bool) -> None:
        table, rng = self._table, self._rng
        now = list(table.winks.items())
        for lying in [lying for lying in self._seen if lying not in now and not _hides(arms, lying[1])]:
            del self._seen[lying]
            self._tracks.pop(lying, None)
            self._discs.pop(lying, None)
        for rank, lying in enumerate(now):
            wink, mm = lying
            over = frozenset((upper, table.winks[upper]) for upper in table.over(wink))
            if _hides(arms, mm) or table.kit.inside_edge(mm) < 0:
                continue
            self._rank[lying] = rank
            if self._seen.get(lying) == over and not afresh:
                continue
            self._seen[lying], visible = over, _visible(table, wink)
            known = None if afresh else self._discs.get(lying)
            record = self._noise.disc(rng, visible, known=lying in self._discs)
            if not record.chance:
                self._discs.pop(lying, None)
            elif known:
                self._discs[lying] = replace(known, visible=visible)
            else:
                self._discs[lying] = Disc(
                    wink.colour,
                    "large" if (wink.number <= table.kit.large) != record.wrong_size and table.kit.large else "small",
                    step(mm, record.error_mm, rng.uniform(0, math.tau)),
                    height_mm=table.kit.thickness_mm * (1 + bool(table.under(wink))),
                    sigma_mm=record.sigma_mm,
                    visible=visible,
                    chance=record.chance,
                    track=self._tracks.setdefault(lying, next(self._ids)),
                )

    def _look_in_pot(self, t: float, arms: list[Arm]) -> None:
        table, rng, episode = self._table, self._rng, self._episode
        if _hides(arms, table.pot) or (table.pot, table.potted) == (self._pot, self._potted):
            return
        changed, self._pot, self._potted = table.potted != self._potted, table.pot, table.potted
        shows = changed and rng.random() >= self._noise.pot_missed
        episode.pot_stirred = max(episode.pot_stirred, rng.uniform(0.85, 1) if shows else rng.uniform(0.1, 0.5))
        episode.pot_seen = t
        if shows and episode.pot_at is None and t - self._changed < SETTLE + TICK:
            episode.pot_at = self._changed

    def _reading(self) -> Reading:
        rng = self._rng
        order = rng.sample(list(self._discs), len(self._discs))  # the order must give nothing away
        discs = [self._discs[lying] for lying in order]
        if self._ghost and rng.random() < 0.5:
            self._ghost = None
        if discs and (ghost := self._noise.ghost(rng)):
            newest = max(discs, key=lambda disc: disc.track)  # ghosts are seen where the reader last looked
            self._ghost = Disc(
                newest.colour if ghost.same_colour else rng.choice(self._table.kit.colours),
                "small",
                step(newest.mm, ghost.apart_mm, rng.uniform(0, math.tau)),
                sigma_mm=ghost.sigma_mm,
                visible=ghost.visible,
                chance=ghost.chance,
                track=next(self._ids),
            )
        pairs = itertools.combinations(range(len(order)), 2)
        overlaps = [overlap for pair in pairs if (overlap := self._overlap(order, *pair))]
        if not (phantom := self._ghost):
            return Reading(tuple(discs), tuple(overlaps))
        for index, disc in enumerate(discs):  # it seems to peep out from under its neighbours
            gap = math.dist(disc.mm, phantom.mm) - (self._set.diameter(disc.size) + self._set.small_mm) / 2
            if gap < CLOSE_MM:
                overlaps.append(Overlap(index, len(discs), gap, phantom.sigma_mm, float(gap < 0)))
        return Reading((*discs, phantom), tuple(overlaps))

    def _overlap(self, order: list[Lying], one: int, other: int) -> Overlap | None:
        (first, here), (second, there), kit = order[one], order[other], self._table.kit
        gap = math.dist(here, there) - kit.radius(first) - kit.radius(second)
        if gap > CLOSE_MM:
            return None
        lower, upper = sorted((one, other), key=lambda index: self._rank[order[index]])
        if (pair := (order[lower], order[upper])) not in self._pairs:
            visible = min(self._discs[lying].visible for lying in pair)
            self._pairs[pair] = self._noise.pair(self._rng, gap, first.colour is second.colour, visible)
        record = self._pairs[pair]
        if record.swapped:
            lower, upper = upper, lower
        return Overlap(upper, lower, gap + record.error_mm, record.sigma_mm, record.chance, record.order_chance)


def _hides(arms: list[Arm], mm: Point) -> bool:
    for (x, y), away in arms:
        along = (mm[0] - x) * math.cos(away) + (mm[1] - y) * math.sin(away)
        across = (mm[1] - y) * math.cos(away) - (mm[0] - x) * math.sin(away)
        if along > -40 and abs(across) < 60 + 0.12 * along:
            return True
    return False


def _visible(table: Arrangement, wink: Wink) -> float:
    over = [(table.winks[upper], table.kit.radius(upper)) for upper in table.over(wink)]
    if not over:
        return 1.0
    (x, y), radius = table.winks[wink], table.kit.radius(wink)
    points = ((x + radius * along, y + radius * across) for along, across in _FACE)
    return sum(all(math.dist(point, mm) > reach for mm, reach in over) for point in points) / len(_FACE)
