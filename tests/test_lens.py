import numpy as np
import pytest

from tiddlycam.model.lens import Lens


@pytest.mark.parametrize("distortion", [(0.0, 0.0), (-0.016, 0.001), (-0.2, 0.04), (0.06, 0.0)])
@pytest.mark.parametrize("height", [0.0, 38.0])
def test_to_mm_undoes_to_px_all_over_the_picture(distortion, height):
    lens = Lens((1920, 1080), ((1.0, 0.1, 960), (0.03, -0.9, 540), (1e-5, 2e-4, 1)), distortion, (80, -700, 1400))
    px = np.stack(np.meshgrid(np.linspace(0, 1919, 9), np.linspace(0, 1079, 7)), axis=-1)
    assert lens.to_px(lens.to_mm(px, height), height) == pytest.approx(px, abs=1e-3)
    assert np.isfinite(lens.to_mm((9000, 9000))).all()
