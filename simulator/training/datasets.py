"""Renders the examples once, and keeps them as arrays."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.patches.cups import cup_example
from simulator.patches.examples import SHADE, pile_example, pot_example
from simulator.patches.mats import mat_example
from simulator.patches.render import NOTHING
from tiddlycam.vision.piles import network

Arrays = dict[str, NDArray[Any]]

MOST_PIECES = 15  # and this is the owner of a cell that shows none
_SHARD = 500


def piles(seeds: range, cache: Path) -> Arrays:
    return _cached("piles", _pile, seeds, cache)


def pots(seeds: range, cache: Path) -> Arrays:
    return _cached("pots", _pot, seeds, cache)


def cups(seeds: range, cache: Path) -> Arrays:
    return _cached("cups", _cup, seeds, cache)


def mats(seeds: range, cache: Path) -> Arrays:
    return _cached("mats", _mat, seeds, cache)


def _cup(seed: int) -> dict[str, Any]:
    return vars(cup_example(seed))


def _mat(seed: int) -> dict[str, Any]:
    return vars(mat_example(seed))


def _pile(seed: int) -> dict[str, Any]:
    example, pieces = pile_example(seed), np.zeros((MOST_PIECES + 1, SHADE.stop), np.float32)
    pieces[: len(example.pieces)] = example.pieces[:MOST_PIECES]
    gaps = np.full((MOST_PIECES + 1,) * 2, np.inf, np.float32)
    gaps[: len(example.gaps), : len(example.gaps)] = example.gaps
    return {
        "picture": example.picture,
        "fine": example.fine,
        "gaps": gaps,
        "mat": example.mat,
        "context": network.pile_context(example.mat, example.slant, example.radii),
        "owner": np.where(example.owner == NOTHING, MOST_PIECES, example.owner),
        "rims": example.rims.astype(np.float16),
        "pieces": pieces,
    }


def _pot(seed: int) -> dict[str, Any]:
    return vars(pot_example(seed))


def _cached(name: str, make: Callable[[int], dict[str, Any]], seeds: range, cache: Path) -> Arrays:
    cache.mkdir(parents=True, exist_ok=True)
    shards = [range(first, min(first + _SHARD, seeds.stop)) for first in seeds[::_SHARD]]
    paths = [cache / f"{name}-{shard.start}-{shard.stop}.npz" for shard in shards]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
        list(workers.map(_render, repeat(make), shards, paths))
    loaded = [dict(np.load(path)) for path in paths]
    return {key: np.concatenate([shard[key] for shard in loaded]) for key in loaded[0]}


def _render(make: Callable[[int], dict[str, Any]], seeds: range, path: Path) -> None:
    if not path.exists():
        made = [make(seed) for seed in seeds]
        arrays: dict[str, Any] = {key: np.array([one[key] for one in made]) for key in made[0]}
        np.savez(draft := path.with_suffix(".part.npz"), **arrays)
        draft.rename(path)
