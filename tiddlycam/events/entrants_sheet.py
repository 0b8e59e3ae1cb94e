"""A list of entrants. A line that could be a player is taken for one, and whatever was left out or assumed is noted."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice

from tiddlycam.events.cells import CellTable, Line, Row, find_table, in_row, lines, side_names
from tiddlycam.events.entrants import BIGGEST_HANDICAP, LONGEST_NAME, MOST_ENTRANTS, Entrant, name_key
from tiddlycam.events.errors import EventError
from tiddlycam.events.scores import read_number

_SYNONYMS = {
    "name": "names, player, players, player name, player names, players name, full name, entrant, entrant name, "
    "competitor, participant, member, member name, pair, player 1, name 1",
    "first name": "first, firstname, forename, forenames, given name",
    "last name": "last, lastname, surname, family name, second name",
    "partner": "partner name, player 2, name 2",
    "handicap": "handicaps, hcp, hcap, h/cap, hc, h/c, hdcp",
    "team": "team name",
    "rating": "ratings, elo",
}
_ALSO_CALLED = {each: column for column, names in _SYNONYMS.items() for each in names.split(", ")}
_COLUMNS = (*_SYNONYMS, "starting rating")
_FIGURE_COLUMNS = frozenset({"handicap", "rating"})
_BLANKS = ("", "-", "–", "—", "n/a", "na", "#n/a", "none", "null")
_LIST_MARK = re.compile(r"^(?:[0-9]{1,3}[.)]|[-*•]) ")
_COMMENT = re.compile(r"#(?![0-9])|.*:$")
_TITLE = re.compile(  # words that are nobody's name
    r"\b(entrants|entries|players|names|tonight|tournament|championships?|singles|pairs|tiddlywinks|(club|winks) night"
    r"|(19|20)[0-9]{2}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}|(player|entry|entrant) list)\b",
    re.IGNORECASE,
)
_PERHAPS_TITLE = re.compile(r"\b(list|club|night|open|cup|league|winks|trophy)\b", re.IGNORECASE)
_FIGURE = r"[-+−–]?(?:[0-9]+(?:[.,][0-9]+|½)?|½)"
_WITH_FIGURE = re.compile(rf"(.*?\S)(?:(?: ?[\t;,])+ ?({_FIGURE})| ?\(({_FIGURE})\)| ({_FIGURE}))")
_LONGEST_LINE = 4 * LONGEST_NAME  # characters in which a handicap is looked for


@dataclass(frozen=True)
class EntrantsSheet:
    entrants: list[Entrant] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_entrants(text: str) -> EntrantsSheet:
    """A name a line, perhaps with a handicap, or a sheet with a `name` column. "Ann & Bob" enters a pair."""
    sheet = EntrantsSheet()
    rows: dict[str, int] = {}
    teams: dict[str, str] = {}
    table = _table(text)
    for number, cells in _rows_of_table(table, sheet.notes) if table else _rows_of_list(text, sheet.notes):
        with in_row(number):
            names = side_names(cells["name"], "name")
            if not names:
                sheet.notes.append(f"Row {number} is left out: a bye is no player, and the draw gives its own.")
            team = cells.get("team") or (" & ".join(names) if len(names) > 1 else None)
            handicap = _figure(cells, "handicap")
            rating = _figure(cells, "starting rating" if "starting rating" in cells else "rating")
            for name in names:
                if name_key(name) in rows:
                    raise EventError(
                        f"{name} is also in row {rows[name_key(name)]}; add an initial to tell two people apart"
                    )
                rows[name_key(name)] = number
                team = team and teams.setdefault(name_key(team), team)
                sheet.entrants.append(Entrant(name, handicap, team, None if rating is None else float(rating)))
        if len(sheet.entrants) > MOST_ENTRANTS:
            raise EventError(f"there are more than {MOST_ENTRANTS} entrants, which is the limit")
    if not sheet.entrants:
        raise EventError("there are no names; give one a line")
    return sheet


def _table(text: str) -> CellTable | None:
    table = find_table(text, lambda columns: bool(columns & {"name", "first name"}), _ALSO_CALLED)
    if not table and find_table(
        text, lambda columns: len(columns) > 1 and bool(columns & _FIGURE_COLUMNS), _ALSO_CALLED
    ):
        raise EventError('the header has no column of names; head that column "name"')
    if table and not any(table.columns[1:]):
        # In a plain list, "Player 1" is a player, and so is a "First" who follows other names.
        is_late = any(not _is_heading(cells) and not _PERHAPS_TITLE.search(cells[0]) for _, cells in table.above)
        if table.typed[0][-1:].isdigit() or (is_late and name_key(table.typed[0]) in ("first", "pair", "member")):
            return None
    return table


def _rows_of_table(table: CellTable, notes: list[str]) -> Iterator[Row]:
    notes += [_left_out(line) for line in table.above]
    unused = [
        typed for typed, column in zip(table.typed, table.columns, strict=True) if typed and column not in _COLUMNS
    ]
    notes += [f'The column "{each[:LONGEST_NAME]}" is not used.' for each in unused]
    for number, cells in table.rows(_COLUMNS):
        name = cells.get("name") or cells.get("first name", "")
        if (last := cells.get("last name")) and not name_key(name).endswith(f" {name_key(last)}"):
            name = f"{name} {last}".strip()
        yield number, {**cells, "name": f"{name} & {partner}" if (partner := cells.get("partner")) else name}


def _rows_of_list(text: str, notes: list[str]) -> Iterator[Row]:
    # Quotation marks are kept until the figures are off, as they say that a comma is part of the name.
    found = list(islice(lines(text.replace('"', "\ue000"), "\t"), 2 * MOST_ENTRANTS))
    rows = [(number, "\t".join(cells).replace("\ue000", '"').strip(",;\t ")) for number, cells in found]
    rows = [(number, re.sub(r"^[0-9]{1,3}\.?[\t;,] ?(?=\D)", "", _LIST_MARK.sub("", line))) for number, line in rows]
    split = {number: _split(line) for number, line in rows if line.strip('"')}
    is_rated = sum(_column_of(figure) == "rating" for _, figure, _ in split.values()) > 1  # so 1950 is no year
    players: list[tuple[int, str]] = []
    for at, (number, line) in enumerate(each for each in rows if each[0] in split):
        bare = line.strip('"')
        is_title = not players and _is_heading([split[number][0] if is_rated else bare])
        if _COMMENT.match(bare) or (is_title and at < len(split) - 1):
            notes.append(_left_out((number, [bare])))
        else:
            players.append((number, line))
    if players and _PERHAPS_TITLE.search(first := players[0][1]):
        notes.append(f'"{first[:LONGEST_NAME]}" is taken for a player. If it is a heading, end it with a colon.')
    # "Ann 2" has a handicap, unless the list is "CellTable 1", "CellTable 2".
    stems = [split[number][0] for number, _ in players]
    spaced = sum(bool(split[number][1]) for number, _ in players) > len(players) / 2 and len(set(stems)) == len(stems)
    columns = set()
    for number, line in players:
        name, figure, _ = split[number] if split[number][2] or spaced else (line, "", False)
        cells = {"name": _one_name(number, name)}
        if figure:
            cells[_column_of(figure)] = figure
            columns.add(_column_of(figure))
        yield number, cells
    notes += [f"The number after a name is taken for a {column}." for column in sorted(columns)]


def _split(line: str) -> tuple[str, str, bool]:
    """The name, any figure after it, and whether more than a space sets that apart."""
    found = len(line) <= _LONGEST_LINE and _WITH_FIGURE.fullmatch(line)
    return (found[1], found[2] or found[3] or found[4], not found[4]) if found else (line, "", False)


def _column_of(figure: str) -> str:
    return "handicap" if (read_number(figure) or 0) <= 2 * BIGGEST_HANDICAP else "rating"


def _one_name(number: int, text: str) -> str:
    if text.startswith('"') and text.endswith('"') and len(cells := next(csv.reader([text]))) == 1:
        return cells[0].strip()
    if re.search(r'[\t;]|, ?[-+]?[0-9½]|,.*,|", ?"', text):
        raise EventError(
            f'row {number} has more than a name in it; give one name a line, or a header such as "name,handicap". '
            "A name with two commas needs quotation marks"
        )
    return text


def _is_heading(cells: list[str]) -> bool:
    return bool(_TITLE.search(" ".join(cells)))


def _left_out(line: Line) -> str:
    return f'Row {line[0]}, "{", ".join(filter(None, line[1]))[:LONGEST_NAME]}", is left out as a heading.'


def _figure(cells: Mapping[str, str], column: str) -> Fraction | None:
    cell = cells.get(column, "")
    if cell.lower() in _BLANKS:
        return None
    if column != "handicap":  # nobody is rated 1.85, so this is a thousands mark
        cell = re.sub(r"^([0-9])[,.' ](?=[0-9]{3}\b)", r"\1", cell)
    number = read_number(cell)
    if number is None:
        raise EventError(f'the {column} "{cell[:20]}" is not a number')
    return number
