"""Whole tables in a few pixels, as the mat network is shown them, and which pixels are the mat.

The mat is the playing area, whatever lies on it or leans over it. Places are complex numbers, in millimetres.
"""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from simulator.camera import CameraModel
from simulator.patches import paints, textures
from simulator.patches.imaging import random_imager
from simulator.patches.paints import Plane, paint
from tiddlycam.model.frame import Image
from tiddlycam.vision.layout.mat_net import SIZE_PX

Places = NDArray[np.complex64]
_SHAPE = SIZE_PX[::-1]
_FAR_MM = 9000.0  # where a ray that misses the floor is taken to end
_DARK = paints.OTHER_SWATCHES[2]
_WHITE = paints.OTHER_SWATCHES[0]


@dataclass(frozen=True, eq=False)
class MatExample:
    picture: Image
    mat: Image  # the share of each square of four pixels, out of 255


class FlatScene:
    """Everything is painted flat on the table's plane, with edges one pixel soft."""

    def __init__(self, rng: Random, camera: CameraModel) -> None:
        columns, rows = ((np.arange(n) + 0.5) * side / n - 0.5 for n, side in zip(SIZE_PX, camera.size, strict=True))
        x, y, z = camera.rays(columns, rows)
        far = camera.position[2] / np.maximum(-z, camera.position[2] / _FAR_MM)
        self.rng, self.at = rng, (complex(*camera.position[:2]) + (x + 1j * y) * far).astype(np.complex64)
        self._pixel_mm = (abs(np.gradient(self.at, axis=0)) + abs(np.gradient(self.at, axis=1))) / 2 + 1e-3
        self._camera, self.light = camera, np.zeros((3, *_SHAPE), np.float32)

    def depth(self, middle: complex, half: complex, turn: float = 0.0, rounding: float = 0.0) -> Plane:
        """How far each pixel is inside a rectangle with rounded corners."""
        local = (self.at - np.complex64(middle)) * np.complex64(cmath.rect(1, -turn))
        x, y = abs(local.real) - (half.real - rounding), abs(local.imag) - (half.imag - rounding)
        out = cv2.magnitude(np.maximum(x, 0), np.maximum(y, 0)) if rounding else np.maximum(x, y)
        return np.asarray(rounding - out, np.float32)

    def cover(self, depth: Plane, soft_mm: float = 0.0) -> Plane:
        return np.asarray((0.5 + depth / (self._pixel_mm + soft_mm)).clip(0, 1), np.float32)

    def band(self, depth: Plane, width_mm: float) -> Plane:
        """Just outside a shape."""
        return self.cover(depth + width_mm) - self.cover(depth)

    def lay(self, cover: Plane, colours: Plane) -> None:
        self.light += cover * (colours.reshape(3, *colours.shape[1:] or (1, 1)) - self.light)

    def dot(self, at: complex, radius_mm: float, colour: Plane) -> None:
        px = self._camera.project((at.real, at.imag, 0)) * SIZE_PX / self._camera.size
        column, row = np.clip(px, -9, 999).astype(int).tolist()
        window = np.s_[max(row - 12, 0) : max(row + 12, 0), max(column - 12, 0) : max(column + 12, 0)]
        cover = (0.5 + (radius_mm - abs(self.at[window] - at)) / self._pixel_mm[window]).clip(0, 1)
        self.light[:, *window] += cover * (colour[:, None, None] - self.light[:, *window])

    def surface(self, colour: Plane, kind: str) -> Plane:
        """Felt, wood, planks or a patterned cloth."""
        rng = self.rng
        turn = rng.choice((0, math.pi / 2, rng.uniform(0, math.pi))) + rng.gauss(0, 0.02)
        local = self.at * np.complex64(cmath.rect(1, turn))
        mottle = rng.uniform(0, 0.025) * textures.noise(rng, _SHAPE, rng.choice((0, 0.8, 3, 8)))
        if kind in ("wood", "planks"):
            across, along = local.imag / rng.uniform(2, 12), local.real / rng.uniform(60, 300)
            grain = textures.noise(rng, (256, 256), 1.5)
            mottle += rng.uniform(0.02, 0.2) * cv2.remap(grain, along, across, 1, borderMode=cv2.BORDER_REFLECT)
        if kind == "planks":
            plank = local.imag / rng.uniform(80, 400)
            mottle += rng.uniform(0, 0.2) * np.sin(7 * np.floor(plank)) - rng.uniform(0, 0.5) * (plank % 1 < 0.05)
        colours = colour[:, None, None] * np.exp(mottle)
        if kind == "pattern":
            first, second = (np.sin(axis * (k := rng.uniform(0.01, 0.12))) / k for axis in (local.real, local.imag))
            blots = 20 * textures.noise(rng, _SHAPE, rng.choice((1.5, 3))) - 10
            pattern = self.cover(rng.choice((first, np.minimum(first, second), first * np.sign(second), blots)))
            colours += rng.uniform(0.2, 1) * pattern * (paint(rng, paints.ANY_CLOTH)[:, None, None] - colours)
        return np.asarray(colours, np.float32)


