"""Gathers the cells' votes into candidate discs: mean shift over centre and radius, surest cells first."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tiddlycam.model.lens import Points
from tiddlycam.vision.inference import Floats
from tiddlycam.vision.piles import network
from tiddlycam.vision.piles.network import CELL_MM, SMALL_MM
from tiddlycam.vision.piles.patch import RectifiedPatch

Indexes = NDArray[np.intp]

_LEAST_FACE = 0.35  # a cell's chance of showing a disc, below which it has no vote
_LEAST_CELLS = 3
_WIDEST_SPREAD_MM = 3.5  # a vaguer vote starts no candidate
_REACH_MM = 0.8  # how far from a candidate a vote may be
_REACH_SPREADS = 1.2  # and this many of its own spreads
_MOST_REACH_MM = 2.6
_SPREAD_FLOOR_MM = 0.25  # keeps a few very sure cells from outvoting the rest
_SAME_KIND = 0.15  # the least chance that a cell and its candidate are of one colour
_CELLS_A_SEED = 12  # bounds the work on a picture that is all clutter
_SPARE_SEEDS = 4  # so that a small patch has some
_MEAN_SHIFT_STEPS = 3
_MOST_LOG_SPREAD = 3  # the logarithm of millimetres; keeps an exponential finite
_HALF_HIDDEN = 0.75  # the share of a face in view
_OVERSIZE = 1.09  # the smallest squidger is 1.14 times a large wink


@dataclass(frozen=True, eq=False)
class Candidate:
    """A disc in a patch, in the network's millimetres."""

    centre: complex  # where it appears
    radius: float  # its own
    size: int | None  # an index to the patch's radii
    due: float  # that size's radius, or else its own
    swell: float
    oval: complex
    height: float
    kinds: Points  # its chances of blue, green, red, yellow and no wink
    names: Points  # the same, judged from `pixel` alone
    shade: Points  # as the network would have it out of glare and shadow
    pixel: Points  # B, G, R as its face shows
    cells: Indexes  # those that voted for it, into the flattened planes
    spread: float  # of a typical vote, as the network expects
    scatter: float  # and as found
    chance: float = 1.0  # that such a disc is here
    sigma: float = 1.0  # of its centre
    other_size: float = -math.inf  # the log-odds that it is of the set's other size
    known: int | None = None  # which disc of an earlier reading it is

    @property
    def visible(self) -> float:
        return min(len(self.cells) * CELL_MM**2 / (np.pi * self.due**2), 1.0)

    @property
    def coloured(self) -> bool:
        """Whether it has one of the four colours."""
        return bool(self.names[-1] < 0.5)

    def reach(self, ways: NDArray[np.complex128] | complex) -> Points:
        """From the centre to the outline, in these directions."""
        return np.asarray(self.due + self.swell + (np.conj(self.oval) * ways * ways).real)


def candidates(patch: RectifiedPatch) -> list[Candidate]:
    """Those with the most votes first."""
    voters = np.flatnonzero((patch.kinds[-1] < 1 - _LEAST_FACE) & patch.cells_seen)
    planes, kinds = _at(patch.planes, voters), _at(patch.kinds[:-1], voters)
    kinds /= kinds.sum(0)
    places = patch.cells.ravel()[voters]
    votes = planes[network.TO_X : network.RADIUS + 1] + np.stack(
        [places.real, places.imag, places.real * 0 + SMALL_MM / 2]
    )
    spread = np.exp(planes[network.SPREAD].clip(max=_MOST_LOG_SPREAD))
    weight, reach = (spread + _SPREAD_FLOOR_MM) ** -2, np.minimum(_REACH_MM + _REACH_SPREADS * spread, _MOST_REACH_MM)
    free, modes, colours = np.ones(len(voters), bool), [], []
    seeds = iter(np.argsort(spread, kind="stable")[: (spread < _WIDEST_SPREAD_MM).sum()].tolist())
    for _ in range(len(voters) // _CELLS_A_SEED + _SPARE_SEEDS):
        seed = next((seed for seed in seeds if free[seed]), None)
        if seed is None:
            break
        kin = np.flatnonzero(free & (kinds[:, seed] @ kinds > _SAME_KIND))
        mode, near = votes[:, seed], kin
        for _ in range(_MEAN_SHIFT_STEPS):
            near = kin[np.square(votes[:, kin] - mode[:, None]).sum(0) < reach[kin] ** 2]
            mode = votes[:, near] @ weight[near] / weight[near].sum() if len(near) else mode
        free[near] = free[seed] = False
        if len(near) >= _LEAST_CELLS:
            modes.append(mode)
            colours.append(kinds[:, near].mean(1))
    if not modes:
        return []
    # The first comer took every vote within reach; now each goes to its nearest.
    misses = np.sqrt(np.square(np.array(modes)[..., None] - votes).sum(1)) / reach
    misses[np.array(colours) @ kinds < _SAME_KIND] = np.inf
    owners = np.where(misses.min(0) < 1, misses.argmin(0), -1)
    groups = [np.flatnonzero(owners == index) for index in range(len(modes))]
    found = [
        _sized(patch, from_cells(patch, voters[own], votes[:, own], weight[own]))
        for own in groups
        if len(own) >= _LEAST_CELLS
    ]
    return sorted(found, key=lambda one: -len(one.cells) / (one.spread + _SPREAD_FLOOR_MM))


def from_cells(patch: RectifiedPatch, cells: Indexes, votes: Points, weight: Points) -> Candidate:
    """`votes` (3, cells) are x, y and radius."""
    weight = weight / weight.sum()
    circle, mean = votes @ weight, _at(patch.planes, cells) @ weight
    kinds = _at(patch.kinds[:-1], cells) @ weight
    return Candidate(
        centre=complex(circle[0], circle[1]),
        radius=max(float(circle[2]), CELL_MM),
        size=None,
        due=max(float(circle[2]), CELL_MM),
        swell=float(mean[network.SWELL]),
        oval=complex(mean[network.OVAL_X], mean[network.OVAL_Y]),
        height=float(mean[network.HEIGHT]),
        kinds=kinds / kinds.sum(),
        shade=mean[network.SHADE],
        pixel=np.median(patch.cell_colours[cells[weight >= np.median(weight)]], axis=0),
        names=kinds / kinds.sum(),
        cells=cells,
        spread=float(np.exp(mean[network.SPREAD])),
        scatter=float(np.sqrt(np.square(votes - circle[:, None]).sum(0)) @ weight),
    )


def _sized(patch: RectifiedPatch, one: Candidate) -> Candidate:
    """At the nearest of the set's sizes."""
    if not patch.radii or one.radius > _OVERSIZE * patch.radii[-1]:
        return one
    return _at_size(patch, one, int(abs(np.subtract(patch.radii, one.radius)).argmin()))


def at_the_other_size(patch: RectifiedPatch, one: Candidate) -> Candidate | None:
    """If so much of it is hidden that it could be."""
    possible = len(patch.radii) == 2 and one.size is not None and one.visible < _HALF_HIDDEN
    return _at_size(patch, one, 1 - (one.size or 0)) if possible else None


def _at_size(patch: RectifiedPatch, one: Candidate, size: int) -> Candidate:
    """With the part that shows kept in place."""
    away = (one.centre - patch.cells.ravel()[one.cells].mean()) / one.due
    return replace(one, size=size, due=patch.radii[size], centre=one.centre + away * (patch.radii[size] - one.due))


def _at(planes: Floats, cells: Indexes) -> Points:
    return planes.reshape(len(planes), -1)[:, cells].astype(float)
