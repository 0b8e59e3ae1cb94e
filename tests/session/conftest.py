import pytest

from tests.session.tapping import Tapping


@pytest.fixture
def at(tmp_path):
    tapping = Tapping(tmp_path / "home")
    yield tapping
    tapping.table.close()
