// Chooses the page by its address, and draws the bar above it.

import { get } from "./parts/api.js";
import { fill, h } from "./parts/dom.js";
import { icon } from "./parts/icons.js";
import { adoptKey, locked } from "./parts/key.js";

const PAGES = {
  scoreboard: "./scoreboard/page.js",
  matches: "./pages/matches.js",
  review: "./review/page.js",
  players: "./pages/players.js",
  backup: "./pages/backup.js",
  setup: "./pages/setup.js",
  umpire: "./pages/umpire.js",
  card: "./pages/card.js",
  camera: "./pages/camera.js",
  film: "./film/page.js",
  start: "./pages/start.js",
  tables: "./pages/tables.js",
  strip: "./scoreboard/strip.js",
  "how-to-play": "./pages/how-to-play.js",
};

const OPEN_TO_ALL = ["scoreboard", "tables", "strip", "how-to-play"];

/** @param {Site} site */
function drawBar(site, name) {
  const here = { review: "matches", backup: "matches", card: "setup", camera: "setup" }[name] ?? name;
  const links = [
    site.in_play && ["scoreboard", "/", "Score"],
    site.in_hub ? ["back", "/", "Event"] : ["umpire", "/umpire", "Umpire"],
    ["matches", "/matches", "Matches"],
    ["players", "/players", "Players"],
    ["tables", "/tables", "Tables"],
    site.in_play && ["setup", "/setup", "Set-up"],
  ].filter(Boolean);
  const link = ([page, href, label]) =>
    h("a", { href, "aria-current": page === here && "page", "aria-label": label }, icon(page), h("span", label));
  fill(
    document.getElementById("top"),
    h("a.brand", { href: "/" }, h("img", { src: "/static/icon.svg", alt: "TiddlyCam" }), h("span", "TiddlyCam")),
    h("nav", links.map(link)),
    h("div#tools"),
  );
}

const root = document.getElementById("page");
addEventListener("hashchange", async () => (await adoptKey()) && location.reload());
try {
  await adoptKey();
  const site = await get("/api/site");
  const [first, id] = location.pathname.split("/").filter(Boolean);
  const name = id ? "review" : (first ?? (site.in_play ? "scoreboard" : "matches"));
  document.body.dataset.page = name;
  if (!["start", "film"].includes(name)) drawBar(site, name);
  if (site.may_watch || OPEN_TO_ALL.includes(name)) await (await import(PAGES[name])).show(root, site, id);
  else fill(root, locked());
} catch (error) {
  const home = h("a.button", { href: "/" }, "Back to the start");
  fill(root, h("div.empty", h("h1", "This page cannot be shown"), h("p", error.message), home));
}
