"""A match as one file, to open on another computer.

It holds entries as JSON, not the database: a stranger's SQLite file is never opened, and each entry is checked.
"""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any
from zipfile import ZIP_DEFLATED

import numpy as np
from pydantic import AwareDatetime, Field, TypeAdapter, ValidationError

from tiddlycam.model.entries import Body, Calibrated, Entry, Filmed, Kind, Observed, Played
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Box
from tiddlycam.model.table import Table
from tiddlycam.record.archive import Format, Unpacking, packing, unpacking
from tiddlycam.record.catalogue import catalogue
from tiddlycam.record.entry_text import copy_entries, read_entry, write_entry
from tiddlycam.record.footage import VIDEO, clips, recording
from tiddlycam.record.library import Library
from tiddlycam.record.log import Log
from tiddlycam.record.video import RESERVE_BYTES, segments

SUFFIX = ".tiddlycam"
MOST_BYTES = 64 * 10**9
MOST_ENTRIES = 200_000
FORMAT = Format("match file", 1, MOST_BYTES)
_ENTRIES = "entries.jsonl"
_MOST_ENTRY_BYTES = 250 * 10**6
_MOST_PICTURE_BYTES = 20 * 10**6
_RECORDING = re.compile(r"recordings/[0-9]{1,9}(\.[a-z0-9]{1,5})?")


@dataclass(frozen=True)
class _Picture:
    observation: int
    box: Box


@dataclass(frozen=True)
class _About:
    began: Annotated[AwareDatetime, Field(gt=datetime(1969, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]
    entries: int
    pictures: list[_Picture]


def save(log: Log, path: Path, *, video: bool = True) -> None:
    """No path of this computer goes into the file: each recording is renamed, and live segments become recordings."""
    entries: list[Entry[Any]] = log.entries()
    videos = {e.seq: recording(log, e.body) for e in entries if isinstance(e.body, Filmed)}
    for segment in segments(log.folder / VIDEO) if video else ():
        filmed = Filmed(segment.path.name, segment.start, segment.seconds)
        entries.append(Entry(len(entries) + 1, Kind.OBSERVATION, log.latest, filmed))
        videos[len(entries)] = segment.path
    names = {seq: _video_name(seq, entries[seq - 1].body.path) for seq in videos}
    entries = [replace(e, body=replace(e.body, path=names[e.seq])) if e.seq in names else e for e in entries]
    pictures = [picture for e in entries if isinstance(e.body, Observed | Played) for picture in log.pictures(e.seq)]
    about = {
        "began": log.began.isoformat(),
        "entries": len(entries),
        "pictures": [{"observation": picture.observation, "box": picture.box} for picture in pictures],
    }
    with packing(path, FORMAT, about) as archive:
        archive.writestr(_ENTRIES, b"".join(write_entry(entry) + b"\n" for entry in entries), ZIP_DEFLATED)
        for number, picture in enumerate(pictures, 1):
            archive.writestr(f"pictures/{number}-before.jpg", picture.before)
            archive.writestr(f"pictures/{number}-after.jpg", picture.after)
        for seq, source in videos.items():
            if video and source:
                archive.write(source, names[seq])


def load(library: Library, path: Path) -> str:
    """Adds the match to the library and gives its id. One that is there already is not added, to count twice."""
    with unpacking(path, FORMAT) as (packed, document):
        try:
            about = TypeAdapter(_About).validate_python(document)
        except ValidationError as fault:
            raise packed.damaged(f"its {fault.errors()[0]['loc'][0]} cannot be read") from None
        entries = _entries(packed, about.entries)
        seen = {entry.seq for entry in entries if isinstance(entry.body, Observed | Played)}
        if not all(each.observation in seen and all(0 <= n < 10**5 for n in each.box) for each in about.pictures):
            raise packed.damaged("a picture belongs nowhere")
        videos = {e.body.path for e in entries if isinstance(e.body, Filmed)}.intersection(packed.sizes)
        if twin := _twin(library, about, entries, with_video=bool(videos)):
            return twin
        return library.adopt(lambda folder: _unpack(packed, about, entries, videos, folder))


def _video_name(seq: int, path: str) -> str:
    name = f"recordings/{seq}{Path(path).suffix.lower()}"
    return name if _RECORDING.fullmatch(name) else f"recordings/{seq}"


def _entries(packed: Unpacking, count: int) -> list[Entry[Body]]:
    if count > MOST_ENTRIES:
        raise Refusal(f"This match file is over the limit of {MOST_ENTRIES} entries.")
    text = packed.read(_ENTRIES, _MOST_ENTRY_BYTES)
    if text.count(b"\n") != count:
        raise packed.damaged("some of its entries are missing")
    entries = []
    for seq, line in enumerate(text.split(b"\n")[:-1], 1):
        try:
            entry = read_entry(line)
        except ValueError:
            raise packed.damaged(f"entry {seq} cannot be read") from None
        if entry.seq != seq:
            raise packed.damaged(f"entry {seq} is out of order")
        if isinstance(entry.body, Filmed) and not _RECORDING.fullmatch(entry.body.path):
            raise packed.damaged(f"entry {seq} names a video outside the match")
        if isinstance(entry.body, Calibrated) and not _drawable(entry.body.table):
            raise packed.damaged(f"entry {seq} is an impossible calibration")
        entries.append(entry)
    return entries


def _drawable(table: Table) -> bool:
    """Looser than a table file's checks: whatever was once played on must open."""
    lens, mat, winks = table.layout.lens, table.layout.mat, table.winks
    sizes = (*lens.size, mat.length_mm, mat.width_mm, winks.large_mm, winks.small_mm, lens.camera_mm[2])
    with np.errstate(all="ignore"):
        return all(1 <= size < 10**5 for size in sizes) and bool(0.01 < lens.px_per_mm() < 1000)


def _twin(library: Library, about: _About, entries: list[Entry[Body]], *, with_video: bool) -> str | None:
    def play(entries: list[Entry[Body]]) -> list[Entry[Body]]:
        return [entry for entry in entries if not isinstance(entry.body, Filmed)]

    for card in catalogue(library):
        if card.began == about.began:
            with library.open(card.id) as log:
                if play(log.entries()) == play(entries) and (clips(log) or not with_video):
                    return card.id
    return None


def _unpack(packed: Unpacking, about: _About, entries: list[Entry[Body]], videos: set[str], folder: Path) -> None:
    if sum(packed.sizes.values()) + RESERVE_BYTES * bool(videos) > shutil.disk_usage(folder).free:
        raise Refusal("The disk is too full for this match; free some space, or ask for it without its video.")
    for name in videos:
        (folder / name).parent.mkdir(exist_ok=True)
        with (folder / name).open("wb") as file:
            file.writelines(packed.blocks(name))
    with Log.create(folder, about.began) as log, log.together():
        copy_entries(entries, log)
        for number, picture in enumerate(about.pictures, 1):
            jpegs = [packed.read(f"pictures/{number}-{when}.jpg", _MOST_PICTURE_BYTES) for when in ("before", "after")]
            if not all(jpeg.startswith(b"\xff\xd8") for jpeg in jpegs):
                raise packed.damaged(f"picture {number} is not a JPEG")
            log.add_picture(picture.observation, picture.box, *jpegs)
