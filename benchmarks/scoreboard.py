"""Times each shot from the hand leaving the mat to the last of 20 screens being told.

    python -m benchmarks.scoreboard [VIDEO] [--seconds N] [--core N]

`tiddlycam live` plays the video at its own pace in a process of its own, so this takes as long as the video does, and
needs an idle machine. The video's truth, a .json beside it, says when each shot was played. When the hand was clear is
found from the pixels beforehand, without the product's watcher, in two ways. "Clear" looks at the mat alone, so
fingertips that are still on a wink in a corner count as clear, which can only lengthen a delay. "Wholly off" waits
until no part of the hand touches the mat.

A screen is a reader of the pushed events: a browser's own drawing is not timed.
"""

import argparse
import asyncio
import json
import tempfile
import time
from pathlib import Path

import cv2
import httpx
import numpy as np

from benchmarks.serving import served
from tiddlycam.capture.recording import Recording
from tiddlycam.model.frame import whole
from tiddlycam.vision.layout import find_layout

SAMPLE = Path(__file__).parents[1] / "sample_footage" / "game.mp4"
SCREENS = 20
WIDTH = 320
FINGER_MM = 28  # wider than any wink
SAME_SHOT = 2.0  # seconds between the true time and the referee's


def clear_times(video: Path, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """The times of the frames in which nothing wider than a wink lies within the mat, and in which none touches it."""
    times, pictures, layout = [], [], None
    with Recording([video]) as recording:
        for frame in recording:
            if frame.t > seconds:
                break
            layout = layout or find_layout(whole(frame))
            scale = WIDTH / frame.size[0]
            times.append(frame.t)
            pictures.append(
                cv2.resize(frame.small(), (WIDTH, round(frame.size[1] * scale)), interpolation=cv2.INTER_AREA)
            )
    bare = np.median(pictures[:: len(pictures) // 60 + 1], axis=0).astype(np.uint8)
    mat = np.zeros(bare.shape[:2], np.uint8)
    cv2.fillPoly(mat, [(layout.lens.to_px(layout.mat.corners) * scale).round().astype(np.int32)], 1)
    side = round(FINGER_MM * layout.lens.px_per_mm() * scale) + 1
    finger, clear, wholly_off = np.ones((side, side)), [], []
    for t, picture in zip(times, pictures, strict=True):
        changed = (cv2.absdiff(picture, bare).max(2) > 40).view(np.uint8)
        if not cv2.erode(changed & mat, finger).any():
            clear.append(t)
        if not (cv2.morphologyEx(changed, cv2.MORPH_OPEN, finger) & mat).any():
            wholly_off.append(t)
    return np.array(clear), np.array(wholly_off)


async def screen(client: httpx.AsyncClient, seconds: float, lags: list[float]) -> list[tuple[str, float, float]]:
    """Each shot's colour and time, with this machine's clock when the screen first had it."""
    told, event = {}, None
    async with client.stream("GET", "/api/live/events") as response:
        async for line in response.aiter_lines():
            arrived = time.monotonic()
            field, _, value = line.partition(": ")
            if field == "event":
                event = value
            elif field == "data" and event == "now":
                lags.append(arrived - float(value))
                if float(value) > seconds:
                    break
            elif field == "data":
                for move in (json.loads(value)["game"] or {"moves": []})["moves"]:
                    if move["kind"] == "shot":
                        told.setdefault((move["slot"], move["colour"]), (move["colour"], move["at"], arrived))
    return list(told.values())


async def watch(address: str, seconds: float) -> list[list[tuple[str, float, float]]]:
    """As `screen`, on the video's timeline. The quickest telling of the time fixes one clock against the other."""
    lags: list[float] = []
    async with httpx.AsyncClient(base_url=address, timeout=60, trust_env=False) as client:
        screens = await asyncio.gather(*(screen(client, seconds, lags) for _ in range(SCREENS)))
    return [[(colour, at, arrived - min(lags)) for colour, at, arrived in told] for told in screens]


def report(name: str, delays: list[float]) -> None:
    if delays:
        median, high, worst = np.percentile(delays, [50, 95, 100], method="higher")
        print(f"{name:28}{len(delays):6}{median:8.2f}{high:8.2f}{worst:8.2f}")


def print_delays(title: str, clear: np.ndarray, shots: list[dict], screens: list, seconds: float) -> None:
    in_view, vanished, never_clear = [], [], 0
    for shot, following in zip(shots, [*(shot["t"] for shot in shots[1:]), seconds], strict=True):
        after = clear[(clear > shot["t"]) & (clear < following)]
        if not after.size:
            never_clear += 1
            continue
        # A shot that a screen never had counts as infinitely late.
        arrivals = [
            min(
                (got for colour, at, got in told if colour == shot["colour"] and abs(at - shot["t"]) < SAME_SHOT),
                default=np.inf,
            )
            for told in screens
        ]
        (vanished if shot["potted"] or shot["off"] else in_view).append(max(arrivals) - after[0])
    print(f"{title:28}{'shots':>6}{'median':>8}{'95th':>8}{'worst':>8}")
    report("every wink accounted for", in_view)
    report("a wink potted or off", vanished)
    print(f"{never_clear} of {len(shots)} shots are left out, because the hand stayed over the mat until the next.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, nargs="?", default=SAMPLE)
    parser.add_argument("--seconds", type=float, help="stop after this much of the video")
    parser.add_argument("--core", type=int, help="keep the referee, with its decoding and its server, to this core")
    arguments = parser.parse_args()
    truth = json.loads(arguments.video.with_suffix(".json").read_text(encoding="utf-8"))
    seconds = min(arguments.seconds or truth["seconds"], truth["seconds"])
    clear, wholly_off = clear_times(arguments.video, seconds)
    options = ("--source", str(arguments.video), "--time-limit", truth["time_limit"])
    with tempfile.TemporaryDirectory() as home, served(Path(home), "live", *options, core=arguments.core) as address:
        screens = asyncio.run(watch(address, seconds - 4))

    shots = [shot for game in truth["games"] for shot in game["shots"] if shot["t"] < seconds - 15]
    print_delays("seconds after hand clear", clear, shots, screens, seconds)
    print_delays("seconds after wholly off", wholly_off, shots, screens, seconds)


if __name__ == "__main__":
    main()
