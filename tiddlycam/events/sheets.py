"""Entrants and results, as people type them and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from tiddlycam.events.entrants import MOST_ENTRANTS, Entrant, name_key, tidy
from tiddlycam.events.errors import EventError
from tiddlycam.events.scores import SEATS, read_number, read_score
from tiddlycam.events.standings import ScoredGame

MOST_RESULTS = 150_000  # all play all, for the most entrants
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # rows that have something in them
_ENTRANT_COLUMNS = ("name", "handicap", "team", "rating")
_RESULT_COLUMNS = ("left", "right", "score", "left team", "right team")
_ALSO_CALLED = {"names": "name", "player": "name", "players": "name", "result": "score"}
_BLANKS = ("", "-", "–", "—", "n/a", "na", "#n/a", "none", "null")
_LIST_MARK = re.compile(r"^(?:[0-9]{1,3}[.)]|[-*•]) ")
_TITLE_WORD = re.compile(
    r"\b(entrants|entries|players|names|list|club|night|tournament|championships?|open|cup|league|singles|pairs"
    r"|(tiddly)?winks|(19|20)[0-9]{2})\b",
    re.IGNORECASE,
)
_KEPT_AS_TEXT = re.compile(r"^'(?=[=+@-])")

Row = tuple[int, Mapping[str, str]]  # its number as a spreadsheet shows it, and its cells by column


@dataclass(frozen=True)
class ResultsSheet:
    games: list[ScoredGame[str]]
    unplayed: list[int]  # the rows that have players and no score


def read_entrants(text: str) -> list[Entrant]:
    """A name a line, or a sheet with a `name` column. "Ann & Bob" enters a pair."""
    entrants: list[Entrant] = []
    rows: dict[str, int] = {}
    teams: dict[str, str] = {}
    for number, cells in _table(text, ("name",), _ENTRANT_COLUMNS) or _list(text):
        with _in_row(number):
            names = _side(cells["name"], "name")
            team = cells.get("team") or (" & ".join(names) if len(names) > 1 else None)
            handicap, rating = _figure(cells, "handicap"), _figure(cells, "rating")
            for name in names:
                if name_key(name) in rows:
                    raise EventError(
                        f"{name} is also in row {rows[name_key(name)]}; add an initial to tell two people apart"
                    )
                rows[name_key(name)] = number
                team = team and teams.setdefault(name_key(team), team)
                entrants.append(Entrant(name, handicap, team, None if rating is None else float(rating)))
        if len(entrants) > MOST_ENTRANTS:
            raise EventError(f"there are more than {MOST_ENTRANTS} entrants, which is the limit")
    if not entrants:
        raise EventError("there are no names; give one a line")
    return entrants


def read_results(text: str) -> ResultsSheet:
    """Each name is given as it was first written."""
    rows = _table(text, ("left", "right", "score"), _RESULT_COLUMNS)
    if rows is None:
        raise EventError('no row is a header with the columns "left", "right" and "score"')
    sheet = ResultsSheet([], [])
    players: dict[str, str] = {}
    teams: dict[str, str] = {}
    for count, (number, cells) in enumerate(rows):
        if count == MOST_RESULTS:
            raise EventError(f"there are more than {MOST_RESULTS:,} results, which is the limit")
        with _in_row(number):
            left, right = (
                tuple(players.setdefault(name_key(name), name) for name in _side(cells[seat], seat)) for seat in SEATS
            )
            if len({*left, *right}) < len(left + right):
                raise EventError("one player is named twice in the game")
            if len(players) > MOST_ENTRANTS:
                raise EventError(f"there are more than {MOST_ENTRANTS} players, which is the limit")
            if not cells["score"]:
                sheet.unplayed.append(number)
                continue
            ours, theirs = (
                teams.setdefault(name_key(team), team) if (team := cells.get(f"{seat} team")) else None
                for seat in SEATS
            )
            sheet.games.append(ScoredGame(left, right, read_score(cells["score"]), (ours, theirs)))
    return sheet


def _table(text: str, needed: Sequence[str], known: Sequence[str]) -> Iterator[Row] | None:
    """The rows below the header, or None if there is none. The separator is whichever makes the fullest header."""
    best: tuple[list[str], Iterator[tuple[int, list[str]]]] | None = None
    for separator in _SEPARATORS:
        rows = _rows(text, separator)
        for _, cells in islice(rows, _HEADER_WITHIN):
            header = _header(cells)
            if set(needed) <= set(header) and (best is None or len(header) > len(best[0])):
                best = header, rows
                break
    return best and _below(*best, known)


def _header(cells: list[str]) -> list[str]:
    columns = (re.sub(r"[ _-]+", " ", cell.lower()).strip(" :*#") for cell in cells)
    return [_ALSO_CALLED.get(column, column) for column in columns]


def _below(header: list[str], rows: Iterator[tuple[int, list[str]]], known: Sequence[str]) -> Iterator[Row]:
    if twice := [column for column in known if header.count(column) > 1]:
        raise EventError(f'two columns are headed "{twice[0]}"')
    places = {column: header.index(column) for column in known if column in header}
    for number, cells in rows:
        if any(cells[len(header) :]):
            raise EventError(
                f"row {number} has more cells than the header; put quotes round a cell that has the separator in it"
            )
        found = {column: cells[place] if place < len(cells) else "" for column, place in places.items()}
        is_total = next(filter(None, cells)).lower().strip(":") in ("total", "totals")
        if any(found.values()) and not is_total and _header(list(found.values())) != list(found):
            yield number, found


def _list(text: str) -> Iterator[Row]:
    """A heading ends with a colon or begins with #. A first line is a title too, if it alone reads like one."""
    rows = list(islice(_rows(text, "\t"), 2 * MOST_ENTRANTS))
    titled = [bool(_TITLE_WORD.search(" ".join(cells))) for _, cells in rows]
    for number, cells in rows[1:] if any(titled[:1]) and not any(titled[1:]) else rows:
        line = _LIST_MARK.sub("", "\t".join(cells).strip(",;\t "))
        if re.search(r"[\t;]|, ?[-+]?[0-9½]|,.*,", line):
            raise EventError(
                f'row {number} has more than a name in it; give one name a line, or a header such as "name,handicap"'
            )
        if line and not line.startswith("#") and not line.endswith(":"):
            yield number, {"name": line}


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        for number, row in enumerate(reader, 1):
            cells = [_KEPT_AS_TEXT.sub("", tidy(cell)) for cell in row] if any(row) else []
            if "".join(cells).strip("-:=_` "):  # a ruled line is as good as an empty one
                yield number, cells
    except csv.Error:
        raise EventError(f"row {number + 1} is too long, or opens a quotation mark that is never closed") from None


def _side(cell: str, column: str) -> list[str]:
    names = [name.strip() for name in cell.split("&", 2)]
    if not all(names):
        raise EventError(f'a name is missing under "{column}"')
    if len(names) > 2:
        raise EventError("a side is one player, or two joined by &")
    return names


def _figure(cells: Mapping[str, str], column: str) -> Fraction | None:
    cell = cells.get(column, "")
    if cell.lower() in _BLANKS:
        return None
    if column == "rating":  # nobody is rated 1.85, so this is a thousands mark
        cell = re.sub(r"^([0-9])[,.' ](?=[0-9]{3}\b)", r"\1", cell)
    number = read_number(cell)
    if number is None:
        raise EventError(f'the {column} "{cell[:20]}" is not a number')
    return number


@contextmanager
def _in_row(number: int) -> Iterator[None]:
    try:
        yield
    except EventError as fault:
        raise EventError(f"row {number}: {fault}") from None
