"""The score board under an exported video."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from tiddlycam.annotate.lettering import BLACK, GREY, INKS, WHITE, fitted, font, write_name
from tiddlycam.annotate.safe_text import one_line
from tiddlycam.announce.words import consequences, describe, turn_text
from tiddlycam.model.clock import clock_text
from tiddlycam.model.frame import Image
from tiddlycam.record.match.fold import GameRecord, Step
from tiddlycam.rules import Colour, Rules

HEIGHT = 128  # pixels
_CLOCK_WIDTH_PX = 168
_MARGIN_PX = 16


class PanelContents(NamedTuple):
    """All that the panel shows, so that it is drawn again only when this changes."""

    call: str = "Before the first game."
    turn_text: str = ""
    turn: Colour | None = None
    colours: tuple[Colour, ...] = tuple(Colour)
    names: tuple[str, ...] = tuple(map(str.title, Colour))
    counts: tuple[int, ...] = (0, 0, 0, 0)
    counted: str = ""
    clock: str = ""
    game: str = ""


def board(record: GameRecord, step: Step, t: float) -> PanelContents:
    game, settings = step.after, record.settings
    in_tiddlies = game.rules is Rules.TOURNAMENT and not game.finished
    colours = game.variant.colours
    named = {colour: name for colour, name in settings.lineup.items() if name in settings.names.values()}
    return PanelContents(
        call=" ".join(dict.fromkeys([describe(step), *consequences(step.shot or step.move, step.before, game)])),
        turn_text=turn_text(game, step.shot),
        turn=game.turn,
        colours=colours,
        names=tuple(one_line(named.get(colour, colour.title())) for colour in colours),
        counts=tuple(game.tiddlies[colour] if in_tiddlies else game.position.in_pot(colour) for colour in colours),
        counted="tiddlies" if in_tiddlies else "potted",
        clock=_clock(record, step, t),
        game=f"Game {record.ordinal}",
    )


def _clock(record: GameRecord, step: Step, t: float) -> str:
    game, left = step.after, record.clock.left(t)
    if game.result:
        return str(game.result) if game.result.points else "Over"
    if game.finished:
        return "Pot-out"
    if game.round is not None:
        return f"Round {game.round}"
    return clock_text(record.clock.elapsed(t) if left is None else left)


def panel(shown: PanelContents, width: int) -> Image:
    picture = Pillow.new("RGB", (width, HEIGHT), BLACK)
    draw = ImageDraw.Draw(picture)
    middle = _CLOCK_WIDTH_PX / 2
    draw.text((middle, 32), shown.game, GREY, font(18), anchor="mm")
    draw.text((middle, 86), shown.clock, WHITE, font(34 if ":" in shown.clock else 28, bold=True), anchor="mm")
    room = width - _CLOCK_WIDTH_PX - _MARGIN_PX
    size = next((n for n in (24, 20) if font(n, bold=True).getlength(f"{shown.call}  {shown.turn_text}") < room), 16)
    call = fitted(shown.call, font(size, bold=True), room - font(size).getlength(f"  {shown.turn_text}"))
    draw.text((_CLOCK_WIDTH_PX, 32), call, WHITE, font(size, bold=True), anchor="lm")
    after = _CLOCK_WIDTH_PX + font(size, bold=True).getlength(f"{call}  ")
    draw.text((after, 32), shown.turn_text, INKS[shown.turn] if shown.turn else WHITE, font(size), anchor="lm")
    each = (room + 8) // len(shown.colours)
    for index, colour in enumerate(shown.colours):
        left, right = _CLOCK_WIDTH_PX + index * each, _CLOCK_WIDTH_PX + (index + 1) * each - 8
        playing = colour is shown.turn
        ink, ground = (BLACK, INKS[colour]) if playing else (WHITE, None)
        draw.rounded_rectangle((left, 60, right, 114), 8, ground, INKS[colour], 2)
        write_name(draw, shown.names[index], (left + 12, 86), ink, 20, each - 76)
        draw.text((left + 12, 101), f"{colour} {shown.counted}", BLACK if playing else GREY, font(13), anchor="lm")
        draw.text((right - 12, 87), str(shown.counts[index]), ink, font(32, bold=True), anchor="rm")
    return np.asarray(picture)
