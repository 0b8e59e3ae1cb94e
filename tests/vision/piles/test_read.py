import itertools
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from simulator.position import Squidger, arrange
from tests.vision.layout.scenes import sample_table
from tests.vision.piles.tables import STILLS, VENUE, named, shot, table, told
from tiddlycam.model.reading import Overlap, Reading
from tiddlycam.vision.piles import read_pot, read_region, read_table

PILE = {"G1": (100, 0), "B3": (112, 4), "R1": (120, 16), "Y3": (92, -11)}


def near(made, mm=(105, 0), reach=50, known=None, hand=None, picture=None):
    left, top = (table().layout.lens.to_px(mm) - reach * 1.4).astype(int)
    window = np.s_[top : top + int(reach * 2.8), left : left + int(reach * 2.8)]
    crop = (made.picture if picture is None else picture)[window]
    return read_region(crop, (left, top), table(), known or Reading(), None if hand is None else hand[window])


@pytest.mark.parametrize(
    ("winks", "squops"),
    [
        (PILE, {"B3>G1", "R1>B3", "Y3>G1"}),
        ({"B3": (112, 4), "G1": (100, 0)}, {"G1>B3"}),
        ({"R1": (100, 0), "R3": (112, 0)}, {"R3>R1"}),
        ({"R3": (112, 0), "R1": (100, 0)}, {"R1>R3"}),
        ({"B1": (100, 0), "Y3": (101, 0)}, {"Y3>B1"}),
        ({"B3": (100, 0), "Y1": (108, 0)}, {"Y1>B3"}),
        ({"G3": (100, 0), "R3": (114, 0)}, {"R3>G3"}),
    ],
)
def test_who_is_on_whom(winks, squops):
    made = shot(winks)
    assert told(read_table(made.picture, table()), made) == (sorted(winks), squops)


@pytest.mark.parametrize(("lower", "upper"), [("G3", "R3"), ("R3", "G3"), ("Y3", "B3"), ("B3", "Y3")])
def test_an_overlap_of_a_millimetre_is_called(lower, upper):
    made = shot({lower: (100, 0), upper: (109, 12)})
    reading = near(made)
    assert told(reading, made)[1] == {f"{upper}>{lower}"}
    assert reading.overlaps[0].sure


def test_a_chain_of_seven():
    order = ["B1", "Y3", "R3", "G1", "Y4", "B3", "R1"]
    made = shot({name: (80 + 12 * at, 6 * (at % 2)) for at, name in enumerate(order)})
    squops = {f"{upper}>{lower}" for lower, upper in itertools.pairwise(order)}
    assert told(read_table(made.picture, table()), made) == (sorted(order), squops)


def test_a_shadow_between_winks_a_millimetre_apart_is_no_squop():
    made = shot({"B3": (100, 0), "G3": (117, 0), "R3": (130, 0)})
    reading = near(made)
    assert told(reading, made)[1] == {"R3>G3"}
    (pair,) = [pair for pair in reading.overlaps if not pair.squops]
    assert pair.gap_mm == pytest.approx(1, abs=0.4)
    assert pair.sure


def test_butted_rims_are_too_close_to_call():
    reading = near(shot({"B3": (100, 0), "R3": (116, 0), "Y3": (88, 0)}))
    deep, butted = sorted(reading.overlaps, key=lambda pair: pair.gap_mm)
    assert deep.squops and deep.sure
    assert abs(butted.gap_mm) < 2 * butted.sigma_mm and not butted.sure


def test_what_was_known_has_no_say_in_gap_or_order():
    made = shot({"G1": (100, 0), "B3": (114, 0)})
    fresh = near(made)
    (pair,) = fresh.overlaps
    wrong = replace(fresh, overlaps=(Overlap(pair.lower, pair.upper, -1, 0.1, 1, 1),))
    assert near(made, known=wrong).overlaps == (pair,)
    assert told(fresh, made)[1] == {"B3>G1"}


@pytest.mark.parametrize("across", [25, 30, 38, 51])
@pytest.mark.parametrize("paint", [(32, 55, 170), (225, 120, 30)])
def test_a_squidger_is_no_wink(across, paint):
    made = shot({"G3": (145, 0), "R3": (155, 0)}, squidgers=(Squidger((100, 0), across, paint),))
    assert told(read_table(made.picture, table()), made) == (["G3", "R3"], {"R3>G3"})


