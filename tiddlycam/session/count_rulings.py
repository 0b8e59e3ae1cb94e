"""Rulings made at the count, when the game is over."""

from __future__ import annotations

import math
from dataclasses import replace

from tiddlycam.model.commands import CountMat, CountWink
from tiddlycam.model.entries import Confirmed, Played, Struck, Weighed
from tiddlycam.model.errors import Refusal
from tiddlycam.record.match.counting import is_pot_out_undone, last_played, piles
from tiddlycam.record.match.fold import GameRecord, MatchRecord
from tiddlycam.record.match.revisions import slots
from tiddlycam.rules import End, IllegalMove, MalformedLine, SetWinks, Wink, write_move
from tiddlycam.rules.count import changes_between, restated
from tiddlycam.rules.notation import read_wink
from tiddlycam.session.timekeeping import INSTANT, Amendment, after_last_move


def count_wink(record: GameRecord, command: CountWink) -> list[Amendment]:
    if not record.game.result:
        raise Refusal("That game is not over, so it has no count yet.")
    position = record.game.position
    try:
        wink = read_wink(command.wink)
        if wink not in position.winks():
            raise Refusal(f"That game has no {wink}.")
        changes = changes_between(position, restated(position, wink, command.state, _uppers(record, wink)))
    except (MalformedLine, IllegalMove) as fault:
        raise Refusal(f"That cannot be counted: {fault}.") from None
    if not changes:
        raise Refusal(f"{wink} is already counted as {command.state}.")
    return [(Played(record.number, after_last_move(record, 0.0), write_move(SetWinks(changes)), counted=True), None)]


def resume(record: GameRecord) -> list[Amendment]:
    """The count becomes part of the play: of the last shot for the winks that it moved, and before it for the rest."""
    if not record.game.result or not is_pot_out_undone(record):
        raise Refusal("Play can go on only if the count shows that a pot-out was not complete.")
    last = last_played(record)
    assert last.shot
    counted = {change.wink: change for change in changes_between(last.after.position, record.game.position)}
    shot = replace(last.shot, changes=tuple(counted.pop(change.wink, change) for change in last.shot.changes))
    just_before = max(last.at - INSTANT, (record.steps[record.steps.index(last) - 1].at + last.at) / 2)
    earlier = Played(record.number, just_before, write_move(SetWinks(tuple(counted.values()))))
    return [
        (replace(last.entry.body, line=write_move(shot), chance=1.0, told=None), last.entry.seq),
        *([(earlier, None)] if counted else []),
        *((Struck(), step.entry.seq) for step in record.steps if step.entry.body.counted),
    ]


def count_mat(record: GameRecord, command: CountMat, t: float) -> list[Amendment]:
    """The count comes first, because the photograph is kept with the first entry. A game in play ends here."""
    at = after_last_move(record, 0.0 if record.game.result else t)
    line = write_move(SetWinks(command.changes))
    return [
        (Played(record.number, at + INSTANT, line, command.places, counted=True), None),
        *([] if record.game.result else [(Played(record.number, at, write_move(End())), None)]),
        (Weighed(record.number, command.results, command.doubts), None),
    ]


def lapsed_agreements(before: MatchRecord, after: MatchRecord) -> list[Amendment]:
    """The players agreed one result. When a ruling brings another, they have yet to agree that."""
    changed = {
        game.number
        for game in after.games
        if (was := before.game(game.number)) and was.confirmed and str(was.game.result) != str(game.game.result)
    }
    return [(Struck(), seq) for seq in sorted(_agreements(before, changed) & _agreements(after, changed))]


def _agreements(record: MatchRecord, games: set[int]) -> set[int]:
    standing = (slot.standing for slot in slots(record.entries) if slot.standing) if games else ()
    return {entry.seq for entry in standing if isinstance(entry.body, Confirmed) and entry.body.game in games}


def _uppers(record: GameRecord, wink: Wink) -> list[Wink]:
    """The winks that could lie on this one, likeliest first. If it is in a pile, they are the rest of that."""
    last = record.steps[-1]
    position, places = last.after.position, last.places

    def unlikeliness(other: Wink) -> tuple[float, bool, bool]:
        known = str(wink) in places and str(other) in places
        distance = math.dist(places[str(wink)], places[str(other)]) if known else math.inf
        return distance, other.colour.side is wink.colour.side, other in position.squopped

    pile = next((set(pile) for pile in piles(record) if wink in pile), set())
    return sorted((pile & position.field) - {wink} or position.field - {wink}, key=lambda w: (unlikeliness(w), w))
