"""The rules of tiddlywinks, as immutable values. The names here are TiddlyCam's public library."""

from tiddlycam.rules.errors import IllegalMove, MalformedLine
from tiddlycam.rules.game import Game, Rules, SquopUp, time_limit
from tiddlycam.rules.match import Match
from tiddlycam.rules.moves import (
    Bell,
    Change,
    End,
    Fate,
    Move,
    Pass,
    SetResult,
    SetRound,
    SetTurn,
    SetWinks,
    Shot,
    Start,
)
from tiddlycam.rules.notation import read_move, write_move
from tiddlycam.rules.position import Position
from tiddlycam.rules.scoring import Ending, Result, score_text
from tiddlycam.rules.squidge_off import squidge_off
from tiddlycam.rules.transcript import Transcript, read_transcripts, write_transcripts
from tiddlycam.rules.variant import Variant
from tiddlycam.rules.winks import Colour, Side, Wink

__all__ = [
    "Bell",
    "Change",
    "Colour",
    "End",
    "Ending",
    "Fate",
    "Game",
    "IllegalMove",
    "MalformedLine",
    "Match",
    "Move",
    "Pass",
    "Position",
    "Result",
    "Rules",
    "SetResult",
    "SetRound",
    "SetTurn",
    "SetWinks",
    "Shot",
    "Side",
    "SquopUp",
    "Start",
    "Transcript",
    "Variant",
    "Wink",
    "read_move",
    "read_transcripts",
    "score_text",
    "squidge_off",
    "time_limit",
    "write_move",
    "write_transcripts",
]
