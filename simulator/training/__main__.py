"""Fits everything that the reader has learnt, and replaces the weights in the package.

python -m simulator.training

It needs the `train` extra. No photograph or footage is used: every example is drawn from the seed.
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path
from typing import Any, cast

import numpy as np

from simulator.patches.examples import pile_example
from simulator.patches.labelled import labelled
from simulator.training import datasets
from simulator.training.pair_net import train_pairs
from simulator.training.perceptrons import fit_estimators
from simulator.training.pile_net import train_piles
from simulator.training.pot_net import train_pot
from tiddlycam.vision.piles import network

PARTS = "piles", "pairs", "estimators", "pot"
_PILES = 30_000
_PILE_STEPS = 9000
_PAIR_STEPS = 7000
_FITTED = 6000
_FITTED_PX = 80
_POTS = 2500
_POT_STEPS = 2500
_SEEDS = 1_000_000  # of examples, to one of the command's; the estimators take theirs from the second half


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS, help="new piles or pairs need estimators")
    parser.add_argument("--resume", type=int, metavar="STEPS", help="train the present pile network for longer")
    parser.add_argument("--cache", type=Path, help="keep the rendered examples here, and use them again")
    options = parser.parse_args()
    weights, first = Path(str(network.WEIGHTS)), options.seed * _SEEDS
    with tempfile.TemporaryDirectory() as scratch:
        cache = options.cache or Path(scratch)
        piles = datasets.piles(range(first, first + _PILES), cache) if {"piles", "pairs"} & {*options.only} else {}
        if "piles" in options.only:
            steps, resumed = options.resume or _PILE_STEPS, bool(options.resume)
            train_piles(piles, steps, options.seed, weights / "piles.onnx", resumed)
        if "pairs" in options.only:
            train_pairs(piles, _PAIR_STEPS, options.seed, weights / "pairs.onnx")
        if "estimators" in options.only:
            unseen = [labelled(pile_example(first + _SEEDS // 2 + seed, _FITTED_PX)) for seed in range(_FITTED)]
            np.savez(weights / "estimators.npz", **cast(dict[str, Any], fit_estimators(unseen, options.seed).weights))
        if "pot" in options.only:
            pots = datasets.pots(range(first, first + _POTS), cache)
            train_pot(pots, _POT_STEPS, options.seed, weights / "pot.onnx")


if __name__ == "__main__":
    main()
