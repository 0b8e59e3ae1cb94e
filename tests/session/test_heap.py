import platform

import pytest

from benchmarks.speed import resident_megabytes
from tiddlycam.session.heap import trim_heap


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators are left to themselves")
def test_holes_between_things_that_last_are_given_back():
    blocks = [b"x" * 60_000 for _ in range(1000)]
    blocks = blocks[::10]
    before = resident_megabytes("self")
    trim_heap()
    assert resident_megabytes("self") < before - 30
    assert all(block == b"x" * 60_000 for block in blocks)
