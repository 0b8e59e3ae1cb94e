"""Pictures with their truth, straightened by the reader's own code."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from simulator.patches import scenes, textures
from simulator.patches.imaging import Imager, random_imager
from simulator.patches.paints import GAMMA, OTHER_SWATCHES, WINK_SWATCHES, Plane, paint
from simulator.patches.render import NOTHING, Matrix, Raster, tilt_matrix
from simulator.patches.scenes import Cup, Piece, Room, Toy
from tiddlycam.model.frame import Image
from tiddlycam.vision.piles import network, washout
from tiddlycam.vision.piles.network import CELL_PX, POT_PX, PX_PER_MM
from tiddlycam.vision.resample import enlarged, resampled

POT_CELL_PX = 4
_USUAL_SHARE = 0.4  # of piles, that are plain winks on pale felt
RAYS = 2  # rays to a pixel, each way
_WAYS = np.exp(1j * np.linspace(0, math.tau, 48, endpoint=False))
# Columns of PileExample.pieces. X and Y are where the centre appears, in millimetres from the patch's middle.
X, Y, RADIUS, SWELL, OVAL_X, OVAL_Y, HEIGHT, COLOUR, VISIBLE = range(9)
SHADE = slice(9, 12)  # logarithms


@dataclass(frozen=True, eq=False)
class PileExample:
    picture: Image
    fine: Image
    mat: Plane  # B, G, R
    slant: complex
    radii: tuple[float, ...]  # as the reader is told them; none for a photograph of unknown scale
    softness_mm: float
    shades: Plane  # (4, 3): logarithms, for the set's colours
    owner: NDArray[np.uint8]  # for each cell, the piece that shows there, or NOTHING
    rims: Plane  # (2, rows, columns) of cells: the outward normal of the rims in view
    pieces: Plane  # lowest first
    gaps: Plane  # (pieces, pieces), seen from straight above


@dataclass(frozen=True, eq=False)
class PotExample:
    pictures: list[Image]
    dropped: list[int]  # between each picture and the next: a colour, or -1
    newest: list[Plane]  # where the wink that dropped in shows, in squares of POT_CELL_PX
    mat: Plane
    context: Plane


def pile_example(seed: int, side: int = 72, **camera: Any) -> PileExample:
    """`camera` overrides fields of the `Imager`."""
    rng = Random(f"pile {seed}")
    usual = rng.random() < _USUAL_SHARE
    sized = usual or rng.random() < 0.72
    toy = scenes.random_toy(rng, 8.0 if sized else math.exp(rng.uniform(math.log(5), math.log(11.5))))
    room, reach = scenes.random_room(rng), side / PX_PER_MM / 2
    if usual:
        toy, room = scenes.as_at_a_club(rng, toy, room)
    cup = None
    if rng.random() < 0.1:
        cup = scenes.random_cup(rng, toy)
        cup = replace(cup, centre=cmath.rect(cup.base + rng.uniform(8, 28), rng.uniform(0, math.tau)))
    # A table's calibration is a little out, and a photograph has not been straightened at all.
    squash = rng.gauss(0, 0.004) if sized else rng.choice((0.02, math.log(1 + abs(room.slant) ** 2) / 4))
    to_patch = squashing(squash, cmath.phase(room.slant))
    ground, pale = textures.cloth(rng, side * RAYS, room.cloth, room.wooden), sized and rng.random() < 0.04
    # With its colour put back a stain is just like a blurred wink, and a network that is shown that loses real ones.
    if not pale and rng.random() < 0.04:
        textures.stain(rng, ground, PX_PER_MM * RAYS)
    raster = Raster(room, ground, to_patch * PX_PER_MM * RAYS)
    litter = textures.litter(rng, side * RAYS) if rng.random() < (0.04 if usual else 0.16 if sized else 0.35) else None
    if litter and rng.random() < 0.65:
        raster.lay(*litter)
        litter = None
    if cup:
        raster.draw_cup(cup)
    strangers = 0.4 * (rng.random() < (0.05 if usual else 0.15 if sized else 0.35))
    for piece in scenes.random_pile(rng, toy, reach - 6, cup, strangers):
        raster.draw(piece)
    if litter:
        raster.lay(*litter)
    imager = random_imager(rng, room.cloth)
    imager = replace(replace(imager, blur_px=min(imager.blur_px, 1.1)) if usual else imager, **camera)
    foreshortening = squashing(math.log(1 + abs(room.slant) ** 2) / 4 * sized * rng.random(), cmath.phase(room.slant))
    light, mat = in_shadow(rng, raster), _levels(imager, room.cloth[None])[0]
    vivid = rng.uniform(0.15, washout.PALE) if pale else 1
    if pale:
        light = _washed_out(light, room.cloth, vivid)
    to_sensor = foreshortening * imager.px_per_mm / PX_PER_MM / RAYS
    picture, fine = photographed(rng, imager, light, to_sensor, (1, network.FINE))
    if pale:  # the reader puts the colour back
        picture, fine = (np.rint(washout.restored(each, mat + 1, vivid)).astype(np.uint8) for each in (picture, fine))
    step = CELL_PX * RAYS
    soft = (cv2.GaussianBlur(plane, (0, 0), 1.2) for plane in raster.rims)
    cells = (side // CELL_PX,) * 2
    return PileExample(
        picture,
        fine,
        mat * np.exp(rng.gauss(-0.02, 0.04) + np.array([rng.gauss(0, 0.012) for _ in range(3)], np.float32)),
        room.slant if sized else 0j,
        tuple(radius + rng.gauss(0, 0.06) for radius in toy.radii) if sized else (),
        imager.blur_px / imager.px_per_mm,
        _shades(imager, room, toy.finish, np.array(toy.paints)),
        raster.owner[step // 2 :: step, step // 2 :: step].copy(),
        np.stack([cv2.resize(plane, cells, interpolation=cv2.INTER_AREA) for plane in soft]) * np.float32(2.5),
        _truth(raster, imager, to_patch),
        _gaps(raster.pieces),
    )


def pot_example(seed: int, count: int = 6) -> PotExample:
    """One pot as it fills, while the light, the focus and the registration wander."""
    rng = Random(f"pot {seed}")
    toy, room = scenes.random_toy(rng), scenes.random_room(rng)
    turn = 1j * abs(room.slant) / room.slant  # the reader turns the pot so that the camera is at the top
    room = replace(room, slant=room.slant * turn, beams=tuple(replace(b, run=b.run * turn) for b in room.beams))
    cup = scenes.random_cup(rng, toy)
    top, base, height = (size * rng.uniform(0.94, 1.06) for size in (cup.top, cup.base, cup.height))
    reach = network.pot_reach(top, height, abs(room.slant))
    cup = replace(cup, centre=-room.slant * height / 2 + complex(rng.gauss(0, 1.2), rng.gauss(0, 1.2)))
    ground, imager = textures.cloth(rng, POT_PX * RAYS, room.cloth, room.wooden), random_imager(rng, room.cloth)
    imager = replace(imager, px_per_mm=min(imager.px_per_mm, 1.4), video=rng.random() < 0.7)
    held: list[Piece] = []
    for _ in range(rng.choice((0, 0, 0, 1, 2, 4, 7, 11))):
        held.append(scenes.dropped_in(rng, toy.piece(rng, rng.randrange(4)), cup, held))
    pictures, dropped, newest, beside = [], [], [], _beside(rng, toy, cup)
    for _ in range(count):
        colour = -1 if rng.random() < 0.5 else held[-1].colour if held and rng.random() < 0.3 else rng.randrange(4)
        if colour >= 0:
            if held and rng.random() < 0.25:  # it knocks the top one aside
                held[-1] = scenes.dropped_in(rng, held[-1], cup, held[:-1])
            held.append(scenes.dropped_in(rng, toy.piece(rng, colour), cup, held))
        beside = _beside(rng, toy, cup) if rng.random() < 0.3 else beside
        slip = rng.choice((0.1, 0.1, 0.3, 0.8))
        shift = complex(rng.gauss(0, slip), rng.gauss(0, slip))
        dimmed = tuple(replace(b, share=b.share * rng.choice((1, 1, 1, 1, rng.random()))) for b in room.beams)
        raster = Raster(replace(room, beams=dimmed), ground, np.eye(2) * POT_PX * RAYS / (2 * reach))
        raster.draw_cup(replace(cup, centre=cup.centre + shift))
        for piece in (*held[-6:], *beside):
            raster.draw(replace(piece, centre=piece.centre + shift))
        drift = np.exp(rng.gauss(0, 0.1) + np.array([rng.gauss(0, 0.03) for _ in range(3)], np.float32))
        now = replace(
            imager, gain=imager.gain * drift, blur_px=imager.blur_px * rng.choice((1, 1, rng.uniform(1, 1.8)))
        )
        to_sensor = np.eye(2) * imager.px_per_mm * 2 * reach / (POT_PX * RAYS)
        pictures += photographed(rng, now, in_shadow(rng, raster), to_sensor)
        dropped.append(colour)
        shows = (raster.owner == len(held[-6:]) - 1) & (colour >= 0)
        newest.append(cv2.resize(shows.astype(np.float32), (POT_PX // POT_CELL_PX,) * 2, interpolation=cv2.INTER_AREA))
    mat, shades = _levels(imager, room.cloth[None])[0], _shades(imager, room, toy.finish, np.array(toy.paints))
    shades += np.array([[rng.gauss(0, 0.08) for _ in range(3)] for _ in range(4)], np.float32)
    context = network.pot_context(mat, shades, top, base, height, abs(room.slant))
    return PotExample(pictures, dropped[1:], newest[1:], mat, context)


def colour_example(rng: Random) -> tuple[Plane, Plane, NDArray[np.intp]]:
    """B, G, R of a few discs and of their mat under one lamp, and the discs' colours. Nothing needs to be drawn."""
    cloth = scenes.random_room(rng).cloth
    colours = np.array([*range(4), *range(4), *[scenes.NOT_A_WINK] * 4])
    albedos = np.array([paint(rng, rng.choice((*WINK_SWATCHES, OTHER_SWATCHES)[colour])) for colour in colours])
    lights = [
        (rng.lognormvariate(-0.05, 0.2), rng.expovariate(1 / rng.choice((0.01, 0.01, 0.02, 0.08)))) for _ in colours
    ]
    light, glare = np.array(lights).T[..., None]
    levels = _levels(random_imager(rng, cloth), np.vstack([albedos * light + glare, cloth]))
    return levels[:-1], levels[-1], colours


