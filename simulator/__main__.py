"""Writes seeded pictures and games, with their truth."""

import argparse
import re
from pathlib import Path

from simulator.film import write_film
from simulator.kinds import GAME_KINDS, game_of
from simulator.stills import venue, write_stills
from simulator.timeline import REAL, SHORT


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m simulator", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    stills = commands.add_parser("stills", help="a folder with an opening position and three mid-game pictures")
    game = commands.add_parser("game", help="an MP4 file, with its truth (.json) and transcript (.winks) beside it")
    for command in (stills, game):
        command.add_argument("--seed", type=_whole, required=True)
        command.add_argument("--output", type=Path, required=True)
        command.add_argument("--size", type=_size, metavar="WIDTHxHEIGHT")
    stills.add_argument("--kind", choices=("club", "toy", "marked"), default="club")
    game.add_argument("--kind", choices=GAME_KINDS, default="plain")
    game.add_argument("--fps", type=_rate, default=10)
    game.add_argument("--pace", choices=("short", "real"), default="short")
    game.add_argument("--time-limit", type=_seconds, metavar="M:SS")
    game.add_argument("--games", type=_whole, default=1)
    options = parser.parse_args(arguments)
    if options.command == "game" and options.output.suffix.lower() != ".mp4":
        parser.error("the output's name must end in .mp4")
    try:
        if options.command == "stills":
            write_stills(venue(options.seed, options.kind, options.size), options.output)
        else:
            pace = REAL if options.pace == "real" else SHORT
            script, place = game_of(options.kind, options.seed, options.size, pace, options.time_limit, options.games)
            write_film(script, place, options.output, options.fps)
    except OSError as fault:
        parser.exit(1, f"Cannot write {options.output}: {fault.strerror}.\n")


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number")
    return int(text)


def _rate(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d+)?", text) or not 1 <= float(text) <= 120:
        raise argparse.ArgumentTypeError("give from 1 to 120 frames a second")
    return float(text)


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([1-9]\d{1,2}[02468])x([1-9]\d{1,2}[02468])", text)
    if not found:
        raise argparse.ArgumentTypeError("give two even numbers from 100 up, like 1920x1080")
    return int(found[1]), int(found[2])


def _seconds(text: str) -> int:
    found = re.fullmatch(r"(\d{1,2}):([0-5]\d)", text)
    if not found or not int(found[1] + found[2]):
        raise argparse.ArgumentTypeError("give minutes and seconds, like 4:30")
    return int(found[1]) * 60 + int(found[2])


if __name__ == "__main__":
    main()
