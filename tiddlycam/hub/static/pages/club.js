// The club's events, season by season, and its ratings.

import { address, get } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { button, menu } from "/static/parts/sheet.js";
import { counted } from "/static/parts/winks.js";
import { dayText } from "../parts/when.js";

const OUR_OWN =
  "These ratings are TiddlyCam’s own, fitted to this club’s results; they are not the Association’s. " +
  "A lead of 100 expects about 4–3, and 450 about 5½–1½. A pair rates as its mean.";

/** @param {Model<"HubView">} hub */
export async function show(root, hub) {
  document.title = "Club · TiddlyCam";
  const { members, events, seasons } = await get("/api/hub/club");
  const event = (each) =>
    h(
      "a.match-card",
      { href: each.latest ? "/" : `/?event=${each.id}` },
      h("span.muted", `${dayText(each.day)} · ${counted(each.players, "player")}`),
      h("h2", each.title, " ", each.latest && h("span.badge.good", "On the screens")),
      each.winner && h("span", "Won by ", h("bdi", each.winner)),
    );
  const season = (name) => [
    h("div.row.spread", h("h2", name), h("a.button", { href: address("/season", { season: name }) }, "Table and form")),
    events.filter((each) => each.season === name).map(event),
  ];
  const member = ({ name, games, rating, suggested }) =>
    h(
      "tr",
      h("th", { scope: "row" }, h("bdi", name)),
      [games, rating, suggested].map((each) => h("td", String(each ?? "–"))),
    );
  const columns = ["", "Games", "Rating", "Suggested handicap"].map((text) => h("th", { scope: "col" }, text));
  const tools = hub.organiser
    ? [
        h("a.button", { href: "/players" }, icon("players"), "People"),
        h("a.button", { href: "/backup" }, icon("download"), "Back up"),
        h("a.button.primary", { href: "/new" }, icon("add"), "New event"),
      ]
    : h("a.button", { href: "/new" }, "I am the organiser");
  fill(
    root,
    h(
      "div.column.club",
      h("header.heading", h("h1", "Club"), h("div.row", tools)),
      h("section.stack", events.length ? seasons.map(season) : h("p.muted", "No events yet.")),
      h(
        "section.stack",
        h("div.row.spread", h("h2", "Ratings"), button([icon("download"), "Save"], save)),
        h(
          "div.panel.stack",
          h("table.standings", h("thead", h("tr", columns)), h("tbody", members.map(member))),
          h("p.hint", OUR_OWN),
        ),
      ),
    ),
  );
}

function save() {
  const go = (name) => () => location.assign(`/api/hub/club/exports/${name}`);
  menu("Save for a spreadsheet", [
    ["download", "The ratings", go("ratings.csv")],
    ["download", "Every result that they rest on", go("results.csv")],
  ]);
}