def _beside(rng: Random, toy: Toy, cup: Cup) -> list[Piece]:
    """Winks that missed."""
    pieces = [toy.piece(rng, rng.randrange(4)) for _ in range(rng.choice((0, 0, 1, 2)))]
    places = [cmath.rect(cup.base + piece.radius + rng.uniform(0, 12), rng.uniform(0, math.tau)) for piece in pieces]
    return [scenes.rested(replace(piece, centre=cup.centre + at), []) for piece, at in zip(pieces, places, strict=True)]


def in_shadow(rng: Random, raster: Raster) -> Plane:
    """The lit scene, perhaps with the edge of somebody's shadow across it."""
    light = raster.lit()
    if rng.random() < 0.18:
        way = cmath.rect(1 / rng.choice((1.5, 5, 15, 40)), rng.uniform(0, math.tau))
        edge = np.clip(raster.x * way.real + raster.y * way.imag + 0.5 + abs(way) * rng.gauss(0, 14), 0, 1)
        depth = rng.uniform(0.15, 0.7) * np.array((rng.uniform(0.85, 1.1), 1, rng.uniform(0.92, 1.1)), np.float32)
        light *= 1 - edge[..., None] * depth
    return light


def _washed_out(light: Plane, cloth: Plane, vivid: float) -> Plane:
    """With only this share of its colour, as against the cloth's."""
    shares = (np.maximum(light, 0) / cloth) ** np.float32(1 / GAMMA)
    grey = cv2.cvtColor(shares, cv2.COLOR_BGR2GRAY)[..., None]
    return np.asarray((grey + vivid * (shares - grey)) ** np.float32(GAMMA) * cloth, np.float32)


