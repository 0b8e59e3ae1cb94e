"""Gives the heap's free pages back to the system.

Each video segment has a new encoder, whose buffers leave holes between things that last. glibc keeps those holes, and
a table that records would grow by about 30 MB an hour.
"""

import ctypes
import platform


def trim_heap() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
