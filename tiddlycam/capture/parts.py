"""Puts a recording's files in the order in which they were filmed, and on the table's time."""

from __future__ import annotations

import filecmp
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2

from tiddlycam.capture.files import shown_name
from tiddlycam.capture.recording import LONGEST_STEP, Recording, Source
from tiddlycam.capture.tags import Tags, read_tags
from tiddlycam.capture.timeline import LONGEST_GAP
from tiddlycam.model.clock import clock_text
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image

_SLOWEST = 0.01  # times the speed of life
_FASTEST = 100.0
_ROUNDING = 2.5  # seconds; dates are whole seconds, and are written a moment late
_SPARSE_STEP = 0.4  # seconds between frames, from which a shot can be over before a hand is seen
_MOST_SKIPPED = 4  # a greater step between two names is a time of day, or the like
_CHANGED = 24  # grey levels by which a pixel differs when something has moved
_ACTION_CAMERA = re.compile(r"(?:G[HXLSP](?P<chapter>\d\d)|GOPR)(?P<take>\d{4})", re.IGNORECASE)


class PartNote(NamedTuple):
    text: str
    doubt: bool = False  # the result may be wrong because of it


@dataclass(frozen=True)
class Arrangement:
    sources: tuple[Source, ...]
    remarks: tuple[PartNote, ...]


def arrange(paths: Sequence[Path], speed: float | None = None) -> Arrangement:
    """`speed` says how many times faster than life the files play, and outranks their tags."""
    if speed is not None and not _SLOWEST <= speed <= _FASTEST:
        raise Refusal(f"The speed must be from {_SLOWEST:g} to {_FASTEST:g} times that of life.")
    given = [read_tags(Path(path)) for path in paths]
    _refuse_copies(given)
    paces = {file: _pace(file, speed) for file in given}
    files, remarks = _ordered(given)
    pauses = _pauses(files, [file.seconds * paces[file] for file in files])
    if pauses is None:
        remarks.append(PartNote("By their dates the files overlap, so their order and the clock may be wrong.", True))
    sources = [Source(file.path, paces[file]) for file in files[:1]]
    for (before, file), pause in zip(itertools.pairwise(files), pauses or itertools.repeat(0.0), strict=False):
        sources.append(Source(file.path, paces[file], *_between(before, file, pause, before.seconds * paces[before])))
    remarks += dict.fromkeys(remark for file in files for remark in _of_pace(file, paces[file]))
    return Arrangement(tuple(sources), tuple(remarks))


def _refuse_copies(files: Sequence[Tags]) -> None:
    for one, other in itertools.combinations(files, 2):
        if one.seconds == other.seconds and filecmp.cmp(one.path, other.path, shallow=False):
            raise Refusal(f"{other.path} is the same video as {one.path}; give each part once.")


def _pace(file: Tags, speed: float | None) -> float:
    pace = speed or file.pace
    if pace is None:
        raise Refusal(
            f"{file.path} is a time-lapse that does not say how fast it is, so the clock cannot be kept. "
            "Film in the Video mode, or give the speed to `tiddlycam score --speed`."
        )
    if pace > 1 and pace * file.step > LONGEST_STEP:
        raise Refusal(
            f"{file.path} is a time-lapse with a frame every {pace * file.step:.0f} seconds, "
            "which is too few to tell one shot from the next. Film in the Video mode."
        )
    return pace


def _of_pace(file: Tags, pace: float) -> Iterator[PartNote]:
    if pace != 1:
        what = f"a time-lapse, {pace:.3g} times faster" if pace > 1 else f"slow motion, {1 / pace:.3g} times slower"
        yield PartNote(f"The recording is {what} than life. The clock and all times are the table's.")
    if (step := pace * file.step) >= _SPARSE_STEP:
        yield PartNote(f"The recording has only a frame every {step:.2g} seconds, so quick shots may be missed.", True)


def _ordered(given: list[Tags]) -> tuple[list[Tags], list[PartNote]]:
    named = _by_name(given)
    timecoded = all(file.timecode for file in given)
    dated = None
    if all(file.dated for file in given):  # chapters share a date
        dated = sorted(named or given, key=lambda file: (file.dated, "" if named or not timecoded else file.timecode))
    elif timecoded and len({file.timecode for file in given}) > 1:
        dated = sorted(named or given, key=lambda file: file.timecode)
    says_something = dated and len({(file.dated, file.timecode) for file in given}) > 1
    # With no dates to go by, an order that no shell or file picker would give is somebody's choice.
    chosen = given != sorted(given, key=lambda file: file.path.name) and not all(map(_chapter, given))
    rival = dated if says_something else given if chosen else None
    if named and rival and named != rival:
        files = min(rival, named, key=_unlikeness())
        what = "dates" if says_something else "order as given"
        said = f"The files' names disagree with their {what}. By their pictures, they were scored in the order"
        return files, [PartNote(f"{said} {_listed(files)}.", True)]
    files = named or dated or given
    return files, [PartNote(f"The files were scored in the order of filming: {_listed(files)}.")] * (files != given)


