"""The camera's stock tuning, less the two parts that go on adapting when everything else is locked."""

from __future__ import annotations

import json
import logging
import os
import tempfile

_log = logging.getLogger(__name__)

_TUNING_VARIABLE = "LIBCAMERA_RPI_TUNING_FILE"
_STEADY = {
    "rpi.contrast": {"ce_enable": 0},  # stretches the histogram, so a dark sleeve changes the whole mat
    "rpi.alsc": {"n_iter": 0},  # evens out colour across the picture, so a hand tints the felt beside it
}


def use_steady_tuning(model: str) -> bool:
    """Whether it could be done. Call it just before opening the camera.

    libcamera reads the tuning once, as its manager starts, and listing the cameras has already started it. So
    `Picamera2(tuning=...)` would be ignored, and the manager is started again instead.
    """
    from picamera2 import Picamera2

    try:
        tuning = Picamera2.load_tuning_file(f"{model}.json")
        for algorithm, settings in _STEADY.items():
            Picamera2.find_tuning_algo(tuning, algorithm).update(settings)
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(tuning, file)
            file.flush()
            os.environ[_TUNING_VARIABLE] = file.name
            try:
                Picamera2._cm.reset()
            finally:
                del os.environ[_TUNING_VARIABLE]
        if any(camera["Model"] == model for camera in Picamera2.global_camera_info()):
            return True
        Picamera2._cm.reset()  # a camera whose tuning is rejected is not listed at all
    except (AttributeError, KeyError, OSError, RuntimeError, StopIteration, ValueError) as error:
        _log.warning("The tuning of %s cannot be changed: %r", model, error)
    return False
