"""A match as one file, to open on another computer.

It holds entries as JSON, not the database: a stranger's SQLite file is never opened, and each entry is checked.
"""

from __future__ import annotations

import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any
from zipfile import ZIP_DEFLATED

import numpy as np
from pydantic import AfterValidator, AwareDatetime, Field, TypeAdapter, ValidationError

from tiddlycam.model.entries import Arranged, Body, Calibrated, Configured, Dated, Entry, Filmed, Kind, Observed, Played
from tiddlycam.model.errors import DiskFull, Refusal
from tiddlycam.model.frame import Box
from tiddlycam.model.person import Person, checked_people, first_id
from tiddlycam.model.settings import Settings
from tiddlycam.model.table import Table
from tiddlycam.record.atomic_write import atomic_write
from tiddlycam.record.formats.archive import Format, Unpacking, packing, unpacking
from tiddlycam.record.library import people
from tiddlycam.record.library.catalogue import catalogue
from tiddlycam.record.library.in_play import is_being_played
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.redaction import Redaction
from tiddlycam.record.library.roster import Roster, read_roster
from tiddlycam.record.library.score_cards import MatchCard
from tiddlycam.record.match.entry_text import copy_entries, read_entry, write_entry
from tiddlycam.record.match.log import Log
from tiddlycam.record.match.merging import merge, shared_opening
from tiddlycam.record.video.footage import VIDEO, Clip, clips, recording
from tiddlycam.record.video.segments import RESERVE_BYTES, segments

SUFFIX = ".tiddlycam"
MOST_BYTES = 64 * 10**9
MOST_ENTRIES = 200_000
FORMAT = Format("match file", 3, MOST_BYTES)
_ENTRIES = "entries.jsonl"
_MOST_ENTRY_BYTES = 250 * 10**6
_MOST_PICTURE_BYTES = 20 * 10**6
_SAME_CLIP = 0.05  # seconds
_RECORDING = re.compile(r"recordings/[0-9]{1,9}(\.[a-z0-9]{1,5})?")


@dataclass(frozen=True)
class _PictureListing:
    observation: int
    box: Box


