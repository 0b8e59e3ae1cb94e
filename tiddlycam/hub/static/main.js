// Chooses the hub's page by its address, and draws the bar above it.

import { get } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { adoptKey } from "/static/parts/key.js";
import { here } from "./event.js";

const ORGANISERS_ONLY = ["new", "entrants", "cards", "links"];

function drawBar(hub, name) {
  const current = { new: "club", cards: "entrants" }[name] ?? name;
  const links = [
    !hub.organiser && ["me", "scoreboard", "My games"],
    ["games", "tables", "Draw"],
    ["standings", "matches", "Standings"],
    hub.organiser && ["entrants", "players", "Players"],
    hub.organiser && ["links", "camera", "Tables"],
    ["club", "end", "Club"],
  ].filter(Boolean);
  const link = ([page, picture, label]) =>
    h(
      "a",
      { href: here(page === "games" ? "/" : `/${page}`), "aria-current": page === current && "page" },
      icon(picture),
      h("span", label),
    );
  fill(
    document.getElementById("top"),
    h("a.brand", { href: "/" }, h("img", { src: "/static/icon.svg", alt: "" }), h("span", "TiddlyCam")),
    h("nav", links.map(link)),
  );
}

const root = document.getElementById("page");
await adoptKey();
addEventListener("hashchange", () => location.reload());
try {
  const hub = await get("/api/hub");
  const name = location.pathname.slice(1) || "games";
  document.body.dataset.hub = name;
  if (name !== "screen") drawBar(hub, name);
  const page = ORGANISERS_ONLY.includes(name) && !hub.organiser ? "locked" : name;
  await (await import(`./pages/${page}.js`)).show(root, hub);
} catch (error) {
  const home = h("a.button", { href: "/" }, "Back to the start");
  fill(root, h("div.empty", h("h1", "This page cannot be shown"), h("p", error.message), home));
}
