"""Fits everything that vision has learnt, and replaces the weights in the package.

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
from simulator.training.cup_net import train_cup
from simulator.training.mat_net import train_mat
from simulator.training.pair_net import train_pairs
from simulator.training.perceptrons import fit_estimators
from simulator.training.pile_net import train_piles
from simulator.training.pot_net import train_pot
from tiddlycam.vision.inference import WEIGHTS

# For each network: what trains it, its examples, how many of them, and its steps.
_NETWORKS = {
    "mat": (train_mat, datasets.mats, 10_000, 15_000),
    "cup": (train_cup, datasets.cups, 15_000, 16_000),
    "piles": (train_piles, datasets.piles, 30_000, 9000),
    "pairs": (train_pairs, datasets.piles, 30_000, 36_000),
}
PARTS = *_NETWORKS, "estimators", "pot"
_FITTED = 10_000
_FITTED_PX = 80
_POTS = 2500
_POT_STEPS = 2500
_SEEDS = 1_000_000  # of examples, to one of the command's; the estimators take theirs from the second half


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS, help="new piles or pairs need estimators")
    parser.add_argument("--resume", type=int, metavar="STEPS", help=f"train the present {', '.join(_NETWORKS)} further")
    parser.add_argument("--cache", type=Path, help="keep the rendered examples here, and use them again")
    options = parser.parse_args()
    weights, first = Path(str(WEIGHTS)), options.seed * _SEEDS
    with tempfile.TemporaryDirectory() as scratch:
        cache = options.cache or Path(scratch)
        for name, (train, examples, count, steps) in _NETWORKS.items():
            if name in options.only:
                data = examples(range(first, first + count), cache)
                train(data, options.resume or steps, options.seed, weights / f"{name}.onnx", bool(options.resume))
        if "estimators" in options.only:
            unseen = [labelled(pile_example(first + _SEEDS // 2 + seed, _FITTED_PX)) for seed in range(_FITTED)]
            np.savez(weights / "estimators.npz", **cast(dict[str, Any], fit_estimators(unseen, options.seed).weights))
        if "pot" in options.only:
            pots = datasets.pots(range(first, first + _POTS), cache)
            train_pot(pots, _POT_STEPS, options.seed, weights / "pot.onnx")


if __name__ == "__main__":
    main()
