"""Kills a live table at random moments, and plays it four hours of games on end. Linux only.

    python -m benchmarks.endurance [--kills 100] [--hours 4] [--film FILE] [--no-video]

Both use a small simulated table played as fast as it will go, through the same loop, log and video writer as `live`.
A kill is SIGKILL, so it tests the order of writing and telling, and not the disk's own honesty about a sync.

The evening is one film of a three-minute game, shown again and again as a single open-ended match. The table takes its
time from the frames, so its clock, video segments and pruning all see the whole four hours, and only the waiting
between frames is left out. An hour takes about five minutes of CPU. The pages are not served.
"""

import argparse
import math
import multiprocessing
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.speed import resident_megabytes, timed
from simulator.film import write_film
from simulator.player import play
from simulator.venues import plain_venue
from tiddlycam.capture.camera import open_camera
from tiddlycam.capture.recording import Recording
from tiddlycam.cli import tune_process
from tiddlycam.model.entries import Played
from tiddlycam.model.settings import Settings
from tiddlycam.record.library.matches import Library
from tiddlycam.record.video.segments import segments
from tiddlycam.session.live import LiveTable
from tiddlycam.session.scorer import Scorer
from tiddlycam.vision.track.measurer import TableMeasurer

VENUE = plain_venue((1120, 630), mat=(1000, 500))
SETTINGS = Settings(time_limit=30)
PARTS = 8  # of the evening, each with a line of figures


class Repeats:
    """A camera that shows one film several times."""

    trouble, ended, t = None, False, 0.0

    def __init__(self, film: Path, times: int) -> None:
        self._frames = iter(Recording([film] * times))

    def read(self, timeout: float):
        frame = next(self._frames, None)
        self.ended, self.t = frame is None, frame.t if frame else self.t
        return frame

    def now(self) -> float:
        return self.t


def play_until_killed(film: Path, home: Path, pipe) -> None:
    told = set()

    def tell(status, now) -> None:
        shots = {(status.match, s.entry.seq, s.entry.body.line) for g in status.record.games for s in g.steps if s.shot}
        for shot in sorted(shots - told):
            pipe.send(shot)
        told.update(shots)

    LiveTable(open_camera(str(film), pace=math.inf), Library(home), lambda _: SETTINGS, tell).ended.wait()


def kills(film: Path, home: Path, count: int) -> None:
    rng, told, lost = random.Random(1), set(), set()
    for _ in range(count):
        ours, theirs = multiprocessing.Pipe(duplex=False)
        table = multiprocessing.get_context("fork").Process(target=play_until_killed, args=(film, home, theirs))
        table.start()
        known, deadline = len(told), time.monotonic() + 60
        while len(told) == known and ours.poll(deadline - time.monotonic()):
            told.add(ours.recv())
        time.sleep(rng.uniform(0, 0.4))
        table.kill()
        table.join()
        while ours.poll():
            told.add(ours.recv())
        for match in {match for match, _, _ in told}:
            with Library(home).open(match) as log:
                kept = {(match, entry.seq, entry.body.line) for entry in log.entries(Played)}
            lost |= {shot for shot in told if shot[0] == match} - kept
    damaged = len(list(home.rglob("damaged-*")))
    print(f"{count} kills: {len(told)} shots announced, {len(lost)} lost, {damaged} logs damaged")


def evening(film: Path, home: Path, hours: float, settings: Settings) -> None:
    """Times are CPU times, so a busy machine hardly changes them."""
    with Recording([film]) as recording:
        camera = Repeats(film, math.ceil(3600 * hours / recording.duration))
    reading, refereeing, games, troubles = [], [], set(), set()
    timed(TableMeasurer, "_read", reading)
    timed(Scorer, "see", refereeing)

    def tell(status, now) -> None:
        games.update((status.match, game.number) for game in status.record.games if game.game.result)
        troubles.update(status.troubles)

    print("hours  games  calls    MB  CPU s  reading a pile, ms: median, 95th  refereeing it, ms: median, 95th")
    began, spent = time.monotonic(), time.process_time()
    table = LiveTable(camera, Library(home), lambda _: settings, tell)
    for part in range(1, PARTS + 1):
        megabytes = 0
        while not table.ended.wait(0.2) and camera.t < 3600 * hours * part / PARTS:
            megabytes = max(megabytes, resident_megabytes("self"))
            if troubles:  # after a fault the table waits on the camera's clock, and this camera's would stand still
                raise SystemExit(f"At {camera.t:.0f} s: {' '.join(troubles)}")
        times = (
            1000 * np.percentile(each or [math.nan], share) for each in (reading, refereeing) for share in (50, 95)
        )
        counts = (
            f"{camera.t / 3600:5.2f}{len(games):7}{len(refereeing):7}{megabytes:6}{time.process_time() - spent:7.0f}"
        )
        print(counts + "{:28.0f}{:6.0f}{:27.0f}{:6.0f}".format(*times), flush=True)
        spent, reading[:], refereeing[:] = time.process_time(), [], []
    table.close()
    saved = sum(segment.seconds for folder in home.glob("matches/*/video") for segment in segments(folder))
    print(f"{saved / 3600:.2f} hours of video were saved")
    print(f"{camera.t / (time.monotonic() - began):.0f} times as fast as real time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--hours", type=float, default=4)
    parser.add_argument("--film", type=Path, help="keep the simulated game here, and use it again")
    parser.add_argument("--no-video", action="store_true", help="do not record the evening")
    options = parser.parse_args()
    tune_process()
    cv2.setNumThreads(1)
    script = play(2, VENUE.kit, time_limit=30, mishaps=())
    with tempfile.TemporaryDirectory() as scratch:
        film = options.film or Path(scratch) / "game.mp4"
        # In a process of its own, because an encoder's threads do not survive a fork.
        filming = multiprocessing.get_context("fork").Process(target=write_film, args=(script, VENUE, film, 5))
        if not film.exists():
            filming.start()
            filming.join()
        if options.kills:
            kills(film, Path(scratch) / "killed", options.kills)
        if options.hours:
            evening(
                film, Path(scratch) / "evening", options.hours, replace(SETTINGS, record_video=not options.no_video)
            )


if __name__ == "__main__":
    main()
