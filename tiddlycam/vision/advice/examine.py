"""Every check of a set-up, in the order in which their faults are best put right."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from tiddlycam.model.advice import Advice
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout
from tiddlycam.model.lens import Point
from tiddlycam.model.table import Table
from tiddlycam.vision.advice import light, siting
from tiddlycam.vision.advice.mount import steadiness
from tiddlycam.vision.advice.winks import all_colours
from tiddlycam.vision.calibrate import fit_to
from tiddlycam.vision.layout.find import SMALLEST_PICTURE_PX, survey
from tiddlycam.vision.layout.outline import outlines
from tiddlycam.vision.layout.scale import SMALL_WINK_MM
from tiddlycam.vision.piles import learn_set, read_table
from tiddlycam.vision.resample import shrunk

_FEWEST_FRAMES = 3  # that show flicker or shaking

# The test of speed: a plain mat on a dark table.
_TEST_SIZE_PX = (3840, 2160)
_TEST_CORNERS_PX = ((300, 280), (3540, 1900))
_TEST_TABLE_LEVELS = 60
_TEST_MAT_LEVELS = (210, 220, 225)
_TIMINGS = 3  # of which the quickest counts
_DESKTOP_SECONDS = 0.07  # what `speed` measures on one current server core
_SLOWEST = 4.5  # times as long as that


def advise(images: Image | Sequence[Image], table: Table | None = None, clip: Sequence[Image] = ()) -> list[Advice]:
    """From one picture, or from successive frames, which show flicker and shaking too.

    A `table` is checked against them. A `clip` is a few seconds of smaller frames, which show a slow sway as well.
    """
    frames = [images] if isinstance(images, np.ndarray) else list(images)
    image = frames[-1]
    layout: Layout | None = None
    washed_out: list[Point] = []
    try:
        layout = fit_to(table, image).layout if table else survey(image)
    except Refusal as refusal:
        advice = [Advice("mat", False, str(refusal)), siting.bare_resolution(image)]
    else:
        mat, small_mm = layout.mat, table.winks.small_mm if table else SMALL_WINK_MM
        found = f"The mat, about {mat.length_mm:.0f} x {mat.width_mm:.0f} mm, and the pot are in view."
        advice = [
            Advice("mat", True, found),
            siting.resolution(layout, small_mm),
            siting.height(layout),
            siting.angle(layout, small_mm),
        ]
        try:
            seen = replace(table, layout=layout) if table else Table(layout, learn_set(image, layout))
        except Refusal as refusal:
            if all(each.ok for each in advice if each.topic == "resolution"):
                advice.append(Advice("winks", False, str(refusal)))
        else:
            reading = read_table(image, seen)
            advice.append(all_colours(reading, seen))
            washed_out = [disc.mm for disc in reading.discs if disc.washout]
    if min(image.shape[:2]) < SMALLEST_PICTURE_PX:
        return advice
    px_per_mm = siting.px_per_mm(image, layout)
    if len(clip or frames) >= _FEWEST_FRAMES:
        advice += steadiness(clip or frames, max(image.shape[:2]) / px_per_mm)
    view = shrunk(image, light.VIEW_PX)
    felt = light.felt_of(view, layout)
    advice += [light.focus(image, view, px_per_mm), light.darkness(image, view, felt)]
    advice.append(light.glare(view, felt, layout, washed_out))
    if layout:
        advice.append(light.evenness(view, felt))
    if len(frames) >= _FEWEST_FRAMES:
        advice.append(light.flicker(frames))
    return advice


def speed() -> Advice:
    """Times a fixed piece of vision's own work, leaving out whatever else the computer is doing."""
    picture = np.full((*_TEST_SIZE_PX[::-1], 3), _TEST_TABLE_LEVELS, np.uint8)
    cv2.rectangle(picture, *_TEST_CORNERS_PX, _TEST_MAT_LEVELS, -1)
    times = []
    for _ in range(_TIMINGS):
        start = time.thread_time()
        next(outlines(picture), None)
        times.append(time.thread_time() - start)
    slower = min(times) / _DESKTOP_SECONDS
    if slower > _SLOWEST:
        return Advice(
            "speed",
            False,
            f"This computer is {slower:.0f} times slower than a desktop, so calls will lag. "
            "Check its cooling, or use a Raspberry Pi 5.",
        )
    return Advice("speed", True, "This computer is fast enough.")
