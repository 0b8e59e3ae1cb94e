from importlib.util import find_spec

import pytest
from fastapi.testclient import TestClient

from tests.web.stand_in import StandInPi, StandInTable, serving
from tiddlycam.record.library.matches import Library
from tiddlycam.web.app import create_app
from tiddlycam.web.key import lasting_key, lasting_keys

if find_spec("playwright"):
    from tests.web.browser import CHROMIUM, SCREENS, chromium
else:
    collect_ignore_glob = ["*_page.py"]

# A test presses faster than a thumb, and none of its presses is half of a double tap.
_UNHURRIED = "{ let t = 0; Object.defineProperty(PointerEvent.prototype, 'timeStamp', { get: () => (t += 1000) }); }"


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "home")


@pytest.fixture
def key(library):
    return lasting_key(library.root)


@pytest.fixture
def table(library):
    table = StandInTable(library)
    yield table
    table.log.close()


@pytest.fixture
def pi():
    return StandInPi()


@pytest.fixture
def live_app(library, table, pi):
    return create_app(library, table, table.announcer, pi)


@pytest.fixture
def stranger(live_app):
    return TestClient(live_app, "https://table.local")


@pytest.fixture
def watcher(live_app, library):
    code = lasting_keys(library.root).watchers_code
    return TestClient(live_app, "http://table.local", headers={"Authorization": f"Bearer {code}"})


@pytest.fixture
def player(live_app, key):
    return TestClient(live_app, "http://table.local", headers={"Authorization": f"Bearer {key}"})


@pytest.fixture
def reviewer(library):
    return TestClient(create_app(library, keyless=True), "http://localhost", headers={"Authorization": "Bearer none"})


@pytest.fixture
def live_address(live_app):
    with serving(live_app) as address:
        yield address


@pytest.fixture
def review_address(library):
    with serving(create_app(library, keyless=True)) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs Chromium on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a page in a browser of its own. Any script error or breach of the content policy fails the test."""
    contexts, faults = [], []

    def visit(address, screen="phone", script=None, thumb=False):
        contexts.append(browser.new_context(**SCREENS[screen], reduced_motion="reduce", ignore_https_errors=True))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        if not thumb:
            page.add_init_script(_UNHURRIED)
        if script:
            page.add_init_script(script)
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