def test_never_more_than_the_set_holds():
    made = shot({"R3": (100, 0), "R4": (130, 0), "R5": (160, 0), "B1": (200, 0), "G3": (210, 0)})
    fewer = replace(table(), winks=replace(table().winks, small=2))
    found, squops = told(read_table(made.picture, fewer), made)
    assert (len(found), squops) == (4, {"G3>B1"})


def test_potted_winks_are_counted_in_the_pot_and_not_on_the_mat():
    made = shot({"B3": (0, 30), "Y3": (0, 41)}, potted=["G3"])
    assert told(read_table(made.picture, table()), made, 1.5) == (["B3", "Y3"], {"Y3>B3"})
    seen = read_pot(made.picture, (0, 0), table())
    assert seen.pop("green") == pytest.approx(1, abs=0.35)
    assert max(seen.values()) < 0.1


def test_a_known_sliver_keeps_its_place():
    before = near(shot({"B3": (100, 0)}))
    after = near(shot({"B3": (100, 0), "Y1": (105, 0)}), known=before)
    (pair,) = after.overlaps
    assert pair.squops and after.discs[pair.upper].colour == "yellow"
    assert after.discs[pair.lower].mm == before.discs[0].mm


@pytest.mark.parametrize(
    "now", [{**PILE, "Y3": (91, -11.5)}, {"G1": (100, 0), "R1": (120, 16), "Y3": (92, -11)}, {"Y1": (84, 10), **PILE}]
)
def test_what_was_known_gives_way_to_the_pixels(now):
    made = shot(now)
    squops = {f"{pair['upper']}>{pair['lower']}" for pair in made.truth["close"] if pair["gap_mm"] < 0}
    assert told(near(made, known=near(shot(PILE))), made, 0.6) == (sorted(now), squops)


def test_a_warm_lamp_at_half_the_brightness_and_a_players_shadow():
    made = shot(PILE)
    shadow = np.interp(np.arange(960), (590, 660), (1, 0.75))[:, None]
    dim = (made.picture * shadow * (0.55, 0.68, 0.78)).astype(np.uint8)
    assert told(near(made, picture=dim), made) == (sorted(PILE), {"B3>G1", "R1>B3", "Y3>G1"})


def test_pixels_under_a_hand_are_disregarded():
    made = shot({"G1": (85, 0), "B3": (85, 12), "R3": (125, 0)})
    hand = np.zeros(made.picture.shape[:2], bool)
    x, y = table().layout.lens.to_px((125, 0)).astype(int)
    hand[y - 60 : y + 60, x - 18 : x + 18] = True
    assert told(near(made, hand=hand), made) == (["B3", "G1"], {"B3>G1"})


def test_winks_that_lean_on_the_pot_are_found_where_they_are():
    winks = {"R3": (-5.9, 25.1), "G3": (-23.3, -11.0), "B4": (18.0, -18.5)}
    made = shot(winks, leaning=frozenset(arrange(VENUE.kit, winks).winks))
    assert told(read_table(made.picture, table()), made, 2.5)[0] == sorted(winks)


def test_each_wink_has_its_own_size():
    reading = near(shot({"G1": (100, 0), "B3": (112, 4)}))
    assert sorted(disc.diameter_mm for disc in reading.discs) == pytest.approx([16, 22], abs=0.4)
    assert reading.overlaps[0].squops


@pytest.mark.slow
@pytest.mark.parametrize("venue", ["binned", "pub", "webcam"])
def test_the_sample_stills(venue):
    learnt = sample_table(venue)
    truth = json.loads((STILLS / venue / "3.json").read_text())
    reading = read_table(cv2.imread(str(STILLS / venue / "3.jpg")), learnt)
    names = named(reading, truth, learnt.layout.lens, 3)
    assert "ghost" not in names
    assert {wink["id"] for wink in truth["winks"] if wink["visible"] > 0.55} <= set(names)
    true = {(pair["upper"], pair["lower"]) for pair in truth["close"] if pair["gap_mm"] < 0}
    sure = {(names[pair.upper], names[pair.lower]) for pair in reading.overlaps if pair.squops and pair.sure}
    certain = {(names[p.upper], names[p.lower]) for p in reading.overlaps if p.chance * p.order_chance > 0.97}
    assert certain <= true
    # A pair is called at nine chances in ten, so of a picture's dozen calls one may rightly be wrong. None at 97% may.
    assert len(sure - true) <= 1
    assert len(sure & true) >= len([pair for pair in true if set(pair) <= set(names)]) / 2 > 0
