"""Marks the activity detector on real hands.

    python -m benchmarks.hands CLIP

CLIP is the 334-frame video of hands over a chess board from WolfgangFahl/play-chess-with-a-webcam (Apache-2.0), which
is not kept here. The frames below are model-labelled, to within about two.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from tiddlycam.capture.recording import Recording
from tiddlycam.vision.watch.activity import ActivityDetector

LABELS = {
    "a hand over the board": (True, [(29, 59), (62, 84), (88, 107), (145, 182), (192, 207), (216, 263)]),
    "clear": (False, [(109, 143), (184, 191), (209, 215), (273, 285), (303, 333)]),
    "shadows and exposure swings": (False, [(6, 27), (286, 302)]),
}
FIRST = 4  # the webcam's first frames are torn
SIZE, BOARD, MM_PER_CELL = (160, 120), np.s_[1:100, 28:134], 5.0


def main() -> None:
    board = np.zeros(SIZE[::-1], np.uint8)
    board[BOARD] = 1
    covered, activity = {}, None
    with Recording([Path(sys.argv[1])]) as recording:
        for number, frame in enumerate(recording):
            view = cv2.resize(frame.small(), SIZE, interpolation=cv2.INTER_AREA)
            if number >= FIRST:
                activity = activity or ActivityDetector(view, board, MM_PER_CELL)
                scene = activity.look(frame.t, view)
                covered[number] = bool((scene.cover & board).any())
                if not scene.covers and not scene.moving.any():
                    activity.remember(np.s_[0 : SIZE[1], 0 : SIZE[0]])  # as the watcher does with a change
    for name, (truth, spans) in LABELS.items():
        frames = [number for first, last in spans for number in range(first, last + 1)]
        print(f"{name}: {sum(covered[number] == truth for number in frames)}/{len(frames)}")


if __name__ == "__main__":
    main()
