"""From a video's Y, Cb, Cr to the B, G, R that an ordinary screen would show. Codes are those of ITU-T H.273."""

from __future__ import annotations

import cv2
import numpy as np

from tiddlycam.model.frame import Image

_BT601 = (0.299, 0.114)
_RED_AND_BLUE_WEIGHTS = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_TO_BT709 = {  # linear R, G, B
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],  # BT.2020
    12: [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]],  # Display P3
}
_PQ = 16  # a transfer code
_HLG = 18  # likewise
_PAPER_WHITE = 203  # nits, from BT.2408
_HEADROOM = 1.3  # above the mat, for yellow winks and glints
_CODES_PER_LEVEL = 8  # codes to each 8-bit step
_SCREEN_GAMMA = 2.4
_LINEAR_WHITE = 8191  # leaves room above white in 16 bits
_ENCODE = np.rint(255 * np.minimum(np.arange(65536) / _LINEAR_WHITE, 1) ** (1 / _SCREEN_GAMMA)).astype(np.uint8)


class Colours:
    """One stream's conversion. An untagged stream is BT.601, as FFmpeg writes and reads it."""

    def __init__(self, matrix: int = 2, full_range: bool = False, transfer: int = 2, primaries: int = 2) -> None:
        red, blue = _RED_AND_BLUE_WEIGHTS.get(matrix, _BT601)
        green = 1 - red - blue
        cb, cr = 2 * (1 - blue), 2 * (1 - red)
        mix = np.array([[1, cb, 0], [1, -cb * blue / green, -cr * red / green], [1, 0, cr]])
        if not full_range:
            mix = mix * (255 / 219, 255 / 224, 255 / 224)
        self._matrix = np.column_stack([mix, -mix @ (0 if full_range else 16, 128, 128)])
        self._gamut = np.array(_TO_BT709.get(primaries, np.eye(3)))[::-1, ::-1].copy()
        self._high_range = transfer in (_PQ, _HLG)
        self._light = _light(transfer)
        self._decode = self._table(1.0) if self._high_range or primaries in _TO_BT709 else None

    def expose_for(self, ycbcr: Image, depth: int) -> None:
        """Phones often film a white mat above paper white, where a fixed mapping would bleach it and the yellows."""
        if self._high_range:
            light = self._light.take(self._codes(ycbcr[::4, ::4], depth), mode="clip") @ self._gamut.T
            self._decode = self._table(max(1.0, _HEADROOM * float(np.percentile(light.max(axis=2), 90))))

    def to_bgr(self, ycbcr: Image, depth: int) -> Image:
        if self._decode is None:
            eight_bits = ycbcr if depth == 8 else cv2.convertScaleAbs(ycbcr, alpha=2.0 ** (8 - depth))
            return cv2.transform(eight_bits, self._matrix)
        linear: Image = cv2.transform(self._decode.take(self._codes(ycbcr, depth), mode="clip"), self._gamut)
        return _ENCODE.take(linear, mode="clip")

    def _codes(self, ycbcr: Image, depth: int) -> Image:
        """B, G, R with every bit kept: narrowing the gamut would turn 8-bit rounding into coloured bands."""
        shrink = 2.0 ** (8 - depth)
        return cv2.transform(
            np.asarray(ycbcr, np.uint16), self._matrix * (shrink, shrink, shrink, 1) * _CODES_PER_LEVEL
        )

    def _table(self, white: float) -> Image:
        table: Image = np.rint(np.minimum(self._light / white * _LINEAR_WHITE, 65535)).astype(np.uint16)
        return table


def _light(transfer: int) -> Image:
    """The light that each fine code stands for, with paper white at 1."""
    signal = np.linspace(0, 1, 255 * _CODES_PER_LEVEL + 1)
    if transfer == _HLG:
        scene = np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        return np.asarray(1000 * scene**1.2 / _PAPER_WHITE)
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        share = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        return np.asarray(10000 * share / _PAPER_WHITE)
    return signal**_SCREEN_GAMMA
