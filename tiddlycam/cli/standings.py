"""tiddlycam standings"""

import json
import sys
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import Annotated, NotRequired, TypedDict

import typer

from tiddlycam.cli.options import JsonFlag

CsvFlag = Annotated[bool, typer.Option("--csv", help="Print a sheet for a spreadsheet.")]


class Ranked(StrEnum):
    PLAYER = "player"
    PAIR = "pair"
    TEAM = "team"


class _PlacingReport(TypedDict):
    rank: int | None
    name: str
    games: int
    points: Fraction
    raw_points: Fraction
    ppg: float
    tie_break: str | None
    rating: NotRequired[int]
    handicap: NotRequired[float]


def standings(
    results: Annotated[
        list[Path], typer.Argument(help="Sheets with the columns left, right and score: one for each night.")
    ],
    by: Annotated[Ranked, typer.Option(case_sensitive=False, help="Who is ranked.")] = Ranked.PLAYER,
    entrants: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A sheet of names with their handicaps, teams or ratings.")
    ] = None,
    halve_lone: Annotated[
        bool, typer.Option("--halve-lone", help="Halve the points of one who plays against two.")
    ] = False,
    best: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Count only each player's best N sheets.")
    ] = None,
    least_games: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Games that it takes to be ranked. By default, half the most played."),
    ] = None,
    ratings: Annotated[
        bool, typer.Option("--ratings", help="Add each player's rating and suggested handicap.")
    ] = False,
    as_json: JsonFlag = False,
    as_csv: CsvFlag = False,
) -> None:
    """Standings from sheets of results."""
    from tiddlycam.cli.sheet_files import about, load_entrants, load_results
    from tiddlycam.events.ratings import NEWCOMER_RATING, suggested_handicap
    from tiddlycam.events.season import season_rule
    from tiddlycam.events.sheet_event import SheetEvent
    from tiddlycam.events.standings import ranking_rule
    from tiddlycam.model.errors import Refusal

    if ratings and by is not Ranked.PLAYER:
        raise Refusal("Only players have ratings; leave out --by or --ratings.")
    if len({path.resolve() for path in results}) < len(results):
        raise Refusal("One sheet is named twice, so its games would count twice.")
    spellings: dict[str, str] = {}
    sheets = SheetEvent(
        load_entrants(entrants) if entrants else [], *(load_results(path, spellings) for path in results)
    )
    if entrants and sheets.strangers:
        print(f"Not in {entrants}, so without a handicap: {', '.join(sheets.strangers)}.", file=sys.stderr)
    with about(", ".join(map(str, results))):
        placings = sheets.standings(by.value, halve_lone=halve_lone, best=best, least_games=least_games)
    fitted = sheets.ratings() if ratings else {}
    if ratings and not sheets.starting_ratings:
        print(
            f"Ratings are fitted to these games alone, from {NEWCOMER_RATING:g}. For the Club page's, save its "
            "results and its ratings, and give the second as --entrants.",
            file=sys.stderr,
        )
    rows: list[_PlacingReport] = [
        {
            "rank": each.rank,
            "name": each.who,
            "games": each.games,
            "points": each.points,
            "raw_points": each.raw_points,
            "ppg": round(float(each.ppg), 3),
            "tie_break": each.tie_break,
        }
        for each in placings
    ]
    for row in rows if ratings else ():
        row["rating"], row["handicap"] = round(fitted[row["name"]]), suggested_handicap(fitted[row["name"]])
    if as_json:
        print(json.dumps({"standings": list(map(_in_figures, rows))}, ensure_ascii=False))
    elif not rows:
        print("No game has a score yet.")
    elif as_csv:
        print_csv([name.replace("_", " ") for name in rows[0]], [list(_in_figures(row).values()) for row in rows])
    else:
        _print_table(rows)
        print(f"\n{season_rule(best, least_games) if len(results) > 1 else ranking_rule(least_games)}")


def print_csv(head: list[str], rows: list[list[object]]) -> None:
    from tiddlycam.annotate.spreadsheet import csv_text

    sys.stdout.buffer.write(csv_text(head, rows).encode())


def _in_figures(row: _PlacingReport) -> dict[str, object]:
    exact = {"points": row["points"], "raw_points": row["raw_points"]}
    return dict(row) | {name: int(each) if each.denominator == 1 else float(each) for name, each in exact.items()}


def _print_table(rows: list[_PlacingReport]) -> None:
    from rich.cells import cell_len, set_cell_size

    from tiddlycam.rules.scoring import points_text

    columns = {"Games": [str(row["games"]) for row in rows], "Points": [points_text(row["points"]) for row in rows]}
    if any(row["points"] != row["raw_points"] for row in rows):
        columns["Raw"] = [points_text(row["raw_points"]) for row in rows]
    columns["Per game"] = [f"{row['ppg']:.3f}" for row in rows]
    columns |= {
        name.title(): [str(row.get(name)) for row in rows] for name in ("rating", "handicap") if name in rows[0]
    }
    width = max(cell_len(row["name"]) for row in rows)
    print(" " * (width + 5) + "".join(f"{name:>10}" for name in columns))
    for row, *cells in zip(rows, *columns.values(), strict=True):
        why = f"  on {row['tie_break']}" if row["tie_break"] else "" if row["rank"] else "  too few games"
        figures = "".join(f"{cell:>10}" for cell in cells)
        print(f"{row['rank'] or '–':>3}  {set_cell_size(row['name'], width)}{figures}{why}")