def _listed(files: Sequence[Tags]) -> str:
    return ", ".join(shown_name(file.path) for file in files)


def _chapter(file: Tags) -> tuple[int, int] | None:
    """The take and the chapter. An action camera puts the chapter first, so its names do not sort."""
    found = _ACTION_CAMERA.fullmatch(file.path.stem)
    return (int(found["take"]), int(found["chapter"] or 0)) if found else None


def _by_name(files: list[Tags]) -> list[Tags] | None:
    """None unless the names are alike but for their numbers."""
    if all(map(_chapter, files)):
        return sorted(files, key=lambda file: _chapter(file) or ())
    pieces = {file: re.split(r"([0-9]+)", file.path.stem.lower()) for file in files}
    if len({tuple(each[::2]) for each in pieces.values()}) > 1 or len(set(map(tuple, pieces.values()))) < len(files):
        return None
    return sorted(files, key=lambda file: list(map(int, pieces[file][1::2])))


def _unlikeness() -> Callable[[list[Tags]], int]:
    """Of an order: how many pixels change where one file ends and the next begins."""

    @cache
    def ends(file: Tags) -> tuple[Image, Image]:
        with Recording([file.path]) as recording:
            first = next(iter(recording)).small()
            return first, deque(recording.frames(max(file.seconds - 1, 0.0)), 1)[0].small()

    def changed(before: Tags, after: Tags) -> int:
        last, first = ends(before)[1], ends(after)[0]
        return int((cv2.absdiff(last, cv2.resize(first, last.shape[1::-1])).max(axis=2) > _CHANGED).sum())

    return lambda order: sum(itertools.starmap(changed, itertools.pairwise(order)))


def _pauses(files: Sequence[Tags], lengths: Sequence[float]) -> list[float] | None:
    """Seconds from each file's end to the next one's start, by their dates. None if those cannot be true."""
    if not all(file.dated for file in files) or not all(lengths):
        return [0.0] * (len(files) - 1)
    takes = [
        (date.timestamp(), [length for _, length in chapters])
        for date, chapters in itertools.groupby(zip(files, lengths, strict=True), lambda each: each[0].made)
    ]

    def pauses(at_end: bool) -> list[float]:
        found = [0.0] * (len(takes[0][1]) - 1)
        for (began, before), (date, chapters) in itertools.pairwise(takes):
            found += [date - began - sum(chapters if at_end else before), *[0.0] * (len(chapters) - 1)]
        return [0.0 if abs(pause) <= _ROUNDING else pause for pause in found]

    # Most cameras date a file when it starts, and some when it ends. Files that then meet exactly settle which.
    ways = [pauses(files[0].dated_at_end), pauses(not files[0].dated_at_end)] if files else []
    return min((way for way in ways if min(way, default=0.0) >= 0), key=any, default=None if files else [])


def _between(before: Tags, after: Tags, pause: float, chapter_seconds: float) -> tuple[float, str | None]:
    """The time that passed between two files, and why play may be missing there."""
    one, other = _chapter(before), _chapter(after)
    if one and other and one[0] == other[0] and (absent := other[1] - one[1] - 1) > 0:
        # Every chapter but the last is as long as the first.
        return pause or absent * chapter_seconds, f"A file is missing before {shown_name(after.path)}."
    numbers = zip(*(map(int, re.findall(r"[0-9]+", file.path.stem)) for file in (before, after)), strict=False)
    steps = [later - earlier for earlier, later in numbers if later != earlier]
    if before.dated == after.dated and not one and len(steps) == 1 and 1 < steps[0] <= _MOST_SKIPPED:
        return 0.0, f"By its number, a file is missing before {shown_name(after.path)}."
    if pause > LONGEST_GAP:
        return 0.0, f"{shown_name(after.path)} was filmed on another occasion."
    return pause, f"The camera was stopped for {clock_text(round(pause))} between two files." if pause else None
