"""Options that several commands share."""

import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tiddlycam.model.errors import Refusal
from tiddlycam.rules import Rules

if TYPE_CHECKING:
    from tiddlycam.model.settings import Settings

TABLE_PORT = 8450
HUB_PORT = 8452

Host = Annotated[
    str,
    typer.Option(
        metavar="ADDRESS", help="Where to listen: 0.0.0.0 for every network, 127.0.0.1 for this computer alone."
    ),
]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port to listen on.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
RulesOption = Annotated[Rules | None, typer.Option("--rules", case_sensitive=False, help="The default is tournament.")]
Players = Annotated[
    int | None, typer.Option(min=2, max=4, metavar="N", help="2, 3 or 4, which sets the time limit. The default is 2.")
]
TimeLimit = Annotated[str | None, typer.Option(metavar="M:SS", help="Instead of the usual limit; 0:00 for none.")]


def chosen(base: "Settings", rules: Rules | None, players: int | None, time_limit: str | None) -> "Settings":
    """`base`, with whichever options were given."""
    from dataclasses import replace

    given: dict[str, Any] = {"rules": rules, "players": players, "time_limit": time_limit and _seconds(time_limit)}
    return replace(base, **{name: value for name, value in given.items() if value not in (None, "")})


def _seconds(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,4})(?::([0-5][0-9]))?", text.strip())
    if not found:
        raise Refusal(f"The time limit {text!r} is not minutes and seconds, such as 22:30.")
    return int(found[1]) * 60 + int(found[2] or 0)
