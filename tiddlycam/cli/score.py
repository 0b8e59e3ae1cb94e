"""`tiddlycam score`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from tiddlycam.cli.options import JsonFlag, Players, RulesOption, TimeLimit, chosen


def score(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="An overhead recording, or its parts.")],
    rules: RulesOption = None,
    players: Players = None,
    time_limit: TimeLimit = None,
    speed: Annotated[
        float | None,
        typer.Option(help="How many times faster than life it plays, if its tags do not say: 0.25 for slow motion."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Referee a recording, and save the match. If this was stopped before, it carries on."""
    from rich.console import Console
    from rich.progress import Progress

    from tiddlycam.announce.count_words import sureness_text
    from tiddlycam.cli.commentator import Commentator
    from tiddlycam.cli.score_card import print_result
    from tiddlycam.model.settings import Settings
    from tiddlycam.record.formats.report import match_report
    from tiddlycam.record.library.matches import Library
    from tiddlycam.record.match.fold import read_match
    from tiddlycam.session.score_recording import score_recording

    settings, library, console = chosen(Settings(), rules, players, time_limit), Library(), Console(stderr=True)
    # On a terminal the commentary scrolls above the bar; sent to a file, it must stay on standard output.
    shared = console.is_terminal and Console().is_terminal
    with Progress(console=console, transient=True, redirect_stdout=shared, disable=not console.is_terminal) as bar:
        task = bar.add_task("Scoring", total=1.0)
        match = score_recording(
            videos,
            library,
            settings,
            progress=lambda share: bar.update(task, completed=share),
            follow=None if as_json else Commentator().follow,
            speed=speed,
        )
    with library.open(match) as log:
        record = read_match(log)
    if as_json:
        print(json.dumps(match_report(record), ensure_ascii=False))
    else:
        for game in record.games:
            print_result(game.game, sureness=sureness_text(game))
    said = "Saved" if record.games else "No game was played in this recording. Saved"
    typer.echo(f"{said} as match {match}; see it with `tiddlycam review`.", err=True)
