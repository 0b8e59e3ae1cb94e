"""Rows and cells, as people type them and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from tiddlycam.events.entrants import tidy
from tiddlycam.events.errors import EventError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # rows that have something in them
_KEPT_AS_TEXT = re.compile(r"^'(?=[=+@-])")
_PARTNERS = re.compile(r"&| (?:and|\+|/) ", re.IGNORECASE)
_BYE = re.compile(r"\W*bye\W*[0-9]*", re.IGNORECASE)

Line = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells
Row = tuple[int, Mapping[str, str]]  # the same, with the cells by column


@dataclass(frozen=True)
class CellTable:
    above: list[Line]
    typed: list[str]  # the header
    columns: list[str]  # the same, in the usual words
    below: Iterator[Line]
    also_called: Mapping[str, str]

    def rows(self, known: Sequence[str]) -> Iterator[Row]:
        if twice := [column for column in known if self.columns.count(column) > 1]:
            raise EventError(f'two columns are headed "{twice[0]}"')
        places = {column: self.columns.index(column) for column in known if column in self.columns}
        for number, cells in self.below:
            if any(cells[len(self.columns) :]):
                raise EventError(
                    f"row {number} has more cells than the header; put quotes round a cell that has the separator in it"
                )
            found = {column: cells[place] if place < len(cells) else "" for column, place in places.items()}
            is_total = next(filter(None, cells)).lower().strip(":") in ("total", "totals")
            if any(found.values()) and not is_total and _columns(list(found.values()), self.also_called) != list(found):
                yield number, found


def find_table(text: str, is_header: Callable[[set[str]], bool], also_called: Mapping[str, str]) -> CellTable | None:
    """The separator is whichever makes the fullest header."""
    best: CellTable | None = None
    for separator in _SEPARATORS:
        rest = lines(text, separator)
        above: list[Line] = []
        for number, cells in islice(rest, _HEADER_WITHIN):
            columns = _columns(cells, also_called)
            if is_header(set(columns)) and (best is None or len(columns) > len(best.columns)):
                best = CellTable(above, cells, columns, rest, also_called)
                break
            above.append((number, cells))
    return best


def lines(text: str, separator: str) -> Iterator[Line]:
    """Those that have something in them."""
    number = 0
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        for number, row in enumerate(reader, 1):
            cells = [_KEPT_AS_TEXT.sub("", tidy(cell)) for cell in row] if any(row) else []
            if "".join(cells).strip("-:=_` "):  # a ruled line is as good as an empty one
                yield number, cells
    except csv.Error:
        raise EventError(f"row {number + 1} is too long, or opens a quotation mark that is never closed") from None


def side_names(cell: str, column: str) -> list[str]:
    """One player or two, or none for a bye."""
    names = [name.strip() for name in _PARTNERS.split(cell, 2)]
    if not all(names):
        raise EventError(f'a name is missing under "{column}"')
    if len(names) > 2:
        raise EventError("a side is one player, or two joined by &")
    return [name for name in names if not is_bye(name)]


def is_bye(cell: str) -> bool:
    return all(_BYE.fullmatch(name.strip()) for name in _PARTNERS.split(cell, 2))


@contextmanager
def in_row(number: int) -> Iterator[None]:
    try:
        yield
    except EventError as fault:
        raise EventError(f"row {number}: {fault}") from None


def _columns(cells: list[str], also_called: Mapping[str, str]) -> list[str]:
    columns = (re.sub(r"[ _-]+", " ", re.sub(r"['’.]|\(s\)", "", cell.lower())).strip(" :*#") for cell in cells)
    return [also_called.get(column, column) for column in columns]
