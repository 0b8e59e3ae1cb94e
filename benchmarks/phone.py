"""Plays a game to Chromium as its camera, and times each call from the hand leaving the mat to the scoreboard.

    python -m benchmarks.phone [VIDEO] [--seconds N] [--pace X] [--kbit N] [--cut SECONDS] [--keep FOLDER]

Chromium films at /film over HTTPS, and `tiddlycam live --source phone` referees. It takes as long as the video does,
needs an idle machine, and first unpacks the video into the temporary folder: 19 GB for the sample game. Each frame
carries its number in a corner, which is read as it goes into the encoder, so a camera's own delay is not timed. Nor is
the scoreboard's drawing. Chromium here encodes in software on the referee's own cores, which a phone would not.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import av
import httpx
import numpy as np

from benchmarks.scoreboard import SAMPLE, clear_times, report
from benchmarks.serving import served
from tests.web.browser import SCREENS, chromium
from tiddlycam.web.key import lasting_key

BITS = 16  # of a frame's number
CELL = 4  # pixels to a bit
HELD = 4.0  # seconds for which the last frame stays, since Chromium then begins the file again
CUT = 30.0  # seconds without Wi-Fi
LONGEST_CALL = 15.0  # seconds after a shot

NOTE_FRAMES = f"""
window.encoded = [];
const encode = VideoEncoder.prototype.encode;
VideoEncoder.prototype.encode = function (frame, options) {{
  const [at, rect] = [Date.now() / 1000, {{ x: 0, y: 0, width: {BITS * CELL}, height: 2 }}];
  const bytes = new Uint8Array(frame.allocationSize({{ rect }}));
  const number = () => [...Array({BITS}).keys()].reduce((sum, bit) => sum + (bytes[bit * {CELL}] >> 7 << bit), 0);
  frame.copyTo(bytes, {{ rect }}).then(() => encoded.push([number(), at]));
  return encode.call(this, frame, options);
}};
"""


def write_camera_file(video: Path, path: Path, seconds: float = np.inf, pace: float = 1.0) -> tuple[float, int]:
    """Chromium takes a frame rate only from a raw file. Gives the video's own rate, and its last frame's number."""
    with av.open(str(video)) as source, path.open("wb") as file:
        stream = source.streams.video[0]
        rate, number = float(stream.average_rate), 0
        file.write(
            f"YUV4MPEG2 W{stream.width} H{stream.height} F{round(rate * pace * 100)}:100 Ip C420mpeg2\n".encode()
        )
        for number, frame in enumerate(source.decode(stream)):
            picture = frame.reformat(format="yuv420p").planes
            luma, *chroma = (
                np.frombuffer(each, np.uint8).reshape(-1, each.line_size)[: each.height, : each.width]
                for each in picture
            )
            top = luma[:2].copy()
            top[:, : BITS * CELL] = np.repeat([235 if number >> bit & 1 else 16 for bit in range(BITS)], CELL)
            parts = [b"FRAME\n", top, *map(np.ascontiguousarray, (luma[2:], *chroma))]
            file.writelines(parts)
            if number / rate >= seconds:
                break
        file.writelines(parts * round(HELD * rate))
    return rate, number


def as_camera(path: Path) -> list[str]:
    """Chromium's arguments."""
    fakes = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    return [*fakes, f"--use-file-for-fake-video-capture={path}"]


def set_link(session, kbit: float | None = None, *, offline: bool = False) -> None:
    """`session` is a page's DevTools session."""
    speed = kbit * 125 if kbit else -1
    conditions = {"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": speed}
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", conditions)


def watch(address: str, told: dict[tuple[int, str], float]) -> None:
    """Notes when a scoreboard first had each shot, by its slot and colour."""
    events = f"{address}/api/live/events"
    with suppress(httpx.TransportError), httpx.stream("GET", events, timeout=60, trust_env=False) as response:
        for line in response.iter_lines():
            if line.startswith("data: {"):
                for move in (json.loads(line[6:])["game"] or {"moves": []})["moves"]:
                    if move["kind"] == "shot":
                        told.setdefault((move["slot"], move["colour"]), time.time())


