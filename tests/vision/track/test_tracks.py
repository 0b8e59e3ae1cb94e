from dataclasses import replace

import pytest

from tiddlycam.model.reading import Disc, Overlap, Reading
from tiddlycam.rules import Colour
from tiddlycam.vision.track.missing import MassLossGuard
from tiddlycam.vision.track.tracks import WinkTracker, associate

BLUE, GREEN = Disc(Colour.BLUE, "small", (0.0, 0.0)), Disc(Colour.GREEN, "small", (15.6, 0.0))


def look(tracker, *discs, pairs=(), intact=False, disturbed=False):
    anywhere = {"changed": lambda _: True, "possible": lambda _: True}
    association = associate(tracker.reading, Reading(discs, pairs), intact=lambda _: intact, **anywhere)
    tracker.apply(association, disturbed=disturbed)
    return tracker.reading


def pair(chance, order=0.99, upper=0, gap=-0.4):
    return (Overlap(upper, 1 - upper, gap, 0.3, chance, order),)


def test_a_wink_keeps_its_id_while_looks_refine_its_place():
    tracker = WinkTracker()
    (first,) = look(tracker, replace(BLUE, mm=(0.6, 0.0), sigma_mm=0.5)).discs
    (later,) = look(tracker, replace(BLUE, sigma_mm=0.1)).discs
    assert later.track == first.track
    assert later.mm == pytest.approx((0, 0), abs=0.05)


def test_a_wink_that_has_moved_is_a_new_track():
    tracker = WinkTracker()
    assert look(tracker, BLUE).discs[0].track != look(tracker, replace(BLUE, mm=(5.0, 0.0))).discs[0].track


def test_felt_that_slides_moves_no_wink():
    tracker = WinkTracker()
    before = look(tracker, BLUE, GREEN)
    after = look(tracker, *(replace(disc, mm=(disc.mm[0] + 1.4, 0.0)) for disc in (BLUE, GREEN)))
    assert [disc.track for disc in after.discs] == [disc.track for disc in before.discs]


def test_a_wink_whose_pixels_are_intact_outlives_a_look_that_misses_it():
    tracker = WinkTracker()
    assert look(tracker, BLUE).discs == look(tracker, intact=True).discs
    assert not look(tracker).discs


def test_twelve_looks_at_90_per_cent_outweigh_one_at_25_but_share_their_errors():
    tracker = WinkTracker()
    assert not look(tracker, BLUE, GREEN, pairs=pair(0.25)).overlaps[0].squops
    for _ in range(12):
        (believed,) = look(tracker, BLUE, GREEN, pairs=pair(0.9)).overlaps
    assert 0.9 < believed.chance < 0.97


def test_the_order_of_a_pair_outlasts_a_wink_that_lands_on_it_and_hides_the_join():
    tracker = WinkTracker()
    look(tracker, BLUE, GREEN, pairs=pair(1.0, order=0.999))
    for n in range(6):
        reading = look(tracker, BLUE, GREEN, pairs=pair(1.0, order=0.8, upper=1), disturbed=not n)
    assert reading.discs[reading.overlaps[0].upper].colour is Colour.BLUE
    assert reading.overlaps[0].order_chance > 0.98


def test_rims_that_a_hit_has_parted_are_believed_at_once():
    tracker = WinkTracker()
    for _ in range(5):
        look(tracker, BLUE, GREEN, pairs=pair(0.99))
    assert not look(tracker, BLUE, GREEN, pairs=pair(0.05, gap=0.6), disturbed=True).overlaps[0].squops


def test_winks_that_vanish_all_over_the_mat_are_disbelieved_in_one_spell_but_not_for_ever():
    disbelief, scattered = MassLossGuard(), [replace(BLUE, mm=(100.0 * n, 0.0)) for n in range(6)]
    assert not disbelief.doubts(0.0, [replace(BLUE, mm=(10.0 * n, 0.0)) for n in range(6)])
    assert disbelief.doubts(1.0, scattered)
    assert disbelief.since(1.0) is None
    assert all(disbelief.doubts(t, scattered) and disbelief.since(t + 0.7) == 1.0 for t in range(2, 21))
    assert not disbelief.doubts(21.0, scattered)
    assert disbelief.since(23.0) is None
