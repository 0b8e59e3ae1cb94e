"""A home folder as one file: its people, its hub's events, and each match as a match file.

It is read through SQLite, so a table or a hub may be running. Restoring only adds, so it can be done twice.
"""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Literal
from zipfile import ZIP_DEFLATED

from pydantic import AfterValidator, Field, TypeAdapter

from tiddlycam.model.errors import DiskFull, Refusal
from tiddlycam.model.person import Person, checked_people
from tiddlycam.record.atomic_write import cause, refusal_for, write_whole
from tiddlycam.record.database import Damaged
from tiddlycam.record.formats import match_file
from tiddlycam.record.formats.archive import Format, Unpacking, packing, unpacking
from tiddlycam.record.library import hub_log, hub_merging, moved_video, people, table_memory
from tiddlycam.record.library.catalogue import catalogue
from tiddlycam.record.library.hub_log import HubLog, Row
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.redaction import Redaction
from tiddlycam.record.library.roster import NOBODY, gather_roster, home_of, read_roster
from tiddlycam.record.library.score_cards import MatchCard
from tiddlycam.record.video.footage import clips

SUFFIX = ".tiddlycam-backup"
FORMAT = Format("backup", 1, 2 * 10**12)
_HUB = "hub.json"
_MOST_HUB_BYTES = 250 * 10**6
_MOST_SMALL_BYTES = 10**6
_KEYS = ("key.json", f"{hub_log.FOLDER}/key.json")
_ROWS = TypeAdapter(list[Row])

Progress = Callable[[float], None]


@dataclass(frozen=True)
class _VideoListing:
    """A recording that is outside the home folder, and not in the backup."""

    path: str
    start: float
    glimpse: str | None


@dataclass(frozen=True)
class _MatchListing:
    id: Annotated[str, Field(pattern="^[0-9]{6,9}-[0-9a-f]{6}$")]
    folder: Literal["matches", "hub/matches"]
    videos: list[_VideoListing]

    @property
    def member(self) -> str:
        return f"{self.folder}/{self.id}{match_file.SUFFIX}"


@dataclass(frozen=True)
class _About:
    people: Annotated[tuple[Person, ...], AfterValidator(checked_people)]
    matches: list[_MatchListing]
    hub_format: int


@dataclass
class Tally:
    """What went into a backup, or what a restore added."""

    people: int = 0
    events: int = 0
    matches: int = 0
    notes: list[str] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)  # what could not be carried

    def __str__(self) -> str:
        counts = (self.people, "person", "people"), (self.events, "event", "events"), (self.matches, "match", "matches")
        return "{}, {} and {}".format(*(f"{n} {one if n == 1 else many}" for n, one, many in counts))


def save(
    home: Path, path: Path, *, videos: bool = False, keys: bool = False, progress: Progress = lambda _: None
) -> Tally:
    """The keys, from which every card and code follows, go in only with `keys`. No other secret ever does."""
    home, tally = home_of(home), Tally()
    with suppress(Refusal, OSError):  # a read-only home can still be backed up
        gather_roster(home / hub_log.FOLDER)
    rows = _hub_rows(home / hub_log.FOLDER, tally)  # first, so that every copy and person that it names is here too
    found = [(library, match) for library in people.libraries(home) for match in library.ids()]
    if not (rows or found or read_roster(home).people):
        raise Refusal(f"There is nothing to back up in {home}.")
    if path.is_file() and path.resolve().is_relative_to(home.resolve()) and path.suffix != SUFFIX:
        raise Refusal(f"{path} is in the home folder, and may be part of it. Name another file.")
    matches: list[dict[str, object]] = []
    about: dict[str, object] = {"hub_format": hub_log.FORMAT, "matches": matches}
    with packing(path, FORMAT, about, private=True) as archive, _scratch(path.parent) as draft:
        for done, (library, match) in enumerate(found):
            progress(done / len(found))
            try:
                listed = _pack_match(library, match, draft, home, videos=videos)
            except DiskFull:
                raise
            except Refusal as refusal:
                if match in library.ids():
                    tally.troubles.append(f"Match {match} is not in the backup. {refusal}")
            else:
                archive.write(draft, listed.member)
                matches.append(asdict(listed))
                tally.matches += library.root == home
        archive.writestr(_HUB, _ROWS.dump_json(rows), ZIP_DEFLATED)
        for file in (*home.glob(f"{table_memory.FOLDER}/*.json"), *(home / each for each in _KEYS if keys)):
            with suppress(FileNotFoundError):
                archive.writestr(file.relative_to(home).as_posix(), file.read_bytes(), ZIP_DEFLATED)
        about["people"] = [asdict(person) for person in read_roster(home).people.values()]
    tally.people, tally.events = _people(home), hub_merging.merge([], rows, read_roster(home), {}).events
    return tally


def restore(home: Path, path: Path, progress: Progress = lambda _: None) -> Tally:
    home, tally = home_of(home), Tally()
    with unpacking(path, FORMAT) as (packed, document):
        about, rows = _contents(packed, document)
        _check_room(home, sum(packed.sizes.values()))
        if rows:
            _open_hub(home / hub_log.FOLDER).close()
        before = _people(home)
        people.adopt(home, list(about.people))
        own, hubs = people.libraries(home)
        held = {own.root: catalogue(own), hubs.root: catalogue(hubs) if hubs.matches.is_dir() else []}
        copies: dict[str, str] = {}
        unseen = 0
        for done, match in enumerate(about.matches):
            progress(done / len(about.matches))
            library = own if match.folder == "matches" else hubs
            try:
                restored, is_unseen = _restore_match(packed, match, library, held[library.root])
            except DiskFull:
                raise
            except Refusal as refusal:
                tally.troubles.append(f"Match {match.id} is not restored. {refusal}")
            else:
                unseen += is_unseen and library is own
                copies |= {match.id: restored} if library is hubs else {}
        if rows:
            _restore_hub(home, rows, copies, tally)
        _restore_files(packed, home, tally)
    tally.people, tally.matches = max(_people(home) - before, 0), len(own.ids()) - len(held[own.root])
    if unseen:
        tally.notes.append(f"Matches whose video is not on this computer: {unseen}. Each offers to find it.")
    return tally


