// A result that is typed in, conceded or awarded.

import { h } from "./dom.js";
import { button, sheet, tick } from "./sheet.js";
import { chip, named, namesOf } from "./winks.js";

const GAME_POINTS = 7;
const PARTS = { "½": 1 / 2, "⅓": 1 / 3, "⅔": 2 / 3 };

/** `terms` and `lineup` are the game's. `save` is given a "result" line. */
export function askForResult({ terms, lineup }, save, title = "Type the result") {
  const label = (team) => [h("span.chips", team.map((colour) => chip(colour))), named(namesOf(lineup, team))];
  const option = (words, line) => button(words, () => shown.attempt(() => save(`result ${line}`)));
  const family = terms.rules === "family";
  const points = terms.teams.map((team) =>
    h("input", { inputmode: "decimal", autocomplete: "off", "aria-label": `${namesOf(lineup, team)}: points` }),
  );
  points.forEach((typed, n) => (typed.oninput = () => (points[1 - n].value = remainder(typed.value))));
  let starred = false;
  const byWinner = h(
    "div.menu",
    terms.teams.map((team) => option([label(team), "won"], `${team[0]} wins`)),
    option("A draw", "draw"),
  );
  const byPoints = [
    terms.teams.map((team, n) => h("label.score-line", label(team), points[n])),
    tick("It was a pot-out", false, (on) => (starred = on)),
    h("h3", "Conceded, or awarded, 7–0 to"),
    h(
      "div.menu",
      terms.teams.map((team, n) => option(label(team), n ? "0-7" : "7-0")),
    ),
  ];
  function submit() {
    if (points.some((typed) => !typed.value.trim())) throw new Error("Give each side’s points, such as 5.5 and 1.5.");
    return save(`result ${points.map((typed) => typed.value.trim() + (starred ? "*" : "")).join("-")}`);
  }
  const shown = sheet(family ? { title, body: byWinner } : { title, body: byPoints, action: "Save", submit });
}

/** What is left of the game's points for the other side. */
function remainder(text) {
  const [, whole, part] = text.trim().match(/^(\d?(?:[.,]\d+)?)\s*([½⅓⅔]?)$/) ?? [];
  const left = GAME_POINTS - Number(whole?.replace(",", ".")) - (PARTS[part] ?? 0);
  return (whole || part) && left >= 0 ? String(Number(left.toFixed(2))) : "";
}
