"""Plans of a pot as the cup network is shown them, and of things that are no pot."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from simulator.patches import paints, scenes, textures
from simulator.patches.examples import RAYS, in_shadow, photographed, squashing
from simulator.patches.imaging import random_imager
from simulator.patches.paints import paint
from simulator.patches.render import Raster
from simulator.patches.scenes import Cup, Piece, Toy
from tiddlycam.model.frame import Image
from tiddlycam.vision.layout.pot import RIM_PX, SIDE_PX

_RIM = np.exp(1j * np.linspace(0, math.tau, 36, endpoint=False))


@dataclass(frozen=True, eq=False)
class CupExample:
    picture: Image
    slant: float  # as the lens has it
    rim: complex  # in pixels from the middle
    radius: float  # in pixels; 0 where there is no pot
    height: float  # in radii
    foot: float
    hidden: float  # the share of the rim


def cup_example(seed: int) -> CupExample:
    rng = Random(f"cup {seed}")
    toy, room = scenes.random_toy(rng, rng.uniform(7, 9.5)), scenes.random_room(rng)
    if rng.random() < 0.4:
        toy, room = scenes.as_at_a_club(rng, toy, room)
    slant = abs(room.slant) * rng.choice((1, 1, 0.2))
    turn = abs(room.slant) / room.slant
    beams = tuple(replace(beam, run=beam.run * turn) for beam in room.beams)
    room = replace(room, slant=complex(slant, rng.gauss(0, 0.02)), beams=beams)
    cup, present = scenes.random_cup(rng, toy), rng.random() < 0.82
    if rng.random() < 0.85:  # or the network would learn the standard shape by heart
        cup = replace(cup, top=(top := rng.uniform(22, 36)), base=top * rng.triangular(0.55, 0.98, 0.8))
        cup = replace(cup, height=top * rng.triangular(0.5, 2.1, 0.9), wall=rng.uniform(1, 3))
    if rng.random() < 0.12 and not cup.glass:
        cup = replace(cup, paint=np.minimum(room.cloth * np.float32(rng.uniform(0.8, 1.25)), 1))
    lowest, highest = rng.choices(((0.95, 1.05), (0.62, 1.55), (0.4, 2.8)), (45, 43, 12) if present else (0, 1, 1))[0]
    radius = RIM_PX * math.exp(rng.uniform(math.log(lowest), math.log(highest)))
    scale = radius / cup.top
    rim = RIM_PX * slant / 2 + complex(rng.gauss(0, 1), rng.gauss(0, 1)) * rng.choice((1.5, 10))
    cup = replace(cup, centre=rim / scale - room.slant * cup.height)
    to_px = squashing(rng.gauss(0, 0.012), rng.uniform(0, math.pi)) * scale
    raster = Raster(room, textures.cloth(rng, SIDE_PX * RAYS, room.cloth, room.wooden), to_px * RAYS)
    if rng.random() < 0.12:
        raster.lay(*textures.litter(rng, SIDE_PX * RAYS))
    if present:
        raster.draw_cup(cup)
        # Real plastic lets light through, and passes it from wall to floor.
        raster.albedo[:, raster.z == np.float32(cup.wall)] *= rng.choice((1, rng.uniform(0.8, 2.4)))
        raster.albedo[:, raster.z > cup.wall] *= rng.choice((1, rng.uniform(0.6, 1.3)))
    for piece in _winks(rng, toy, cup if present else None, SIDE_PX / 2 / scale):
        raster.draw(piece)
    light, cover = in_shadow(rng, raster), _hand(rng) if rng.random() < 0.15 else np.zeros((SIDE_PX * RAYS,) * 2, bool)
    rounded = 1 - rng.uniform(0, 0.8) * (1 - cv2.blur(cover.astype(np.float32), (17, 17)))
    light[cover] = paint(rng, rng.choice((paints.SKIN, paints.SKIN, paints.ANY_PAINT))) * rounded[cover][:, None]
    imager = random_imager(rng, room.cloth)
    detail = min(imager.px_per_mm * rng.choice((1, 1, 1, 0.6)) / scale / RAYS, 1)
    to_sensor = squashing(math.log(1 + slant**2) / 4 * rng.random(), 0) * detail
    rim = complex(*to_px @ (rim.real, rim.imag)) / scale
    around = ((rim + radius * _RIM + SIDE_PX / 2 * (1 + 1j)) * RAYS).view(float).reshape(-1, 2).astype(int)
    return CupExample(
        photographed(rng, imager, light, to_sensor)[0],
        abs(slant * rng.lognormvariate(0, 0.04) + rng.gauss(0, 0.02)),
        rim,
        radius * present,
        cup.height / cup.top,
        cup.base / cup.top,
        float(cover[*around.clip(0, len(cover) - 1).T[::-1]].mean()),
    )


def _winks(rng: Random, toy: Toy, cup: Cup | None, reach: float) -> list[Piece]:
    """In the pot, round it and leaning on it, and squidgers as wide as it is."""
    held: list[Piece] = []
    for _ in range(rng.choice((0, 0, 0, 1, 2, 5))) if cup else ():
        assert cup
        held.append(scenes.dropped_in(rng, toy.piece(rng, rng.randrange(4)), cup, held))
    about = scenes.random_pile(rng, toy, min(reach, 60), cup, 0.15) if rng.random() < (0.5 if cup else 0.8) else []
    if rng.random() < (0.15 if cup else 0.5):
        squidger = toy.piece(rng, rng.randrange(5), cmath.rect(reach * rng.random(), rng.uniform(0, math.tau)))
        squidger = replace(squidger, radius=rng.uniform(12, 27), height=1.2)
        if not cup or abs(squidger.centre - cup.centre) > cup.base + squidger.radius:
            about.insert(0, squidger)
    return held + about


def _hand(rng: Random) -> Image:
    """Fingers from one side, or the whole of a palm."""
    side = SIDE_PX * RAYS
    cover, way = np.zeros((side, side), np.uint8), cmath.rect(1, rng.uniform(0, math.tau))
    width = rng.choice((rng.uniform(0.09, 0.16), rng.uniform(0.3, 0.7))) * side
    for finger in range(rng.randint(1, 4)):
        tip = side / 2 * (1 + 1j) + way * (rng.gauss(0, 0.2) * side + 1j * width * (finger - 1) * rng.uniform(1, 1.4))
        ends = [(round(at.real), round(at.imag)) for at in (tip, tip + way * side)]
        cv2.line(cover, ends[0], ends[1], (1,), round(width))
    return cover.view(bool)
