// Every match, by date and player.

import { address, get } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { attempt, button } from "../parts/sheet.js";
import { counted, dayText, named } from "../parts/winks.js";
import { deleteMatch } from "../review/share.js";
import { uploader } from "./upload.js";

/** @param {Site} site */
export async function show(root, site) {
  document.title = "Matches · TiddlyCam";
  const asked = new URLSearchParams(location.search);
  const filter = { player: asked.get("player"), day: asked.get("day") };
  let found = await get("/api/matches", filter);
  const [list, count] = [h("div.days"), h("p.muted")];
  const uploads = uploader(site, root);

  const refilter = (name) => (event) =>
    attempt(async () => {
      filter[name] = event.target.value;
      history.replaceState(null, "", address("/matches", filter));
      found = await get("/api/matches", filter);
      draw();
    });

  async function more() {
    const known = new Set(found.matches.map((match) => match.id));
    const next = await get("/api/matches", { ...filter, skip: found.matches.length });
    found = { ...next, matches: [...found.matches, ...next.matches.filter((match) => !known.has(match.id))] };
    draw();
  }

  function draw() {
    const days = new Map();
    for (const match of found.matches) {
      const day = match.began?.slice(0, 10) ?? "";
      days.set(day, [...(days.get(day) ?? []), match]);
    }
    count.textContent = counted(found.total, "match", "matches");
    fill(
      list,
      [...days].map(([day, matches]) =>
        h(
          "section",
          dayHeading(day),
          h(
            "div.cards",
            matches.map((match) => matchCard(match, site)),
          ),
        ),
      ),
      found.total > found.matches.length && button("Show more", () => attempt(more)),
      !found.total && (filter.player || filter.day ? h("div.empty", h("h2", "No match like that")) : welcome(site)),
    );
  }

  const options = Object.entries(found.people).map(([id, name]) => h("option", { value: id }, name));
  const asId = Object.keys(found.people).find((id) => found.people[id] === filter.player) ?? filter.player;
  const filters = h(
    "div.filters",
    h(
      "label.field",
      "Player",
      h(
        "select",
        { value: asId, onchange: refilter("player") },
        h("option", { value: "" }, "Everybody"),
        options,
      ),
    ),
    h("label.field", "Day", h("input", { type: "date", value: filter.day, onchange: refilter("day") })),
  );
  const any = found.total > 0 || filter.player || filter.day;
  fill(
    root,
    h(
      "div.column",
      h("header.heading", h("div", h("h1", "Matches"), count), any && filters, uploads.button),
      uploads.progress,
      list,
      h("p.hint", h("a", { href: "/backup" }, "Back up, or restore a backup")),
    ),
  );
  draw();
}

function dayHeading(day) {
  if (!day) return h("header.day", h("h2", "Cannot be opened"));
  const csv = h(
    "a.button.bare",
    { href: `/api/days/${day}.csv`, "aria-label": `Download ${day} as CSV` },
    icon("download"),
    "CSV",
  );
  return h("header.day", h("h2", dayText(day)), csv);
}

/** @param {Site} site */
function matchCard(match, site) {
  if (!match.games.length) {
    const deleting = site.may_change && !match.being_scored && match.id !== site.in_play && button("Delete…", () => deleteMatch(match.id));
    const why = match.trouble ? h("p.problem", match.trouble) : h("a", { href: `/matches/${match.id}` }, match.remark);
    return h("div.match-card", h("p.muted", `Match ${match.number}`), why, deleting);
  }
  const teams = match.games[0].sides;
  const totals = new Map(match.totals);
  const wins = ([name]) => match.games.filter((game) => game.winners.includes(name)).length;
  const team = (names) =>
    h(
      "p.team",
      named(names.join(" & ")),
      h("b", totals.get(names[0]) ?? "–"),
      match.winners.includes(names[0])
        ? h("span.badge.good", "Winner")
        : match.games.length > 1 && h("small", `${wins(names)} won`),
    );
  // Each game's score is turned to match the order of the names, since colours change.
  function score(game) {
    if (!game.score) return `unfinished, ${counted(game.shots, "shot")}`;
    if (!game.score.includes("–")) return game.winners.length ? `won by ${game.winners.join(" & ")}` : game.score;
    return game.sides[1].includes(teams[0][0]) ? game.score.split("–").reverse().join("–") : game.score;
  }
  return h(
    "a.match-card",
    { href: `/matches/${match.id}` },
    h(
      "p.muted",
      [timeOfDay(match.began), `Match ${match.number}`].filter(Boolean).join(" · "),
      match.id === site.in_play && h("span.badge.good", "In play"),
      match.games.some((game) => game.provisional) && h("span.badge.doubt", "Provisional"),
    ),
    teams.map(team),
    match.remark && h("p.problem", match.remark),
    match.handicapped && h("p.hint", "Totals are with handicaps."),
    h(
      "p.games",
      match.games.map((game) => h("span", score(game))),
    ),
  );
}

// A transcript gives a day and no time.
const timeOfDay = (began) => began.slice(11, 19) !== "00:00:00" && began.slice(11, 16);

/** @param {Site} site */
function welcome(site) {
  const how = site.in_play
    ? "Games appear here as they are played."
    : "Add a video of a game, filmed from above, and it is scored shot by shot.";
  return h(
    "div.empty",
    h("img", { src: "/static/icon.svg", alt: "" }),
    h("h2", "No matches yet"),
    h("p", how, " A match file from another TiddlyCam, or a .winks transcript, opens here too."),
  );
}
