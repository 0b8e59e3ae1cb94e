// What the scoreboard asks for when there is no question: a nomination, a shot that no camera sees, or the count.

import { h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { button } from "../parts/sheet.js";
import { capital, chip } from "../parts/winks.js";
import { agreeResult } from "./actions.js";
import { bestFirst, isFamily, isPlaying } from "./reading.js";
import { tap } from "./sending.js";
import { enterSquop } from "./squop.js";

/**
 * `{state, draw}`, or null. It need only be drawn again when `state` changes.
 * `open` has what to do for the `count` and for a `family` game.
 * @param {() => Board} current
 */
export function prompt(current, open) {
  const board = current();
  const { game, cards } = board;
  const last = cards.at(-1);
  if (game?.nominating && !game.nominated)
    return { state: [game.turn, game.nominees], draw: () => nomination(current, game) };
  if (isPlaying(board)) return board.blind ? { state: board.terms.rules, draw: () => tapPad(current) } : null;
  const justEnded = game && last && !last.confirmed && !isFamily(board);
  if (last?.provisional || justEnded) return { state: last, draw: () => agreement(current, last, open.count) };
  const first = !game && !cards.length && board.phase !== "squidge-off" && (board.blind || board.phase === "ready");
  return first ? { state: "first", draw: () => firstGame(open.family) } : null;
}

/**
 * In the same form, once the demo's video has run out.
 * @param {Board} board
 */
export const demoOver = ({ match }) => ({
  state: "demo",
  draw: () =>
    h(
      "section.offer",
      h("p", "That is the end of the demo. Nothing is kept."),
      h("a.button.primary", { href: `/matches/${match}` }, "Review the calls"),
    ),
});

/** @param {() => Board} current */
function nomination(current, { turn, nominees }) {
  const option = (colour) =>
    button([chip(colour), capital(colour)], () => tap(current(), { do: "nominate", colour }), {
      "aria-label": capital(colour),
    });
  return h(
    "section.question",
    h("header", h("h2", `${capital(turn)}: nominate a colour`)),
    h("div.answers.colour-choice", nominees.map(option)),
  );
}

/** @param {() => Board} current */
function tapPad(current) {
  const family = isFamily(current());
  const option = (label, fate, attributes) => button(label, () => tap(current(), { do: "tap-shot", fate }), attributes);
  return h(
    "section.tap-pad",
    { "aria-label": "What the shot did" },
    option(family ? "Missed" : "Played", "flat", { class: "primary" }),
    option("Potted", "pot"),
    !family && option("Went off", "off"),
    button(family ? "On a wink…" : "Squop…", () => enterSquop(current)),
  );
}

/** @param {() => Board} current */
function agreement(current, card, openCount) {
  return h(
    "section.offer",
    { "aria-label": "The count", class: card.provisional && "doubt" },
    card.sureness && h("p", card.sureness),
    button("Check the count", () => openCount(), { class: card.provisional && "primary" }),
    button(`Agree${card.result.points ? ` ${bestFirst(card.result)}` : ""}`, () => agreeResult(current(), card), {
      class: !card.provisional && "primary",
      "aria-label": "Agree",
    }),
  );
}

const firstGame = (openFamily) =>
  h(
    "section.offer",
    button([icon("players"), "Family game"], openFamily, { class: "primary" }),
    h("a.button", { href: "/how-to-play" }, "How to play"),
  );
