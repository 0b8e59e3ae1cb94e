"""Pictures with known truth, and the measures that layout tests share."""

import json
import math
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from simulator.stills import opening, plain_venue, still
from tiddlycam.vision.calibrate import calibrate
from tiddlycam.vision.layout import find_layout

STILLS = Path(__file__).parents[3] / "sample_footage" / "stills"
TOY = plain_venue((800, 450), mat=(640, 360))


def sample(venue="binned", name="opening"):
    return _sample(venue, name)  # `cache` would tell a default from the same value passed


@cache
def _sample(venue, name):
    return cv2.imread(str(STILLS / venue / f"{name}.jpg")), json.loads((STILLS / venue / f"{name}.json").read_text())


def sample_layout(venue="binned", name="opening"):
    return _sample_layout(venue, name)


@cache
def _sample_layout(venue, name):
    return find_layout(sample(venue, name)[0])


@cache
def sample_table(venue="binned"):
    return calibrate(sample(venue)[0])


def shot(venue, position=None):
    made = still(venue, position or opening(venue.kit))
    return made.picture, made.truth


def filmed(venue, fill=0.88, **camera):
    half = venue.kit.mat[0] / 2, venue.kit.mat[1] / 2
    return replace(venue, camera=replace(venue.camera, **camera).framing(half, fill))


def corner_miss(layout, corners_px):
    """In pixels, whichever corner is called the first."""
    found = layout.lens.to_px(layout.mat.corners)
    return max(np.linalg.norm(found - corner, axis=1).min() for corner in np.array(corners_px))


def pot_miss(layout, truth):
    """In millimetres."""
    return math.dist(layout.lens.to_px(layout.pot.mm), truth["pot"]["px"]) / truth["winks"][0]["px_per_mm"]


def with_player(picture):
    """Shoulders over a third of the near edge, and an arm across the mat."""
    height, width = picture.shape[:2]
    picture = cv2.ellipse(picture.copy(), (width // 3, height), (width // 5, height // 4), 0, 0, 360, (40, 40, 150), -1)
    return cv2.line(picture, (width // 3, height), (width * 3 // 4, height // 3), (200, 210, 215), width // 25)
