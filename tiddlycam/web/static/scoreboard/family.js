// A family's first game: who is playing, and who starts. Tapping a name begins it.

import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { seating } from "../parts/seating.js";
import { button, sheet } from "../parts/sheet.js";
import { capital, chip, COLOURS, named, playerOf, sideOf } from "../parts/winks.js";
import { send } from "./sending.js";

/** @param {() => Board} current */
export function familyGame(current, voice) {
  const { settings, set_out } = current();
  const names = settings.rules === "family" ? settings.names : {};
  const draft = structuredClone({ ...settings, rules: "family", partners: false, players: 2, names, handicaps: {} });
  if (settings.rules !== "family") Object.assign(draft, { time_limit: null, games: null, hide_score: false });
  const starters = h("div.colour-choice");
  const people = seating(draft, set_out, drawStarters);

  /** Two players at a table that is set out with four colours have two each. */
  function seated() {
    const namedColours = COLOURS.filter((colour) => draft.names[colour]);
    const table = set_out ? Object.keys(set_out) : namedColours.length > 1 ? namedColours : COLOURS;
    const twoEach = table.length === 4 && namedColours.length === 2 && new Set(namedColours.map(sideOf)).size === 2;
    return { starting: twoEach ? namedColours : table, partners: twoEach ? null : false };
  }

  function drawStarters() {
    people.collect();
    const option = (colour) =>
      button([chip(colour), named(playerOf(draft.names, colour))], () => begin(colour), {
        "aria-label": draft.names[colour] ?? capital(colour),
      });
    fill(starters, seated().starting.map(option));
  }

  function begin(colour) {
    voice.turnOn(); // now, because a browser allows it only during a tap
    shown.attempt(async () => {
      people.check();
      const { starting, partners } = seated();
      /** @type {any} */
      const chosen = { ...draft, partners, players: starting.length, voice: "chatty" };
      const configured = await send(current(), { do: "configure", settings: chosen });
      await send(configured, { do: "declare", line: `start ${colour}` });
    });
  }

  async function tournament() {
    const board = current();
    if (board.settings.rules === "family")
      await send(board, { do: "configure", settings: { ...board.settings, rules: "tournament", partners: null, names: {} } });
  }

  people.draw();
  drawStarters();
  const shown = sheet({
    title: "Who is playing?",
    body: [
      people.element,
      h(
        "div.other-ways",
        h("a.button.bare", { href: "/how-to-play" }, icon("doubt"), "How to play"),
        button("Tournament rules", () => shown.attempt(tournament), { class: "bare" }),
      ),
    ],
    extra: [h("h2", "Who starts?"), starters],
    kind: "family-game",
    keep: true,
  });
  if (matchMedia("(pointer: fine)").matches) people.element.querySelector("input").focus(); // a phone's keys would hide the rest
}
