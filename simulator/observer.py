"""Turns a script into the updates that vision might make of it, and those into observations, with no pixels."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

from simulator.camera import Point
from simulator.lapses import NO_LAPSES, Lapses
from simulator.misreading import MeasuredMisreader, Misreader
from simulator.noisy_tracks import Lying, NoisyTracks
from simulator.position import step
from simulator.script import Reach, Script
from simulator.venues import Kit
from tiddlycam.model.observation import Observation, PotDrop, Touch, TrackUpdate
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.referee.segmenter import ShotSegmenter
from tiddlycam.rules.winks import COLOURS, Colour

Arm = tuple[Point, float]  # its fingertips, and the bearing to its shoulder

TICK = 0.2
SETTLE_SECONDS = 0.35  # without change before a place is measured
TOUCH_MEMORY = 30.0  # seconds
LANDING_MEMORY = 5.0
POT_OUTSHINES = 0.15  # the chance that a pot shows its own colour more plainly than that of the wink on top
EXACT = Misreader()
USUAL = MeasuredMisreader("lifelike")


def observations(
    script: Script, seed: int = 0, noise: Misreader = USUAL, lapses: Lapses = NO_LAPSES
) -> Iterator[Observation]:
    """The updates, gathered into whole shots by the product's own segmenter."""
    segmenter, winks = ShotSegmenter(), wink_set(script.table(0).kit)
    for update in updates(script, seed, noise, lapses):
        if segment := segmenter.add(update, winks):
            yield segment.observation
    if segment := segmenter.flush():
        yield segment.observation


def updates(
    script: Script, seed: int = 0, noise: Misreader = USUAL, lapses: Lapses = NO_LAPSES
) -> Iterator[TrackUpdate]:
    """There are none in a blind spell."""
    observer = _Observer(script, Random(f"observer {seed}"), noise, lapses)
    for tick in range(int(script.seconds / TICK)):
        if update := observer.look(round(tick * TICK, 3)):
            yield update


def wink_set(kit: Kit) -> WinkSet:
    """What calibration should learn of a kit, but for the shades."""
    shades = dict.fromkeys(COLOURS, (0.5, 0.5, 0.5))
    whole = WinkSet(shades, kit.large, kit.small, kit.large_mm, kit.small_mm, kit.thickness_mm)
    return whole.with_counts({colour: (kit.large, kit.small - (colour is kit.lost)) for colour in kit.colours})