def photographed(
    rng: Random, imager: Imager, light: Plane, to_sensor: Matrix, zooms: tuple[int, ...] = (1,)
) -> list[Image]:
    """One exposure, straightened at each of these scales."""
    picture, warp = imager.photograph(rng, light, to_sensor)
    to_px = np.column_stack([to_sensor * RAYS, warp @ ((RAYS - 1) / 2, (RAYS - 1) / 2, 1)])
    side = light.shape[0] // RAYS
    straight = (resampled(picture, enlarged(to_px, zoom), (side * zoom,) * 2) for zoom in zooms)
    return [np.asarray(np.rint(each.clip(0, 255)), np.uint8) for each in straight]


def squashing(amount: float, angle: float) -> Matrix:
    """Shortens along `angle` by the factor exp(-amount), and keeps areas."""
    cos, sin = math.cos(2 * angle), math.sin(2 * angle)
    return np.asarray(math.cosh(amount) * np.eye(2) - math.sinh(amount) * np.array([(cos, sin), (sin, -cos)]))


def _levels(imager: Imager, albedos: Plane) -> Plane:
    return np.asarray(imager.developed(albedos[None].astype(np.float32))[0])


def _shades(imager: Imager, room: Room, finish: scenes.Finish, paints: Plane) -> Plane:
    """How each paint looks when it lies flat on the mat, out of the glare."""
    passed = paints / paints.max(1, keepdims=True) ** 0.7 * room.cloth
    levels = _levels(imager, np.vstack([paints + finish.clarity * (passed - paints) + 0.015, room.cloth]))
    return network.log_shade(levels[:-1], levels[-1])


