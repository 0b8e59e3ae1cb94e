"""Pictures as logarithms of brightness and hue, in which a difference is a share, whatever the exposure."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Image

_FLOOR = 16  # keeps the noise in dark places from looking large
_USUAL_GAIN = 0.15  # a share of the light
_FAINTEST_FLICKER = 0.02  # a share of the light
_FEWEST_USUAL = 0.1  # a share of the pixels
_NEARLY_ALL = 0.75  # a share of the pixels
_FLICKERING_PARTS = 5  # at least one band in so many must show flicker
_LEVELS = np.arange(256, dtype=np.float32)
LOG = np.log(_LEVELS + 20)  # the offset keeps noise in the shadows from looking like contrast


def shades(picture: Image, gain: Image | None = None, floor: float = _FLOOR) -> Image:
    """Three planes: brightness, red against green, and blue against both. `gain` is taken out of B, G and R."""
    planes = np.empty((3, *picture.shape[:2]), np.float32)
    green, red, blue = planes  # each becomes one of the three in place, so that all stay in the processor's cache
    gains = (1, 1, 1) if gain is None else gain
    for channel, each, plane in zip(cv2.split(picture), gains, (blue, green, red), strict=True):
        cv2.LUT(channel, np.log(_LEVELS / np.float32(each) + floor), plane)
    warm = red + green
    red -= green
    np.add(warm, blue, out=green)
    green *= 1 / 3
    cv2.scaleAdd(warm, -0.5, blue, blue)
    return planes


def colours(planes: Image) -> Image:
    """The inverse of `shades`, for planes of shape (3, n). Gives n rows of B, G, R."""
    light, first, second = planes
    warm = light - second / 3
    logs = np.stack([warm + second, warm - first / 2, warm + first / 2], axis=1)
    return np.asarray(np.maximum(np.exp(logs) - _FLOOR, 0))


def gain_between(then: Image, now: Image, expected: Image) -> tuple[Image, Image]:
    """How B, G and R have been scaled, from rows of pixels, and the rows that were believed.

    A few that are as `expected` outvote a large cover.
    """
    ratios = (now + np.float32(1)) / (then + np.float32(1))
    believed = np.abs(ratios / expected - 1).max(axis=1) < _USUAL_GAIN
    if not _FEWEST_USUAL < believed.mean() < _NEARLY_ALL:
        believed[:] = True
    return np.sort(ratios[believed], axis=0)[np.count_nonzero(believed) // 2], believed


@dataclass(frozen=True, eq=False)
class ScanLines:
    """Bands of the sensor's rows, along which mains flicker lies."""

    samples: Image  # for each band, the flat indices of some cells from one side of the picture to the other
    band_of: Image  # for each cell

    def flicker(self, change: Image, cover: Image) -> Image | None:
        """The part of a change in brightness that both halves of each band share, if there is any."""
        seen = np.where(cover.take(self.samples), np.inf, change.take(self.samples)).reshape(len(self.samples), 2, -1)
        seen.sort(axis=2)
        middles = np.take_along_axis(seen, np.isfinite(seen).sum(axis=2, keepdims=True) // 2, axis=2)[..., 0]
        middles = np.where(np.isfinite(middles), middles, np.where(np.isfinite(middles[:, ::-1]), middles[:, ::-1], 0))
        shared = np.clip(0, middles.min(axis=1), middles.max(axis=1)).astype(np.float32)
        strength = np.sort(np.abs(shared))[-len(shared) // _FLICKERING_PARTS]
        return shared.take(self.band_of) if strength > _FAINTEST_FLICKER else None


def middle(values: Image) -> float:
    return float(np.sort(values, axis=None)[values.size // 2])
