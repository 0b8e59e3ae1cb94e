"""Turns each frame's crops into changes of the tracks. It depends on nothing but the samples that it is given."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np

from tiddlycam.model.frame import Box, Image
from tiddlycam.model.layout import Layout
from tiddlycam.model.lens import Point, Points
from tiddlycam.model.observation import Evidence, PotDrop, TrackUpdate
from tiddlycam.model.reading import Disc
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.vision.boxes import common, meet, part, union
from tiddlycam.vision.piles import keep_learning, read_region, read_table
from tiddlycam.vision.track.background import Background
from tiddlycam.vision.track.changes import ChangedPatch, ChangeFinder
from tiddlycam.vision.track.missing import MOST_UNTOUCHED, MassLossGuard, SearchScheduler
from tiddlycam.vision.track.places import NEIGHBOURS_MM, Places
from tiddlycam.vision.track.pot import PotMonitor
from tiddlycam.vision.track.repeats import RepeatScheduler
from tiddlycam.vision.track.set_learner import SetLearner
from tiddlycam.vision.track.tracks import Association, WinkTracker, associate
from tiddlycam.vision.watch.grid import Grid
from tiddlycam.vision.watch.rectifier import Crop, transformed
from tiddlycam.vision.watch.sampler import FITTER_LAG, POT_MARGIN_MM, Circle, LookRequests, Sample
from tiddlycam.vision.watch.settling import CellHistory

_HAND_MEMORY = 4.0  # seconds for which a hand may be the cause of a change
_SAME_PLACE_MM = 1.0
_TOUCHING_MM = 2.0
_POT_WALL_MM = 1.0


@dataclass
class _Changes:
    """Gathered while one sample is measured."""

    landed: dict[int, float] = field(default_factory=dict)
    reached: dict[int, float] = field(default_factory=dict)
    uncovered: float = -math.inf
    evidence: list[Evidence] = field(default_factory=list)
    unmeasured: list[Circle] = field(default_factory=list)


class TableMeasurer:
    def __init__(self, grid: Grid, earlier: TableMeasurer | None = None) -> None:
        """The tracks of an `earlier` one are ended when this one opens, and their ids are not used again."""
        self._grid = grid
        self._tracker: WinkTracker = earlier._tracker if earlier else WinkTracker()
        self._repeats = RepeatScheduler(self._tracker)
        self._sent_back: list[tuple[float, Circle]] = []
        self._search, self.disbelief = SearchScheduler(), MassLossGuard()

    def open(self, t: float, table: Table, picture: Image, unseen_since: float | None = None) -> TrackUpdate:
        """Reads the whole table from `picture`, which becomes the measurer's own."""
        self._background = Background(picture, table.layout.lens.px_per_mm())
        self._use(table)
        self._tracker.start_afresh(read_table(picture, table))
        self._repeats.watch(t, self._tracker.reading.discs)
        self._learner = SetLearner(table, self._tracker.reading)
        return TrackUpdate(t, self._tracker.reading, table.layout.pot.mm, afresh=True, unseen_since=unseen_since)

    def use_set(self, t: float, winks: WinkSet) -> TrackUpdate:
        return self.open(
            t, self.table.corrected(winks), self._background.recall(Box(0, 0, *self.table.layout.lens.size))
        )

    def follow_camera(self, layout: Layout, homography: Points) -> Table:
        """There is a new key frame. What is remembered moves with it, so a shot played meanwhile still shows."""
        old = self.table.layout

        def carried(mm: Point) -> Point:
            x, y = layout.lens.to_mm(transformed(homography, old.lens.to_px(mm))).tolist()
            return x, y

        self._background.warp(homography)
        self._tracker.carry(carried)
        self._use(replace(self.table, layout=replace(layout, pot=replace(old.pot, mm=carried(old.pot.mm)))))
        return self.table

    def measure(self, sample: Sample) -> tuple[TrackUpdate, LookRequests]:
        t, changes, drop, before = sample.t, _Changes(), None, self._tracker.reading
        if sample.whole_mat and self._learner.receives(before):
            picture = sample.whole_mat.straightened()
            if table := self._learner.better(self.table, picture):
                return self.open(t, table, picture), self.requests()
        if sample.history:
            if sample.pot and sample.pot_stirred:
                drop = self._look_in_pot(t, sample.pot, sample.history, changes)
            self._read_changes(sample, sample.history, changes)
            if sample.pot and not sample.pot_stirred and changes.reached:
                drop = self._look_in_pot(t, sample.pot, sample.history, changes)
            for circle, crop in sample.repeats:
                self._read_again(sample, sample.history, circle, crop, changes)
        reading = self._tracker.reading
        # What has been sent back to the watcher is still in doubt until the watcher has heard of it.
        self._sent_back = [(t, each) for each in changes.unmeasured] + [
            (at, each) for at, each in self._sent_back if t - at < FITTER_LAG
        ]
        doubtful = sample.doubtful
        for _, circle in self._sent_back:
            doubtful[self._grid.around(*circle)] = 1
        unsettled = bool(doubtful.any())
        search = self._search.is_due(sample, len(reading.discs), drop, at_rest=not (sample.busy or unsettled))
        update = TrackUpdate(
            t,
            reading,
            self.table.layout.pot.mm,
            frozenset(disc.track for disc in reading.discs if unsettled and doubtful[self._places.cells(disc)].any()),
            sample.busy,
            unsettled,
            t < self._search.until,
            sample.touches,
            changes.landed,
            changes.reached,
            changes.uncovered,
            drop,
            tuple(changes.evidence),
            unseen_since=sample.unseen_since,
        )
        recount = bool(sample.changes) and self._learner.asks(reading)
        look_again = tuple(map(self._places.circle, self._repeats.due(t)))
        asked = self.requests()
        return update, replace(
            asked, look_again=look_again, unmeasured=tuple(changes.unmeasured), whole_mat=search or recount
        )

    def requests(self) -> LookRequests:
        return LookRequests(tuple(map(self._places.circle, self._tracker.reading.discs)), self.table.layout.pot)

    def _use(self, table: Table) -> None:
        self.table = table
        self._places, self._pot = Places(table, self._grid), PotMonitor(table.layout)
        self._finder = ChangeFinder(self._places, self._background, self._pot)

    def _look_in_pot(self, t: float, crop: Crop, history: CellHistory, changes: _Changes) -> PotDrop | None:
        box = self._places.grown(self._pot.box, NEIGHBOURS_MM)
        if common(box, crop.box) != box:
            return None  # the watcher has not yet heard that the pot has moved
        inner = self._places.cells_of(self._places.grown(self._pot.box, -POT_MARGIN_MM))
        seen = self._pot.look(t, crop, box, self._places.unsteady(history, box), self._background, self.table)
        if seen.moved_to:
            changes.unmeasured.append((self.table.layout.pot.mm, self.table.layout.pot.top_mm))
            self._use(replace(self.table, layout=replace(self.table.layout, pot=seen.moved_to)))
        if seen.evidence:
            changes.evidence.append(seen.evidence)
        if seen.drop.at is not None:
            in_the_open = history.covered_at(inner) < seen.since
            return replace(seen.drop, at=(history.appeared_at(inner) or seen.drop.at) if in_the_open else None)
        return seen.drop

    def _read_changes(self, sample: Sample, history: CellHistory, changes: _Changes) -> None:
        self._finder.note_glare(self._tracker.reading.discs)
        patches = self._finder.find(sample, self._boxes())
        ready = [patch for patch in patches if not history.unsteady[self._places.cells_of(patch.core)].any()]
        if sample.unseen_since is None and self.disbelief.doubts(sample.t, self._vanished(sample.t, history, ready)):
            ready = []
        changes.unmeasured += [self._places.circle_of(patch.core) for patch in patches if patch not in ready]
        for patch in ready:
            if sample.whole_mat or not self._finder.absorbed_as_light(patch, self._boxes()):
                self._read(sample, history, patch, changes)

    def _vanished(self, t: float, history: CellHistory, patches: list[ChangedPatch]) -> list[Disc]:
        """The winks that have gone though no hand has been near them, if they are many."""
        places = self._places
        untouched = [
            (patch, disc)
            for patch in patches
            for disc in self._tracker.reading.discs
            if meet(places.box(disc), patch.core) and t - history.covered_at(places.cells(disc)) > _HAND_MEMORY
        ]
        many = len(untouched) > MOST_UNTOUCHED
        return [disc for patch, disc in untouched if many and not self._finder.is_intact(disc, patch)]

    def _boxes(self) -> list[Box]:
        return [self._places.box(disc) for disc in self._tracker.reading.discs]

    def _associated(
        self, sample: Sample, history: CellHistory, patch: ChangedPatch, *, trust_pixels: bool
    ) -> tuple[Association, Evidence]:
        box, clutter = common(self._places.grown(patch.core, NEIGHBOURS_MM), patch.crop.box), sample.clutter
        assert clutter is not None
        pixels, known = (
            patch.crop.pixels(box, patch.shift),
            self._tracker.among(lambda d: meet(self._places.box(d), box)),
        )
        hand = self._places.unsteady(history, box)
        found = read_region(pixels, (box.left, box.top), self.table, known, hand, patch.changes)
        found = replace(found, discs=tuple(replace(disc, track=0) for disc in found.discs))
        if trust_pixels:  # a second look at the same winks teaches nothing
            self.table = keep_learning(self.table, pixels, (box.left, box.top), found)
        association = associate(
            known,
            found,
            changed=lambda disc: any(meet(self._places.box(disc), change) for change in patch.changes),
            intact=lambda disc: trust_pixels and self._finder.is_intact(disc, patch),
            possible=lambda disc: not clutter[self._places.cells(disc)].all(),
        )
        return association, Evidence(box, self._background.as_lit(box, pixels), pixels.copy())

    def _read(self, sample: Sample, history: CellHistory, patch: ChangedPatch, changes: _Changes) -> None:
        association, evidence = self._associated(sample, history, patch, trust_pixels=True)
        if association.ended or association.begun:
            changes.uncovered = max(changes.uncovered, history.covered_at(self._places.cells_of(patch.core)))
        else:
            self._finder.note_no_wink(patch.core, self._boxes())
        self._learner.notice(self._places.corners(patch.core))
        for disc in self._apply(sample.t, history, association, evidence, changes, disturbed=True):
            if (at := history.appeared_at(self._places.cells(disc))) is not None:
                changes.landed[disc.track] = at
        measured = np.zeros(evidence.after.shape[:2], bool)
        measured[part(patch.core, evidence.box)] = True
        if meet(patch.core, self._pot.box):
            measured &= ~self._pot.outline(evidence.box, -_POT_WALL_MM)
        self._background.keep(evidence.box, evidence.after, measured)

    def _read_again(self, sample: Sample, history: CellHistory, circle: Circle, crop: Crop, changes: _Changes) -> None:
        discs = self._tracker.reading.discs
        disc = next((each for each in discs if math.dist(each.mm, circle[0]) < _SAME_PLACE_MM), None)
        if disc is None or not self._repeats.is_wanted(sample.t, disc):
            return
        reach = circle[1] + _TOUCHING_MM
        pile = [
            self._places.box(each)
            for each in discs
            if math.dist(each.mm, disc.mm) < self._places.circle(each)[1] + reach
        ]
        patch = ChangedPatch(common(union(pile), crop.box), [self._places.box(disc)], crop)
        association, evidence = self._associated(sample, history, patch, trust_pixels=False)
        association = self._repeats.vetted(sample.t, association)
        self._apply(sample.t, history, association, evidence, changes, disturbed=False)

    def _apply(
        self,
        t: float,
        history: CellHistory,
        association: Association,
        evidence: Evidence,
        changes: _Changes,
        *,
        disturbed: bool,
    ) -> list[Disc]:
        """Returns the discs of the tracks that have begun."""
        before = {disc.track: disc for disc in self._tracker.reading.discs}
        self._tracker.apply(association, disturbed=disturbed)
        now = {disc.track: disc for disc in self._tracker.reading.discs}
        for track in before.keys() - now.keys():
            changes.reached[track] = history.covered_at(self._places.cells(before[track]))
            self._places.forget(track)
        if disturbed or before.keys() != now.keys():
            changes.evidence.append(evidence)
            self._repeats.watch(t, [disc for track, disc in now.items() if disc != before.get(track)])
        return [disc for track, disc in now.items() if track not in before]
