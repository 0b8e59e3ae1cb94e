import json
import os
import re
import stat

import pytest
import segno
from fastapi.testclient import TestClient

from tests.record.matches import SQUOP, saved
from tiddlycam.model.errors import Refusal
from tiddlycam.web.app import ROUTERS, create_app
from tiddlycam.web.key import FILE, lasting_key

ROUTES = [(method, route.path) for router in ROUTERS for route in router.routes for method in route.methods]
CHANGES = [(method, path) for method, path in ROUTES if method != "GET"]
SECRETS = ["/api/card", "/api/appliance"]


def filled(path, match):
    values = {"match": match, "move": 3, "form": "json", "day": "2031-03-14", "job": "1", "weight": "bold"}
    return path.format(**values, name="0" * 12)


@pytest.mark.parametrize(("method", "path"), [*CHANGES, *(("GET", path) for path in SECRETS)])
@pytest.mark.parametrize("authorization", [None, "Bearer AAAA-AAAA-AAAA-AAAA", "Bearer", "Bearer ---", "Basic x"])
def test_only_the_key_changes_anything_or_reads_a_secret(watcher, table, pi, method, path, authorization):
    headers = {"Authorization": authorization} if authorization else {}
    answer = watcher.request(method, filled(path, table.log.id), headers=headers, json={"do": "shut-down"})
    assert answer.status_code == 403
    assert "card" in answer.json()["error"]
    assert not table.commands + pi.orders


def test_anyone_may_watch_and_learns_no_secret(watcher, table, key, pi):
    table.sees(*SQUOP)
    for path in (path for method, path in ROUTES if method == "GET" and path not in [*SECRETS, "/api/live/events"]):
        answer = watcher.get(filled(path, table.log.id))
        assert answer.status_code == (404 if path.endswith(("/file", ".mp4")) else 200), path
        assert key not in answer.text
        assert pi.hotspot.password not in answer.text
        assert "set-cookie" not in answer.headers


def test_the_key_may_be_typed_carelessly(watcher, key):
    typed = key.lower().replace("-", " ")
    assert watcher.get("/api/site", headers={"Authorization": f"Bearer {typed}"}).json()["may_change"]


def test_the_key_is_not_taken_from_an_address_or_a_cookie(watcher, key):
    assert not watcher.get(f"/api/site?key={key}", headers={"Cookie": f"key={key}"}).json()["may_change"]


@pytest.mark.parametrize("origin", ["http://example.com", "http://table.local:81", "http://other.local", "null"])
def test_another_sites_page_cannot_use_even_the_right_key(player, pi, origin):
    assert player.post("/api/appliance", json={"do": "shut-down"}, headers={"Origin": origin}).status_code == 403
    assert not pi.orders


def test_a_preflight_is_never_granted(watcher):
    asking = {"Origin": "http://other.local", "Access-Control-Request-Method": "POST"}
    answer = watcher.options("/api/appliance", headers=asking)
    assert answer.status_code == 403
    assert not [name for name in answer.headers if name.startswith("access-control")]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((name, 200) for name in ("192.168.1.20:8450", "[fe80::1]", "tiddlycam-1a2b.local.", "Pi", "pi.lan")),
        *((name, 421) for name in ("example.com", "table.local.example.com", "127.0.0.1.example.com", "[", "")),
    ],
)
def test_a_name_that_could_be_rebound_from_the_internet_is_refused(watcher, host, status):
    assert watcher.get("/api/report", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [("http://other.local", True), ("http://10.42.0.1", True), ("https://example.com", False), ("null", False)],
)
def test_only_a_neighbouring_page_may_read_the_scoreboard(watcher, origin, allowed):
    answer = watcher.get("/api/live", headers={"Origin": origin})
    assert answer.headers.get("access-control-allow-origin") == (origin if allowed else None)


def test_pages_cannot_be_framed_nor_the_camera_embedded(watcher):
    assert "frame-ancestors 'none'" in watcher.get("/card").headers["content-security-policy"]
    assert watcher.get("/api/live/view").headers["cross-origin-resource-policy"] == "same-origin"


def test_on_loopback_review_needs_no_key_but_is_closed_to_other_sites(library):
    path = f"/api/matches/{saved(library, *SQUOP)}"
    client, own = TestClient(create_app(library, keyless=True), "http://127.0.0.1:8451"), {"Authorization": "Bearer x"}
    assert client.delete(path).status_code == 403  # as a form or a plain fetch would send it
    assert client.delete(path, headers={**own, "Origin": "http://example.com"}).status_code == 403
    assert client.delete(path, headers={**own, "Host": "rebound.local:8451"}).status_code == 421
    assert client.delete(path, headers={**own, "Origin": "http://127.0.0.1:8451"}).status_code == 204
    assert not (library.root / FILE).exists()


def test_the_key_lasts_and_is_private(tmp_path):
    key = lasting_key(tmp_path / "a")
    assert re.fullmatch(r"(\w{4}-){3}\w{4}", key)
    assert lasting_key(tmp_path / "a") == key != lasting_key(tmp_path / "b")
    assert os.name == "nt" or stat.S_IMODE((tmp_path / "a" / FILE).stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps({"format": 2, "key": "A" * 16}), "newer"),
        (json.dumps({"format": 1, "key": "-" * 19}), "damaged"),
        ("\0" * 40, "damaged"),
        ("", "damaged"),
    ],
)
def test_a_newer_or_damaged_key_file_is_refused_untouched(tmp_path, text, cause):
    (tmp_path / FILE).write_text(text)
    with pytest.raises(Refusal, match=cause):
        lasting_key(tmp_path)
    assert (tmp_path / FILE).read_text() == text


def test_the_cards_code_opens_the_lasting_address_with_the_key(player, key):
    answer = player.get("/api/card")
    code = segno.make(f"http://tiddlycam-1a2b.local:80/#key={key}", error="m", micro=False)
    assert answer.json()["code"] == code.svg_data_uri(border=4, light="#fff", omitsize=True)
    assert answer.headers["cache-control"] == "no-store"
