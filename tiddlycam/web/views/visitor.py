"""What somebody with no key may see: the score of the game in play, in the scoreboard's own shape."""

from __future__ import annotations

from dataclasses import replace

from tiddlycam.model.settings import Settings
from tiddlycam.session.status import Phase, Status
from tiddlycam.web.views.game import totals_view
from tiddlycam.web.views.scoreboard import ScoreboardView, scoreboard_view


def visitors_view(status: Status) -> ScoreboardView:
    """It is drawn from a status that holds nothing else, so whatever the scoreboard gains is left out too."""
    record = status.record
    games = record.games[-1:] if status.phase in (Phase.PLAYING, Phase.OVER, Phase.LOOKING) else ()
    bare = Settings(rules=record.settings.rules, hide_score=record.settings.hide_score)
    shown = replace(
        record,
        games=tuple(replace(game, questions=(), notes=()) for game in games),
        settings=bare,
        notes=(),
        rulings=(),
        entries=(),
    )
    board = scoreboard_view(Status(status.match, shown, status.phase, has_camera=False, blind=True), ())
    if game := board["game"]:
        game["provisional"] = games[0].provisional
    return {
        **board,
        "score_only": True,
        "count": None,
        "undo": None,
        "redo": None,
        "cards": [],
        "totals": totals_view(replace(shown, games=())),
    }
