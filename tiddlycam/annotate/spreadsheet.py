"""CSV: a row for each shot of a match, or for each game of a day."""

from __future__ import annotations

import csv
import io
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from tiddlycam.annotate.safe_text import one_line
from tiddlycam.announce.words import describe
from tiddlycam.record.library.score_cards import GameCard, MatchCard, game_card
from tiddlycam.record.match.fold import GameRecord, MatchRecord
from tiddlycam.rules import Colour, Fate, Side, write_move

_TIDDLIES = tuple(f"{colour} tiddlies" for colour in Colour)
_SHOT = ("game", "shot", "seconds", "player", "colour", "line", "call", "potted", "off", *_TIDDLIES, "next")
_RESULT = ("score", "ended", "winner", *(f"{side} points" for side in Side))
_SURENESS = ("provisional", "chance")


def shots_csv(record: MatchRecord) -> str:
    """The row of a game's last shot has its result; a game with no shots has a row for that alone."""
    rows: list[list[object]] = []
    for game in record.games:
        card = game_card(game)
        shots = [(step, step.shot) for step in game.shots if step.shot]
        result = [card.score, card.ended, _winner(card), *_points(card.points), *_sureness(game)]
        if not shots and card.score:
            rows.append([game.ordinal, *[None] * (len(_SHOT) - 1), *result])
        for number, (step, shot) in enumerate(shots, 1):
            winks = (" ".join(map(str, shot.winks(fate))) for fate in (Fate.POT, Fate.OFF))
            rows.append(
                [
                    *(game.ordinal, number, round(step.at, 1), card.lineup[shot.colour], shot.colour),
                    *(
                        write_move(shot),
                        describe(step),
                        *winks,
                        *_by_colour(card, step.after.tiddlies),
                        step.after.turn,
                    ),
                    *(result if number == len(shots) else [None] * len(result)),
                ]
            )
    return csv_text((*_SHOT, *_RESULT, *_SURENESS), rows)


def games_csv(cards: Iterable[MatchCard]) -> str:
    rows = (
        [
            *(card.number, f"{card.began:%Y-%m-%d %H:%M}", game.number, game.rules),
            *_by_colour(game, game.lineup),
            *_by_colour(game, game.tiddlies),
            *(game.shots, game.score, game.ended, _winner(game), *_points(game.points)),
            *_sureness(game),
        ]
        for card in cards
        for game in card.games
    )
    return csv_text(("match", "began", "game", "rules", *Colour, *_TIDDLIES, "shots", *_RESULT, *_SURENESS), rows)


def _by_colour(card: GameCard, values: Mapping[Colour, object]) -> list[object]:
    """Empty for a colour that did not play."""
    return [values[colour] if any(colour in team for team in card.teams) else None for colour in Colour]


def _sureness(game: GameCard | GameRecord) -> list[object]:
    return ["yes" if game.provisional else "no", game.chance]


def _winner(card: GameCard) -> str:
    return "-".join(card.winners)


def _points(points: tuple[float, float] | None) -> list[float | None]:
    return [round(each, 4) for each in points] if points else [None, None]


def csv_text(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([head, *([_cell(value) for value in row] for row in rows)])
    return "\ufeff" + text.getvalue()  # without the mark, Excel reads accents as another code page


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if unicodedata.normalize("NFKC", text).startswith(("=", "+", "-", "@")) else text
