import os
import threading

import pytest
from fastapi.testclient import TestClient

from tests.record.matches import SQUOP, saved
from tests.waiting import until
from tiddlycam.model.errors import Refusal
from tiddlycam.model.settings import Settings
from tiddlycam.record.library.matches import Library
from tiddlycam.rules import Rules
from tiddlycam.web import jobs
from tiddlycam.web.app import create_app
from tiddlycam.web.kept_upload import KeptUpload, stopped_uploads
from tiddlycam.web.routes import uploads


def client_of(library, scorer=None):
    app = create_app(library, score_upload=scorer, keyless=True)
    return TestClient(app, "http://localhost", headers={"Authorization": "Bearer none"})


def send(client, files, **query):
    sizes = [len(content) for content in files.values()]
    return client.post(
        "/api/matches", params={"name": list(files), "size": sizes, **query}, content=b"".join(files.values())
    )


def state(client, job):
    return next(each for each in client.get("/api/jobs").json()["jobs"] if each["id"] == job["id"])


def finished(client, job):
    until(lambda: state(client, job)["state"] in ("done", "failed"))
    return state(client, job)


def no_scratch(library):
    return not list(library.root.glob(".scratch-*")) and not list(library.root.glob("uploads/*"))


def test_a_recording_in_parts_is_scored_with_its_settings_under_safe_names(library):
    given = []

    def scorer(paths, library, settings, progress, keep):
        given.append(([(path.name, path.read_bytes()) for path in paths], settings.rules, keep))
        assert all(path.resolve().is_relative_to(library.root.resolve()) for path in paths)
        return saved(library, *SQUOP)

    client = client_of(library, scorer)
    job = send(
        client,
        {"../../GH010007.MOV": b"first", "..\\b.mp4/..": b"2nd", "nul.mp4": b"3"},
        settings='{"rules": "family"}',
    ).json()
    assert finished(client, job)["match"] == library.ids()[0]
    assert given == [([("GH010007.mov", b"first"), ("__", b"2nd"), ("_nul.mp4", b"3")], Rules.FAMILY, True)]
    until(lambda: no_scratch(library))


def test_uploads_run_one_at_a_time_show_progress_and_can_be_cancelled(library, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_WAITING", 1)
    go_on = threading.Event()

    def scorer(paths, library, settings, progress, keep):
        progress(0.4)
        go_on.wait(30)
        progress(0.8)
        return saved(library, *SQUOP)

    client = client_of(library, scorer)
    first = send(client, {"a.mp4": b"a"}).json()
    until(lambda: state(client, first)["share"] == 0.4)
    second = send(client, {"b.mp4": b"b"}).json()
    assert second["state"] == "waiting"
    assert send(client, {"c.mp4": b"c"}).status_code == 429
    client.delete(f"/api/jobs/{first['id']}")
    go_on.set()
    assert [finished(client, second)["match"]] == library.ids()
    until(lambda: no_scratch(library))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda path: Refusal(f"{path} is not a video."), "Zoë's game.mp4 is not a video."),
        (lambda _: OSError(28, "No space"), "the disk is full"),
        (lambda _: KeyError("a bug"), "went wrong"),
    ],
)
def test_a_failure_is_explained_and_the_next_upload_still_runs(library, fault, message):
    def scorer(paths, *_, **__):
        raise fault(paths[0])

    client = client_of(library, scorer)
    for _ in range(2):
        job = finished(client, send(client, {"Zoë's game.mp4": b"x"}).json())
        assert message in job["error"]
        assert bool(job["again"]) == ("not a video" not in message)
        client.delete(f"/api/jobs/{job['id']}")
    until(lambda: no_scratch(library))


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ({"size": uploads.LARGEST_UPLOAD + 1}, 413, "at most 64 GB"),
        ({"size": 2}, 413, "longer than"),
        ({"size": 9}, 400, "cut short"),
        ({"size": 0}, 400, "empty"),
        ({"size": [2, 3]}, 400, "one name and one size"),
        ({"name": ["a"] * 21, "size": [1] * 21}, 400, "at most 20"),
        ({"settings": '{"players": 5}'}, 400, "players"),
        ({"name": "a" * 9000}, 414, "at most"),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(reviewer, library, query, status, cause):
    answer = send(reviewer, {"a.mp4": b"12345"}, **query)
    assert answer.status_code == status
    assert cause in answer.json()["error"]
    assert no_scratch(library)


def test_an_upload_that_would_fill_the_disk_is_refused_at_once(reviewer, monkeypatch):
    monkeypatch.setattr(uploads, "_SPARE_DISK_BYTES", 10**18)
    assert "too full" in send(reviewer, {"a.mp4": b"12345"}).json()["error"]


def test_a_downloaded_match_opens_in_another_home_whatever_it_is_called(reviewer, library, tmp_path):
    path = f"/api/matches/{saved(library, *SQUOP)}"
    job = finished(reviewer, reviewer.post(f"{path}/exports", json={"form": "tiddlycam"}).json())
    content, elsewhere = reviewer.get(job["file"]).content, Library(tmp_path / "elsewhere")
    other = client_of(elsewhere)
    assert "cut off" in finished(other, send(other, {"cut.tiddlycam": content[:-40]}).json())["error"]
    assert not elsewhere.ids()
    opened = finished(other, send(other, {"download (1).zip": content}).json())["match"]
    assert other.get(f"/api/matches/{opened}").json()["game"] == reviewer.get(path).json()["game"]
    reviewer.delete(f"/api/jobs/{job['id']}")
    assert reviewer.get(job["file"]).status_code == 404
    until(lambda: no_scratch(library))


