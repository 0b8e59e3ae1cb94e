"""Referees full-length simulated games with no pixels, and sets each result's stated chance against the truth.

python -m benchmarks.chances --first 2000 --count 102

Each game is refereed unaided, and then, if anything was asked, again with every question answered truly at once.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from simulator.answers import true_choice
from simulator.kinds import GAME_KINDS
from simulator.marking import GameMarks, mark_game, total
from simulator.observed_games import ObservedGame, observed_game
from tiddlycam.model.commands import AnswerQuestion
from tiddlycam.model.entries import FIRM, Configured, Kind
from tiddlycam.record.formats.report import match_report
from tiddlycam.record.match.log import Log
from tiddlycam.session.scorer import Scorer

BANDS = (0, 0.5, 0.9, FIRM, 0.998, 1.001)


@dataclass(frozen=True)
class Outcome:
    chance: float  # 0 with no result
    unaided: GameMarks
    answered: GameMarks


def refereed(game: ObservedGame, *, answering: bool = False) -> dict:
    table, asked = game.table, set()
    with tempfile.TemporaryDirectory() as scratch, Log.create(Path(scratch)) as log, log.together():
        log.append(Kind.CALL, 0.0, Configured(1, game.settings))
        scorer = Scorer(log)

        def answer(t):
            waiting = ((g, q.entry) for g in scorer.record.games for q in g.questions if q.open)
            if answering and (found := next((each for each in waiting if each[1].seq not in asked), None)):
                asked.add(found[1].seq)
                if (choice := true_choice(game.script, found[0], found[1].body)) is not None:
                    scorer.obey(AnswerQuestion(found[1].seq, choice), t)
                answer(t)

        for observation in game.observations:
            scorer.tick(observation.t - 0.1)
            scorer.see(observation, table)
            if answering:
                answer(observation.t)
        scorer.finish(game.script.seconds, game.quiet)
        answer(game.script.seconds)
        return match_report(scorer.record)


def outcome(seed: int, kind=None, cache: Path | None = None) -> Outcome:
    game = observed_game(seed, kind, cache)
    truth, report = game.script.truth(), refereed(game)
    unaided = mark_game(truth, report)
    answered = mark_game(truth, refereed(game, answering=True)) if unaided.questions else unaided
    result = report["games"][0]["result"] if report["games"] else None
    return Outcome(result["chance"] if result else 0.0, unaided, answered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=2000, help="seeds from 2000 up are never fitted or tuned on")
    parser.add_argument("--count", type=int, default=102)
    parser.add_argument("--kind", choices=GAME_KINDS[1:], help="by default two lifelike games to each slanted one")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the games")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    seeds, games = range(options.first, options.first + options.count), []
    with ProcessPoolExecutor(options.jobs) as pool:
        found = pool.map(partial(outcome, kind=options.kind, cache=options.cache), seeds)
        for seed, game in zip(seeds, found, strict=True):
            games.append(game)
            if game.chance < FIRM or not (game.unaided.result and game.answered.result):
                right = "right" if game.answered.result else "WRONG"
                print(f"{seed}: chance {game.chance}, {game.unaided}; answered, {right}", flush=True)
    print("unaided: ", total([game.unaided for game in games]), f"firm {sum(g.chance >= FIRM for g in games)}")
    print("answered:", total([game.answered for game in games]))
    for low, high in pairwise(BANDS):
        band = [game for game in games if low <= game.chance < high]
        right, expected = sum(game.unaided.result for game in band), sum(game.chance for game in band)
        print(f"chance from {low}: {len(band)} games, {right} right, {expected:.1f} expected")


if __name__ == "__main__":
    main()
