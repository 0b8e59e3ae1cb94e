import gc
import os
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

from tiddlycam.model.settings import Settings
from tiddlycam.record.library.matches import Library
from tiddlycam.session.score_recording import score_recording

SAMPLE = Path(__file__).parents[1] / "sample_footage" / "game.mp4"


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk all the libraries and tests that are now loaded


@pytest.fixture(autouse=True)
def _never_the_real_home(tmp_path_factory, monkeypatch):
    (homes := tmp_path_factory.getbasetemp() / "homes").mkdir(exist_ok=True)  # pytest's own numbering lists them all
    monkeypatch.setenv("TIDDLYCAM_HOME", tempfile.mkdtemp(dir=homes))


@pytest.fixture(scope="session")
def scored_home(tmp_path_factory):
    """A home that holds the sample game, scored once for all workers. Copy it before changing it."""
    shared = tmp_path_factory.getbasetemp()
    home = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / "scored"
    with FileLock(home.with_suffix(".lock")):
        if not home.exists():
            score_recording([SAMPLE], Library(home), Settings())
    return home
