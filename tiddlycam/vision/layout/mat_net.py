"""Runs the mat network, which marks the mat's pixels, even where somebody leans over them."""

from __future__ import annotations

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.vision.inference import Floats, infer, unload
from tiddlycam.vision.light import LOG
from tiddlycam.vision.resample import shrunk

# What the network is shown: any picture, laid on its long side and stretched to this. A change needs it fitted again.
SIZE_PX = 288, 160
_DETAIL_PX = 9  # the side of the square from which a pixel's detail differs
_DETAIL_GAIN = 25  # a mat may differ from its table by a few grey levels


def mat_log_odds(image: Image) -> Floats:
    """For each square of a coarse grid over the picture. It is seen mirrored each way, since each errs differently."""
    upright = image.shape[0] > image.shape[1]
    small = shrunk(image, 2 * SIZE_PX[0])
    shown = planes(cv2.resize(cv2.transpose(small) if upright else small, SIZE_PX, interpolation=cv2.INTER_AREA))
    mirrors = [(), (1,), (2,), (1, 2)]
    said = np.mean([np.flip(infer("mat", picture=np.flip(shown, axes)[None])[0], axes) for axes in mirrors], (0, 1))
    unload("mat")
    return np.asarray(said.T if upright else said)


def planes(small: Image) -> Floats:
    """The network's input (6, rows, columns): colour against the middle's, and fine detail."""
    logs = cv2.LUT(small, LOG)
    rows, columns = (side // 3 for side in small.shape[:2])
    colour = logs - np.array(cv2.mean(logs[rows:-rows, columns:-columns])[:3], np.float32)
    detail = _DETAIL_GAIN * (logs - cv2.blur(logs, (_DETAIL_PX, _DETAIL_PX)))
    return np.asarray(np.dstack([2 * colour, detail / (1 + abs(detail) / 2)]).transpose(2, 0, 1), np.float32)
