"""Answers the referee's questions as somebody at the table would, from the script."""

from __future__ import annotations

import math
from contextlib import suppress

from simulator.camera import Point
from simulator.marking import SAME_SHOT_SECONDS
from simulator.script import Script
from tiddlycam.model.entries import Asked
from tiddlycam.record.match.fold import GameRecord
from tiddlycam.rules import Change, Colour, Fate, IllegalMove, SetWinks, Shot, Wink, read_move

_BESIDE_MM = 30.0  # from the ring


def true_choice(script: Script, record: GameRecord, asked: Asked) -> int | None:
    """Only what is asked is answered: the question's words, and the place that it points to. None if no answer fits."""
    shots = [(abs(each.t - asked.at), each.move) for each in script.games[0][1] if isinstance(each.move, Shot)]
    apart, nearest = min(shots, key=lambda each: each[0])
    shot = nearest if apart < SAME_SHOT_SECONDS else None
    words = asked.text.rstrip("?").replace(",", "").split()
    colours = [Colour(word.rstrip("s")) for word in words if word.rstrip("s") in list(Colour)]
    if "foul" in words:
        return int(not shot or shot.colour is not colours[0])
    if "still" in words:
        return int(not shot)
    labels = [answer.label for answer in asked.answers]
    if words[0] == "How":
        count = str(script.games[0][1][-1].game.position.in_pot(colours[0]))
        return labels.index(count) if count in labels else None
    if "last" in words:
        yes = shot is shots[-1][1]
    elif words[0] == "Was":
        yes = bool(shot and shot.colour is colours[0])
    elif words[0] == "Did":
        winks = shot.winks(Fate.POT if "pot" in words else Fate.OFF) if shot else ()
        yes = sum(wink.colour is colours[0] for wink in winks) >= (int(words[1]) if words[1].isdigit() else 1)
    else:
        yes = _lies_on(script, record, asked, *colours)
    return labels.index("Yes" if yes else "No")


def _lies_on(script: Script, record: GameRecord, asked: Asked, upper: Colour, lower: Colour) -> bool:
    """The upper wink is the nearest to the ring. Of several lower ones, it is that which the answers differ about."""
    step = next(step for step in record.steps if step.slot == asked.slot)
    table, ring = script.table(asked.at + 2), asked.mm or (math.inf, 0.0)
    ways = dict.fromkeys(("Yes", "No"), step.after.position)
    for answer in asked.answers:
        before, line = (record.game, answer.counted) if answer.counted else (step.before, answer.line)
        with suppress(IllegalMove):  # a rival's line may not fit the log's earlier calls
            ways[answer.label] = before.position.after(_changes(line))
    meant = [
        step.places.get(str(under), ring)
        for over, under in sorted(ways["Yes"].squops - ways["No"].squops)
        if (over.colour, under.colour) == (upper, lower)
    ]

    def nearest(colour: Colour, place: Point, other: Wink | None = None) -> Wink | None:
        near = [(math.dist(mm, place), w) for w, mm in table.winks.items() if w.colour is colour and w != other]
        return min(near)[1] if near and min(near)[0] < _BESIDE_MM else None

    ringed = nearest(upper, ring)
    return ringed is not None and nearest(lower, meant[0] if meant else ring, ringed) in table.under(ringed)


def _changes(line: str | None) -> tuple[Change, ...]:
    move = read_move(line) if line else None
    return move.changes if isinstance(move, Shot | SetWinks) else ()