def _people(home: Path) -> int:
    return sum(not person.erased for person in people.everybody(home).values())


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Not in the temporary folder, which on a Pi may be memory."""
    try:
        with tempfile.TemporaryDirectory(prefix=".scratch-", dir=folder) as scratch:
            yield Path(scratch) / f"match{match_file.SUFFIX}"
    except OSError as fault:
        raise refusal_for(fault)(f"Cannot write in {folder}: {cause(fault)}.") from fault


def _hub_rows(folder: Path, tally: Tally) -> list[Row]:
    if (folder / hub_log.FILE).exists():
        with suppress(Damaged), HubLog(folder / hub_log.FILE) as log:
            log.database.check()
            return log.rows()
    elif not hub_log.copies(folder):
        return []
    tally.troubles.append(f"The events are not in the backup. {_mend_first(folder)}")
    return []


def _mend_first(folder: Path) -> str:
    return f"{folder / hub_log.FILE} is damaged or missing: start the hub, which mends it, and try again."


def _pack_match(library: Library, match: str, draft: Path, home: Path, *, videos: bool) -> _MatchListing:
    with library.open(match) as log:
        match_file.save(log, draft, video=videos)
        outside = [clip for clip in clips(log) if not videos and not clip.path.is_relative_to(log.folder)]
    left = [
        _VideoListing(str(c.path), c.start, moved_video.glimpse(c.path)) for c in outside if str(c.path).isprintable()
    ]
    return _MatchListing(match, "matches" if library.root == home else "hub/matches", left)


def _contents(packed: Unpacking, document: dict[str, object]) -> tuple[_About, list[Row]]:
    """All but the matches is checked before anything is changed."""
    try:
        about = TypeAdapter(_About).validate_python(document)
        if about.hub_format > hub_log.FORMAT:
            raise Refusal("This backup was saved by a newer TiddlyCam; upgrade to restore it.")
        rows = _ROWS.validate_json(packed.read(_HUB, _MOST_HUB_BYTES))
        hub_merging.merge([], rows, NOBODY, {})
    except ValueError:
        raise packed.damaged("its people or its events cannot be read") from None
    return about, rows


def _check_room(home: Path, size: int) -> None:
    try:
        home.mkdir(parents=True, exist_ok=True)
    except OSError as fault:
        raise refusal_for(fault)(f"Cannot restore into {home}: {cause(fault)}.") from fault
    if size > shutil.disk_usage(home).free:
        raise DiskFull(f"The disk is too full for this backup, which needs {size // 10**6 + 1} MB; free some space.")


def _restore_match(
    packed: Unpacking, match: _MatchListing, library: Library, held: list[MatchCard]
) -> tuple[str, bool]:
    """Its id here, and whether some of its video is missing."""
    with _scratch(home_of(library.root)) as draft:
        with draft.open("wb") as file:
            file.writelines(packed.blocks(match.member))
        restored = match_file.restore(library, draft, int(match.id.partition("-")[0]), held)
    with library.open(restored) as log:
        for video in match.videos:
            path = Path(video.path)
            is_local = path.is_absolute() and not path.drive.startswith("\\\\")  # Windows logs in to any share named
            if is_local and video.glimpse and video.glimpse == moved_video.glimpse(path):
                moved_video.point_to(log, path, video.start)
        return restored, bool(moved_video.missing(log))


def _open_hub(folder: Path) -> HubLog:
    try:
        if not (folder / hub_log.FILE).exists():
            if hub_log.copies(folder):
                raise Damaged
            folder.mkdir(exist_ok=True)
            hub_log.write_log(folder)
        with HubLog(folder / hub_log.FILE) as log:
            log.database.check()
    except Damaged:
        raise Refusal(_mend_first(folder)) from None
    return HubLog(folder / hub_log.FILE)


def _restore_hub(home: Path, rows: list[Row], copies: dict[str, str], tally: Tally) -> None:
    redaction = Redaction.of_erased(roster := read_roster(home))
    redaction.learn(rows)
    theirs = [row._replace(body=redaction.text(row.body)) for row in rows]
    with _open_hub(home / hub_log.FOLDER) as log, log.database.together():
        merged = hub_merging.merge(log.rows(), theirs, roster, copies)
        log.append(merged.rows)
    tally.events = merged.events
    tally.notes += [
        f"“{title}” went on differently on the two computers. It is left as it is here." for title in merged.kept
    ]


def _restore_files(packed: Unpacking, home: Path, tally: Tally) -> None:
    """Remembered tables and keys, where the home has none of its own."""
    has_tables = (home / table_memory.FOLDER).exists()
    tables = [name for name in packed.sizes if re.fullmatch(f"{table_memory.FOLDER}/[0-9]{{1,9}}[.]json", name)]
    for name in (name for name in (*_KEYS, *(() if has_tables else tables)) if name in packed.sizes):
        data, path = packed.read(name, _MOST_SMALL_BYTES), home / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            write_whole(path, data, private=True)
        elif path.read_bytes() != data:
            tally.notes.append(f"{path} is kept. To use the backup's cards, delete it and restore again.")
    if tally.events and _KEYS[1] not in packed.sizes:
        tally.notes.append("The backup has no keys, so on another computer print new cards, and join tables again.")
