"""The doctor's look at a sample of the camera, and the set-up report that is made from it."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from tiddlycam.appliance import facts
from tiddlycam.capture.sample import CameraSample, SampledCamera
from tiddlycam.capture.shrink import fitted, shrink
from tiddlycam.model.advice import Advice
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import SMALL_VIEW, Image
from tiddlycam.model.layout import Layout
from tiddlycam.model.table import Table
from tiddlycam.record.formats import setup_report
from tiddlycam.record.formats.setup_report import SavedFrame, SetupReport
from tiddlycam.session.status import Live
from tiddlycam.vision.advice import advise, speed
from tiddlycam.vision.calibrate import fit_to
from tiddlycam.vision.layout.find import survey

_MARGIN_MM = 20.0  # kept round the mat, since its edge is what calibration goes by
_POINTS_A_SIDE = 16  # a wide lens bends the mat's sides
_LEAST_LIKENESS = 0.3  # phase correlation's peak, below which a frame shows some other view
_JPEG_QUALITY = 95


def examine(sample: CameraSample, table: Table | None = None) -> list[Advice]:
    return advise(sample.stills, table, clip=[preview for _, preview in sample.clip])


def save_live_report(camera: SampledCamera, live: Live, path: Path) -> None:
    """While the referee goes on. A dead camera is reported too."""
    table = live.status.table
    try:
        sample = camera.sample()
        advice = examine(sample, table)
    except Refusal as refusal:
        sample, advice = CameraSample(facts=camera.facts()), [Advice("camera", False, str(refusal))]
    save_report(sample, [*advice, speed()], path, None if live.status.lost else table)


def save_report(sample: CameraSample, advice: Sequence[Advice], path: Path, table: Table | None = None) -> SetupReport:
    """Frames are saved only where it is known what to blank: the mat is found in them, or `table` is."""
    began = time.perf_counter()
    layout = _layout(sample.stills[0], table) if sample.stills else None
    timings = {"frames": sample.times, "copying": sample.copy_seconds, "finding_the_mat": [time.perf_counter() - began]}
    if sample.busy_seconds:
        timings["refereeing"] = sample.busy_seconds
    jpegs: dict[str, bytes] = {}

    def saved(folder: str, frames: Sequence[tuple[float, Image]]) -> Iterator[SavedFrame]:
        for number, (t, picture) in enumerate(_blanked(frames, layout) if layout else ()):
            name = f"{folder}/{number:03}.jpg"
            jpegs[name] = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
            yield SavedFrame(name, t)

    report = SetupReport(
        versions=facts.versions(),
        machine=facts.machine(),
        camera=json.loads(json.dumps(sample.facts, default=str)),  # libcamera's own values can only be printed
        timings=timings,
        advice=tuple(advice),
        corners_px=tuple((x, y) for x, y in layout.lens.to_px(layout.mat.corners).tolist()) if layout else (),
        stills=tuple(saved("stills", list(zip(sample.times, sample.stills, strict=False)))),
        clip=tuple(saved("clip", sample.clip)),
    )
    setup_report.save(report, jpegs, path)
    return report


def _layout(picture: Image, table: Table | None) -> Layout | None:
    with suppress(Refusal):
        return fit_to(table, picture).layout if table else survey(picture)
    return None


def _blanked(frames: Sequence[tuple[float, Image]], layout: Layout) -> Iterator[tuple[float, Image]]:
    """Black but for the mat, as `layout` has it in the first frame. They stop if the camera is turned away."""
    height, width = frames[0][1].shape[:2]
    corners = np.array(layout.mat.corners)
    corners += np.sign(corners) * _MARGIN_MM
    outline = np.linspace(corners, np.roll(corners, -1, axis=0), _POINTS_A_SIDE, axis=1).reshape(-1, 2)
    scale = width / layout.lens.size[0]
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [np.rint(layout.lens.to_px(outline) * scale).astype(np.int32)], (1,))

    small = fitted((width, height), SMALL_VIEW)
    small_px_per_mm = layout.lens.px_per_mm() * small[0] / layout.lens.size[0]
    first = _grey(frames[0][1], small)
    for t, picture in frames:
        if picture.shape[:2] != mask.shape:
            return
        shift, likeness = cv2.phaseCorrelate(first, _grey(picture, small))
        if likeness < _LEAST_LIKENESS or math.hypot(*shift) > _MARGIN_MM * small_px_per_mm:
            return
        yield t, cv2.bitwise_and(picture, picture, mask=mask)


def _grey(picture: Image, size: tuple[int, int]) -> Image:
    return cv2.cvtColor(shrink(picture, size), cv2.COLOR_BGR2GRAY).astype(np.float32)
