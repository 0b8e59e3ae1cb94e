"""A home's one list of people. Logs hold ids, so a new spelling or a merge shows in every match and changes none."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from tiddlycam.model.errors import Refusal
from tiddlycam.model.person import LONGEST_NAME, Person, check_handicap, first_id, name_key, tidy_name
from tiddlycam.model.settings import Settings
from tiddlycam.record.atomic_write import write_whole
from tiddlycam.record.library import hub_log

FILE = "people.json"
VERSION = 2
_LOCK_WAIT_SECONDS = 5.0  # seconds to wait for another program's change


@dataclass(frozen=True)
class _Version:
    version: int


@dataclass(frozen=True)
class _Stored(_Version):
    people: list[Person]


_VERSION = TypeAdapter(_Version)
_STORED = TypeAdapter(_Stored)


@dataclass(eq=False)
class Roster:
    """Somebody who is in a log and not here, as after an upgrade or in a match from elsewhere, is shown as logged."""

    people: dict[str, Person] = field(default_factory=dict)  # by id, including those merged into others

    def __post_init__(self) -> None:
        self._by_name = {name_key(person.name): person.id for person in self.people.values()}

    def shown(self, name: str, known_as: str | None = None) -> Person:
        """Who a log means by a name and, if it has one, an id."""
        person = self._merged(self.logged_as(name, known_as))
        # A name from before ids stays as it was written, with the totals that it had, until somebody changes it.
        as_written = not known_as and not person.listed and name_key(person.name) == name_key(name)
        return replace(person, name=name) if as_written else person

    def logged_as(self, name: str, known_as: str | None) -> Person:
        """As `shown`, but for any merge."""
        identity = known_as or first_id(name)
        return (
            self.people.get(identity)
            or self.people.get(self._by_name.get(name_key(name), ""))
            or Person(identity, name)
        )

    def bearer(self, name: str) -> Person:
        """Who bears a name, even if they have been merged into another: a newcomer, if nobody does."""
        if identity := self._by_name.get(name_key(name)):
            return self.people[identity]
        return Person(secrets.token_hex(6) if first_id(name) in self.people else first_id(name), name)

    def called(self, name: str, known_as: str | None = None) -> Person:
        """Who is meant by a name that is typed now. One that comes with an id outlasts a rename."""
        return self._merged(self.people.get(known_as or "") or self.bearer(name))

    def spellings(self, identity: str) -> list[Person]:
        """Somebody on the list, and all who are merged with them."""
        person = self._merged(self.people[identity])
        return [each for each in self.people.values() if self._merged(each).id == person.id]

    def put(self, *people: Person) -> None:
        for person in people:
            self.forget(person.id, keep_place=True)
            self.people[person.id], self._by_name[name_key(person.name)] = person, person.id

    def forget(self, identity: str, *, keep_place: bool = False) -> None:
        if (old := self.people.get(identity)) and self._by_name.get(name_key(old.name)) == identity:
            del self._by_name[name_key(old.name)]
        if not keep_place:
            del self.people[identity]

    def edit(self, person: Person) -> None:
        self.put(replace(person, edits=person.edits + 1))

    def change(self, person: Person, name: str, handicap: float | None) -> None:
        name = tidy_name(name)
        check_handicap(handicap or 0)
        if (other := self.people.get(self._by_name.get(name_key(name), ""))) and other.id != person.id:
            if (holder := self._merged(other)).id != person.id:
                also = f", now {holder.name}" if other.same_as else ""
                raise Refusal(f"There is already a player called {other.name}{also}. Merge the two, or add an initial.")
            self.edit(replace(other, name=person.name))  # the two spellings of one person change places
        if name == person.name:
            self.put(replace(person, handicap=handicap))
        else:
            self.edit(replace(person, name=name, handicap=handicap))

    def adopt(self, people: Sequence[Person], companies: Sequence[set[str]] = ()) -> None:
        """Takes in people from elsewhere, by id. No merge is taken that would join two of one of the `companies`."""
        news = [each for each in people if self._is_news(each)]
        for theirs in news:  # first, so that two people may exchange names
            self.forget(theirs.id, keep_place=True)
        for theirs in news:
            ours = self.people.get(theirs.id, theirs)
            self.put(replace(ours, name=self.free_name(theirs.name), same_as=None, edits=theirs.edits))
        for theirs in people:
            ours = self.people[theirs.id]
            handicap = theirs.handicap if ours.handicap is None and not ours.erased else ours.handicap
            self.put(replace(ours, handicap=handicap, listed=ours.listed or theirs.listed))
        for theirs in (each for each in news if each.same_as in self.people):
            pair = {theirs.id, self.shown("", theirs.same_as).id}
            if len(pair) == 2 and not any(pair <= company for company in companies):
                self.put(replace(self.people[theirs.id], same_as=theirs.same_as))

    def free_name(self, name: str) -> str:
        """Namesakes are told apart by a number, until somebody renames or merges them."""
        numbered = (f"{name[: LONGEST_NAME - len(f' ({n})')]} ({n})" if n > 1 else name for n in count(1))
        return next(each for each in numbered if name_key(each) not in self._by_name)

    def _is_news(self, theirs: Person) -> bool:
        """An erasure is never undone by a file, and never brought by one."""
        ours = self.people.get(theirs.id)
        return ours is None or (theirs.edits > ours.edits and not ours.erased and not theirs.erased)

    def _merged(self, person: Person) -> Person:
        for _ in self.people:  # not `while`: a file edited by hand may hold a ring
            if person.same_as not in self.people:
                break
            person = self.people[person.same_as]
        return person


NOBODY = Roster()


def home_of(folder: Path) -> Path:
    """A hub keeps its matches in a folder of its own, and shares the list of the home that it is in."""
    return folder.parent if folder.name == hub_log.FOLDER and (folder / hub_log.FILE).exists() else folder


def read_roster(home: Path | None) -> Roster:
    """The same object for as long as the file is unchanged. A file that cannot be read costs no match its names."""
    try:
        home = home and home_of(home)
        status = (home / FILE).stat() if home else None
    except OSError:
        return NOBODY
    return _read(home, status.st_ino, status.st_mtime_ns, status.st_size) if status else NOBODY


@contextmanager
def changing_roster(home: Path) -> Iterator[Roster]:
    """Lends the roster, and saves what was done to it."""
    path = home_of(home) / FILE
    try:
        with FileLock(path.with_name("people.lock"), _LOCK_WAIT_SECONDS):
            before = _to_change(path)
            yield (roster := Roster(dict(before)))
            if roster.people != before:
                write_whole(path, _STORED.dump_json(_Stored(VERSION, list(roster.people.values())), indent=1))
    except Timeout:
        raise Refusal("Another program is changing the list of players. Try again.") from None


def gather_roster(hub_folder: Path) -> None:
    """A hub once had a second list, for the matches that tables sent it. This adds that list to the home's."""
    if (path := hub_folder / FILE).exists() and home_of(hub_folder) != hub_folder:
        with changing_roster(hub_folder) as roster:
            roster.adopt(list(_to_change(path).values()))
        path.unlink(missing_ok=True)