class _Observer:
    def __init__(self, script: Script, rng: Random, noise: Misreader, lapses: Lapses) -> None:
        self._script, self._rng, self._noise = script, rng, noise
        self._lapses = lapses
        self._tracks = NoisyTracks(rng, noise, lapses)
        self._table = script.table(0)
        self._changed = -1.0
        self._pending = True  # some part of the table is still to be measured
        self._opened: float | None = None  # when the whole table was last read
        self._unseen_since: float | None = None
        self._in_the_open: dict[Lying, float] = {}  # when each landed where no hand was
        self._covered_at: dict[int, float] = {}  # by track
        self._pot, self._potted = self._table.pot, self._table.potted
        self._pot_colour = self._shows_in_pot = rng.choice(self._table.kit.colours)
        self._arms: list[Arm] = []
        self._under: set[Lying] = set()  # an arm
        self._flickers = False
        self._looked_at = self._table
        self._reaches: list[Reach] = []
        self._touches: list[Touch] = []
        self._reaches_due = sorted(script.reaches, key=lambda reach: -reach.path[0].t)
        self._touches_due = sorted(self._rests(), key=lambda touch: -touch.since)

    def look(self, t: float) -> TrackUpdate | None:
        script, tracks, earlier = self._script, self._tracks, self._arms
        if self._is_blind(t):
            self._unseen_since, self._pending = t if self._unseen_since is None else self._unseen_since, True
            return None
        while self._reaches_due and self._reaches_due[-1].path[0].t <= t:
            self._reaches.append(self._reaches_due.pop())
        while self._touches_due and self._touches_due[-1].since < t:
            self._touches.append(self._touches_due.pop())
        self._reaches = [reach for reach in self._reaches if t < reach.path[-1].t]
        self._touches = [touch for touch in self._touches if t < touch.until + TOUCH_MEMORY]
        self._arms = [(tip[:2], reach.away) for reach in self._reaches if (tip := reach.fingertips(t))]
        if (table := script.table(t)) is not self._table:
            arrived = set(table.winks.items()) - set(self._table.winks.items()) if self._unseen_since is None else ()
            self._in_the_open |= {lying: t for lying in arrived if self._seems_to_land(earlier, lying[1])}
            self._table, self._changed, self._pending = table, t, True
            self._in_the_open = {each: at for each, at in self._in_the_open.items() if t - at < LANDING_MEMORY}
            self._flickers |= self._happens(self._lapses.pot_flicker)
        hidden = partial(_hides, earlier + self._arms if self._arms else [])
        under = {lying for lying in tracks.discs if _hides(self._arms, lying[1])} if self._arms else set()
        self._covered_at |= {tracks.discs[lying].track: t for lying in under}
        before, drop, unseen_since = dict(tracks.discs), None, self._unseen_since
        for lying in sorted(self._under - under):
            if lying in tracks.discs and table.winks.get(lying[0]) == lying[1]:
                tracks.uncover(t, table, lying)
        self._under = under
        self._pending |= tracks.has_errors_due(t)
        settled = t - self._changed >= SETTLE_SECONDS and not any(
            each.start.t <= t < each.end.t for each in script.flights
        )
        afresh = settled and (self._opened is None or self._was_knocked(self._opened, t))
        if afresh:
            self._opened, before = t, {}
            tracks.forget()
        if afresh or (settled and self._pending):
            tracks.measure(t, table, hidden)
            drop = None if hidden(table.pot) else self._look_in_pot(t)
            self._pending = bool(self._arms)
        if settled:
            tracks.look_again(t, table, hidden)
        elif self._opened is None:
            return None
        covered = frozenset(disc.track for (_, mm), disc in tracks.discs.items() if hidden(mm))
        if settled and not covered:
            self._unseen_since = None
        begun = [lying for lying in tracks.discs if lying not in before]
        ended = (
            disc.track
            for lying, disc in before.items()
            if lying not in tracks.discs or tracks.discs[lying].track != disc.track
        )
        reached = {track: self._covered_at.pop(track, -math.inf) for track in ended}
        reached = {
            track: -math.inf if self._happens(self._lapses.reach_missed) else at for track, at in reached.items()
        }
        return TrackUpdate(
            t,
            tracks.reading,
            self._pot,
            covered,
            busy=bool(self._arms),
            unsettled=self._pending,
            touches=tuple(touch if touch.until <= t else replace(touch, until=t) for touch in self._touches),
            landed={
                tracks.discs[each].track: self._in_the_open.pop(each) for each in begun if each in self._in_the_open
            },
            reached=reached,
            uncovered=max(reached.values(), default=-math.inf),
            pot_drop=None if afresh else drop,
            afresh=afresh,
            unseen_since=unseen_since,
        )

    def _rests(self) -> Iterator[Touch]:
        rng, (length, width) = self._rng, self._table.kit.mat
        for reach in self._script.reaches:
            for a, b in itertools.pairwise(reach.path):
                if a.mm == b.mm and b.t - a.t > 0.19 and reach.part != "body" and not self._is_blind(a.t):
                    mm = step(a.mm, rng.gauss(0, self._lapses.touch_error_mm), rng.uniform(0, math.tau))
                    if not self._happens(self._lapses.touch_missed):
                        yield Touch(mm, a.t, b.t)
                    if self._happens(self._lapses.false_touch):
                        yield Touch((rng.gauss(0, length / 5), rng.gauss(0, width / 4)), a.t, b.t)

    def _seems_to_land(self, earlier: list[Arm], mm: Point) -> bool:
        if _hides(earlier + self._arms, mm):
            return self._happens(self._lapses.false_landing)
        return not self._happens(self._lapses.landing_missed)

    def _happens(self, chance: float) -> bool:
        return chance > 0 and self._rng.random() < chance

    def _was_knocked(self, since: float, t: float) -> bool:
        """The worst case is taken: every track is lost, and the table is read again once it is clear."""
        return not self._arms and any(since < knock.t + 1 <= t for knock in self._script.knocks)

    def _is_blind(self, t: float) -> bool:
        return any(spell.t <= t < spell.until for spell in self._script.conditions.spells)

    def _look_in_pot(self, t: float) -> PotDrop | None:
        table, rng = self._table, self._rng
        looked, self._looked_at = self._looked_at is table, table
        flickers, self._flickers = self._flickers, False
        top = self._potted[-1].colour if self._potted else None
        if (table.pot, table.potted) == (self._pot, self._potted):
            if looked or self._lapses is NO_LAPSES:
                return None
            return PotDrop(rng.random() ** 2, None, self._any_colour()) if flickers else self._still_pot()
        new = table.potted[len(self._potted) :] or table.potted[-1:] * (table.potted != self._potted)
        self._pot, self._potted = table.pot, table.potted
        if new:
            self._shows_in_pot = self._pot_colour if rng.random() < POT_OUTSHINES else new[-1].colour
        camouflaged = all(wink.colour is top for wink in new)
        if not new or rng.random() < (self._noise.pot_camouflaged if camouflaged else self._noise.pot_missed):
            if new and camouflaged and top:
                return PotDrop(rng.uniform(0.1, 0.59), None, {top: 1.0})
            return PotDrop(0.5) if rng.random() < 0.7 else self._still_pot()
        seen = t - self._changed < SETTLE_SECONDS + TICK and self._unseen_since is None
        colours = self._any_colour() if self._happens(self._lapses.pot_colour_wrong) else {new[-1].colour: 1.0}
        return PotDrop(1 - 10 ** rng.uniform(-3, -1.1), self._changed if seen else None, colours)

    def _still_pot(self) -> PotDrop:
        """The reader cannot rule out a wink of the colour that shows already."""
        colours = {self._shows_in_pot if self._potted else self._pot_colour: 1.0}
        return PotDrop(10 ** self._rng.uniform(-2.3, -0.5), None, colours)

    def _any_colour(self) -> dict[Colour, float]:
        return {self._rng.choice(self._table.kit.colours): 1.0}


def _hides(arms: list[Arm], mm: Point) -> bool:
    for (x, y), away in arms:
        along = (mm[0] - x) * math.cos(away) + (mm[1] - y) * math.sin(away)
        across = (mm[1] - y) * math.cos(away) - (mm[0] - x) * math.sin(away)
        if along > -40 and abs(across) < 60 + 0.12 * along:
            return True
    return False
