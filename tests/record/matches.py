"""Saved matches for tests, made from transcripts with no camera."""

import json
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np

from tiddlycam.model.entries import Calibrated, Configured, Kind, Observed, Played
from tiddlycam.model.frame import Box
from tiddlycam.model.layout import Layout, Mat, Pot
from tiddlycam.model.lens import Lens
from tiddlycam.model.observation import Observation
from tiddlycam.model.reading import Disc, Reading
from tiddlycam.model.settings import Settings
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules import Colour

SAMPLES = Path(__file__).parents[2] / "sample_footage"
BEGAN = datetime(2031, 3, 14, 19, 30)
AWKWARD_NAMES = dict(zip(Colour, ("<b>Zoë</b>", "=1+1", "O'Neill; --", "Łukasz {\\an8} --> 1"), strict=True))
SQUOP = ("start blue", "blue: B1 flat", "green: G1 on B1", "red: R3 pot", "red: R4 off", "yellow: Y1 flat", "end")


def table(size=(320, 180)):
    scale = 0.95 * size[0] / 1829
    homography = (scale, 0, (size[0] - 1) / 2), (0, -scale, (size[1] - 1) / 2), (0, 0, 1)
    layout = Layout(Lens(size, homography, (0, 0), (0, 0, 1500)), Mat(), Pot((0, 0)))
    return Table(layout, WinkSet(dict.fromkeys(Colour, (0.5, 0.5, 0.5))))


def new_log(library, began=BEGAN, **settings):
    log = library.create(began)
    log.append(Kind.OBSERVATION, 0, Calibrated(table()))
    if settings:
        log.append(Kind.CALL, 0, Configured(1, Settings(**settings)))
    return log


def call(log, *lines, game=1, every=10.0, **more):
    """As the referee would, `every` so many seconds. Gives their slots."""
    with log.together():
        times = [log.latest + every * number for number in range(1, len(lines) + 1)]
        return [
            log.append(Kind.CALL, t, Played(game, t, line, **more)).seq for t, line in zip(times, lines, strict=True)
        ]


def saved(library, *lines, began=BEGAN, **settings):
    with new_log(library, began, **settings) as log:
        call(log, *lines)
        return log.id


def sample_moves():
    """The sample game's lines, each with its true time and the winks' true places."""
    shots = iter(json.loads((SAMPLES / "game.json").read_text(encoding="utf-8"))["games"][0]["shots"])
    t, places = 30.0, {}
    for line in (SAMPLES / "game.winks").read_text(encoding="utf-8").splitlines():
        if ":" in line and "pass" not in line:
            shot = next(shots)
            t, places = shot["t"], {name: tuple(mm) for name, mm in shot["table"].items() if mm not in ("pot", "off")}
        if line.strip():
            yield t, line, places


def sample_match(library, began=BEGAN, **settings):
    """A whole game, with an observation and a pair of pictures for each move."""
    noise = np.random.default_rng(1).integers(0, 255, (64, 64, 3), np.uint8)
    jpeg = cv2.imencode(".jpg", noise)[1].tobytes()
    with new_log(library, began, **settings) as log, log.together():
        for t, line, places in sample_moves():
            reading = Reading(tuple(Disc(Colour.BLUE, "small", mm) for mm in places.values()))
            seen = log.append(Kind.OBSERVATION, t, Observed(Observation(t, t, reading)))
            log.add_picture(seen.seq, Box(0, 0, 64, 64), jpeg, jpeg)
            log.append(Kind.CALL, t, Played(1, t, line, places), cites=[seen.seq])
        return log.id