def enrolled(home: Path | None, settings: Settings) -> Settings:
    """With each name's id and usual spelling. Newcomers join the roster."""
    settings = settings.checked()
    if home is None or not settings.names:
        return replace(settings, people={})
    with changing_roster(home) as roster:
        people = {}
        for name in settings.names.values():
            person = people[name] = roster.called(name, settings.people.get(name))
            roster.put(replace(person, handicap=settings.handicaps.get(name)) if person.handicap is None else person)
        return settings.played_by(people)


def _people(text: bytes) -> dict[str, Person]:
    stored = _STORED.validate_json(text)
    if stored.version == 1:  # which did not count edits
        return {p.id: replace(p, edits=int(bool(p.same_as) or p.id != first_id(p.name))) for p in stored.people}
    return {person.id: person for person in stored.people}


@lru_cache(maxsize=4)
def _read(home: Path, *_stamp: int) -> Roster:
    try:
        return Roster(_people((home / FILE).read_bytes()))
    except (OSError, ValidationError):
        return NOBODY


def _to_change(path: Path) -> dict[str, Person]:
    if not path.exists():
        return {}
    text = path.read_bytes()
    try:
        if _VERSION.validate_json(text).version > VERSION:
            raise Refusal(f"{path} was saved by a newer TiddlyCam; upgrade to change the players.")
        return _people(text)
    except ValidationError:
        path.replace(path.with_name(f"damaged-{secrets.token_hex(2)}-{FILE}"))
        return {}
