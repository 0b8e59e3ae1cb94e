// A season: its combined table, the ladder of ratings, and each player's form.

import { address, get } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { attempt, button, choice, menu, sheet } from "/static/parts/sheet.js";
import { counted } from "/static/parts/winks.js";
import { follow, send } from "../event.js";
import { figure, placingNote } from "../parts/league.js";
import { dayText } from "../parts/when.js";

const REFRESH_MS = 3000;
const chosen = new URLSearchParams(location.search).get("season");
const visit = (season) => location.assign(address("/season", { season }));

/** @param {Model<"HubView">} hub */
export async function show(root, hub) {
  async function draw() {
    const season = await get("/api/hub/season", { season: chosen });
    document.title = `${season.name} · TiddlyCam`;
    const scrolled = root.querySelector(".scrolls")?.scrollLeft ?? 0;
    const { name, nights, seasons } = season;
    const tools = [
      button([icon("download"), "Save"], () => save(name)),
      hub.organiser && button([icon("setup"), "Settings"], () => settings(season)),
    ];
    const span = [...new Set([nights[0].day, nights.at(-1).day])].map((day) => dayText(day)).join(" to ");
    fill(
      root,
      h(
        "div.column.season",
        h("header.heading", h("div", h("h1", name), h("p.muted", `${counted(nights.length, "night")} · ${span}`)), h("div.row", tools)),
        seasons.length > 1 && choice("Season", Object.fromEntries(seasons.map((each) => [each, each])), name, visit),
        season.rows.length ? [standings(season), ladder(season)] : h("p.panel", "No game has a score yet."),
      ),
    );
    root.querySelector(".scrolls")?.scrollTo(scrolled, 0);
  }

  await draw();
  follow(() => attempt(draw), REFRESH_MS);
}

function standings({ nights, rows, order, best }) {
  const head = (text, name = null) => h("th", { scope: "col", class: name }, text);
  const link = ({ id, title, day }) =>
    h("a", { href: `/standings?event=${id}`, title }, dayText(day, { day: "numeric", month: "short" }));
  const cell = (night) =>
    night
      ? h("td.cell.night", { class: !night.counted && "dropped" }, night.ppg.toFixed(2), night.place === 1 && "★")
      : h("td.cell.none");
  const row = (each) =>
    h(
      "tr",
      h("td.rank", String(each.rank ?? "–")),
      h("th", { scope: "row" }, h("bdi", each.name), h("small", placingNote(each))),
      h("td.ppg", each.ppg.toFixed(3)),
      h("td", String(each.games)),
      h("td", figure(each.points)),
      each.nights.map(cell),
    );
  const heads = [["", "", "Per game", "Games", "Points"].map((text) => head(text)), nights.map((each) => head(link(each), "cell"))];
  return h(
    "section.panel.stack",
    h("h2", "Standings"),
    h("div.scrolls", h("table.standings", h("thead", h("tr", heads)), h("tbody", rows.map(row)))),
    h("p.hint", order, " ★ is a night won", best ? "; a night that is struck out does not count." : "."),
  );
}

/** @param {Model<"SeasonView">} season */
function ladder(season) {
  const rung = ({ rank, name, rating, change, plot }) =>
    h(
      "li.panel",
      h(
        "p",
        h("span.muted", String(rank)),
        h("bdi", name),
        h("b", String(rating)),
        h("small", { class: change < 0 ? "down" : "up" }, change < 0 ? `−${-change}` : `+${change}`),
      ),
      h("img", { src: plot, alt: `${name}’s rating and points per game, night by night` }),
    );
  return h("section.stack", h("h2", "Ladder and form"), h("ol.ladder", season.ladder.map(rung)));
}

function save(season) {
  const go = (name) => () => location.assign(address(`/api/hub/club/exports/${name}`, { season }));
  menu("Save", [
    ["download", "The season’s table, for a spreadsheet", go("season.csv")],
    ["download", "Everybody’s form, for a spreadsheet", go("form.csv")],
    ["download", "The club’s ratings, for a spreadsheet", go("ratings.csv")],
    ["download", "Everything, as one web page", go("season.html")],
  ]);
}

/** @param {Model<"SeasonView">} season */
function settings(season) {
  const name = h("input", { value: season.name, maxlength: 60, required: true });
  const best = h("input", { type: "number", min: 1, placeholder: "All", value: season.best });
  const least = h("input", { type: "number", min: 1, placeholder: "Half the most played", value: season.least_games });
  sheet({
    title: "Season settings",
    body: [
      h("label.field", "Name", name),
      h("label.field", "Best nights that count", best),
      h("label.field", "Games needed to be ranked", least),
    ],
    action: "Save",
    async submit() {
      const figures = { best: Number(best.value) || null, least_games: Number(least.value) || null };
      await send("/api/hub/orders", { do: "change-season", season: season.name, name: name.value, ...figures });
      if (name.value !== season.name) visit(name.value);
    },
  });
}
