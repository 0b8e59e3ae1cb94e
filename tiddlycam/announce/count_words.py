"""The count in words: each colour's tiddlies, what each side needs, and how sure the result is."""

from __future__ import annotations

import math

from tiddlycam.announce.shot_words import listed, number_text
from tiddlycam.model.entries import result_key
from tiddlycam.record.match.counting import is_changed_by_hand
from tiddlycam.record.match.fold import GameRecord
from tiddlycam.rules import Game, Rules, Side
from tiddlycam.rules.outlook import Need, needs
from tiddlycam.rules.scoring import by_points, points_text, read_score, score_text

_LEAST_CHANCE = 0.01  # below this, a chance is not worth naming


def tiddlies_text(game: Game) -> str:
    return f"Tiddlies: {', '.join(f'{colour} {count}' for colour, count in game.tiddlies.items())}."


def count_text(game: Game) -> str:
    """Whatever decides the result: the tiddlies, the order of finishing, or the winks in the pot."""
    if game.rules is Rules.FAMILY:
        return f"In the pot: {', '.join(f'{each} {game.position.in_pot(each)}' for each in game.variant.colours)}."
    if game.finished:
        return f"Potted out: {', then '.join(listed(sorted(colours)) for colours in game.finished)}."
    return tiddlies_text(game)


def need_text(need: Need) -> str:
    """Such as "two more for red"."""
    return f"{number_text(abs(need.tiddlies))} {'more' if need.tiddlies > 0 else 'fewer'} for {need.colour}"


def needs_text(game: Game) -> str:
    """Each side's nearest step."""
    return " ".join(
        f"{' and '.join(side.colours).capitalize()} reach {points_text(need.points)} with {need_text(need)}."
        for side in Side
        for need in needs(game, side)[:1]
    )


def sureness_text(record: GameRecord) -> str:
    """Empty if there is no result, or nothing is known about it."""
    if not record.game.result:
        return ""
    if record.confirmed:
        return "Agreed by the players."
    if is_changed_by_hand(record):
        return "Changed at the count, and not yet agreed."
    if record.chance is None or record.chance < _LEAST_CHANCE:
        return "Provisional." if record.provisional else ""
    if not record.provisional:
        return "At least 99% sure."
    # Rounded down, so that a provisional result never reads as 99%.
    return f"Provisional: {math.floor(round(record.chance * 100, 6))}% sure.{_rival_text(record)}"


def _rival_text(record: GameRecord) -> str:
    assert record.game.result
    others = {key: chance for key, chance in record.likely_results.items() if key != result_key(record.game.result)}
    rival = max(others, key=others.__getitem__, default=None)
    if rival is None or others[rival] < _LEAST_CHANCE:
        return ""
    if not record.game.result.points:
        return f" It could be {rival if rival.endswith('draw') else f'that {rival}'}."
    points, starred = read_score(rival)
    winner = by_points(points, starred=starred).winner
    score = score_text(*sorted(points, reverse=True), starred=starred)
    return f" It could be {score}{f' to {listed(winner.colours)}' if winner else ''}."
