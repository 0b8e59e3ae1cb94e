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
from tiddlycam.vision.boxes import around, common, corners_of, grown, meet, merged, part, union
from tiddlycam.vision.piles import keep_learning, read_region, read_table
from tiddlycam.vision.track.background import Background, blobs
from tiddlycam.vision.track.pot import PotMonitor
from tiddlycam.vision.track.recount import SetLearner
from tiddlycam.vision.track.repeats import RepeatScheduler
from tiddlycam.vision.track.tracks import Association, WinkTracker, associate
from tiddlycam.vision.watch.grid import Cells, Grid
from tiddlycam.vision.watch.rectifier import Crop, transformed
from tiddlycam.vision.watch.sampler import FITTER_LAG, Circle, Requests, Sample
from tiddlycam.vision.watch.settling import CellHistory

_NEIGHBOURS_MM = 24.0  # a crop holds the whole of any wink that touches a changed one
_SQUIDGER_MM = 24.0, 75.0  # with its shadow
_MOST_THINGS, _MOST_SEARCHED = 8, 4
_SLIDE_MM = 1.5  # the most that local registration may correct
_MOST_UNTOUCHED, _TRUSTED_AFTER = 4, 20.0  # winks that may vanish with no hand near, and seconds to disbelieve more
_PLAINLY_POTTED = 0.9
_SEARCH_GRAIN = 3  # times coarser than a change is usually compared
_HAND_MEMORY, _SEARCH_PATIENCE = 4.0, 2.0  # seconds


@dataclass
class _Changes:
    """Gathered while one sample is measured."""

    landed: dict[int, float] = field(default_factory=dict)
    reached: dict[int, float] = field(default_factory=dict)
    uncovered: float = -math.inf
    evidence: list[Evidence] = field(default_factory=list)
    unmeasured: list[Circle] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Patch:
    """Changes that are read together."""

    core: Box
    changes: list[Box]
    crop: Crop
    shift: Point = (0.0, 0.0)


