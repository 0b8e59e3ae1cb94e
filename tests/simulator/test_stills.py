import json
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from simulator.__main__ import main
from simulator.solids import solids
from simulator.stage import StageRenderer
from simulator.stills import arrange, mid_game, opening, plain_venue, still, venue
from simulator.venues import LEAST_WINK_PX, Lamp, Light, Sensor
from tiddlycam.rules import Colour

SMALL = plain_venue((800, 450), mat=(640, 320))


def pixel(picture, px):
    return picture[round(px[1]), round(px[0])].astype(int)


@pytest.mark.parametrize("seed", range(6))
def test_projection_and_rays_agree(seed):
    camera = venue(seed).camera
    point = np.array([850.0, -400.0, 30.0])
    column, row = camera.project(point)
    ray = camera.rays(np.array([column]), np.array([row]))[:, 0, 0]
    assert camera.position + ray * (30 - camera.position[2]) / ray[2] == pytest.approx(point, abs=0.01)


def test_every_venue_shows_its_whole_mat_with_winks_large_enough():
    for seed in range(25):
        for place in (venue(seed), venue(seed, "toy"), venue(seed, size=(1920, 1080))):
            corners = place.camera.project([(*corner, 0) for corner in place.kit.corners])
            assert (corners > 0).all() and (corners < place.camera.size).all()
            assert place.wink_px >= LEAST_WINK_PX * 15.2 / 16.2
            assert len(opening(place.kit, seed).winks) == len(place.kit.winks)


def test_colours_run_clockwise_in_the_picture():
    place = venue(3)
    blue, green, red = (place.camera.project((*place.kit.corner(colour), 0)) for colour in list(Colour)[:3])
    assert np.linalg.det([green - blue, red - green]) > 0


def test_a_wink_and_the_mat_are_drawn_where_the_truth_says():
    overhead = Light((Lamp((0, 0, 1e6), 0.3, 0.3),))
    place = replace(SMALL, light=overhead, sensor=Sensor(noise=0, vignette=0, bayer=False, sharpen=0, quality=100))
    made = still(place, arrange(place.kit, {"B1": (120.3, 40.7)}))
    (wink,) = made.truth["winks"]
    left, top = (round(at) - 20 for at in wink["px"])
    red = made.picture[top : top + 40, left : left + 40, 2].astype(float)
    moments = cv2.moments(np.clip((180 - red) / 100, 0, 1))
    assert math.dist((left + moments["m10"] / moments["m00"], top + moments["m01"] / moments["m00"]), wink["px"]) < 0.12
    assert 2 * math.sqrt(moments["m00"] / math.pi) == pytest.approx(wink["diameter_mm"] * wink["px_per_mm"], abs=0.8)
    edge = place.camera.project((320, 0, 0))
    across = cv2.getRectSubPix(made.picture[..., 0], (9, 1), tuple(edge), patchType=cv2.CV_32F)[0] ** 2.2
    assert across[4] == pytest.approx((across[0] + across[8]) / 2, rel=0.15)


def test_truth_gives_gaps_order_and_what_is_hidden():
    places = {"G3": (90, 0), "R1": (90, 0), "Y3": (-90, 0), "B3": (-73, 0), "G4": (0, 100), "B4": (12, 100)}
    made = still(SMALL, arrange(SMALL.kit, places, potted=["Y1"]))
    winks = {wink["id"]: wink for wink in made.truth["winks"]}
    gaps = {(pair["upper"], pair["lower"]): pair["gap_mm"] for pair in made.truth["close"]}
    assert gaps == pytest.approx({("R1", "G3"): -19, ("B3", "Y3"): 1, ("B4", "G4"): -4}, abs=0.15)
    assert [winks[name]["visible"] for name in ("G3", "R1", "G4")] == pytest.approx([0, 1, 0.86], abs=0.03)
    assert made.truth["potted"] == {"blue": 0, "green": 0, "red": 0, "yellow": 1}
    assert pixel(made.picture, winks["R1"]["px"]).argmax() == 2
    assert pixel(made.picture, winks["B4"]["px"]).argmax() == 0


def test_a_wink_lies_flat_when_propped_under_its_centre_and_tilts_when_not():
    _, flat, _, tilted = solids(
        SMALL, arrange(SMALL.kit, {"G1": (90, 0), "B3": (95, 0), "G2": (0, 90), "B4": (15, 90)})
    )
    assert (flat.centre[2], flat.normal[2]) == pytest.approx((2.25, 1))
    assert tilted.normal[0] == pytest.approx(1.5 / 12, abs=0.005)


def test_a_rim_shows_between_two_winks_of_one_colour():
    stage = StageRenderer(plain_venue((1600, 900), mat=(640, 320)))
    stage.show(arrange(stage.venue.kit, {"Y1": (100, 0), "Y2": (112, 0)}))
    green = [pixel(stage.picture, stage.venue.camera.project((x, 0, 2)))[1] for x in np.arange(94, 108, 0.4)]
    assert min(green) < min(green[0], green[-1]) - 15


def test_redrawing_only_what_changed_leaves_no_trace():
    stage, fresh = StageRenderer(SMALL), StageRenderer(SMALL)
    stage.show(mid_game(SMALL.kit, 1))
    last = mid_game(SMALL.kit, 2)
    stage.show(last)
    fresh.show(last)
    assert cv2.absdiff(stage.picture, fresh.picture).max() <= 2
    assert stage.show(last) == []


def test_mid_game_positions_hold_the_hard_cases():
    positions = [mid_game(venue(seed).kit, seed) for seed in range(20)]
    assert max(len(p.pile(wink)) for p in positions for wink in p.winks) >= 6
    assert any(lower.colour is wink.colour for p in positions for wink in p.winks for lower in p.under(wink))
    assert any(p.leaning for p in positions)
    assert all(sorted([*p.winks, *p.potted]) == sorted(p.kit.winks) for p in positions)


@pytest.mark.slow
def test_the_command_writes_a_venue(tmp_path):
    main(["stills", "--seed", "8", "--kind", "marked", "--size", "960x540", "--output", str(tmp_path)])
    assert sorted(path.stem for path in tmp_path.glob("*.jpg")) == ["1", "2", "3", "opening"]
    assert len(json.loads((tmp_path / "opening.json").read_text())["winks"]) == len(venue(8, "marked").kit.winks)


@pytest.mark.parametrize(
    "option", [("--size", "801x450"), ("--fps", "0"), ("--time-limit", "5"), ("--output", "a.json")]
)
def test_the_command_refuses_bad_options(option, tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["game", "--seed", "1", "--output", str(tmp_path / "a.mp4"), *option])
    assert "error:" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