def mat_example(seed: int) -> MatExample:
    rng = Random(f"mat {seed}")
    length = 1829.0 if rng.random() < 0.55 else rng.uniform(550, 1300)
    half = complex(length, length * (rng.uniform(0.49, 0.56) if length > 1500 else rng.uniform(0.42, 0.85))) / 2
    scene = FlatScene(rng, _camera(rng, half))
    felt = paint(rng, rng.choices((paints.PALE_CLOTH, paints.BAIZE, paints.ANY_CLOTH, paints.WOOD), (62, 14, 18, 6))[0])
    present = rng.random() < 0.95
    _room(scene, half, felt, present)
    wavy = rng.choice((0, 0, 0.7, 2)) * textures.noise(rng, _SHAPE, 8)
    depth = scene.depth(0, half, 0, rng.choice((0, 0, 0, 0, 0, rng.uniform(5, 40)))) + np.float32(wavy)
    if present:
        _mat(scene, depth, half, felt)
    if rng.random() < (0.93 if present else 0.6):
        _winks(scene, half)
    _belongings(scene, half)
    _people(scene, half)
    mask = cv2.resize(scene.cover(depth) * present, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return MatExample(_filmed(scene, half, felt), cv2.convertScaleAbs(mask, alpha=255))


def _camera(rng: Random, half: complex) -> CameraModel:
    """Overhead or on a tripod, and now and then too close."""
    tilt = math.radians(rng.choices((rng.uniform(0, 10), rng.uniform(10, 35), rng.uniform(30, 58)), (5, 3, 2))[0])
    bearing = rng.choice((math.pi / 2, -math.pi / 2, rng.uniform(0, math.tau))) + rng.gauss(0, 0.15)
    distance = rng.uniform(1.1 + tilt / 2, 2.8) * max(half.real, 400)
    foot = cmath.rect(distance * math.sin(tilt), bearing)
    aim = foot * rng.uniform(0, 0.14) + complex(rng.gauss(0, 1), rng.gauss(0, 1)) * half.imag * rng.choice((0.02, 0.1))
    roll = rng.choices((rng.gauss(0, 3), rng.uniform(-90, 90), math.degrees(bearing) + 90), (6, 2, 2))[0]
    size = 1000, round(1000 / rng.choices((16 / 9, 4 / 3, rng.uniform(1, 2.3)), (6, 3, 1))[0])
    barrel = rng.uniform(0.05, 0.35) if rng.random() < 0.25 else rng.uniform(-0.02, 0.05)
    place = foot.real, foot.imag, distance * math.cos(tilt)
    fill = rng.choices((rng.uniform(0.8, 0.995), rng.uniform(0.35, 0.8), rng.uniform(1, 1.35)), (68, 19, 13))[0]
    camera = CameraModel(size, place, 700.0, (aim.real, aim.imag), roll, barrel)
    return camera.framing((half.real, half.imag), fill)


def _any_surface(scene: FlatScene) -> Plane:
    rng = scene.rng
    kind = rng.choices(("wood", "planks", "felt", "pattern"), (40, 12, 38, 10))[0]
    swatch = paints.WOOD if kind in ("wood", "planks") else rng.choice((paints.ANY_CLOTH, _WHITE, _DARK))
    return scene.surface(paint(rng, swatch) * np.float32(rng.choice((1, 1, rng.uniform(0.15, 1)))), kind)


def _room(scene: FlatScene, half: complex, felt: Plane, with_table: bool) -> None:
    """The floor, furniture, other tables, and this one."""
    rng = scene.rng
    scene.light[:] = _any_surface(scene) * np.float32(rng.uniform(0.3, 1))
    for _ in range(rng.choice((0, 0, 2, 6))):
        size = complex(rng.uniform(0.05, 0.9), rng.uniform(0.05, 0.5)) * half.real
        middle = _round_the_edge(rng, half, rng.uniform(0.3, 1.5) * half.real)
        colour = paint(rng, rng.choice((paints.ANY_PAINT, paints.WOOD, paints.PALE_CLOTH)))
        scene.lay(scene.cover(scene.depth(middle, size, rng.choice((0, rng.uniform(0, 3))))), colour)
    if rng.random() < 0.08:  # the mat lies on the floor, or covers its table
        return
    margin = complex(
        *(rng.choices((rng.uniform(12, 70), rng.uniform(50, 220), rng.uniform(200, 900)), (4, 4, 2))[0] for _ in "xy")
    )
    off = complex(margin.real * rng.uniform(-1, 1), margin.imag * rng.uniform(-1, 1)) * rng.choice((0, 0.3, 1))
    turn = rng.choice((0, 1, 3)) * rng.gauss(0, 0.25) * margin.imag / half.real
    rounding = rng.choice((0, 0, 0, 1, 3)) * min(margin.real, margin.imag, half.imag / 3)
    depth = scene.depth(off, half + margin + (0 if with_table else 9000 + 9000j), turn, rounding)
    if rng.random() < 0.3:  # its side, or its shadow
        scene.light *= 1 - rng.uniform(0.3, 0.8) * scene.cover(depth + rng.uniform(10, 60), rng.choice((0, 40)))
    alike = felt * np.exp(
        rng.choice((-1, 1)) * rng.uniform(0.04, 0.3) + np.array([rng.gauss(0, 0.04) for _ in "bgr"], np.float32)
    )
    scene.lay(scene.cover(depth), scene.surface(alike, "felt") if rng.random() < 0.2 else _any_surface(scene))
    if rng.random() < 0.15:  # an edging
        scene.lay(scene.band(depth - (width := rng.uniform(5, 12 + margin.imag / 3)), width), paint(rng, paints.WOOD))


def _mat(scene: FlatScene, depth: Plane, half: complex, felt: Plane) -> None:
    """Felt or a rectangle of tape, with its creases, lines and stains."""
    rng, inside = scene.rng, scene.cover(depth)
    if rng.random() < 0.1:
        tape = paint(rng, rng.choice((paints.ANY_PAINT, _DARK, _DARK, _WHITE, paints.WINK_SWATCHES[0][0])))
        scene.lay(scene.band(depth, rng.uniform(3, 30)), tape)
    else:
        side = (scene.at * np.complex64(cmath.rect(1 / half.imag, rng.uniform(0, math.tau)))).real.clip(-1, 1)
        scene.light *= 1 - scene.band(depth, rng.uniform(1, 5)) * (1 + side) * rng.choice((0, 0.1, 0.3))
        scene.lay(inside, scene.surface(felt, rng.choices(("felt", "wood", "pattern"), (95, 3, 2))[0]))
    for _ in range(rng.choice((0, 0, 1, 3))):
        turn = rng.choice((0, math.pi / 2, math.pi / 2, rng.uniform(0, 3))) + rng.gauss(0, 0.03)
        crease = scene.depth(_on_the_mat(rng, half), complex(9000, rng.uniform(1, 5)), turn)
        scene.light *= 1 + rng.gauss(-0.05, 0.12) * scene.cover(crease, rng.choice((0, 15))) * inside
    if rng.random() < 0.5:
        along = (abs(scene.at.real) * half.real + abs(scene.at.imag) * half.imag) / abs(half)
        line = scene.band(along - abs(half) * rng.uniform(0.75, 0.92), rng.uniform(1, 4))
        scene.lay(line * inside, paint(rng, rng.choice((_DARK, _DARK, _WHITE))))
    for _ in range(rng.choice((0, 2, 5))):
        stain = rng.uniform(10, 70) - abs(scene.at - _on_the_mat(rng, half))
        stain = rng.choice((scene.cover(stain, 15), scene.band(stain, 5))) * rng.uniform(0.1, 0.5)
        scene.light *= 1 - stain * (1 - paint(rng, paints.TEA))[:, None, None]


def _winks(scene: FlatScene, half: complex) -> None:
    rng = scene.rng
    played, huddle = rng.choice((0, 0, rng.random(), 1)), _on_the_mat(rng, half) / 4
    for swatches, x, y in zip(rng.sample(paints.WINK_SWATCHES, 4), (-1, 1, 1, -1), (1, 1, -1, -1), strict=True):
        colour = paint(rng, rng.choice(swatches))
        for radius in (11, 11, 8, 8, 8, 8):
            at = complex(x * (half.real - rng.uniform(15, 110)), y * (half.imag - rng.uniform(15, 110)))
            scene.dot(
                huddle + _on_the_mat(rng, half) * rng.random() * 0.7 if rng.random() < played else at, radius, colour
            )
    if rng.random() < 0.85:
        colour = paint(rng, rng.choice((paints.WINK_SWATCHES[2][0], paints.ANY_PAINT, _WHITE)))
        scene.dot(complex(rng.gauss(0, 15), rng.gauss(0, 15)), rng.uniform(20, 36), colour)


def _belongings(scene: FlatScene, half: complex) -> None:
    """Score sheets, phones, beer mats and drinks, along the edge."""
    rng = scene.rng
    for _ in range(rng.choice((0, 0, 1, 2, 4))):
        size, swatch = rng.choice(
            ((105 + 74j, _WHITE), (148 + 105j, _WHITE), (75 + 36j, _DARK), (48 + 48j, paints.ANY_PAINT))
        )
        rounding = size.imag * rng.choice((0, 0, 0.3, 1))
        depth = scene.depth(_round_the_edge(rng, half, rng.gauss(20, 60)), size, rng.gauss(0, 0.5), rounding)
        scene.lay(scene.cover(depth), paint(rng, swatch))


def _people(scene: FlatScene, half: complex) -> None:
    """Bodies over the edge, and arms across the mat."""
    rng = scene.rng
    for _ in range(rng.choice((0, 0, 0, 1, 1, 2))):
        body, clothes = _round_the_edge(rng, half, rng.uniform(0, 300)), paint(rng, paints.ANY_PAINT)
        size = complex(rng.uniform(0.3, 0.65), rng.uniform(0.15, 0.3)) * max(half.real, 500) * rng.uniform(0.5, 1)
        turn = rng.gauss(math.pi / 2 * (abs(body.real) / half.real > abs(body.imag) / half.imag), 0.3)
        hand = body + (_on_the_mat(rng, half) - body) * rng.uniform(0.2, 0.9)
        arm = complex(abs(hand - body) / 2 + 60, rng.uniform(30, 60))
        reaching = scene.depth((body + hand) / 2, arm, cmath.phase(hand - body), arm.imag)
        for depth, colour in ((reaching, paint(rng, paints.SKIN)), (scene.depth(body, size, turn, size.imag), clothes)):
            scene.light *= 1 - rng.uniform(0, 0.5) * scene.cover(depth + 30, 150)
            scene.lay(scene.cover(depth), scene.surface(rng.choice((colour, colour, clothes)), "felt"))


def _filmed(scene: FlatScene, half: complex, felt: Plane) -> Image:
    """Under a lamp, with shadows, sunbeams and glare, through a lens that darkens its corners."""
    rng = scene.rng
    lamp = abs(scene.at - _on_the_mat(rng, half) * 2) / (rng.uniform(1.2, 5) * half.real)
    gain = (1 + np.minimum(lamp, 2) ** 2) ** -1.5
    for _ in range(rng.choice((0, 0, 0, 1, 2))):
        size = complex(rng.uniform(0.1, 2), rng.uniform(0.1, 1)) * half.real
        patch = scene.depth(_on_the_mat(rng, half) * 2, size, rng.uniform(0, 3), size.imag * rng.choice((0, 0.5)))
        gain *= 1 + rng.uniform(-0.6, 0.7) * scene.cover(patch, rng.choice((5, 40, 200)))
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in _SHAPE)
    gain *= 1 - rng.uniform(0, 0.5) * (0.75 * x + 0.25 * y[:, None])
    glare = rng.choice((0, 0, 0, 0.3)) * np.exp(-np.minimum(rng.uniform(10, 60) * lamp**2, 20))
    light = cv2.merge(list((scene.light * gain / gain[60:100, 100:180].mean() + glare).astype(np.float32)))
    imager = random_imager(rng, felt)
    soft = cv2.GaussianBlur(light, (3, 3), rng.uniform(0.2, 0.6))
    grain = cv2.merge([textures.noise(rng, _SHAPE) * imager.grain * rng.uniform(0.1, 0.4) for _ in "bgr"])
    return np.asarray(cv2.add(replace(imager, flare=0).developed(np.asarray(soft, np.float32)), grain, dtype=cv2.CV_8U))


def _on_the_mat(rng: Random, half: complex) -> complex:
    return complex(half.real * rng.uniform(-1, 1), half.imag * rng.uniform(-1, 1))


def _round_the_edge(rng: Random, half: complex, out_mm: float) -> complex:
    at = _on_the_mat(rng, half)
    if rng.random() < 0.7:
        return complex(at.real, math.copysign(half.imag + out_mm, at.imag))
    return complex(math.copysign(half.real + out_mm, at.real), at.imag)
