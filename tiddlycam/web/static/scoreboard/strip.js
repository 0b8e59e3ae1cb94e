// The score as one strip on a clear background, to lay over a stream as a browser source in OBS.

import { fill, h, redraw, setText } from "../parts/dom.js";
import { chip, colourOf, named, namesOf } from "../parts/winks.js";
import { listen } from "./feed.js";
import { clockFace, headline, matchPoints, pointsShown } from "./reading.js";

const TICK_MS = 200;

export function show(root) {
  document.title = "Score strip · TiddlyCam";
  document.documentElement.classList.add("clear");
  const [teams, value, label] = [h("div.strip-teams"), h("b", { role: "timer" }), h("small")];
  const strip = h("div.strip", { hidden: true }, teams, h("div.strip-clock", value, label));
  fill(root, strip);
  /** @type {Board} */
  let board = null;
  let linked = false;
  const feed = listen({
    onBoard: (next) => ((board = next), draw()),
    onLink: (up) => ((linked = up), draw()),
    keepAwake: () => true,
  });
  setInterval(draw, TICK_MS);

  // A stale score is worse on a stream than none.
  function draw() {
    strip.hidden = !linked || !board?.game;
    if (strip.hidden) return;
    redraw(teams, [board.game, board.lineup, board.totals, board.position], () => board.terms.teams.map((each) => team(board, each)));
    const { game } = board;
    const face = clockFace(board, feed.now());
    setText(value, game.turn ? face.value : game.provisional ? "Provisional" : "Final");
    setText(label, game.turn ? (headline(board).flags[0] ?? face.label) : board.title);
  }
}

/** @param {Board} board */
function team(board, colours) {
  const { game, lineup, position, terms } = board;
  const potted = (colour) => position.potted.filter((wink) => colourOf(wink) === colour).length;
  const byPot = terms.rules === "family" || game.potted_out;
  const count = (colour) => (!game.tiddlies ? "?" : byPot ? `${potted(colour)}/${terms.to_pot[colour]}` : game.tiddlies[colour]);
  const points = pointsShown(board, colours);
  const total = matchPoints(board, colours);
  return h(
    "div.strip-team",
    { class: !game.turn && game.standing.winners.includes(colours[0]) && "won" },
    h("span.name", named(namesOf(lineup, colours)), total && h("small", `Match ${total}`)),
    colours.map((colour) =>
      h("span.strip-count", { "data-tally": colour, class: game.turn === colour && "due" }, chip(colour), h("b", String(count(colour)))),
    ),
    points && h("b.strip-points", points),
  );
}
