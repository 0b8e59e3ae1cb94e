// Giving a score in two taps: who won, and by how much.

import { fill, h } from "/static/parts/dom.js";
import { button } from "/static/parts/sheet.js";
import { names, SEATS } from "../event.js";
import { dots, sideName } from "./game.js";

const USUAL = ["4–3", "4½–2½", "4⅔–2⅓", "5–2", "5½–1½", "6–1"];
const POT_OUTS = ["5*–2*", "6*–1*", "7*–0*"];
const TIE = "3½–3½";

const turned = (text) => text.split("–").reverse().join("–");

/**
 * `value()` gives the `score` and `winner` to send. `start` is a score as the hub gives them.
 * @param {HubEvent} event
 * @param {HubGame} game
 */
export function scorePicker(event, game, start = null) {
  let winner = start?.winner ?? null;
  let score = start && (winner === "right" ? turned(start.text) : start.text);
  const typed = h("input", { placeholder: "6½*-½*", autocomplete: "off", oninput: () => ((score = null), draw()) });
  const [sides, scores] = [h("div.winners"), h("div.stack")];
  const pressed = (label, isOn, choose) => button(label, () => (choose(), draw()), { "aria-pressed": String(isOn) });
  const chooser = (text) => pressed(text, score === text, () => ((score = text), (typed.value = "")));
  const isUnusual = score && /^[\d½⅓⅔]/.test(score) && !/forfeit/.test(score) && ![...USUAL, ...POT_OUTS, TIE].includes(score);
  if (isUnusual) typed.value = score;
  if (![...USUAL, ...POT_OUTS, TIE].includes(score)) score = null;

  function draw() {
    const side = (seat) => pressed([dots(seat), sideName(event, game[seat])], winner === seat, () => (winner = seat));
    fill(sides, SEATS.map(side));
    fill(
      scores,
      h("div.field", "Score", h("div.scores", USUAL.map(chooser))),
      h("div.field", "After a pot-out", h("div.scores", POT_OUTS.map(chooser))),
      h("div.field", "A tie", h("div.scores", chooser(TIE))),
    );
  }

  /** A typed score goes either way round: the side that won has the larger part. */
  function value() {
    if (score === TIE) return { score };
    if (!score && !typed.value.trim()) throw new Error("Choose a score.");
    if (!winner && score) throw new Error("Choose who won.");
    return { score: score ?? typed.value, winner: winner ?? "nobody" };
  }

  draw();
  const another = h("details", { open: isUnusual }, h("summary", "Another score"), h("label.field", "Type it", typed));
  return { element: h("div.stack", h("div.field", "Who won?", sides), scores, another), value };
}

/**
 * "Ann won 6–1".
 * @param {HubEvent} event
 * @param {HubGame} game
 */
export function told(event, game, score) {
  if (!score.winner) return score.text === "called off" ? "Called off" : `A tie, ${score.text}`;
  return `${names(event, game[score.winner])} won ${score.winner === "left" ? score.text : turned(score.text)}`;
}