class TableMeasurer:
    def __init__(self, grid: Grid, earlier: TableMeasurer | None = None) -> None:
        """The tracks of an `earlier` one are ended when this one opens, and their ids are not used again."""
        self._grid = grid
        self._tracker: WinkTracker = earlier._tracker if earlier else WinkTracker()
        self._repeats = RepeatScheduler(self._tracker)
        self._sent_back: list[tuple[float, Circle]] = []
        self._accounted = 0  # the winks on the mat when it was last at rest
        self._search_until = self._accounted_at = self._potted_at = -math.inf
        self.disbelieving_since: float | None = None  # many winks seem to have vanished by themselves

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

    def measure(self, sample: Sample) -> tuple[TrackUpdate, Requests]:
        t, changes, drop, before = sample.t, _Changes(), None, self._tracker.reading
        if sample.whole_mat and self._learner.is_due(before):
            picture = sample.whole_mat.pixels(sample.whole_mat.box)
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
        search = self._is_search_due(sample, len(reading.discs), drop, at_rest=not (sample.busy or unsettled))
        update = TrackUpdate(
            t,
            reading,
            self.table.layout.pot.mm,
            frozenset(disc.track for disc in reading.discs if unsettled and doubtful[self._cells(disc)].any()),
            sample.busy,
            unsettled,
            t < self._search_until,
            sample.touches,
            changes.landed,
            changes.reached,
            changes.uncovered,
            drop,
            tuple(changes.evidence),
            unseen_since=sample.unseen_since,
        )
        recount = bool(sample.changes) and self._learner.is_due(reading)
        look_again = tuple(map(self._circle, self._repeats.due(t)))
        asked = self.requests()
        return update, replace(
            asked, look_again=look_again, unmeasured=tuple(changes.unmeasured), whole_mat=search or recount
        )

    def requests(self) -> Requests:
        return Requests(tuple(map(self._circle, self._tracker.reading.discs)), self.table.layout.pot)

    def _is_search_due(self, sample: Sample, winks: int, drop: PotDrop | None, *, at_rest: bool) -> bool:
        """The mat is searched once for a wink that has left, and has neither landed nor dropped into the pot."""
        if drop and drop.chance > _PLAINLY_POTTED:
            self._potted_at = sample.t
        if winks >= self._accounted or sample.whole_mat:
            self._search_until = -math.inf
        if not at_rest:
            return False
        due = winks < self._accounted - (self._potted_at > self._accounted_at) and not sample.whole_mat
        if sample.t >= self._search_until:
            self._accounted_at = sample.t
            self._accounted = self._accounted if due else winks
            self._search_until = sample.t + _SEARCH_PATIENCE if due else -math.inf
            return due
        return False

    def _use(self, table: Table) -> None:
        self.table = table
        self._per_mm = table.layout.lens.px_per_mm()
        self._pot = PotMonitor(table.layout)
        self._things: list[Box] = []  # where something that is no wink was put down
        self._places: dict[int, tuple[Box, Cells]] = {}

    def _circle(self, disc: Disc) -> Circle:
        return disc.mm, self.table.winks.diameter(disc.size) / 2

    def _place(self, disc: Disc) -> tuple[Box, Cells]:
        if disc.track in self._places:
            return self._places[disc.track]
        mm, radius = self._circle(disc)
        place = around(self.table.layout.lens, mm, radius, disc.height_mm), self._grid.around(mm, radius - 3)
        return self._places.setdefault(disc.track, place) if disc.track else place

    def _box(self, disc: Disc) -> Box:
        return self._place(disc)[0]

    def _cells(self, disc: Disc) -> Cells:
        return self._place(disc)[1]

    def _corners(self, box: Box) -> Points:
        return self.table.layout.lens.to_mm(corners_of(box))

    def _cells_of(self, box: Box) -> Cells:
        return self._grid.holding(self._corners(box))

    def _grown(self, box: Box, mm: float) -> Box:
        return grown(box, round(mm * self._per_mm), self.table.layout.lens.size)

    def _unsteady(self, history: CellHistory, box: Box) -> Image | None:
        return self._grid.enlarged(history.unsteady, self._corners(box), (box.right - box.left, box.bottom - box.top))

    def _look_in_pot(self, t: float, crop: Crop, history: CellHistory, changes: _Changes) -> PotDrop | None:
        box = self._grown(self._pot.box, _NEIGHBOURS_MM)
        if common(box, crop.box) != box:
            return None  # the watcher has not yet heard that the pot has moved
        inner = self._cells_of(self._grown(self._pot.box, -6))
        seen = self._pot.look(t, crop, box, self._unsteady(history, box), self._background, self.table)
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
        patches = [patch for zone, crop in sample.changes for patch in self._changed(zone, crop, sample, history)]
        if crop := sample.whole_mat:
            found = (
                patch for zone in self._searched(crop, history) for patch in self._changed(zone, crop, sample, history)
            )
            patches += [each for each in found if not any(meet(each.core, patch.core) for patch in patches)]
        near_a_hand = [patch for patch in patches if history.unsteady[self._cells_of(patch.core)].any()]
        ready = [patch for patch in patches if patch not in near_a_hand]
        if self._is_fault_of_sight(sample, history, ready):
            near_a_hand, ready = patches, []
        for patch in near_a_hand:
            corners = self._corners(patch.core)
            x, y = corners.mean(axis=0).tolist()
            changes.unmeasured.append(((x, y), float(np.ptp(corners, axis=0).max()) / 2 - 3))
        for patch in ready:
            if sample.whole_mat or not self._absorbed_as_light(patch):
                self._read(sample, history, patch, changes)

    def _absorbed_as_light(self, patch: _Patch) -> bool:
        if any(meet(patch.core, box) for box in (self._pot.box, *map(self._box, self._tracker.reading.discs))):
            return False
        pixels = patch.crop.pixels(patch.core, patch.shift)
        if light := self._background.is_only_relit(patch.core, pixels):
            self._background.keep(patch.core, pixels, np.ones(pixels.shape[:2], bool))
        return light

    def _searched(self, crop: Crop, history: CellHistory) -> list[Box]:
        """The likeliest places for a wink that is too faint to show in the small view."""
        found = self._differences(crop.box, crop.pixels(crop.box), self._unsteady(history, crop.box), _SEARCH_GRAIN)
        a_wink = self.table.winks.small_mm * self._per_mm
        found.sort(key=lambda box: abs(box.right - box.left - a_wink) + abs(box.bottom - box.top - a_wink))
        return merged(common(self._grown(box, _NEIGHBOURS_MM), crop.box) for box in found[:_MOST_SEARCHED])

    def _changed(self, zone: Box, crop: Crop, sample: Sample, history: CellHistory) -> list[_Patch]:
        """Where the mat differs from the remembered picture; the pot is watched by itself."""
        ignore, shift = self._unsteady(history, zone), (0.0, 0.0)
        found = self._differences(zone, crop.pixels(zone), ignore)
        if found:
            shift = self._background.slide(zone, crop.pixels(zone), ignore, _SLIDE_MM)
            found = self._differences(zone, crop.pixels(zone, shift), ignore) if any(shift) else found
        clutter, winks = sample.clutter, [self._box(disc) for disc in self._tracker.reading.discs]
        assert clutter is not None
        found = [c for c in found if not clutter[self._cells_of(c)].all() or any(meet(wink, c) for wink in winks)]
        # Part of a squidger looks like a wink, so whatever a change touches is read whole.
        whole_things = (union([each, *(w for w in (*winks, *self._things) if meet(w, each))]) for each in found)
        cores = merged(common(self._grown(each, 2), crop.box) for each in whole_things)
        return [_Patch(core, [each for each in found if meet(each, core)], crop, shift) for core in cores]

    def _differences(self, zone: Box, pixels: Image, ignore: Image | None, coarser: int = 1) -> list[Box]:
        strength = self._background.strength(zone, pixels, ignore, coarser)
        if meet(zone, self._pot.box):
            strength[self._pot.outline(zone, 0.5)] = 0
        return [each for each in blobs(strength, zone, self._per_mm) if self._grid.mat[self._cells_of(each)].any()]

    def _is_fault_of_sight(self, sample: Sample, history: CellHistory, patches: list[_Patch]) -> bool:
        """Whether many winks, in several places, have gone though no hand has been near them."""
        untouched = [
            (patch, disc)
            for patch in patches
            for disc in self._tracker.reading.discs
            if meet(self._box(disc), patch.core) and sample.t - history.covered_at(self._cells(disc)) > _HAND_MEMORY
        ]
        if len(untouched) > _MOST_UNTOUCHED:
            untouched = [(p, disc) for p, disc in untouched if not self._is_intact(disc, p)]
        spread = max((math.dist(a.mm, b.mm) for _, a in untouched for _, b in untouched), default=0.0)
        if len(untouched) > _MOST_UNTOUCHED and spread > 4 * _NEIGHBOURS_MM and sample.unseen_since is None:
            self.disbelieving_since = min(self.disbelieving_since or sample.t, sample.t)
            if sample.t - self.disbelieving_since < _TRUSTED_AFTER:
                return True
        if sample.changes:
            self.disbelieving_since = None
        return False

    def _is_intact(self, disc: Disc, patch: _Patch) -> bool:
        box = self._grown(self._box(disc), 2)
        return common(box, patch.crop.box) == box and self._background.still_shows(
            box, patch.crop.pixels(box, patch.shift)
        )

    def _associated(
        self, sample: Sample, history: CellHistory, patch: _Patch, *, trust_pixels: bool
    ) -> tuple[Association, Evidence]:
        box, clutter = common(self._grown(patch.core, _NEIGHBOURS_MM), patch.crop.box), sample.clutter
        assert clutter is not None
        pixels, known = patch.crop.pixels(box, patch.shift), self._tracker.among(lambda d: meet(self._box(d), box))
        found = read_region(pixels, (box.left, box.top), self.table, known, self._unsteady(history, box))
        found = replace(found, discs=tuple(replace(disc, track=0) for disc in found.discs))
        self.table = keep_learning(self.table, pixels, (box.left, box.top), found)
        association = associate(
            known,
            found,
            changed=lambda disc: any(meet(self._box(disc), change) for change in patch.changes),
            intact=lambda disc: trust_pixels and self._is_intact(disc, patch),
            possible=lambda disc: not clutter[self._cells(disc)].all(),
        )
        return association, Evidence(box, self._background.as_lit(box, pixels), pixels.copy())

    def _read(self, sample: Sample, history: CellHistory, patch: _Patch, changes: _Changes) -> None:
        association, evidence = self._associated(sample, history, patch, trust_pixels=True)
        if association.ended or association.begun:
            changes.uncovered = max(changes.uncovered, history.covered_at(self._cells_of(patch.core)))
        elif self._may_be_a_squidger(patch.core):
            self._things = [*self._things[1 - _MOST_THINGS :], patch.core]
        self._learner.notice(self._corners(patch.core))
        for disc in self._apply(sample.t, history, association, evidence, changes, disturbed=True):
            if (at := history.appeared_at(self._cells(disc))) is not None:
                changes.landed[disc.track] = at
        measured = np.zeros(evidence.after.shape[:2], bool)
        measured[part(patch.core, evidence.box)] = True
        if meet(patch.core, self._pot.box):
            measured &= ~self._pot.outline(evidence.box, -1)
        self._background.keep(evidence.box, evidence.after, measured)

    def _read_again(self, sample: Sample, history: CellHistory, circle: Circle, crop: Crop, changes: _Changes) -> None:
        discs = self._tracker.reading.discs
        disc = next((each for each in discs if math.dist(each.mm, circle[0]) < 1), None)
        if disc is None or not self._repeats.is_wanted(sample.t, disc):
            return
        pile = [
            self._box(each) for each in discs if math.dist(each.mm, disc.mm) < self._circle(each)[1] + circle[1] + 2
        ]
        patch = _Patch(common(union(pile), crop.box), [self._box(disc)], crop)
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
            changes.reached[track] = history.covered_at(self._cells(before[track]))
            del self._places[track]
        if disturbed or before.keys() != now.keys():
            changes.evidence.append(evidence)
            self._repeats.watch(t, [disc for track, disc in now.items() if disc != before.get(track)])
        return [disc for track, disc in now.items() if track not in before]

    def _may_be_a_squidger(self, core: Box) -> bool:
        sides = (core.right - core.left) / self._per_mm, (core.bottom - core.top) / self._per_mm
        known = (*self._things, *map(self._box, self._tracker.reading.discs))
        return _SQUIDGER_MM[0] < min(sides) and max(sides) < _SQUIDGER_MM[1] and not any(meet(core, k) for k in known)
