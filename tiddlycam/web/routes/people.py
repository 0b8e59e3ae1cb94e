"""The list of people: who has played, their usual handicaps, and putting right who is who."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter

from tiddlycam.model.person import Person
from tiddlycam.record.library import people as register
from tiddlycam.record.library.erasing import erase
from tiddlycam.record.library.roster import read_roster
from tiddlycam.web.bodies import body
from tiddlycam.web.routes.backup import TheTransfers
from tiddlycam.web.site import TheSite

router = APIRouter(prefix="/api")


@dataclass(frozen=True)
class PersonAsSeen:
    name: str
    handicap: float | None = None


@dataclass(frozen=True)
class SavePerson:
    """Renames the person with this `id`, or with none adds somebody."""

    name: str
    handicap: float | None = None
    id: str | None = None
    was: PersonAsSeen | None = None  # as the form was opened, so that it undoes no change made elsewhere


@dataclass(frozen=True)
class MergePerson:
    id: str
    into: str


@dataclass(frozen=True)
class SeparatePerson:
    """Takes back a merge."""

    id: str


@dataclass(frozen=True)
class RemovePerson:
    """Somebody who has played a game stays."""

    id: str


@dataclass(frozen=True)
class ErasePerson:
    id: str


@dataclass(frozen=True)
class Spelling:
    id: str
    name: str


@dataclass(frozen=True)
class PersonView:
    id: str
    name: str
    handicap: float | None
    merged: list[Spelling]
    has_played: bool  # or has entered an event
    erased: bool


@dataclass(frozen=True)
class PeopleView:
    people: list[PersonView]


RosterChange = SavePerson | MergePerson | SeparatePerson | RemovePerson | ErasePerson


@router.get("/people")
def people(site: TheSite) -> PeopleView:
    home = site.library.root
    roster = read_roster(home)
    players = register.players(home, roster)
    merged: dict[str | None, list[Spelling]] = {}
    for each in (each for each in roster.people.values() if each.same_as and not each.erased):
        merged.setdefault(roster.shown("", each.id).id, []).append(Spelling(each.id, each.name))
    everybody = sorted(register.everybody(home, roster).values(), key=lambda each: (each.erased, each.name.casefold()))
    return PeopleView(
        [PersonView(p.id, p.name, p.handicap, merged.get(p.id, []), p.id in players, p.erased) for p in everybody]
    )


@router.post("/people")
def change_people(
    site: TheSite, transfers: TheTransfers, change: Annotated[RosterChange, body(RosterChange)]
) -> PeopleView:
    home = site.library.root
    match change:
        case SavePerson(name, handicap, str(identity), was):
            register.change(home, identity, name, handicap, Person(identity, was.name, was.handicap) if was else None)
        case SavePerson(name, handicap):
            register.add(home, name, handicap)
        case MergePerson(identity, into):
            register.merge(home, identity, into)
        case SeparatePerson(identity):
            register.separate(home, identity)
        case RemovePerson(identity):
            register.remove(home, identity)
        case ErasePerson(identity):
            erase(home, identity)
            transfers.forget_finished()
            for job in site.jobs.all():
                if job.scratch and job.over.is_set():  # a download that is waiting has the name in it
                    site.jobs.forget(job.id)
    return people(site)