def test_an_upload_outlives_the_server_and_can_be_scored_again(library):
    given = []

    def stopping(*_, **__):
        raise RuntimeError("cannot schedule new futures after shutdown")

    def scorer(paths, library, settings, progress, keep):
        given.append((paths[0].read_bytes(), paths[0].stat().st_mtime, settings.rules))
        return saved(library, *SQUOP)

    first = client_of(library, stopping)
    finished(first, send(first, {"a.mp4": b"film"}, settings='{"rules": "family"}', modified=1600000000).json())
    restarted = client_of(library, scorer)
    [job] = restarted.get("/api/jobs").json()["jobs"]
    assert (job["title"], job["state"], "has been kept" in job["error"]) == ("a.mp4", "failed", True)
    assert [finished(restarted, restarted.post(job["again"]).json())["match"]] == library.ids()
    assert given == [(b"film", 1600000000, Rules.FAMILY)]
    assert no_scratch(library)
    assert restarted.post(job["again"]).status_code == 404


def test_a_transcript_opens_as_a_match_once_with_its_names_and_date(reviewer):
    typed = b"Club night\nDate: 25 March 2024\nPlayers: blue Ann, green Bob\n1. Start: blue\n2. Blue: B1 potted.\nend"
    [match] = {finished(reviewer, send(reviewer, {name: typed}).json())["match"] for name in ("a.winks", "A.winks.TXT")}
    view = reviewer.get(f"/api/matches/{match}").json()
    assert (view["began"][:10], view["totals"]["points"]) == ("2024-03-25", {"Ann": "5", "Bob": "2"})
    refused = finished(reviewer, send(reviewer, {"b.winks": b"start red\nblue: B1 pot"}).json())
    assert refused["error"].startswith("b.winks, line 2: it is red's turn")


def test_an_upload_that_is_being_cleared_is_not_offered_again(tmp_path, monkeypatch):
    upload, offered = KeptUpload.create(tmp_path, ["game.mp4"], [1], Settings()), []
    upload.claim()
    upload.write(0, b"x")
    release = upload.release

    def release_as_a_page_looks():
        release()
        offered.extend(stopped_uploads(tmp_path))

    monkeypatch.setattr(upload, "release", release_as_a_page_looks)
    upload.clear()
    assert not offered
    assert not upload.folder.exists()


def announce(client, files, **more):
    sizes = [{"name": name, "size": len(content)} for name, content in files.items()]
    return client.post("/api/uploads", json={"files": sizes, **more})


def put(client, upload, at, piece):
    return client.put(f"/api/uploads/{upload['id']}", params={"at": at}, content=piece)


def test_an_upload_in_pieces_outlives_the_server_and_takes_a_piece_twice(library):
    given = []

    def scorer(paths, library, settings, progress, keep):
        given.append(([path.read_bytes() for path in paths], paths[0].stat().st_mtime, settings.rules))
        return saved(library, *SQUOP)

    first, files = client_of(library), {"a.mp4": b"01234", "b.mp4": b"56789"}
    upload = announce(first, files, settings={"rules": "family"}, modified=1600000000).json()
    assert [put(first, upload, 0, b"012").json()["received"] for _ in range(2)] == [3, 3]
    client = client_of(library, scorer)
    assert client.get("/api/jobs").json()["jobs"] == []
    assert client.get("/api/uploads").json()["uploads"] == [upload | {"received": 3}]
    refused = [put(client, upload, *piece).status_code for piece in [(4, b"4"), (1, b"XX3"), (3, b"3456789!")]]
    assert refused == [409, 412, 413]
    assert put(client, upload, 1, b"123456").json()["received"] == 7
    assert [finished(client, put(client, upload, 4, b"456789").json()["job"])["match"]] == library.ids()
    assert given == [(list(files.values()), 1600000000, Rules.FAMILY)]
    assert (put(client, upload, 9, b"9").status_code, no_scratch(library)) == (404, True)


def test_unfinished_uploads_are_limited_and_go_when_discarded_or_forgotten(reviewer, library, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_UNFINISHED", 2)
    monkeypatch.setattr(uploads, "LARGEST_PIECE", 3)
    discarded, forgotten = (announce(reviewer, {"a.mp4": b"12345"}).json() for _ in range(2))
    assert announce(reviewer, {"a.mp4": b"1"}).status_code == 429
    assert announce(reviewer, {}).status_code == 400
    assert put(reviewer, discarded, 0, b"1234").status_code == 413
    reviewer.delete(f"/api/uploads/{discarded['id']}")
    os.utime(library.root / "uploads" / forgotten["id"] / "upload.json", (1e9, 1e9))
    assert (reviewer.get("/api/uploads").json()["uploads"], no_scratch(library)) == ([], True)


def test_scoring_goes_on_when_the_server_starts_but_not_for_ever(library):
    tries = []

    def stopping(paths, *_, **__):
        tries.append(paths[0].stat().st_mtime_ns)
        raise OSError(5, "Input/output error")

    first = client_of(library, stopping)
    job = finished(first, send(first, {"a.mp4": b"film"}, modified=1600000000).json())
    for _ in range(4):
        with client_of(library, stopping) as restarted:
            assert finished(restarted, job)["again"]
    assert tries == [1600000000 * 10**9] * 3
