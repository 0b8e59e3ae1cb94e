import numpy as np
import pytest

from benchmarks.referee import TABLE
from tiddlycam.vision.track.places import Places
from tiddlycam.vision.watch.grid import Grid


@pytest.mark.parametrize("height_mm", [120, 333, 5000])
def test_a_wink_anywhere_on_the_mat_lies_whole_in_one_strip(height_mm):
    mat, lens, wink_mm = TABLE.layout.mat, TABLE.layout.lens, 22
    strips = np.array(Places(TABLE, Grid(mat)).strips(height_mm, overlap_mm=2 * wink_mm))
    across = np.linspace(-0.5, 0.5, 300) * mat.width_mm
    for x, y in lens.to_px(np.array([(end * mat.length_mm, y) for end in (-0.5, 0, 0.5) for y in across])):
        inside = (strips[:, :2] <= np.array((x, y)) - wink_mm / 2) & (np.array((x, y)) + wink_mm / 2 <= strips[:, 2:])
        assert inside.all(axis=1).any()
    assert (strips[:, 3] - strips[:, 1]).max() <= height_mm + 2 * wink_mm + 1