@dataclass(frozen=True)
class _About:
    began: Annotated[AwareDatetime, Field(gt=datetime(1969, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]
    entries: int
    pictures: list[_PictureListing]
    tag: Annotated[str, Field(pattern="^[0-9a-f]{6}$")] | None = None  # the second half of its id; not in version 1
    people: Annotated[tuple[Person, ...], AfterValidator(checked_people)] = ()  # as the list has them; from version 3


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
        "began": log.created.isoformat(),
        "tag": log.id.partition("-")[2] if log.home else None,
        "entries": len(entries),
        "people": [asdict(person) for person in _people(entries, read_roster(log.home))],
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


def load(library: Library, path: Path, *, edits: bool = True) -> str:
    """Adds the match to the library and gives its id. One that is there already is brought up to date.

    Its people join the list. With `edits`, so do their renames and merges, where they are later than the list's own.
    """
    with _opened(library, path) as (packed, about, entries):
        people.adopt(library.root, list(about.people), edits=edits)
        return _take(library, packed, about, entries, catalogue(library))


def restore(library: Library, path: Path, number: int, held: Sequence[MatchCard]) -> str:
    """As `load`, for one of a backup's many, whose people are on the list. It may be one of those `held` already."""
    with _opened(library, path) as (packed, about, entries):
        return _take(library, packed, about, entries, held, number)


@contextmanager
def _opened(library: Library, path: Path) -> Iterator[tuple[Unpacking, _About, list[Entry[Body]]]]:
    with unpacking(path, FORMAT) as (packed, document):
        try:
            about = TypeAdapter(_About).validate_python(document)
        except ValidationError as fault:
            raise packed.damaged(f"its {fault.errors()[0]['loc'][0]} cannot be read") from None
        redaction = Redaction.of_erased(read_roster(library.root))
        entries = [
            read_entry(redaction.text(write_entry(entry).decode())) if _settings_in(entry) else entry
            for entry in _entries(packed, about.entries)
        ]
        seen = {entry.seq for entry in entries if isinstance(entry.body, Observed | Played)}
        if not all(each.observation in seen and all(0 <= n < 10**5 for n in each.box) for each in about.pictures):
            raise packed.damaged("a picture belongs nowhere")
        yield packed, about, entries


def _take(
    library: Library,
    packed: Unpacking,
    about: _About,
    entries: list[Entry[Body]],
    held: Sequence[MatchCard],
    number: int | None = None,
) -> str:
    if twin := _twin(library, about, entries, held):
        with library.open(twin) as log:
            _update(packed, about, entries, log, in_play=is_being_played(library, twin))
        return twin
    return library.adopt(
        lambda folder: _unpack(packed, about, entries, folder), about.tag, imported=True, number=number
    )


def _settings_in(entry: Entry[Body]) -> list[Settings]:
    match entry.body:
        case Configured(settings=settings):
            return [settings]
        case Arranged(games=games, upcoming=upcoming):
            return [*games.values(), *filter(None, [upcoming])]
    return []


def _people(entries: list[Entry[Body]], roster: Roster) -> list[Person]:
    """Those whom the match names, each merged straight into whoever they are shown as. Nobody else is given away."""
    found = {}
    for settings in (each for entry in entries for each in _settings_in(entry)):
        for name in settings.names.values():
            identity = settings.people.get(name) or first_id(name)
            if (person := roster.logged_as(name, identity)).id in roster.people:
                shown = roster.shown("", person.id)
                found[shown.id] = replace(shown, listed=False, handicap=None)
                if identity != shown.id:
                    spelling = person if person.id == identity else Person(identity, name, edits=1)
                    found[identity] = replace(spelling, listed=False, handicap=None, same_as=shown.id)
    return list(found.values())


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


def _twin(library: Library, about: _About, entries: list[Entry[Body]], held: Sequence[MatchCard]) -> str | None:
    """Our copy of the match. Two tables may begin alike in the same second, so the date alone never settles it."""
    dates = {about.began, *(entry.body.began for entry in entries if isinstance(entry.body, Dated))}
    tagged = [card.id for card in held if card.id.endswith(f"-{about.tag}") and not card.trouble]
    for match in [*tagged, *(card.id for card in held if card.began in dates)]:
        with library.open(match) as log:
            if log.created != about.began:
                continue
            shared = {type(entry.body) for entry in shared_opening(log.entries(), entries)}
        if match in tagged or Observed in shared or (Played in shared and not about.tag):
            return match
    return None


def _unpack(packed: Unpacking, about: _About, entries: list[Entry[Body]], folder: Path) -> None:
    videos = {entry.body.path for entry in entries if isinstance(entry.body, Filmed)}.intersection(packed.sizes)
    _check_room(packed, folder, with_video=bool(videos))
    for name in videos:
        _unpack_video(packed, name, folder / name)
    with Log.create(folder, about.began) as log, log.together():
        copy_entries(entries, log)
        _unpack_pictures(packed, about, log, {entry.seq: entry.seq for entry in entries})


def _update(packed: Unpacking, about: _About, entries: list[Entry[Body]], log: Log, *, in_play: bool) -> None:
    """Whatever was said at either end is kept, and so is video that only one end has."""

    def append(entry: Entry[Body]) -> Entry[Body]:
        if in_play:
            raise Refusal("This match is in play here, so it cannot take changes from a file until it is over.")
        return log.copy(entry)

    watchable = clips(log)
    videos = [
        entry.body
        for entry in entries
        if isinstance(entry.body, Filmed) and entry.body.path in packed.sizes and not _has(watchable, entry.body)
    ]
    for filmed in () if in_play else videos:  # before the log is locked, since this may take minutes
        _check_room(packed, log.folder, with_video=True)
        name = f"recordings/{secrets.randbelow(10**9)}{Path(filmed.path).suffix}"
        _unpack_video(packed, filmed.path, log.folder / name)
        log.append(Kind.OBSERVATION, log.latest, replace(filmed, path=name))
    with log.together():
        _unpack_pictures(packed, about, log, merge(log.entries(), entries, append))


def _has(watchable: list[Clip], filmed: Filmed) -> bool:
    return any(
        abs(clip.start - filmed.start) < _SAME_CLIP and clip.seconds > filmed.seconds - _SAME_CLIP for clip in watchable
    )


def _check_room(packed: Unpacking, folder: Path, *, with_video: bool) -> None:
    if sum(packed.sizes.values()) + RESERVE_BYTES * with_video > shutil.disk_usage(folder).free:
        raise DiskFull("The disk is too full for this match; free some space, or ask for it without its video.")


def _unpack_video(packed: Unpacking, name: str, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with atomic_write(path) as draft, draft.open("wb") as file:
        file.writelines(packed.blocks(name))


def _unpack_pictures(packed: Unpacking, about: _About, log: Log, seqs: dict[int, int]) -> None:
    """Those of the file's entries that `seqs` gives a number here."""
    for number, picture in enumerate(about.pictures, 1):
        if picture.observation in seqs:
            jpegs = [packed.read(f"pictures/{number}-{when}.jpg", _MOST_PICTURE_BYTES) for when in ("before", "after")]
            if not all(jpeg.startswith(b"\xff\xd8") for jpeg in jpegs):
                raise packed.damaged(f"picture {number} is not a JPEG")
            log.add_picture(seqs[picture.observation], picture.box, *jpegs)
