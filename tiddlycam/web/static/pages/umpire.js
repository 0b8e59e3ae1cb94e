// The pocket umpire: a photograph of a pile, and what it shows.

import { command, post, upload } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { askForKey } from "../parts/key.js";
import { attempt, button, choice } from "../parts/sheet.js";
import { recall, remember } from "../parts/storage.js";
import { pilePanel, winkName } from "./pile.js";

const RULES = { tournament: "Tournament rules", family: "Family rules" };

/** @param {Site} site */
export function show(root, site) {
  document.title = "Pocket umpire · TiddlyCam";
  const [state, answer] = [h("div.alerts", { role: "status" }), h("div.answer")];
  const help = h(
    "div.help",
    h("p", "Who is on whom? Photograph the pile, and see."),
    h(
      "ul.hint",
      h("li", "Hold the phone flat, about 20 cm above it."),
      h("li", "Get every wink of the pile in, with some mat all round."),
      h("li", "No flash, and no shadow across the rims."),
    ),
  );
  let latest = null;

  async function read(file) {
    latest = file;
    const progress = h("progress", { value: 0, "aria-label": "Sending" });
    const doing = h("span", "Sending…");
    fill(state, h("p.alert", doing, progress));
    fill(answer);
    const sent = (share) => (share < 1 ? (progress.value = share) : (progress.removeAttribute("value"), fill(doing, "Looking…")));
    const [result, error] = await upload("/api/umpire", file, sent).then(
      (result) => [result],
      (error) => [null, error],
    );
    if (latest !== file) return;
    help.hidden = Boolean(result);
    fill(state, error && h("p.alert.bad", icon("warning"), error.message));
    if (result) drawAnswer(answer, result);
  }

  function picker(name, label, attributes, kind) {
    const onchange = () => {
      if (input.files[0]) read(input.files[0]);
      input.value = ""; // or the same file could not be chosen twice
    };
    const input = h("input", { type: "file", hidden: true, onchange, ...attributes });
    return [button([icon(name), label], () => input.click(), { class: kind }), input];
  }

  const pickers = site.may_change
    ? [
        picker("camera", "Take a photograph", { accept: "image/*", capture: "environment" }, "primary"),
        picker("upload", "Choose one", { accept: "image/*,.heic,.heif" }),
      ]
    : button([icon("key"), "Join in to use the umpire"], askForKey, { class: "primary" });
  fill(root, h("div.column.umpire", h("h1", "Pocket umpire"), help, h("div.pickers", pickers), state, answer));
}

function drawAnswer(answer, result) {
  const panels = h("div.stack");
  const draw = (rules) =>
    fill(
      panels,
      result.piles.map((pile) => pilePanel(pile, rules)),
      result.lone && pilePanel(result.lone, rules),
    );
  const rules = result.rules ?? recall("umpire rules", "tournament");
  draw(rules);
  fill(
    answer,
    result.ruling && rulingPanel(result),
    panels,
    !result.rules && choice("Rules", RULES, rules, (chosen) => (remember("umpire rules", chosen), draw(chosen))),
  );
}

function rulingPanel({ id, ruling, piles }) {
  if (!ruling.possible) return h("p.alert", icon("doubt"), ruling.why_not);
  const said = (pairs, words) => pairs.map(([upper, lower]) => `${winkName(upper)} ${words} ${winkName(lower)}`);
  const changes = [...said(ruling.added, "on"), ...said(ruling.removed, "not on")];
  const effect = changes.length
    ? `The referee has it otherwise. This ruling puts ${changes.join(", and ")}.`
    : `The referee agrees.${ruling.answers ? " This ruling answers its question." : ""}`;
  const panel = h("section.panel.ruling", { role: "status" });

  const rule = ({ currentTarget }) =>
    attempt(async () => {
      currentTarget.disabled = true;
      const made = await post(`/api/umpire/${id}/ruling`).finally(() => (currentTarget.disabled = false));
      const undo = () =>
        attempt(async () => {
          await command(made.match, made.head, { do: "undo", seq: made.seq });
          fill(panel, h("p", "The ruling is taken back."), back);
        });
      fill(
        panel,
        h("p.ruled", icon("good"), "Ruled. The photograph is kept as its evidence."),
        h("div.pair", button([icon("undo"), "Undo"], undo), back),
      );
    });
  const back = h("a.button.primary", { href: "/" }, "Back to the score");
  return fill(panel, h("p", effect, piles.some((pile) => pile.advice) && " The close call stays as the referee has it."), button("Make this the ruling", rule, { class: "primary" }));
}
