// Each player's figures over all matches, and head to head.

import { address, get } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { figuresTable, OF_PLAY, OF_RESULTS } from "../parts/figures.js";
import { icon } from "../parts/icons.js";
import { askForKey } from "../parts/key.js";
import { button, iconButton, sheet } from "../parts/sheet.js";
import { counted, named } from "../parts/winks.js";
import { editPerson } from "./roster.js";

const MEASURES = { ...OF_RESULTS, ...OF_PLAY };
const CAVEAT =
  "Only what the camera can know is counted: it cannot tell a missed pot from an approach. Points leave handicaps out.";

/** @param {Site} site */
export async function show(root, site) {
  document.title = "Players · TiddlyCam";
  const [{ players }, { people }] = await Promise.all([get("/api/players"), get("/api/people")]);
  const figuresOf = (person) => players.find(({ id }) => id === person.id);
  const merit = (person) => figuresOf(person)?.points_per_game ?? -1;
  const edit = (person) => () =>
    site.may_change
      ? editPerson(person, { everybody: people, changed: () => show(root, site) })
      : askForKey();
  function row(person) {
    const figures = figuresOf(person);
    const name = figures ? () => headToHead(figures, players) : edit(person);
    const editing = !person.erased && iconButton("edit", `Edit ${person.name}`, edit(person));
    return h(
      "tr",
      h("th", { scope: "row" }, button(named(person.name), name, { class: "bare link" })),
      h("td.handicap", String(person.handicap ?? "–"), editing),
      Object.values(MEASURES).map((read) => h("td", figures ? String(read(figures)) : "–")),
    );
  }
  const head = h(
    "tr",
    ["Player", "Handicap", ...Object.keys(MEASURES)].map((label) => h("th", { scope: "col" }, label)),
  );
  const rows = people.filter((person) => !person.erased || figuresOf(person)).sort((a, b) => merit(b) - merit(a)).map(row);
  const about = players.length ? "Over all matches. Choose a name for head to head." : "";
  fill(
    root,
    h(
      "div.column",
      h("header.heading", h("div", h("h1", "Players"), h("p.muted", about)), button([icon("add"), "Add a player"], edit(null))),
      people.length
        ? [h("div.panel.scrolls", h("table.figures.league", h("thead", head), h("tbody", rows))), h("p.hint", CAVEAT)]
        : h(
            "div.empty",
            h("h2", "Nobody has given a name yet"),
            h("p", "Name the players of any match, during it or afterwards, and their figures appear here."),
          ),
    ),
  );
}

function headToHead(player, players) {
  const versus = (mine) => {
    const theirs = players.find(({ id }) => id === mine.id).against.find(({ id }) => id === player.id);
    const summary = h("summary", h("span", "v ", named(mine.name)), h("b", `${mine.won}–${mine.drawn}–${mine.lost}`));
    const table = figuresTable(
      [
        { ...mine, name: player.name },
        { ...theirs, name: mine.name },
      ],
      MEASURES,
    );
    return h("details.versus", { open: player.against.length === 1 }, summary, table);
  };
  sheet({
    title: player.name,
    body: [
      h("p.hint", `${counted(player.games, "game")}. Head to head, as won–drawn–lost:`),
      player.against.map(versus),
    ],
    extra: h("a.button", { href: address("/matches", { player: player.id }) }, "See their matches"),
  });
}
