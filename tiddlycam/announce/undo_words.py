"""Names for the things in a match's history, to say what an undo or a redo will do."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from tiddlycam.model.entries import Arranged, Body, Clocked, Confirmed, Dated, Discarded, Entry, Kind, Played, Timed
from tiddlycam.record.match.fold import MatchRecord
from tiddlycam.record.match.history import is_undo, to_redo, to_undo
from tiddlycam.rules import (
    Bell,
    End,
    Fate,
    MalformedLine,
    Pass,
    SetResult,
    SetRound,
    SetTurn,
    Shot,
    Start,
    read_move,
)

_FIXED = {
    Confirmed: "agreeing the result",
    Dated: "the change of date",
    Discarded: "discarding the game",
    Bell: "the bell",
    End: "the end of the game",
    SetResult: "the typed result",
    SetRound: "the change of round",
    SetTurn: "the change of turn",
    Start: "the start of the game",
}


def undo_text(record: MatchRecord) -> str | None:
    last = to_undo(record)
    return happening(last, _by_seq(record)) if last else None


def redo_text(record: MatchRecord) -> str | None:
    undo = to_redo(record)
    return happening(undo, _by_seq(record)) if undo else None


def _by_seq(record: MatchRecord) -> dict[int, Entry[Body]]:
    return {entry.seq: entry for entry in record.entries}


def happening(entry: Entry[Body], by_seq: Mapping[int, Entry[Body]]) -> str:
    """Of an undo, it names what was undone."""
    old = by_seq.get(entry.supersedes or 0)
    if is_undo(entry):
        return happening(old, by_seq) if old else "a ruling"
    match entry.body:
        case Arranged(what=what):
            return what
        case Clocked(running=running):
            return "starting the clock" if running else "stopping the clock"
        case Timed(added=added):
            return "the change of time" if added else "playing on"
        case Played(counted=True, places=places):
            return "the count by photograph" if places else "the change to the count"
        case Played(line=line) if old is None or entry.kind is not Kind.RULING:
            return _move_text(line)
        case Played(line=line):
            return f"the correction to {_move_text(line)}"
    if old and isinstance(old.body, Played):
        return f"taking out {_move_text(old.body.line)}"
    return _FIXED.get(type(entry.body), "the change of settings")


def _move_text(line: str) -> str:
    with suppress(MalformedLine):
        match move := read_move(line):
            case Shot():
                return f"{move.colour}’s {'pot' if move.winks(Fate.POT) else 'shot'}"
            case Pass():
                return f"{move.colour}’s pass"
        return _FIXED.get(type(move), "moving a wink")
    return "a move"
