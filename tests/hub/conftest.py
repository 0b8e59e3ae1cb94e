from contextlib import contextmanager
from importlib.util import find_spec

import pytest
from fastapi.testclient import TestClient

from tests.hub.organiser import Organiser
from tiddlycam.hub.app import create_hub_app
from tiddlycam.hub.hub import open_hub
from tiddlycam.web.key import lasting_key

if find_spec("playwright"):
    from tests.web.conftest import browser, visit  # noqa: F401
else:
    collect_ignore_glob = ["*_page.py"]


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a hub that has no broker."""
    monkeypatch.setattr("tiddlycam.hub.hub.find_mosquitto", lambda: None)

    @contextmanager
    def start(home=tmp_path):
        with open_hub(home, "127.0.0.1") as hub:
            headers = {"Authorization": f"Bearer {lasting_key(hub.library.root)}"}
            yield Organiser(hub, TestClient(create_hub_app(hub), "http://hub.local", headers=headers))

    return start


@pytest.fixture
def organiser(start):
    with start() as organiser:
        yield organiser
