"""Every match's score card, and what they add up to.

Folding a thousand logs takes seconds, so the cards are kept in a file beside them. It is never the truth: a card is
used only while its log has the size and time that it had and its players are who they were, and the file can be
deleted at any moment.
"""

from __future__ import annotations

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tiddlycam import __version__
from tiddlycam.model.entries import Discarded, Filmed
from tiddlycam.model.errors import Refusal
from tiddlycam.model.person import Person, first_id, name_key
from tiddlycam.record.atomic_write import atomic_write
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.part_scored import SCORING, STOPPED
from tiddlycam.record.library.roster import read_roster
from tiddlycam.record.library.score_cards import MatchCard, match_card
from tiddlycam.record.library.statistics import Figures, total
from tiddlycam.record.match.fold import MatchRecord, read_match
from tiddlycam.record.match.log import FILE, Log

CACHE = "catalogue.json"
BEING_SCORED = "Being scored."
_COARSEST_TIME = 2.0  # seconds, on a FAT memory stick: a log newer than this could change again unnoticed

_Kept = dict[str, tuple[int, int, MatchCard]]  # by id: the log's size and time, and its card


@dataclass(frozen=True)
class _Cache:
    version: str
    matches: _Kept
    people: dict[str, Person]  # the roster by which the cards were written


_CACHE = TypeAdapter(_Cache)
_in_memory: dict[Path, _Cache] = {}  # by home; all that a read-only one has
_lock = threading.Lock()


@dataclass(frozen=True)
class Career:
    figures: Figures
    against: dict[str, Figures]  # head to head: the player's own figures in the games against each opponent, by id


def catalogue(library: Library, player: str | None = None, day: date | None = None) -> list[MatchCard]:
    """The last to be added comes first. A match that cannot be opened is listed with its `trouble`."""
    with _lock:
        return chosen(reversed(_cards(library)), player, day)


def by_day_played(cards: Iterable[MatchCard]) -> list[MatchCard]:
    """The latest first, by the clock where each was played. Those that cannot be opened come last."""
    return sorted(cards, key=lambda card: card.began.replace(tzinfo=None) if card.began else datetime.min, reverse=True)


def forget_cards(library: Library) -> None:
    with _lock:
        _in_memory.pop(library.root, None)
        (library.root / CACHE).unlink(missing_ok=True)


def chosen(cards: Iterable[MatchCard], player: str | None, day: date | None) -> list[MatchCard]:
    """`player` is an id or a name."""
    return [
        card
        for card in cards
        if (not player or player in people_in([card]) or name_key(player) in map(name_key, card.players))
        and (day is None or (card.began and card.began.date() == day))
    ]


def people_in(cards: Iterable[MatchCard]) -> dict[str, str]:
    """Each named player's name, by id. Where old matches spell it in several ways, as the last of `cards` does."""
    return {identity: name for card in cards for game in card.games for name, identity in game.people.items()}


def careers(cards: Sequence[MatchCard]) -> dict[str, Career]:
    """By id, in the order of their names. Players who gave no name are left out, since they may be anybody."""
    names = people_in(cards)
    played: dict[str, list[Figures]] = defaultdict(list)
    against: dict[str, dict[str, list[Figures]]] = defaultdict(lambda: defaultdict(list))
    for game in (game for card in cards for game in card.games):
        sides = game.sides
        for player, identity in game.people.items():
            played[identity].append(game.figures[player])
            for opponent in {each for side in sides if player not in side for each in side} & game.people.keys():
                against[identity][game.people[opponent]].append(game.figures[player])

    def in_order(people: Iterable[str]) -> list[str]:
        return sorted(people, key=lambda identity: names[identity].casefold())

    return {
        one: Career(total(played[one]), {other: total(against[one][other]) for other in in_order(against[one])})
        for one in in_order(played)
    }


def _cards(library: Library) -> list[MatchCard]:
    old, people = _in_memory.get(library.root) or _read(library.root / CACHE), read_roster(library.root).people
    known = _still_named(old, people)
    kept: _Kept = {}
    cards = []
    for match in library.ids():
        try:
            status = os.stat(f"{library.matches}/{match}/{FILE}")  # noqa: PTH116, as Path is slow by the thousand
        except OSError:
            continue  # deleted just now
        stamp = status.st_size, status.st_mtime_ns
        card = known[match][2] if match in known and known[match][:2] == stamp else _card(library, match)
        if not card.trouble and card.remark != BEING_SCORED and abs(time.time() - status.st_mtime) > _COARSEST_TIME:
            kept[match] = (*stamp, card)
        cards.append(card)
    new = _in_memory[library.root] = _Cache(__version__, kept, people)
    if new != old:
        with suppress(Refusal), atomic_write(library.root / CACHE) as draft:
            draft.write_bytes(_CACHE.dump_json(new, exclude_defaults=True))
    return cards


def _still_named(cache: _Cache, people: dict[str, Person]) -> _Kept:
    """Without the cards of anybody who has been renamed, merged or separated since."""
    if cache.people == people:
        return cache.matches
    then, now = ({(each.id, each.name, each.same_as) for each in roster.values()} for roster in (cache.people, people))
    changed = {each for identity, name, same_as in then ^ now for each in (identity, first_id(name), same_as)}
    return {match: kept for match, kept in cache.matches.items() if changed.isdisjoint(people_in([kept[2]]))}


def _read(path: Path) -> _Cache:
    with suppress(OSError, ValidationError):
        if (cache := _CACHE.validate_json(path.read_bytes())).version == __version__:
            return cache
    return _Cache(__version__, {}, {})


def _card(library: Library, match: str) -> MatchCard:
    try:
        with library.open(match) as log:
            record = read_match(log)
            return replace(match_card(match, log.began, record), remark=_remark(log, record))
    except Refusal as refusal:
        return MatchCard(match, None, trouble=str(refusal))


def _remark(log: Log, record: MatchRecord) -> str | None:
    """Each start of `live` opens a match, and one in which nothing happened is of no interest."""
    if (log.folder / SCORING).exists():
        return BEING_SCORED
    if record.games:
        return record.notes[-1].text if record.notes and (log.folder / STOPPED).exists() else None
    if any(isinstance(ruling.body, Discarded) for ruling in record.rulings):
        return "Only practice was played."
    if log.entries(Filmed) or any(log.folder.glob("damaged-*.db")):
        return record.notes[-1].text if record.notes else "No game was found in this recording."
    return None
