"""A transcript's games as a saved match."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path

from tiddlycam.model.entries import Arranged, Configured, Kind, Played
from tiddlycam.model.errors import Refusal
from tiddlycam.model.settings import MOST_GAMES, Settings, set_out_of
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.roster import enrolled
from tiddlycam.record.match.log import Log
from tiddlycam.rules import Start, Transcript, write_move, write_transcripts

_MOVE_GAP_SECONDS = 0.001  # seconds between moves: a transcript has no times, and this keeps their order
_FIRST_YEAR = 1971
_LAST_YEAR = 2999


def add(library: Library, games: Sequence[Transcript]) -> str:
    """Gives the match's id. The same games are not added again, to count twice."""
    if len(games) > MOST_GAMES:
        raise Refusal(f"This transcript has {len(games)} games, and a match has at most {MOST_GAMES}; split it.")
    tag = hashlib.sha256(write_transcripts(games).encode()).hexdigest()[:6]
    day = next((game.date for game in games if game.date), None)
    if day and not _FIRST_YEAR <= day.year <= _LAST_YEAR:
        raise Refusal(f"A match's date must be in the years {_FIRST_YEAR} to {_LAST_YEAR}.")
    lines = [[write_move(move) for move in (Start(game.opening.starter), *game.moves)] for game in games]
    for match in library.tagged(tag):
        with library.open(match) as log:
            if [entry.body.line for entry in log.entries(Played)][: len(lines[0])] == lines[0]:
                return match
    settings = [enrolled(library.root, _settings(game)) for game in games]

    def fill(folder: Path) -> None:
        with Log.create(folder, datetime.combine(day, time()) if day else None) as log, log.together():
            log.append(Kind.CALL, 0.0, Configured(1, settings[0]))
            t = 0.0
            for number, (game, chosen, moves) in enumerate(zip(games, settings, lines, strict=True), 1):
                log.append(Kind.CALL, t, Arranged(number, {number: chosen}, chosen, "the transcript's heading"))
                for index, line in enumerate(moves):
                    t = round(t + _MOVE_GAP_SECONDS, 3)
                    log.append(
                        Kind.CALL, t, Played(number, t, line, set_out=None if index else set_out_of(game.opening))
                    )

    return library.adopt(fill, tag, imported=True)


def _settings(game: Transcript) -> Settings:
    variant = game.opening.variant
    settings = Settings(
        rules=game.opening.rules,
        time_limit=0,
        names=dict(game.names),
        winks=game.opening.position.per_colour,
        partners=False if all(len(team) == 1 for team in variant.teams) else variant.partners,
        to_pot=dict(variant.to_pot),
        two_shots=variant.two_shots,
        unplayed_tiddlies=variant.unplayed_tiddlies,
        unplayed_free_turns=variant.unplayed_free_turns,
    )
    players = len({settings.lineup[colour] for colour in variant.colours})
    return replace(
        settings,
        players=2 if players <= 2 else 3 if players == 3 else 4,
        handicaps={settings.lineup[colour]: float(each) for colour, each in game.handicaps.items()},
    )
