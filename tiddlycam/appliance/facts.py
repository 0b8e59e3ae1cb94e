"""What this computer is, and how it is faring. Nothing here names it or its owner."""

from __future__ import annotations

import contextlib
import os
import platform
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from tiddlycam import __version__
from tiddlycam.appliance.commands import run
from tiddlycam.model.errors import Refusal

_LIBRARIES = ("numpy", "scipy", "av", "pillow", "picamera2", "piper-tts", "pydantic", "fastapi")
_DEBIAN_PACKAGES = ("libcamera*", "network-manager", "wpasupplicant", "firmware-brcm80211", "espeak-ng")
_FILES = {
    "model": "/proc/device-tree/model",
    "millidegrees": "/sys/class/thermal/thermal_zone0/temp",
    "kilohertz": "/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq",
    "load": "/proc/loadavg",
    "memory": "/proc/meminfo",
    "sound_cards": "/proc/asound/cards",
}


def versions() -> dict[str, str]:
    import cv2

    found = {"tiddlycam": __version__, "python": platform.python_version(), "opencv": cv2.__version__}
    found["system"] = platform.platform()
    with contextlib.suppress(OSError):
        found["distribution"] = platform.freedesktop_os_release().get("PRETTY_NAME", "")
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    for pattern in _DEBIAN_PACKAGES if sys.platform == "linux" else ():
        with contextlib.suppress(Refusal):
            rows = (line.split() for line in run("dpkg-query", "--show", pattern).splitlines())
            found |= {row[0]: row[1] for row in rows if len(row) == 2}
    return found


def machine() -> dict[str, Any]:
    found: dict[str, Any] = {"processor": platform.machine(), "cores": os.cpu_count()}
    for name, path in _FILES.items():
        with contextlib.suppress(OSError):
            found[name] = Path(path).read_text(errors="replace").strip("\0\n")
    with contextlib.suppress(Refusal):  # a Pi's own record of overheating and of a weak power supply
        found["throttled"] = run("vcgencmd", "get_throttled").strip()
    return found
