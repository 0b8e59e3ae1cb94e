from dataclasses import replace

import cv2
import pytest

from simulator.position import Squidger
from simulator.stills import arrange
from tests.vision.layout.scenes import TOY, filmed, pot_miss, sample, sample_layout, shot
from tiddlycam.vision.layout import find_layout, find_pot


@pytest.mark.parametrize("paint", [(190, 25, 32), (238, 238, 234)], ids=["red", "white"])
def test_a_nudged_pot_is_found_among_winks_and_beside_a_squidger(paint):
    venue = replace(TOY, pot=paint)
    layout = find_layout(shot(venue)[0], mat_mm=(640, 360))
    position = arrange(venue.kit, {"R1": (62, -20), "B3": (28, 10)}, potted=["G1", "Y3"])
    position = replace(position, pot=(30.0, -22.0), squidgers=(Squidger((-25.0, 10.0), 48.0),))
    picture, _ = shot(venue, position)
    assert find_pot(picture[100:350, 280:540], (280, 100), layout).mm == pytest.approx((30, -22), abs=2)


def test_a_nudged_glass_is_found():
    venue = replace(TOY, glass_pot=True, pot=(235, 242, 240))
    layout = find_layout(shot(venue)[0], mat_mm=(640, 360))
    picture, _ = shot(venue, replace(arrange(venue.kit, {"R1": (62, -20)}, potted=["G1"]), pot=(-24.0, 19.0)))
    assert find_pot(picture, (0, 0), layout).mm == pytest.approx((-24, 19), abs=2)


def test_the_pot_is_found_in_dim_noisy_light():
    picture, truth = sample("pub", "3")
    assert find_pot(picture // 2, (0, 0), sample_layout("pub")).mm == pytest.approx(truth["pot"]["mm"], abs=0.7)


def test_a_pot_under_a_hand_is_not_guessed():
    picture = cv2.ellipse(sample()[0].copy(), (1150, 660), (90, 55), 20, 0, 360, (120, 150, 200), -1)
    assert find_pot(picture, (0, 0), sample_layout()) is None


def test_a_squat_cup_under_a_side_mount_is_placed_by_its_floor():
    venue = replace(TOY, kit=replace(TOY.kit, pot_top_mm=62.0, pot_base_mm=48.0, pot_height_mm=24.0))
    picture, truth = shot(filmed(venue, position=(60.0, -260.0, 750.0)))
    layout = find_layout(picture, mat_mm=(640, 360))
    assert layout.pot.height_mm == pytest.approx(24, abs=4)
    assert pot_miss(layout, truth) < 1.5


@pytest.mark.parametrize(("top", "base", "height"), [(66.0, 44.0, 26.0), (46.0, 40.0, 44.0)], ids=["dish", "beaker"])
@pytest.mark.parametrize("camera", [(30.0, -600.0, 620.0), (-640.0, 200.0, 700.0)], ids=["side", "end"])
def test_a_cup_seen_from_45_degrees_is_measured(top, base, height, camera):
    kit = replace(TOY.kit, pot_top_mm=top, pot_base_mm=base, pot_height_mm=height)
    picture, truth = shot(filmed(replace(TOY, kit=kit, pot=(235, 200, 40)), position=camera, size=(1000, 700)))
    layout = find_layout(picture, mat_mm=(640, 360))
    assert (layout.pot.top_mm, layout.pot.base_mm, layout.pot.height_mm) == pytest.approx((top, base, height), abs=3)
    assert pot_miss(layout, truth) < 2
