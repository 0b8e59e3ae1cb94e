// What a scoreboard says, shared by the big one and the organiser's small ones.

import { capital, counted, minutes, namesOf, SIDES } from "../parts/winks.js";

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

export const isPlaying = (board) => Boolean(board.game?.turn);

/** A table that runs the first release does not give its terms. */
export function termsOf({ terms, settings, position }) {
  const colours = Object.values(SIDES).flat();
  const to_pot = Object.fromEntries(colours.map((colour) => [colour, position.per_colour]));
  return terms ?? { rules: settings.rules, colours, teams: Object.values(SIDES), to_pot, two_shots: [] };
}

/** {colour, word, who, flags} for the banner. */
export function headline(board) {
  const { game, lineup, lost } = board;
  const terms = termsOf(board);
  const most = Math.max(...Object.values(terms.to_pot));
  const goal = terms.rules === "family" && `First to ${NUMBERS[most] ?? most}`;
  if (!game) {
    const usual = board.has_camera === false ? NO_CAMERA : BEFORE_PLAY[board.table ? board.phase : "looking"];
    const [word, who] = lost ? ["Cannot see the table", lost] : (usual ?? BEFORE_PLAY.looking);
    return { word, who, flags: [goal, board.title === "Play-off" && "Play-off"].filter(Boolean) };
  }
  if (!game.turn) return verdict(board);
  const unnamed = lineup[game.turn].toLowerCase().split(" and ").includes(game.turn);
  return {
    colour: game.turn,
    word: capital(game.turn),
    who: unnamed ? "to play" : lineup[game.turn],
    flags: [...duties(game), goal, lost && "No calls"].filter(Boolean),
  };
}

/** Once the match is over, it is the match's winner that is named, whoever won its last game. */
function verdict({ game, lineup, totals, cards }) {
  const { winner, points, ended, winners = SIDES[winner] } = game.standing;
  const order = Object.keys(SIDES).sort((a, b) => (b === winner) - (a === winner));
  const score = points && order.map((side) => points[side]).join("–");
  const by = winner && `${points ? "to" : "by"} ${namesOf(lineup, winners)}`;
  const provisional = cards.some((card) => card.provisional && (totals.over || card === cards.at(-1)));
  const typed = game.moves.at(-1).kind === "result";
  const flags = [typed ? "Result given" : ENDINGS[ended], provisional && "Provisional"];
  if (!totals.over || !totals.winners)
    return {
      colour: winners?.length === 1 ? winners[0] : undefined,
      word: score ?? (winner ? "Won!" : "Drawn"),
      who: by || "A draw",
      flags: flags.filter(Boolean),
    };
  const lastGame = `Last game ${winner ? `${score ?? "won"} ${by}` : "drawn"}`;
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

/** {label, value, state} for the clock at `now` on the table's timeline. */
export function clockFace({ clock, game, number, title = `Game ${number}` }, now) {
  const played = playedAt(clock, now);
  if (game && !game.turn && !played) return { label: title, value: "Over", state: "words" };
  if (game && !game.turn) return { label: `${title} took`, value: minutes(Math.floor(played)) };
  if (game?.potted_out) return { label: "No clock", value: "Pot-out", state: "words" };
  if (game && game.round === 0) return { label: "Time is up", value: "Round 0", state: "words" };
  if (game?.round)
    return { label: game.round === 5 ? "Last round" : "Five rounds", value: `Round ${game.round}`, state: "words" };
  const countsDown = clock.limit !== null && clock.rings !== false;
  const value = minutes(countsDown ? clock.limit - played : Math.floor(played));
  if (clock.since === null)
    return played ? { label: "Clock stopped", value, state: "stopped" } : { label: "Starts at the first shot", value };
  if (!countsDown) return { label: clock.rings === false ? "You keep time. Played" : "Played", value };
  return { label: "Time left", value, state: clock.limit - played <= 60 && "urgent" };
}
