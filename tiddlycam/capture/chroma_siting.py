"""Where a video's chroma samples lie among its pixels.

The standards say on the left-hand column and between the rows, but encoders differ and their tags are seldom true.
Half a pixel moves every coloured rim, so it is measured: colour edges should fall on the brightness edges.
"""

from __future__ import annotations

import cv2
import numpy as np

from tiddlycam.model.frame import Image

_STRONG_EDGE = 8  # chroma levels between neighbouring samples
_FEWEST_EDGES = 100
_MOST_EDGES = 20_000
_CO_SITED_BELOW_PX = -0.15  # pixels; compression draws a true offset of -0.5 towards 0
_REACH = 3  # chroma samples either side of an edge


def co_sited(planes: list[Image], depth: int, usual: tuple[bool, bool]) -> tuple[bool, bool]:
    """Across and down: whether chroma lies on the first of its two pixels, and not midway between them."""
    luma, blue, red = (plane if depth == 8 else (plane >> (depth - 8)).astype(np.uint8) for plane in planes)
    across, down = _offset(luma, blue, red), _offset(*(cv2.transpose(plane) for plane in (luma, blue, red)))
    return (
        usual[0] if across is None else across < _CO_SITED_BELOW_PX,
        usual[1] if down is None else down < _CO_SITED_BELOW_PX,
    )


def _offset(luma: Image, blue: Image, red: Image) -> float | None:
    """Along the rows, in pixels from midway; None if there is no subsampling, or too little colour to tell."""
    if luma.shape[1] < 1.5 * blue.shape[1] or blue.shape[1] < 8 * _REACH:
        return None
    steps = cv2.add(cv2.absdiff(blue[:, 1:], blue[:, :-1]), cv2.absdiff(red[:, 1:], red[:, :-1]))
    rows, columns = np.nonzero(steps[:-1, _REACH : -_REACH - 2] >= _STRONG_EDGE)
    if len(rows) < _FEWEST_EDGES:
        return None
    thin = len(rows) // _MOST_EDGES + 1
    rows, columns = rows[::thin, None], columns[::thin, None] + _REACH
    around = columns + np.arange(1 - _REACH, _REACH + 1)
    cb, cr = (plane[rows, around].astype(float) for plane in (blue, red))
    colour = _unit((cb[:, -1:] - cb[:, :1]) * cb + (cr[:, -1:] - cr[:, :1]) * cr)
    down = round(luma.shape[0] / blue.shape[0])
    likeness = []
    for shift in (-1, 0, 1):
        lines = [luma[rows * down + row, 2 * around + shift + column] for row in range(down) for column in (0, 1)]
        likeness.append(np.abs(np.sum(colour * _unit(np.sum(lines, axis=0, dtype=float)), axis=1)))
    before, level, after = likeness
    bend = before - 2 * level + after
    # An edge with a shadow beside it has a different shape in brightness, and would mislead.
    clean = (np.max(likeness, axis=0) > 0.97) & (bend < -0.005)
    if clean.sum() < _FEWEST_EDGES:
        return None
    return float(np.median((before - after)[clean] / (2 * bend[clean])))


def _unit(profiles: Image) -> Image:
    centred = profiles - profiles.mean(axis=1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6))
