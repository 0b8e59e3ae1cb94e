"""Runs the small networks in `weights/`, with OpenCV. `simulator.training` fits them."""

from __future__ import annotations

import threading
from functools import cache
from importlib import resources

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

WEIGHTS = resources.files(__package__) / "weights"

_lock = threading.Lock()  # a cv2.dnn.Net holds its input and buffers between calls


def infer(name: str, **inputs: Floats) -> Floats:
    """What a network says. Inputs have the shape (pictures, channels, rows, columns)."""
    with _lock:
        net = _loaded(name)
        for key, array in inputs.items():
            net.setInput(np.ascontiguousarray(array, np.float32), key)
        return np.array(net.forward(), np.float32)


@cache
def _loaded(name: str) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.frombuffer((WEIGHTS / f"{name}.onnx").read_bytes(), np.uint8))
