"""Pictures that are paler or coarser than the reader was trained on."""

import cv2
import numpy as np
import pytest

from tests.vision.layout.scenes import sample
from tests.vision.piles.tables import named, shot, table, told
from tiddlycam.model.frame import Box
from tiddlycam.model.reading import SURE
from tiddlycam.vision.advice import advise
from tiddlycam.vision.calibrate import calibrate
from tiddlycam.vision.piles import read_table
from tiddlycam.vision.track.background import Background
from tiddlycam.vision.track.pot import PotMonitor
from tiddlycam.vision.watch.rectifier import Crop

PILES = {"Y1": (100, 0), "R3": (109, 4), "Y3": (-150, 60), "B3": (-60, -80), "B4": (-50, -76)}


def washed(picture, colour=0.25):
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)[..., None].astype(np.float32)
    return np.clip(grey + colour * (picture - grey) + 20, 0, 255).astype(np.uint8)


def test_washed_out_winks_are_found_but_none_is_sure():
    made = shot(PILES)
    clear, pale = (read_table(picture, table()) for picture in (made.picture, washed(made.picture)))
    assert told(pale, made)[0] == told(clear, made)[0] == sorted(PILES)
    assert "R3>Y1" in told(pale, made)[1]
    assert all(disc.chance > SURE and disc.washout == 0 for disc in clear.discs)
    assert all(disc.chance < SURE and disc.washout == pytest.approx(0.75, abs=0.12) for disc in pale.discs)
    assert max(pair.order_chance for pair in pale.overlaps) < max(pair.order_chance for pair in clear.overlaps)


def test_a_round_stain_is_no_washed_out_wink():
    made = shot(PILES)
    blot = np.zeros(made.picture.shape[:2], np.float32)
    cv2.circle(blot, (700, 380), 11, 1, -1)
    stained = made.picture * (1 - cv2.GaussianBlur(blot, (0, 0), 0.8)[..., None] * (0.25, 0.11, 0.05))
    assert told(read_table(stained.astype(np.uint8), table()), made)[0] == sorted(PILES)


def test_glare_that_falls_on_the_pot_is_no_drop_and_a_drop_through_it_is_seen():
    whole, layout = Box(0, 0, 960, 540), table().layout
    background, pot = Background(shot({}).picture, layout.lens.px_per_mm()), PotMonitor(layout)
    box = Box(*np.add(pot.box, (-30, -30, 30, 30)).tolist())

    def look(t, potted):
        crop = Crop(whole, washed(shot({}, potted).picture), np.eye(3))
        return pot.look(t, crop, box, None, background, table()).drop

    assert look(1, ()).chance == 0.5
    assert look(2, ()).chance < 0.5
    drop = look(3, ("B3",))
    assert drop.chance > 0.8
    assert max(drop.colours, key=drop.colours.get) == "blue"


def test_the_doctor_says_where_the_lamp_should_go():
    picture = shot({**PILES, "G1": (-200, -60), "R1": (-220, 40), "Y2": (-120, 0), "B1": (160, 90)}).picture.copy()
    picture[200:360, 560:720] = washed(picture[200:360, 560:720])
    picture[100:200, 660:760] = washed(picture[100:200, 660:760])
    glare = next(each for each in advise(picture, table()) if each.topic == "glare")
    assert not glare.ok
    assert "3 winks in the middle of the picture. Put the lamp beyond either long side, at least 0.6 m" in glare.text


def test_a_whole_mat_at_720p_is_read():
    opening, later = (
        cv2.resize(sample("binned", n)[0], (1280, 720), interpolation=cv2.INTER_AREA) for n in ("opening", "3")
    )
    learnt, truth = calibrate(opening), sample("binned", "3")[1]
    assert [learnt.winks.count(colour) for colour in learnt.winks.colours] == [6] * 4
    scaled = [w | {"px": (np.add(w["px"], 0.5) / 1.8 - 0.5), "px_per_mm": w["px_per_mm"] / 1.8} for w in truth["winks"]]
    names = named(read_table(later, learnt), {"winks": scaled}, learnt.layout.lens, 3)
    assert {wink["id"] for wink in truth["winks"] if wink["visible"] > 0.6} <= set(names)