def _outline(piece: Piece, slant: complex, to_patch: Matrix) -> NDArray[np.float64]:
    """How far the piece reaches in each direction."""
    finish, ways = piece.finish, np.column_stack([_WAYS.real, _WAYS.imag]) @ to_patch
    lean = slant - piece.gradient / math.hypot(1, abs(piece.gradient))
    facing, shortened = ways @ (lean.real, lean.imag), np.hypot(*(ways @ tilt_matrix(piece, slant)).T)
    sides = abs(facing) * (finish.thickness / 2 - finish.bevel) + finish.bevel * np.hypot(shortened, facing)
    return np.asarray((piece.radius - finish.bevel) * shortened + sides)


def _truth(raster: Raster, imager: Imager, to_patch: Matrix) -> Plane:
    rows, room = np.zeros((len(raster.pieces), SHADE.stop), np.float32), raster.room
    shown = np.bincount(raster.owner.ravel(), minlength=NOTHING + 1)
    for row, piece, area, seen in zip(rows, raster.pieces, raster.areas, shown, strict=False):
        middle, outline = piece.centre + room.slant * piece.height, _outline(piece, room.slant, to_patch)
        oval = 2 * (outline * _WAYS**2).mean()
        row[[X, Y]] = to_patch @ (middle.real, middle.imag)
        row[RADIUS : HEIGHT + 1] = piece.radius, outline.mean() - piece.radius, oval.real, oval.imag, piece.height
        row[[COLOUR, VISIBLE]] = piece.colour, seen / max(area, 0.8 * math.pi * (piece.radius * PX_PER_MM * RAYS) ** 2)
    if raster.pieces:
        rows[:, SHADE] = _shades(imager, room, raster.pieces[0].finish, np.array([p.paint for p in raster.pieces]))
    return rows


def _gaps(pieces: list[Piece]) -> Plane:
    centres = np.array([piece.centre for piece in pieces], complex)
    reach = np.array([_outline(piece, 0j, np.eye(2)) for piece in pieces]).reshape(-1, len(_WAYS))
    apart = ((centres[:, None] - centres)[..., None] * _WAYS.conj()).real - reach[:, None] - reach
    return np.asarray(apart.max(2), np.float32)
