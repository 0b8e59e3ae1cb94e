"""A match on paper: one HTML file that needs nothing else, with a game to a page."""

from __future__ import annotations

import html
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from tiddlycam.annotate.safe_text import one_line
from tiddlycam.announce.count_words import sureness_text
from tiddlycam.announce.words import describe, result_text
from tiddlycam.model.entries import Kind
from tiddlycam.record.library.score_cards import GameCard, game_card, match_card
from tiddlycam.record.match.fold import GameRecord, MatchRecord
from tiddlycam.rules import Match, Rules
from tiddlycam.rules.count import WinkState, state_of
from tiddlycam.rules.scoring import place_points, points_text

_STYLE = """
@page { margin: 14mm }
body { font: 10.5pt/1.35 system-ui, sans-serif; color: #111; background: #fff; max-width: 190mm; margin: 0 auto;
  padding: 1em; overflow-wrap: anywhere }
h1 { font-size: 18pt; margin: 0 } h2 { font-size: 13pt; margin: 1.2em 0 .2em } p { margin: .3em 0 }
table { border-collapse: collapse; width: 100%; margin: .6em 0; font-variant-numeric: tabular-nums }
th, td { padding: .15em .5em; border-bottom: 1px solid #ccc; text-align: right; overflow-wrap: normal }
th:first-child { text-align: left; overflow-wrap: anywhere } thead th { border-color: #111 }
.result { font-size: 12pt; font-weight: 600 } .small { color: #555; font-size: 9pt }
.moves { columns: 54mm; column-gap: 5mm; font-size: 8pt; margin: .6em 0; font-variant-numeric: tabular-nums }
.moves div { display: flex; gap: .7em; break-inside: avoid; border-bottom: 1px solid #e4e4e4 }
.moves b { flex: 0 0 1.8em; text-align: right; font-weight: 400; color: #555 } .moves span { flex: 1 }
.moves i { font-style: normal; white-space: nowrap; color: #555 }
.signed { display: flex; gap: 10mm; margin-top: 12mm; break-inside: avoid }
.signed p { flex: 1; border-top: 1px solid #111; font-size: 9pt }
@media print { body { padding: 0 } section + section { break-before: page } }
"""


def score_sheet(match: str, began: datetime, record: MatchRecord) -> str:
    card = match_card(match, began, record)
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_text(card.title)}</title>\n<style>{_STYLE}</style>\n<h1>{_text(card.title)}</h1>\n"
        f'<p class="small">Match {card.number}, {began.day} {began:%B %Y, %H:%M}. Scored by TiddlyCam.</p>\n'
        f"{_totals(record.match)}{''.join(map(_game, record.games))}</html>\n"
    )


def _text(value: object) -> str:
    return html.escape(one_line(str(value)))


def _table(head: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    body = "".join(
        f"<tr><th>{_text(first)}</th>{''.join(f'<td>{_text(cell)}</td>' for cell in rest)}</tr>\n"
        for first, *rest in rows
    )
    return f"<table><thead><tr>{''.join(f'<th>{_text(each)}</th>' for each in head)}</tr></thead>\n{body}</table>\n"


def _totals(match: Match) -> str:
    raw, points = match.points(raw=True), match.points()
    if len(match.games) < 2 and raw == points:
        return ""
    columns = {"Points": points} if raw == points else {"Points": raw, "With handicaps": points}
    return _table(
        ["Match total", *columns], ([name, *(points_text(each[name]) for each in columns.values())] for name in points)
    )


def _game(record: GameRecord) -> str:
    card, result = game_card(record), record.game.result
    verdict = result_text(result) if result else "Not finished."
    doubts = [question.entry.body.text for question in record.questions if question.open]
    signatures = "".join(f"<p>Agreed for {_text(' & '.join(side))}</p>" for side in card.sides)
    return (
        f"<section>\n<h2>Game {record.ordinal}{', family rules' if card.rules is Rules.FAMILY else ''}</h2>\n"
        f'<p class="result">{_text(f"{verdict} {sureness_text(record)}")}</p>\n'
        f"{_colours(record, card)}{_players(card)}{_moves(record)}"
        + "".join(f'<p class="small">Not answered: {_text(doubt)}</p>\n' for doubt in doubts)
        + "".join(f'<p class="small">{_text(note.text)}</p>\n' for note in record.notes)
        + f'<div class="signed">{signatures}</div>\n'
        "</section>\n"
    )


def _colours(record: GameRecord, card: GameCard) -> str:
    position, colours = record.game.position, sorted(record.game.variant.colours)
    rows: list[list[object]] = [["Player", *(card.lineup[colour] for colour in colours)]] if card.named else []
    states = Counter((wink.colour, state_of(position, wink)) for wink in position.winks())
    rows += [[state.title(), *(states[colour, state] for colour in colours)] for state in WinkState]
    if card.rules is Rules.FAMILY:
        rows.append(["Needed in the pot", *map(record.game.to_pot, colours)])
    if card.rules is Rules.TOURNAMENT and not record.game.finished:
        rows.append(["Tiddlies", *card.tiddlies.values()])
        rows.append(["Points", *(points_text(place_points(colour, card.tiddlies)) for colour in colours)])
    return _table(["", *(colour.title() for colour in colours)], rows)


def _players(card: GameCard) -> str:
    rows = []
    for name, did in card.figures.items():
        pace = "–" if did.seconds_per_shot is None else f"{did.seconds_per_shot:.0f}"
        rows.append([name, did.shots, did.pots, did.squops_made, did.squops_suffered, did.sent_off, pace])
    return _table(["", "Shots", "Pots", "Squops made", "Squops suffered", "Sent off", "Seconds a shot"], rows)


def _moves(record: GameRecord) -> str:
    lines, shots = [], 0
    for step in record.steps:
        shots += step.shot is not None
        marks = " †" * (step.entry.kind is Kind.RULING) + " ‡" * (step.misfit is not None)
        counted = step.shot and step.after.rules is Rules.TOURNAMENT and not step.after.finished
        tiddlies = "·".join(map(str, step.after.tiddlies.values())) if counted else ""
        number = shots if step.shot else ""
        lines.append(f"<div><b>{number}</b><span>{_text(describe(step))}{marks}</span><i>{tiddlies}</i></div>")
    keys = {
        "·": "Tiddlies are for blue, green, red and yellow.",
        "†": "† The players' ruling.",
        "‡": "‡ Does not fit.",
    }
    key = " ".join(meaning for sign, meaning in keys.items() if any(sign in line for line in lines))
    return '<div class="moves">\n' + "\n".join(lines) + f'\n</div>\n<p class="small">{key}</p>\n'
