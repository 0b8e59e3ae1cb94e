"""Renders the examples once, and keeps them as arrays."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiddlycam.simulate.patches.examples import SHADE, pile_example, pot_example
from tiddlycam.simulate.patches.render import NOTHING
from tiddlycam.vision.piles import network

Arrays = dict[str, NDArray[Any]]

MOST_PIECES = 15  # and this is the owner of a cell that shows none
_SHARD = 500


def piles(seeds: range, cache: Path) -> Arrays:
    return _cached("piles", _pile, seeds, cache)


def pots(seeds: range, cache: Path) -> Arrays:
    return _cached("pots", _pot, seeds, cache)


def _pile(seed: int) -> dict[str, Any]:
    example, pieces = pile_example(seed), np.zeros((MOST_PIECES + 1, SHADE.stop), np.float32)
    pieces[: len(example.pieces)] = example.pieces[:MOST_PIECES]
    return {
        "picture": example.picture,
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
    shards = []
    for first in seeds[::_SHARD]:
        last = min(first + _SHARD, seeds.stop)
        path = cache / f"{name}-{first}-{last}.npz"
        if not path.exists():
            made = [make(seed) for seed in range(first, last)]
            arrays: dict[str, Any] = {key: np.array([one[key] for one in made]) for key in made[0]}
            np.savez(draft := path.with_suffix(".part.npz"), **arrays)
            draft.rename(path)
        shards.append(dict(np.load(path)))
    return {key: np.concatenate([shard[key] for shard in shards]) for key in shards[0]}
