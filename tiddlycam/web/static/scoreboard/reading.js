// What a scoreboard says, shared by the big one and the organiser's small ones.

import { capital, counted, minutes, namesOf, playerOf, sideOf, SIDES } from "../parts/winks.js";

const BEFORE_PLAY = {
  looking: ["Looking for the mat", "Set out the winks, and keep hands clear for a moment"],
  ready: ["Ready", "Squidge off when you like"],
  "squidge-off": ["Squidge-off", "Nearest the pot starts"],
};
const NO_CAMERA = ["No camera", "Tap Start for a clock and a turn-keeper, or type a result under More"];
const NUMBERS = ["", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const ENDINGS = {
  rounds: "End of rounds",
  "pot-out": "Pot-out",
  "total squop-up": "Total squop-up",
  agreed: "Stopped by agreement",
  time: "Time is up",
};

/** @param {Board} board */
export const isPlaying = (board) => Boolean(board.game?.turn);

/** @param {Board} board */
export const isFamily = (board) => board.terms.rules === "family";

/**
 * {colour, word, who, flags} for the banner.
 * @param {Board} board
 */
export function headline(board) {
  const { game, lineup, lost } = board;
  if (!game) {
    const [word, who] = lost ? ["Cannot see the table", lost] : beforePlay(board);
    return { word, who, flags: [goal(board), board.title === "Play-off" && "Play-off"].filter(Boolean) };
  }
  if (!game.turn) return verdict(board);
  const [colour, player] = [capital(game.turn), playerOf(lineup, game.turn)];
  const [word, who] = player === colour ? [colour, "to play"] : isFamily(board) ? [player, colour] : [colour, player];
  return { colour: game.turn, word, who, flags: [...duties(game), goal(board), lost && "No calls"].filter(Boolean) };
}

/** @param {Board} board */
function beforePlay(board) {
  if (board.score_only) return ["No game yet", "The score will show here"];
  if (!board.has_camera) return isFamily(board) ? ["Ready", "Tap Start, and say who goes first"] : NO_CAMERA;
  if (board.table && board.phase === "ready" && isFamily(board)) return ["Ready", "Play when you like"];
  return BEFORE_PLAY[board.table && board.phase] ?? BEFORE_PLAY.looking;
}

/**
 * In a family game. With a head start, each is told her own.
 * @param {Board} board
 */
function goal(board) {
  if (!isFamily(board)) return null;
  const { game, terms } = board;
  const goals = new Set(Object.values(terms.to_pot));
  const spelt = (count) => NUMBERS[count] ?? count;
  if (goals.size === 1) return `First to ${spelt([...goals][0])}`;
  return game && `Pot ${spelt(terms.to_pot[game.turn])} to win`;
}

/** The winners' points, then the losers'. */
export function bestFirst({ points, winner }) {
  const sides = Object.keys(SIDES).sort((a, b) => Number(b === winner) - Number(a === winner));
  return sides.map((side) => points[side]).join("–");
}

/** A team's points in this game, from the bell on: before that they mean little. */
export function pointsShown({ game }, [colour]) {
  return game && (!game.turn || game.round !== null) ? game.standing?.points?.[sideOf(colour)] : null;
}

/** A team's total in the match, once there is one. Partners who have not always been partners have one each. */
export function matchPoints({ cards, totals, lineup }, colours) {
  const total = (colour) => (Object.hasOwn(totals.points, lineup[colour]) ? totals.points[lineup[colour]] : "0");
  return cards.length > 0 ? [...new Set(colours.map(total))].join(" / ") : null;
}

const winText = (players) => `${players.join(" & ")} ${players.length > 1 ? "win" : "wins"}!`;

/** Once the match is over, it is the match's winner that is named, whoever won its last game. */
function verdict({ game, lineup, totals, cards }) {
  const { winner, points, ended, winners } = game.standing;
  const score = points && bestFirst(game.standing);
  const by = winner && `${points ? "to" : "by"} ${namesOf(lineup, winners)}`;
  const provisional = game.provisional || (totals.over && cards.some((card) => card.provisional));
  const typed = game.moves.at(-1).kind === "result";
  const flags = [typed ? "Result given" : points && ENDINGS[ended], provisional && "Provisional"];
  if (!totals.over)
    return {
      colour: winners.length === 1 ? winners[0] : undefined,
      word: score ?? (winner ? winText([...new Set(winners.map((colour) => playerOf(lineup, colour)))]) : "A draw"),
      who: score ? by || "A draw" : ended === "time" ? ENDINGS.time : "Well played, everybody",
      flags: flags.filter(Boolean),
    };
  const lastGame = `Last game ${winner ? `${score ?? "won"} ${by}` : "drawn"}`;
  if (!points && totals.winners.length)
    return {
      word: winText(totals.winners),
      who: `The match ends ${totals.score}`,
      flags: [cards.length > 1 && lastGame, flags[1]].filter(Boolean),
    };
  return {
    word: totals.score,
    who: totals.winners.length ? `Match to ${totals.winners.join(" & ")}` : "Match tied",
    flags: [totals.raw && "With handicaps", (cards.length > 1 || totals.raw) && lastGame, flags[1]].filter(Boolean),
  };
}

function duties(game) {
  const last = game.moves.at(-1);
  const free = game.squop_up?.free_turns;
  return [
    game.shots_due > 1
      ? `${game.shots_due} shots`
      : last.colour === game.turn && last.marks.includes("pot") && "Extra shot",
    free > 0 && (free === 1 ? "Last free turn" : counted(free, "free turn")),
    free === 0 && "Must free",
    game.nominating && (game.nominated ? `Playing ${game.nominated}` : "Nominate a colour"),
  ].filter(Boolean);
}

const playedAt = (clock, now) => clock.played + (clock.since === null ? 0 : Math.max(now - clock.since, 0));

/** Seconds on the clock since the last shot, or null if nobody is counting. */
export function thinkingTime({ clock, game, terms }, now) {
  const counts = game?.turn && game.round === null && !game.potted_out && terms.rules === "tournament";
  return counts && clock.since !== null && game.due_since !== null ? playedAt(clock, now) - game.due_since : null;
}

/** {label, value, state}, and in rounds a `title`, for the clock at `now` on the table's timeline. */
export function clockFace({ clock, game, title }, now) {
  const played = playedAt(clock, now);
  if (game && !game.turn && !played) return { label: title, value: "Over", state: "words" };
  if (game && !game.turn) return { label: `${title} took`, value: minutes(Math.floor(played)) };
  if (game?.potted_out) return { label: "No clock", value: "Pot-out", state: "words" };
  if (game?.outlook) {
    const { last, turns_left } = game.outlook;
    const left = turns_left === 1 ? "Last turn" : `${turns_left} turns left`;
    return { title: left, label: `${capital(last)} plays last`, value: `Round ${game.round}`, state: "words" };
  }
  const countsDown = clock.limit !== null && clock.rings;
  const value = minutes(countsDown ? clock.limit - played : Math.floor(played));
  if (clock.since === null)
    return played ? { label: "Clock stopped", value, state: "stopped" } : { label: "Starts at the first shot", value };
  if (!countsDown) return { label: clock.rings ? "Played" : "You keep time. Played", value };
  return { label: "Time left", value, state: clock.limit - played <= 60 && "urgent" };
}
