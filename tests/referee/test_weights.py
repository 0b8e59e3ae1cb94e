"""The arithmetic of the beam, and the gate on games that nothing was fitted on."""

import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.chances import outcome
from simulator.fitting.fit import PRIORS
from simulator.fitting.traced import traced
from tests.referee.table import Sitting, opened
from tiddlycam.model.entries import FIRM
from tiddlycam.referee.beam import Beam
from tiddlycam.referee.cost_arithmetic import either, limited
from tiddlycam.referee.costs import COSTS
from tiddlycam.rules import Colour


@pytest.fixture
def best():
    return replace(Sitting(opened()).finish().scorer._referee.best, cost=0.0)


def test_hypotheses_that_reach_one_position_add_their_weights(best):
    rival = replace(best, game=replace(best.game, turn=Colour.GREEN))
    beam = Beam((best,)).after([best, *[rival.paying(math.log(2))] * 3])
    assert beam.best.game.turn is Colour.GREEN
    assert beam.weights == pytest.approx([0.6, 0.4])


def test_what_the_beam_drops_counts_as_doubt(best):
    rivals = [replace(best, game=replace(best.game, shots_due=due)) for due in range(1, 60)]
    whole, crowded = (Beam((best,)).after(each) for each in (rivals[:2], rivals))
    assert whole.astray < 1 - FIRM < crowded.astray


def test_every_cost_has_a_prior():
    assert list(PRIORS) == list(vars(COSTS))


def test_a_traced_cost_has_the_slope_of_the_plain_one():
    def cost(a, b):
        return either(limited(a * 1.5 - 1, b), min(b / 2, 9.0)) - a * b

    slopes = cost(*(traced(value, unit) for value, unit in zip((2.0, 3.0), np.eye(2), strict=True))).gradient
    steps = [(cost(2.0 + da, 3.0 + db) - cost(2.0, 3.0)) / 1e-6 for da, db in np.eye(2) * 1e-6]
    assert slopes == pytest.approx(steps, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2000, 2003))
def test_a_held_out_game_is_never_wrong_and_firm_and_is_right_once_answered(seed):
    game = outcome(seed)
    assert not game.unaided.misled
    assert game.answered.result
