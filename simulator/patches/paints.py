"""Colours of plastic, cloth and light, as B, G, R in linear light."""

from __future__ import annotations

import colorsys
from random import Random

import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float32]
Span = tuple[float, float]
Swatch = tuple[Span, Span, Span]  # hue in degrees, saturation and value, as seen under white light

GAMMA = 2.2
# Blue, green, red and yellow. Each is drawn from one of its swatches; the commonest is listed twice.
WINK_SWATCHES: tuple[tuple[Swatch, ...], ...] = (
    (((212, 236), (0.7, 0.95), (0.5, 0.9)),) * 2
    + (((215, 240), (0.6, 0.9), (0.3, 0.5)), ((196, 215), (0.55, 1), (0.55, 0.92))),
    (((115, 155), (0.6, 0.95), (0.38, 0.75)),) * 2
    + (((150, 178), (0.65, 1), (0.28, 0.65)), ((95, 162), (0.48, 0.85), (0.6, 0.9))),
    (((-8, 6), (0.76, 0.95), (0.62, 0.95)),) * 2 + (((-16, 8), (0.55, 0.9), (0.48, 0.9)),),
    (((45, 58), (0.7, 0.95), (0.85, 0.98)),) * 2 + (((40, 63), (0.55, 1), (0.78, 1)),),
)
OTHER_SWATCHES: tuple[Swatch, ...] = (
    ((0, 360), (0, 0.1), (0.8, 1)),  # white
    ((200, 240), (0.04, 0.2), (0.8, 1)),  # white with a brightener
    ((0, 360), (0, 0.2), (0.06, 0.25)),  # black
    ((200, 250), (0.1, 0.55), (0.1, 0.29)),  # black that mirrors a blue sky
    ((0, 360), (0, 0.12), (0.3, 0.8)),  # grey, or a silver coin
    ((15, 40), (0.3, 0.65), (0.3, 0.7)),  # wood, or a copper coin
    ((19, 30), (0.8, 1), (0.88, 1)),  # orange
    ((272, 318), (0.4, 0.85), (0.4, 0.9)),  # purple
)
METALS: tuple[Swatch, ...] = (
    ((0, 360), (0, 0.12), (0.45, 0.85)),
    ((14, 28), (0.35, 0.7), (0.35, 0.8)),  # copper
    ((38, 52), (0.25, 0.55), (0.45, 0.78)),  # brass
)
TEA: Swatch = ((25, 50), (0.3, 0.75), (0.55, 0.9))
WINE: Swatch = ((-30, 5), (0.3, 0.75), (0.45, 0.8))
PALE_CLOTH: Swatch = ((20, 130), (0, 0.14), (0.55, 0.93))
WOOD: Swatch = ((22, 46), (0.12, 0.65), (0.4, 0.95))
BAIZE: Swatch = ((110, 165), (0.4, 0.85), (0.25, 0.55))
ANY_CLOTH: Swatch = ((0, 360), (0.05, 0.7), (0.15, 0.85))
ANY_PAINT: Swatch = ((0, 360), (0, 1), (0.1, 1))
SKIN: Swatch = ((8, 30), (0.2, 0.65), (0.3, 0.95))


def paint(rng: Random, swatch: Swatch) -> Plane:
    hue, saturation, value = (rng.uniform(*span) for span in swatch)
    return np.array(colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value)[::-1], np.float32) ** GAMMA


def light_tint(rng: Random) -> Plane:
    """What white balance leaves of the lamp's colour: usually little, sometimes all of a tungsten bulb's."""
    warmth = rng.choices((rng.gauss(0, 0.1), rng.uniform(0.1, 0.75), rng.uniform(-0.35, 0)), (6, 3, 1))[0]
    tint = np.exp(np.array((-rng.uniform(1.2, 2.3) * warmth, rng.gauss(0, 0.04), 0.75 * warmth), np.float32))
    return np.asarray(tint / tint.max(), np.float32)
