// A knock-out, drawn as boxes joined by lines.

import { h } from "/static/parts/dom.js";

/** @param {HubEvent} event */
export function bracket(event, stages, onGame = null) {
  const side = ({ name, points, won }) =>
    h("span.seat", { class: won && "won" }, h("bdi.side-name", name ?? "…"), h("b", points));
  const tie = ({ sides, game }) => {
    const onclick = onGame && game !== null && (() => onGame(game));
    const bye = sides.length === 1 && h("small.muted", "Bye");
    return h("div.slot", h(onclick ? "button.tie" : "div.tie", { type: onclick && "button", onclick }, sides.map(side), bye));
  };
  return h(
    "div.bracket",
    { class: event.plan.sides !== "changing-partners" && "tree" },
    stages.map(({ name, ties }) => h("section", h("h3", name), ties.map(tie))),
  );
}
