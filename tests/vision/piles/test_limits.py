import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tests.vision.piles.tables import shot, table, told
from tiddlycam.model.reading import Disc, Overlap, Reading
from tiddlycam.vision.inference import WEIGHTS
from tiddlycam.vision.piles import network, pot_change, read_pot, read_region, read_table

PILE = {"G1": (100, 0), "B3": (112, 4)}


@pytest.mark.parametrize("shape", [(1, 1), (5, 300), (90, 90)])
@pytest.mark.parametrize("origin", [(0, 0), (440, 230), (600, 200)])
def test_any_crop_can_be_read(shape, origin):
    noise = np.random.default_rng(1).integers(0, 256, (*shape, 3), np.uint8)
    for crop in (noise, noise * 0, noise | 255):
        assert not [disc for disc in read_region(crop, origin, table()).discs if disc.chance > 0.9]
        assert all(map(math.isfinite, read_pot(crop, origin, table()).values()))
        assert 0 < pot_change(crop, noise, origin, table()).chance < 1


def test_known_winks_that_have_gone_are_not_seen():
    known = read_table(shot(PILE).picture, table())
    assert len(known.discs) == 2
    assert read_region(shot({}).picture, (0, 0), table(), known) == Reading()


def test_doubt_between_two_winks_that_are_squopped_anyway_is_no_question():
    discs = tuple(Disc("red", "small", (at, 0)) for at in range(3))
    buried = Overlap(1, 2, -3, 0.2, 1, 0.5)
    assert not Reading(discs, (Overlap(0, 1, -5, 0.2, 1), Overlap(0, 2, -5, 0.2, 1), buried)).in_question(buried)
    assert Reading(discs, (Overlap(0, 2, -5, 0.2, 1), buried)).in_question(buried)


def test_the_shades_that_the_first_release_stored_still_serve():
    shades = {
        "blue": (0.75, 0.33, 0.22),
        "green": (0.34, 0.58, 0.22),
        "red": (0.24, 0.2, 0.88),
        "yellow": (0.3, 0.98, 1.1),
    }
    made = shot({**PILE, "R1": (150, 0), "Y3": (160, 0)})
    old = replace(table(), winks=replace(table().winks, shades=shades))
    assert told(read_table(made.picture, old), made) == (["B3", "G1", "R1", "Y3"], {"B3>G1", "Y3>R1"})


def test_threads_get_the_same_reading():
    pictures = [shot(PILE).picture[200:340, 540:700], shot({"R1": (100, 0)}).picture[220:320, 560:680]]
    jobs = list(zip(pictures, [(540, 200), (560, 220)], [table()] * 2, strict=True))
    alone = [read_region(*job) for job in jobs]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda job: read_region(*job), jobs * 3)) == alone * 3
    assert [len(reading.discs) for reading in alone] == [2, 1]


def test_votes_from_four_ways_round_agree():
    x, y = table().layout.lens.to_px((105, 0)).astype(int)
    picture = shot(PILE).picture[y - 24 : y + 24, x - 32 : x + 32].astype(np.float32)
    once, four = (network.pile_planes(picture, picture[0, 0], 0.1j, (8.6, 11.9), turns) for turns in (1, 4))
    on_wink = once[network.KIND].argmax(0) < 4
    assert on_wink.sum() > 100
    for plane, most in ((network.TO_X, 0.3), (network.TO_Y, 0.3), (network.RIM, 0.05)):
        assert np.median(abs(once - four)[plane][..., on_wink]) < most


def test_the_weights_are_under_two_megabytes():
    sizes = {file.name: len(file.read_bytes()) for file in WEIGHTS.iterdir()}
    for_the_layout = sizes.pop("mat.onnx") + sizes.pop("cup.onnx")
    assert sum(sizes.values()) < 2_000_000 and for_the_layout < 1_500_000