def play(home: Path, camera: Path, last: int, limit: str, kbit: float | None, cut: float | None):
    """The report, when each shot was told, and the number and time of each frame that was encoded."""
    told: dict[tuple[int, str], float] = {}
    with (
        served(home, "live", "--source", "phone", "--time-limit", limit) as address,
        chromium(*as_camera(camera)) as browser,
    ):
        threading.Thread(target=watch, args=(address, told), daemon=True).start()
        page = browser.new_context(**SCREENS["phone"], ignore_https_errors=True).new_page()
        page.add_init_script(NOTE_FRAMES)
        set_link(link := page.context.new_cdp_session(page), kbit)
        page.goto(f"{address.replace('http:', 'https:')}/film#key={lasting_key(home)}")

        def reach(number: float) -> None:
            page.wait_for_function("(number) => encoded.at(-1)?.[0] >= number", arg=number, polling=250, timeout=0)

        if cut is not None:
            reach(cut)
            set_link(link, offline=True)
            time.sleep(CUT)
            set_link(link, kbit)
        reach(last)
        time.sleep(HELD - 1)
        document = httpx.get(f"{address}/api/report", trust_env=False, timeout=60).json()
        return document, dict(told), np.array(page.evaluate("encoded"))


def calls(game: dict) -> list[tuple]:
    return [(shot["colour"], shot["potted"], shot["off"], shot["tiddlies"], shot["next"]) for shot in game["shots"]]


def compare(document: dict, video: Path, limit: str, home: Path, whole: bool) -> None:
    command = [sys.executable, "-m", "tiddlycam", "score", str(video), "--json", "--time-limit", limit]
    done = subprocess.run(command, capture_output=True, check=True, env={**os.environ, "TIDDLYCAM_HOME": str(home)})
    for name, games in (("phone", document["games"]), ("score", scored := json.loads(done.stdout)["games"])):
        for game in games:
            result = game["result"]["text"] if game["result"] else "unfinished"
            print(f"{name}: {len(game['shots'])} shots, {len(game['questions'])} questions, {result}")
    for ours, theirs in zip(document["games"], scored, strict=False):
        same = sum(a == b for a, b in zip(calls(ours), calls(theirs), strict=False))
        print(f"{same} of {len((theirs if whole else ours)['shots'])} shots are called as `score` calls them.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", type=Path, nargs="?", default=SAMPLE)
    parser.add_argument("--seconds", type=float, default=np.inf, help="stop after this much of the video")
    parser.add_argument("--pace", type=float, default=1.0, help="play it at this share of its speed")
    parser.add_argument("--kbit", type=float, help="throttle the phone's uploads to this many kilobits a second")
    parser.add_argument("--cut", type=float, metavar="SECONDS", help="cut the phone off for 30 s from then")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="the table's home folder, to look at afterwards")
    arguments = parser.parse_args()
    truth = json.loads(arguments.video.with_suffix(".json").read_text(encoding="utf-8"))
    seconds, limit = min(arguments.seconds, truth["seconds"]), truth["time_limit"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rate, last = write_camera_file(arguments.video, folder / "camera.y4m", seconds, arguments.pace)
        cut = arguments.cut and arguments.cut * rate
        home = arguments.keep or folder / "table"
        document, told, frames = play(home, folder / "camera.y4m", last, limit, arguments.kbit, cut)
        compare(document, arguments.video, limit, folder / "scored", seconds == truth["seconds"])
    frames = frames[: np.argmax(frames[:, 0] >= last) + 1]
    print(f"{len(frames)} of {last + 1} frames were encoded, in {frames[-1, 1] - frames[0, 1]:.0f} s.")

    clear, _ = clear_times(arguments.video, seconds)
    shots = [shot for game in truth["games"] for shot in game["shots"] if shot["t"] < seconds - LONGEST_CALL]
    in_view, vanished, arrivals = [], [], sorted((at, colour) for (_, colour), at in told.items())
    for shot, following in zip(shots, [*(shot["t"] for shot in shots[1:]), seconds], strict=True):
        played = np.interp(shot["t"] * rate, *frames.T)
        ours = [each for each in arrivals if each[1] == shot["colour"] and 0 < each[0] - played < LONGEST_CALL]
        if ours:
            arrivals.remove(ours[0])
        if (after := clear[(clear > shot["t"]) & (clear < following)]).size:  # one never told is infinitely late
            delay = (ours[0][0] if ours else np.inf) - np.interp(after[0] * rate, *frames.T)
            (vanished if shot["potted"] or shot["off"] else in_view).append(delay)
    print(f"{'seconds after hand clear':28}{'shots':>6}{'median':>8}{'95th':>8}{'worst':>8}")
    report("every wink accounted for", in_view)
    report("a wink potted or off", vanished)
    report("all", in_view + vanished)


if __name__ == "__main__":
    main()
