// What the scoreboard asks for when there is no question: a nomination, a shot that no camera sees, or a confirmation.

import { h } from "../parts/dom.js";
import { button } from "../parts/sheet.js";
import { capital, chip } from "../parts/winks.js";
import { confirmResult, enterShot, typeResult } from "./actions.js";
import { isPlaying } from "./reading.js";
import { tap } from "./sending.js";

/** `{state, draw}`, or null. It need only be drawn again when `state` changes. */
export function prompt(current) {
  const board = current();
  const { game } = board;
  const last = board.cards.at(-1);
  if (game?.nominating && !game.nominated)
    return { state: [game.turn, game.nominees], draw: () => nomination(current, game) };
  if (isPlaying(board)) return board.blind ? { state: board.terms.rules, draw: () => tapPad(current) } : null;
  return last?.guesses.length ? { state: last, draw: () => confirmation(current, last) } : null;
}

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

function tapPad(current) {
  const option = (label, fate, attributes) => button(label, () => tap(current(), { do: "tap-shot", fate }), attributes);
  return h(
    "section.tap-pad",
    { "aria-label": "What the shot did" },
    option(current().terms.rules === "family" ? "Missed" : "Played", "flat", { class: "primary" }),
    option("Potted", "pot"),
    option("Went off", "off"),
    button("Squop…", () => enterShot(current)),
  );
}

function confirmation(current, card) {
  return h(
    "section.question",
    { "aria-label": "Provisional result" },
    h("header", h("h2", `Is the result of game ${card.ordinal} right?`)),
    h("p.why", card.guesses.at(-1)),
    h(
      "div.answers.colour-choice",
      button("Confirm", () => confirmResult(current(), card), { class: "primary" }),
      button("Type the result", () => typeResult(current, card)),
    ),
  );
}
