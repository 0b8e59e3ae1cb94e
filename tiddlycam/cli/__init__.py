"""The command line. Commands import what they need when they run, so that --help answers at once."""

import ctypes
import gc
import os
import platform
import sys

_M_TRIM_THRESHOLD = -1  # from glibc's malloc.h
_M_MMAP_THRESHOLD = -3  # likewise
_M_ARENA_MAX = -8  # likewise
_PICTURE_BYTES = 7_000_000  # just over a 1080p picture
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python's own threshold spends a fifth of the start-up in looking for cycles


def tune_process() -> None:
    """The settings for threads are heeded only if NumPy and OpenCV have not yet been imported."""
    # The arrays are small, so these libraries' own threads only spin, and take cores from decoding and the pages.
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
    # Windows takes minutes to open some webcams otherwise. OpenCV reads its environment as it is imported.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
    if platform.libc_ver()[0] == "glibc":
        # Left to itself, it keeps the space of every large picture that each thread has freed.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _PICTURE_BYTES)
        mallopt(_M_TRIM_THRESHOLD, _PICTURE_BYTES)
        mallopt(_M_ARENA_MAX, 1)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def main() -> None:
    tune_process()
    from tiddlycam.cli.app import run
    from tiddlycam.model.errors import Refusal

    # Scores hold fractions, which a legacy code page cannot print.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        run(sys.argv[1:])
    except Refusal as refusal:
        sys.exit(str(refusal))
    except OSError as fault:
        sys.exit(f"{fault.strerror or fault}{f': {fault.filename}' if fault.filename else ''}.")
