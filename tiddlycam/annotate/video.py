"""The annotated video: the table with its winks outlined, over a score board and a close-up of the last shot."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from tiddlycam.annotate import clip_frames, panel
from tiddlycam.annotate.cut_list import Span, moves
from tiddlycam.annotate.encoder import MOST_RATE, encode
from tiddlycam.annotate.lettering import BLACK
from tiddlycam.annotate.overlay import Marks, Projection, drawn_table, from_above
from tiddlycam.annotate.soundtrack import soundtrack
from tiddlycam.model.entries import Calibrated
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import PREVIEW_PX, Box, Frame, Image
from tiddlycam.model.layout import Layout, Mat, Pot
from tiddlycam.model.lens import Lens, Point, Points
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.record.match.fold import MatchRecord, Step
from tiddlycam.record.match.log import Log
from tiddlycam.record.video.footage import clips
from tiddlycam.rules import Fate

WIDTH = PREVIEW_PX
LONGEST_HOURS = 12
_PLAN_HEIGHT_PX = 656
_STILL_FRAME_SECONDS = 0.5  # seconds between frames while nothing moves
_NOISE_LEVELS = 14  # grey levels of the small view
_VIDEO_GAP_SECONDS = 3.0  # seconds without video before the drawn table takes over
_OUTLINES_LINGER_SECONDS = 5.0  # seconds for which a finished game's winks stay outlined; then they are cleared away
_CLOSE_UP_MM = 80.0
_ANY_LENS = Lens((1, 1), ((1, 0, 0), (0, 1, 0), (0, 0, 1)), (0, 0), (0, 0, 1))
_USUAL_TABLE = Table(Layout(_ANY_LENS, Mat(), Pot((0, 0))), WinkSet({}))

Progress = Callable[[float], None]  # is told the share that is done


def film(
    log: Log,
    record: MatchRecord,
    spans: Sequence[Span],
    path: Path,
    progress: Progress | None = None,
    *,
    commentary: bool = False,
) -> None:
    footage = clips(log)
    end = max(
        [
            *(clip.start + clip.seconds for clip in footage),
            *(s.at + _OUTLINES_LINGER_SECONDS for _, s in moves(record)[-1:]),
            1,
        ]
    )
    spans = [span._replace(end=min(span.end, end)) for span in spans]
    length = spans[-1].end + spans[-1].shift
    if length > LONGEST_HOURS * 3600:
        raise Refusal(f"A video can be at most {LONGEST_HOURS} hours long; export this one without the waiting.")
    painter = _Painter(log, record, clip_frames.picture_size(footage))

    def pictures(frames: Iterator[tuple[float, Frame]]) -> Iterator[tuple[float, Image]]:
        """Most of a game is a still table, which needs only enough frames to keep the clock going."""
        painted, picture, small, now = -math.inf, None, None, 0.0
        for span, t, frame in _moments(frames, spans):
            now = t + span.shift
            if frame is None or t - painted >= _STILL_FRAME_SECONDS or _differ(small, frame.small()):
                painted, picture, small = t, painter.paint(t, frame), frame.small() if frame else None
                yield now, picture
            if progress:
                progress(now / length)
        if picture is not None and painted < t:
            yield now, picture

    with closing(clip_frames.frames(footage, spans)) as frames:
        encode(path, pictures(frames), soundtrack(record, spans) if commentary else None)


def _differ(before: Image | None, now: Image) -> bool:
    return before is None or before.shape != now.shape or cv2.norm(before, now, cv2.NORM_INF) > _NOISE_LEVELS


def _moments(
    frames: Iterator[tuple[float, Frame]], spans: Sequence[Span]
) -> Iterator[tuple[Span, float, Frame | None]]:
    """Every frame, and where there are none for a while, ticks."""
    waiting = next(frames, None)
    for span in spans:
        t = span.start
        while True:
            shown = waiting if waiting and waiting[0] < span.end else None
            until = shown[0] if shown else span.end
            if until - t > _VIDEO_GAP_SECONDS or (t == span.start and not shown):
                ticks = np.arange(
                    t + _STILL_FRAME_SECONDS * (t > span.start), until - 2 / MOST_RATE, _STILL_FRAME_SECONDS
                )
                yield from ((span, float(tick), None) for tick in (*ticks, until - 1 / MOST_RATE))
            if not shown:
                break
            yield span, *shown
            t, waiting = shown[0] + 1e-6, next(frames, None)


class _Painter:
    def __init__(self, log: Log, record: MatchRecord, source: tuple[int, int] | None) -> None:
        self._moves = moves(record)
        self._times = [step.at for _, step in self._moves]
        calibrations = sorted(log.entries(Calibrated), key=lambda entry: entry.t)
        self._tables = [entry.body.table for entry in calibrations]
        self._calibrated = [entry.t for entry in calibrations]
        self._size = WIDTH, max(2 * round(WIDTH * min(source) / max(source) / 2), 64) if source else _PLAN_HEIGHT_PX
        # These change seldom, and frames come in order.
        self._marks = lru_cache(1)(self._draw_marks)
        self._plan = lru_cache(1)(self._draw_plan)
        self._panel = lru_cache(1)(panel.panel)

    def paint(self, t: float, frame: Frame | None) -> Image:
        move = bisect_right(self._times, t) - 1
        table = max(bisect_right(self._calibrated, t) - 1, 0)
        step = self._step(move)
        height = self._size[1]
        canvas = np.empty((height + panel.HEIGHT, WIDTH, 3), np.uint8)
        shown = panel.board(*self._moves[move], t) if step else panel.PanelContents()
        canvas[height:, : -panel.HEIGHT] = self._panel(shown, WIDTH - panel.HEIGHT)
        if frame is None:
            canvas[:height], canvas[height:, -panel.HEIGHT :] = self._plan(move, table)
            return canvas
        canvas[:height] = self._fitted(frame.preview())
        canvas[height:, -panel.HEIGHT :] = BLACK
        if step and self._tables and not (step.after.result and t > step.at + _OUTLINES_LINGER_SECONDS):
            self._marks(move, table).lay_on(canvas[:height])
            if place := _looked_at(step, self._tables[table]):
                canvas[height:, -panel.HEIGHT :] = _close_up(frame, self._tables[table].layout.lens, place)
        return canvas

    def _step(self, move: int) -> Step | None:
        return self._moves[move][1] if move >= 0 else None

    def _placing(self, size: tuple[int, int]) -> Points:
        """From the pixels of a picture to the video's. One taken upright is laid on its side, to fill the width."""
        turn = np.array([[0.0, 1.0], [-1.0, 0.0]]) if size[1] > size[0] else np.eye(2)
        linear = turn * min(self._size[0] / max(size), self._size[1] / min(size))
        return np.column_stack([linear, (np.array(self._size) - 1) / 2 - linear @ (np.array(size) - 1) / 2])

    def _fitted(self, picture: Image) -> Image:
        size = picture.shape[1], picture.shape[0]
        return picture if size == self._size else cv2.warpAffine(picture, self._placing(size), self._size)

    def _draw_marks(self, move: int, table: int) -> Marks:
        view = Projection(self._tables[table], self._placing(self._tables[table].layout.lens.size))
        return Marks(view, self._moves[move][1], self._size, outlines=True)

    def _draw_plan(self, move: int, number: int) -> tuple[Image, Image]:
        table, step = self._tables[number] if self._tables else _USUAL_TABLE, self._step(move)
        view = from_above(table, self._size)
        picture, close_up = drawn_table(view, step), np.full((panel.HEIGHT, panel.HEIGHT, 3), BLACK, np.uint8)
        if step:
            Marks(view, step, self._size, outlines=False).lay_on(picture)
            if place := _looked_at(step, table):
                near = from_above(table, (panel.HEIGHT, panel.HEIGHT), panel.HEIGHT / _CLOSE_UP_MM, place)
                close_up = drawn_table(near, step)
        return picture, close_up


def _looked_at(step: Step, table: Table) -> Point | None:
    if step.shot is None:
        return None
    played = step.shot.changes[0]
    return table.layout.pot.mm if played.fate is Fate.POT else step.places.get(str(played.wink))


def _close_up(frame: Frame, lens: Lens, mm: Point) -> Image:
    """Live video is smaller than the view that was calibrated, hence the scale."""
    scale = frame.size[0] / lens.size[0]
    (x, y), half = (lens.to_px(mm) + 0.5) * scale, max(round(lens.px_per_mm() * scale * _CLOSE_UP_MM / 2), 2)
    left, top = (
        round(min(max(at - half, 0), side - 2 * half)) if math.isfinite(at) else 0
        for at, side in zip((x, y), frame.size, strict=True)
    )
    crop = frame.crop(Box(left, top, left + 2 * half, top + 2 * half).within(*frame.size))
    crop = cv2.rotate(crop, cv2.ROTATE_90_COUNTERCLOCKWISE) if frame.size[1] > frame.size[0] else crop
    return cv2.resize(
        crop, (panel.HEIGHT, panel.HEIGHT), interpolation=cv2.INTER_AREA if 2 * half > panel.HEIGHT else cv2.INTER_CUBIC
    )
