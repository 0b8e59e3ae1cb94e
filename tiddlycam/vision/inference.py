"""Runs the small networks in `weights/`, with OpenCV. `simulator.training` fits them."""

from __future__ import annotations

import threading
from importlib import resources

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

WEIGHTS = resources.files(__package__) / "weights"

_lock = threading.Lock()  # a cv2.dnn.Net holds its input and buffers between calls
_loaded: dict[str, cv2.dnn.Net] = {}


def infer(name: str, **inputs: Floats) -> Floats:
    """What a network says. Inputs have the shape (pictures, channels, rows, columns)."""
    with _lock:
        if name not in _loaded:
            _loaded[name] = cv2.dnn.readNetFromONNX(np.frombuffer((WEIGHTS / f"{name}.onnx").read_bytes(), np.uint8))
        net = _loaded[name]
        for key, array in inputs.items():
            net.setInput(np.ascontiguousarray(array, np.float32), key)
        return np.array(net.forward(), np.float32)


def unload(name: str) -> None:
    """Frees a network that is seldom needed, with the buffers of the largest picture that it has seen."""
    with _lock:
        _loaded.pop(name, None)
