"""What a developer needs to repeat a wrong call: pictures, measurements and corrections, with no names or paths."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZIP_DEFLATED

from pydantic import TypeAdapter, ValidationError

from tiddlycam import __version__
from tiddlycam.model.entries import Calibrated, Entry, Kind, Observed, Played, Struck
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Box
from tiddlycam.model.lens import Point
from tiddlycam.model.reading import SURE, Reading
from tiddlycam.model.table import Table
from tiddlycam.record.formats.archive import Format, packing, unpacking
from tiddlycam.record.match.fold import FOLDED, GameRecord, Step, read_match
from tiddlycam.record.match.log import Log
from tiddlycam.record.match.match_replay import MatchReplay, gather
from tiddlycam.record.match.revisions import Slot, slots
from tiddlycam.rules import Position

SUFFIX = ".case"
FORMAT = Format("fault pack", 2, 10**9)
_MOST_PICTURE_BYTES = 20 * 10**6
_REPLAY_FILE = "replay.json"
_MOST_REPLAY_BYTES = 250 * 10**6


@dataclass(frozen=True)
class PackedCrop:
    box: Box
    before: str  # the names of its two JPEGs
    after: str
    table: int  # which of the pack's calibrations was in force
    known: Reading  # the table as it had been measured before


@dataclass(frozen=True)
class PackedFault:
    """One move that the camera doubted, or that the players ruled on."""

    game: int
    at: float
    called: str | None  # the camera's line; None if it saw no move
    chance: float
    ruled: bool
    line: str | None  # the one that stands; None if the players struck the move out
    places: dict[str, Point]  # as the camera had them
    potted: tuple[str, ...]  # from here on, the position as it stands after the move
    squops: tuple[tuple[str, str], ...] | None  # upper and lower; None after a pot-out, when none counts
    crops: tuple[PackedCrop, ...]  # oldest first


@dataclass(frozen=True)
class Pack:
    release: str
    tables: tuple[Table, ...]
    faults: tuple[PackedFault, ...]
    replay: MatchReplay | None = None  # version 1 has none


_PACK = TypeAdapter(Pack)
_REPLAY = TypeAdapter(MatchReplay)


def save(log: Log, path: Path) -> None:
    gatherer, record = _Gatherer(log), read_match(log)
    struck = [slot for slot in slots(log.entries(*FOLDED)) if _struck_out(slot)]
    faults = [fault for game in record.games for fault in gatherer.faults(game, struck)]
    calls = [replace(call, t=slot.versions[-1].t) for slot in struck if (call := _last_call(slot))]
    replay = gather(log, record, calls)
    if not faults and not (replay.observations and any(each.mistake for each in replay.interventions)):
        raise Refusal("No shot in this match is doubtful or corrected. Correct the wrong one first, then pack it.")
    pack = Pack(__version__, tuple(gatherer.tables), tuple(sorted(faults, key=lambda fault: fault.at)))
    with packing(path, FORMAT, _PACK.dump_python(pack, mode="json", exclude={"replay"})) as archive:
        archive.writestr(_REPLAY_FILE, _REPLAY.dump_json(replay), ZIP_DEFLATED)
        for name, jpeg in gatherer.jpegs.items():
            archive.writestr(name, jpeg)


def load(path: Path) -> tuple[Pack, dict[str, bytes]]:
    """The pack, and its JPEGs by name."""
    with unpacking(path, FORMAT) as (packed, about):
        try:
            pack = _PACK.validate_python(about)
            if about["version"] >= 2:
                pack = replace(pack, replay=_REPLAY.validate_json(packed.read(_REPLAY_FILE, _MOST_REPLAY_BYTES)))
        except ValidationError as fault:
            raise packed.damaged(f"its {next(iter(fault.errors()[0]['loc']), 'replay')} cannot be read") from None
        names = {name for fault in pack.faults for crop in fault.crops for name in (crop.before, crop.after)}
        return pack, {name: packed.read(name, _MOST_PICTURE_BYTES) for name in names}


def _struck_out(slot: Slot) -> bool:
    last = slot.versions[-1]
    ruled = last.kind is Kind.RULING and isinstance(last.body, Struck)
    return ruled and slot.standing is None and isinstance(slot.versions[0].body, Played)


class _Gatherer:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._calibrations = log.entries(Calibrated)
        self._seen = log.entries(Observed)
        self.tables: list[Table] = []
        self.jpegs: dict[str, bytes] = {}

    def faults(self, game: GameRecord, struck: list[Slot]) -> Iterator[PackedFault]:
        asked = {question.entry.body.slot for question in game.questions}
        for step in game.steps:
            call = _last_call(Slot(step.history, None))
            ruled = step.entry.kind is Kind.RULING and (call is not None or step.shot is not None)
            if ruled or step.slot in asked or step.entry.body.chance < SURE:
                yield self._fault(step.entry.body, call, step, ruled=ruled, line=step.entry.body.line)
        for call in filter(None, map(_last_call, struck)):
            if call.body.game == game.number:
                earlier = [step for step in game.steps if step.at <= call.body.at] or [game.steps[0]]
                yield self._fault(call.body, call, earlier[-1], ruled=True, line=None)

    def _fault(
        self, move: Played, call: Entry[Played] | None, step: Step, *, ruled: bool, line: str | None
    ) -> PackedFault:
        position: Position = step.after.position
        # A shot that the camera missed cites nothing, but the next thing that it measured may show it.
        cited = call.cites if call else [seen.seq for seen in self._seen if seen.t >= move.at][:1]
        return PackedFault(
            game=move.game,
            at=move.at,
            called=call.body.line if call else None,
            chance=call.body.chance if call else 0.0,
            ruled=ruled,
            line=line,
            places=step.places,
            potted=tuple(sorted(map(str, position.potted))),
            squops=None if step.after.finished else tuple(sorted((str(a), str(b)) for a, b in position.squops)),
            crops=tuple(self._crops(*cited)),
        )

    def _crops(self, *observations: int) -> Iterator[PackedCrop]:
        for picture in self._log.pictures(*observations) if self._calibrations else ():
            in_force = [each for each in self._calibrations if each.seq < picture.observation] or self._calibrations[:1]
            if in_force[-1].body.table not in self.tables:
                self.tables.append(in_force[-1].body.table)
            earlier = [seen.body.observation.reading for seen in self._seen if seen.seq < picture.observation]
            before, after = f"pictures/{picture.id}-before.jpg", f"pictures/{picture.id}-after.jpg"
            self.jpegs |= {before: picture.before, after: picture.after}
            table = self.tables.index(in_force[-1].body.table)
            yield PackedCrop(picture.box, before, after, table, earlier[-1] if earlier else Reading())


def _last_call(slot: Slot) -> Entry[Played] | None:
    """With the observations of every version, since a revision may cite only what changed the referee's mind."""
    calls = [(e, e.body) for e in slot.versions if e.kind is Kind.CALL and isinstance(e.body, Played)]
    if not calls:
        return None
    last, body = calls[-1]
    return Entry(last.seq, last.kind, last.t, body, cites=tuple(sorted({seq for e, _ in calls for seq in e.cites})))
