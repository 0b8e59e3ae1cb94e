"""tiddlycam replay"""

import json
from pathlib import Path
from typing import Annotated

import typer

from tiddlycam.cli.options import JsonFlag, RulesOption
from tiddlycam.rules import Rules, Start, Transcript


def replay(
    transcript: Annotated[Path, typer.Argument(help="A .winks file, of one game or several.")],
    rules: RulesOption = None,
    as_json: JsonFlag = False,
    save: Annotated[bool, typer.Option("--save", help="Also keep the games as a match, to see in review.")] = False,
) -> None:
    """Run a transcript through the rules."""
    from tiddlycam.record.formats import transcript_file
    from tiddlycam.record.formats.report import transcript_report

    games = transcript_file.load(transcript, rules or Rules.TOURNAMENT)
    if save:
        from tiddlycam.record.formats import transcript_match
        from tiddlycam.record.library.matches import Library

        typer.echo(
            f"Saved as match {transcript_match.add(Library(), games)}; see it with `tiddlycam review`.", err=True
        )
    if as_json:
        print(json.dumps(transcript_report(games), ensure_ascii=False))
        return
    for number, game in enumerate(games, 1):
        if len(games) > 1:
            print(f"Game {number}")
        _tell(game)


def _tell(transcript: Transcript) -> None:
    from tiddlycam.announce.words import move_commentary
    from tiddlycam.cli.score_card import print_result

    game = transcript.opening
    print(move_commentary(Start(game.starter), game, game))
    for move, after in transcript.steps():
        print(move_commentary(move, game, after))
        game = after
    print_result(game)
