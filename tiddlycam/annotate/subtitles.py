"""The commentary as SubRip or WebVTT, timed for the recording or for the exported video."""

from __future__ import annotations

import html
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tiddlycam.annotate.cut_list import Span, moves
from tiddlycam.annotate.safe_text import one_line
from tiddlycam.announce.words import commentary
from tiddlycam.record.library.score_cards import game_card
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Step

_LONGEST_CUE_SECONDS = 6.0  # seconds on the screen
_SHORTEST_CUE_SECONDS = 0.6  # a line with less time than this is shown with the next
# SubRip has no escapes, and players take <b>, {\an8} and --> for markup, so look-alikes stand in.
_SRT_SAFE = str.maketrans("<>{}\\", "‹›()⧵")


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def srt(record: MatchRecord, spans: Sequence[Span]) -> str:
    return "".join(
        f"{number}\n{_times(cue, ',')}\n" + "\n".join(cue.lines).translate(_SRT_SAFE) + "\n\n"
        for number, cue in enumerate(_cues(record, spans), 1)
    )


def vtt(record: MatchRecord, spans: Sequence[Span]) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{_times(cue, '.')}\n" + html.escape("\n".join(cue.lines), quote=False) + "\n\n"
        for cue in _cues(record, spans)
    )


def _cues(record: MatchRecord, spans: Sequence[Span]) -> Iterator[_Cue]:
    every = moves(record)
    for span in spans:
        shown = [(game, step) for game, step in every if span.start <= step.at < span.end]
        lines: list[str] = []
        for (game, step), following in zip(shown, [*(step.at for _, step in shown), math.inf][1:], strict=True):
            lines.append(_line(game, step))
            if following - step.at >= _SHORTEST_CUE_SECONDS:
                yield _Cue(
                    step.at + span.shift, min(step.at + _LONGEST_CUE_SECONDS, following, span.end) + span.shift, lines
                )
                lines = []


def introduction(game: GameRecord, versus: str = "v") -> str:
    """Who is playing, if they have said."""
    sides = f" {versus} ".join(map(" & ".join, game_card(game).sides))
    return one_line(f"Game {game.ordinal}: {sides}.") if game.settings.names else ""


def _line(game: GameRecord, step: Step) -> str:
    return f"{introduction(game) if step is game.steps[0] else ''} {commentary(game, step)}".lstrip()


def _times(cue: _Cue, point: str) -> str:
    def stamp(t: float) -> str:
        seconds, milliseconds = divmod(round(t * 1000), 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{milliseconds:03}"

    return f"{stamp(cue.start)} --> {stamp(cue.end)}"
