"""tiddlycam draw"""

import json
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, TypedDict

import typer

from tiddlycam.cli.options import JsonFlag
from tiddlycam.cli.standings import CsvFlag, print_csv
from tiddlycam.events.plan import MOST_GAMES_A_MEETING, MOST_LEAGUES, MOST_ROUNDS, MOST_TABLES, Plan, Sides, System


class DrawFormat(StrEnum):
    ALL_PLAY_ALL = "all-play-all"
    CHANGING_PARTNERS = "changing-partners"
    SWISS = "swiss"
    KNOCK_OUT = "knock-out"


class _GameReport(TypedDict):
    table: int
    left: list[str]
    right: list[str]


class _RoundReport(TypedDict):
    round: int
    games: list[_GameReport]
    byes: list[str]


def _count(most: int, text: str) -> Any:
    return typer.Option(min=1, max=most, metavar="N", help=text)


def draw(
    entrants: Annotated[Path, typer.Argument(help='A name a line, or a sheet with a name column. A pair is "A & B".')],
    form: Annotated[
        DrawFormat, typer.Option("--format", case_sensitive=False, help="Who meets whom.")
    ] = DrawFormat.ALL_PLAY_ALL,
    sides: Annotated[
        Sides | None,
        typer.Option(case_sensitive=False, help="By default pairs if the entrants are written so, or else singles."),
    ] = None,
    tables: Annotated[int | None, _count(MOST_TABLES, "By default, as many as are wanted.")] = None,
    camera: Annotated[list[int] | None, _count(MOST_TABLES, "A table with a camera, which is shared out.")] = None,
    games: Annotated[int, _count(MOST_GAMES_A_MEETING, "Games each time that two sides meet.")] = 1,
    rounds: Annotated[int | None, _count(MOST_ROUNDS, "Stop when each entrant has had this many meetings.")] = None,
    leagues: Annotated[int, _count(MOST_LEAGUES, "Split the entrants by rating into this many.")] = 1,
    byes: Annotated[
        bool,
        typer.Option("--byes", help="With changing partners, two or three spare players sit out rather than play."),
    ] = False,
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The games played so far. The draw goes on from them.")
    ] = None,
    as_json: JsonFlag = False,
    as_csv: CsvFlag = False,
) -> None:
    """Draw who plays whom, and where."""
    from tiddlycam.cli.sheet_files import about, load_entrants, load_results
    from tiddlycam.events.rests import sitting_out
    from tiddlycam.events.sheet_event import SheetEvent
    from tiddlycam.model.errors import Refusal

    changing = form is DrawFormat.CHANGING_PARTNERS
    if changing and sides not in (None, Sides.CHANGING_PARTNERS):
        raise Refusal(f"Partners cannot change in {sides}; leave out --sides.")
    sheets = SheetEvent(load_entrants(entrants), load_results(results) if results else [])
    with about(entrants):
        plan = Plan(
            sides=Sides.CHANGING_PARTNERS if changing else sides or sheets.sides,
            system=System.ALL_PLAY_ALL if changing else System(form),
            tables=tables,
            cameras=tuple(camera or ()),
            games=games,
            rounds=rounds or (MOST_ROUNDS if form is DrawFormat.SWISS else None),
            leagues=leagues,
            spare="byes" if byes else "two-against-one",
        )
        event = sheets.draw(plan)

    def names(players: Iterable[int]) -> list[str]:
        return [event.entrants[player].name for player in players]

    drawn: list[_RoundReport] = [
        {
            "round": number,
            "games": [{"table": game.table, "left": names(game.left), "right": names(game.right)} for game in round_],
            "byes": names(resting),
        }
        for number, (round_, resting) in list(enumerate(zip(event.rounds, sitting_out(event), strict=True), 1))[
            event.current :
        ]
    ]
    if as_json:
        print(json.dumps({"rounds": drawn}, ensure_ascii=False))
    elif as_csv:
        print_csv(["round", "table", "left", "right", "score"], [row for each in drawn for row in _rows(each)])
    else:
        print("\n\n".join(map(_text, drawn)) or "There is nothing left to draw.")


def _rows(drawn: _RoundReport) -> list[list[object]]:
    return [[drawn["round"], g["table"], " & ".join(g["left"]), " & ".join(g["right"]), ""] for g in drawn["games"]]


def _text(drawn: _RoundReport) -> str:
    games = [f"  Table {table}: {left} v {right}" for _, table, left, right, _ in _rows(drawn)]
    byes = [f"  Sitting out: {', '.join(drawn['byes'])}"] if drawn["byes"] else []
    return "\n".join([f"Round {drawn['round']}", *games, *byes])
