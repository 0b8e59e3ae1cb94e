"""Draws lots for a set, a room and a pile. Points of the table are complex numbers, with y down the picture."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from simulator.patches import paints
from simulator.patches.paints import Plane, paint

NOT_A_WINK = 4  # the colour of any other disc; 0 to 3 are blue, green, red and yellow
_DECALS = 200
_HIGHEST_MM = 9.0  # a pile any higher falls over
_RING = np.exp(1j * np.linspace(0, math.tau, 20, endpoint=False))
_GRADIENTS = np.append(0, np.outer((0.04, 0.07, 0.1, 0.13, 0.17, 0.22, 0.28, 0.36), _RING))


@dataclass(frozen=True)
class Finish:
    """How a set was made, and what it has been through."""

    thickness: float
    bevel: float  # the radius of the rim's rounding
    dome: float  # the face's slope at the rim; negative where it is dished
    lip: float  # the slope of a moulded ring near the rim
    gloss: float
    roughness: float  # widens a highlight, in square radians
    clarity: float  # 0 is opaque
    wear: float
    decal: int | None
    ink: Plane


@dataclass(frozen=True)
class Piece:
    """A wink, or some other disc."""

    centre: complex
    radius: float
    colour: int
    paint: Plane
    finish: Finish
    seed: int
    height: float = 0.0  # of its centre
    gradient: complex = 0j  # which way it rises, and how steeply


@dataclass(frozen=True)
class Cup:
    centre: complex
    top: float  # radii
    base: float
    height: float
    wall: float
    flare: float  # how much the wall curves outwards
    paint: Plane
    gloss: float
    glass: bool


@dataclass(frozen=True)
class Beam:
    run: complex  # towards the lamp, for each millimetre upwards
    spread: float  # radians
    share: float  # of the light on the bare table


@dataclass(frozen=True)
class Room:
    slant: complex  # how far a point seems to move for each millimetre upwards
    beams: tuple[Beam, ...]
    cloth: Plane
    wooden: bool
    dusk: float  # how much of the room's light a neighbour can keep off
    bounce: float  # how much of that comes back in the neighbour's colour


@dataclass(frozen=True)
class Toy:
    """A set of winks."""

    paints: tuple[Plane, ...]
    radii: tuple[float, ...]  # small first
    mismatch: float  # the standard deviation of a radius
    finish: Finish

    def piece(self, rng: Random, colour: int, centre: complex = 0j) -> Piece:
        radius = self.radii[-1 if rng.random() < 0.38 else 0] + rng.gauss(0, self.mismatch)
        if colour == NOT_A_WINK:
            own = paint(rng, rng.choice(paints.OTHER_SWATCHES))
        else:
            own = self.paints[colour] * np.exp([rng.gauss(0, 0.01 + self.mismatch / 2) for _ in range(3)])
        own = np.minimum(own * rng.uniform(0.93, 1.07), 1).astype(np.float32)
        return Piece(centre, radius, colour, own, self.finish, rng.getrandbits(32))


def random_toy(rng: Random, small_mm: float = 8.0) -> Toy:
    plain, thickness = rng.random() < 0.5, rng.uniform(1.25, 1.75) if rng.random() < 0.7 else rng.uniform(0.9, 2.4)
    finish = Finish(
        thickness=thickness,
        bevel=thickness / 2 * (1 if rng.random() < 0.55 else rng.uniform(0.2, 1)),
        dome=rng.uniform(0, 0.06) if plain else rng.gauss(0.03, 0.07),
        lip=0 if plain or rng.random() < 0.8 else rng.gauss(0, 0.3),
        gloss=rng.uniform(0.4, 1.5),
        roughness=0.012 if plain else rng.choice((0.004, 0.012, 0.05, 0.2)),
        clarity=rng.choices((0, rng.uniform(0.05, 0.35), rng.uniform(0.35, 0.9)), (15, 3, 2))[0],
        wear=0 if plain else rng.uniform(0, 1) ** 2,
        decal=None if plain or rng.random() < 0.5 else rng.randrange(_DECALS) * rng.choice((1, 4)),
        ink=paint(rng, rng.choice((*paints.OTHER_SWATCHES[:1] * 3, paints.OTHER_SWATCHES[2], paints.ANY_PAINT))),
    )
    ratio = rng.choices((rng.uniform(1.33, 1.41), rng.uniform(1.2, 1.55), 1), (6, 2, 2))[0]
    return Toy(
        tuple(paint(rng, rng.choice(swatches)) for swatches in paints.WINK_SWATCHES),
        (small_mm, small_mm * ratio) if ratio > 1 else (small_mm,),
        rng.choices((0.03, 0.08, 0.16), (6, 3, 1))[0],
        finish,
    )


def random_room(rng: Random) -> Room:
    slant = cmath.rect(rng.uniform(0, 0.55) if rng.random() < 0.7 else rng.uniform(0.4, 1.25), rng.uniform(0, math.tau))
    count, direct, beams = rng.choice((1, 1, 2)), rng.uniform(0.25, 0.85), []
    for _ in range(count):
        glaring = slant + _scatter(rng, 0.25)
        run = rng.choices((glaring, _scatter(rng, 0.45), _away(rng, rng.uniform(1.1, 2.6))), (3, 5, 2))[0]
        beams.append(
            Beam(run, rng.uniform(0.1, 0.35) if rng.random() < 0.7 else rng.uniform(0.02, 0.1), direct / count)
        )
    swatch = rng.choices((paints.PALE_CLOTH, paints.WOOD, paints.BAIZE, paints.ANY_CLOTH), (58, 19, 13, 10))[0]
    wooden = swatch is paints.WOOD and rng.random() < 0.8
    return Room(slant, tuple(beams), paint(rng, swatch), wooden, rng.uniform(0.45, 1.1), rng.uniform(0, 0.8))


def as_at_a_club(rng: Random, toy: Toy, room: Room) -> tuple[Toy, Room]:
    """Plain winks of the standard sizes with rounded rims, on pale felt."""
    thickness, small, clarity = rng.uniform(1.2, 1.9), toy.radii[0], min(toy.finish.clarity, 0.3)
    finish = replace(toy.finish, thickness=thickness, bevel=thickness / 2, dome=rng.uniform(0, 0.06), clarity=clarity)
    finish = replace(finish, lip=0, roughness=rng.uniform(0.004, 0.03), wear=toy.finish.wear / 3, decal=None)
    toy = replace(toy, radii=(small, small * rng.uniform(1.25, 1.48)), mismatch=min(toy.mismatch, 0.08), finish=finish)
    return toy, replace(room, cloth=paint(rng, paints.PALE_CLOTH), wooden=False)


def random_cup(rng: Random, toy: Toy) -> Cup:
    standard = rng.random() < 0.55
    top = rng.uniform(23, 25) if standard else rng.uniform(20, 38)
    base = max(top * (0.79 if standard else rng.uniform(0.55, 0.92)), toy.radii[-1] + 4)
    colour = rng.choices(
        (toy.paints[2], rng.choice(toy.paints), paint(rng, rng.choice(paints.OTHER_SWATCHES))), (4, 4, 2)
    )
    glass = rng.random() < 0.18
    own = colour[0] * np.float32(rng.uniform(0.75, 1.05))
    own = own ** np.float32(rng.choice((0.02, 0.02, 0.25))) if glass else own
    height = rng.uniform(36, 40) if standard else rng.uniform(18, 45)
    return Cup(0j, top, base, height, rng.uniform(1.2, 3), rng.uniform(0, 1), own, rng.uniform(0.4, 1.6), glass)


def random_pile(rng: Random, toy: Toy, reach: float, cup: Cup | None, strangers: float = 0.0) -> list[Piece]:
    """Lowest first, with centres within `reach` of the origin. Near misses and one colour on itself are made common.

    `strangers` is the share of the pieces that are no winks.
    """
    pieces: list[Piece] = []
    count = rng.choices((0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12), (3, 3, 6, 10, 14, 16, 16, 12, 10, 7, 3))[0]
    alike = rng.choice((0.1, 0.2, 0.45))
    for _ in range(3 * count):
        beside = rng.choice(pieces) if pieces and rng.random() < 0.88 else None
        colour = beside.colour if beside and rng.random() < alike else rng.randrange(4)
        piece = toy.piece(rng, NOT_A_WINK if rng.random() < strangers else colour, _scatter(rng, reach / 2.2))
        if rng.random() < 0.012:
            piece = _squidger(rng, toy, piece)
        elif rng.random() < strangers / 4:
            piece = rng.choice((_ball, _coin))(rng, piece)
        if beside:
            touching = beside.radius + piece.radius
            deep, near, clear = (
                touching * rng.random() ** 0.6,
                touching + rng.gauss(-0.2, 1),
                touching + rng.uniform(1, 8),
            )
            piece = replace(piece, centre=beside.centre + _away(rng, rng.choices((deep, near, clear), (60, 28, 12))[0]))
        piece = rested(piece, pieces)
        if cup and (clear := abs(piece.centre - cup.centre) - cup.base) < piece.radius:
            if clear < 0.4 * piece.radius or piece.gradient:
                continue
            rise = math.sqrt(piece.radius**2 - clear**2)  # it leans on the pot
            towards = (cup.centre - piece.centre) / abs(cup.centre - piece.centre)
            piece = replace(piece, height=rise + 0.5, gradient=towards * rise / clear)
        if max(abs(piece.centre.real), abs(piece.centre.imag)) < reach and piece.height < _HIGHEST_MM:
            pieces.append(piece)
        if len(pieces) >= count:
            break
    return pieces


def dropped_in(rng: Random, piece: Piece, cup: Cup, held: list[Piece]) -> Piece:
    """Winks slide about the pot until they find a hollow."""
    play = max(cup.base - cup.wall - piece.radius, 0)
    places = (cup.centre + _away(rng, play * rng.random() ** 0.3) for _ in range(rng.randint(1, 3)))
    return min((rested(replace(piece, centre=at), held, cup.wall) for at in places), key=lambda tried: tried.height)


def rested(piece: Piece, others: list[Piece], floor: float = 0.0) -> Piece:
    """On the lowest plane that clears the floor and everything beneath it."""
    props, heights = [_RING * piece.radius], [np.full(len(_RING), floor)]
    for other in others:
        offset = other.centre - piece.centre
        if abs(offset) < piece.radius + other.radius:
            nearest = offset * min(1, piece.radius / max(abs(offset), 1e-6))
            points = np.concatenate([props[0], offset + _RING * other.radius, [nearest]])
            points = points[(abs(points) < piece.radius + 1e-6) & (abs(points - offset) < other.radius + 1e-6)]
            props.append(points)
            heights.append(
                other.height + other.finish.thickness / 2 + ((points - offset) * np.conj(other.gradient)).real
            )
    if len(props) == 1:
        return replace(piece, height=floor + piece.finish.thickness / 2, gradient=0j)
    needed = (np.concatenate(heights) - (np.conj(_GRADIENTS)[:, None] * np.concatenate(props)).real).max(1)
    best = needed.argmin()
    return replace(piece, height=float(needed[best]) + piece.finish.thickness / 2, gradient=complex(_GRADIENTS[best]))


def _squidger(rng: Random, toy: Toy, piece: Piece) -> Piece:
    radius = max(toy.radii[-1] * 1.14, 12.0) * rng.choice((1, rng.uniform(1, 1.3), rng.uniform(1.2, 2.1)))
    return replace(piece, radius=radius, colour=NOT_A_WINK, finish=replace(piece.finish, thickness=2.4))


def _ball(rng: Random, piece: Piece) -> Piece:
    """A sweet, a marble or a bead."""
    radius = piece.radius * rng.uniform(0.6, 1.1)
    bevel = radius * rng.uniform(0.7, 0.98)
    finish = replace(piece.finish, thickness=2 * bevel, bevel=bevel, decal=None, lip=0)
    return replace(piece, radius=radius, colour=NOT_A_WINK, paint=paint(rng, paints.ANY_PAINT), finish=finish)


def _coin(rng: Random, piece: Piece) -> Piece:
    """Its relief is drawn as a lip, wear and print in its own metal."""
    metal = paint(rng, rng.choice(paints.METALS))
    relief = metal * np.float32(rng.uniform(0.4, 1.4))
    finish = replace(piece.finish, bevel=0.2, lip=0.3, clarity=0, wear=1, decal=rng.randrange(_DECALS), ink=relief)
    return replace(piece, radius=piece.radius * rng.uniform(0.9, 1.3), colour=NOT_A_WINK, paint=metal, finish=finish)


def _scatter(rng: Random, sigma: float) -> complex:
    return complex(rng.gauss(0, sigma), rng.gauss(0, sigma))


def _away(rng: Random, distance: float) -> complex:
    return cmath.rect(distance, rng.uniform(0, math.tau))
