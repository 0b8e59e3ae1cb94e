// Chooses the hub's page by its address, and draws the bar above it.

import { get, request } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { adoptKey } from "/static/parts/key.js";
import { here, missingEvent } from "./event.js";
import { locked } from "./parts/locked.js";

const ORGANISERS_ONLY = ["new", "entrants", "cards", "links"];
const WATCHERS_ONLY = ["club", "season"];
const WITHOUT_BAR = ["screen", "strip"];
const OF_AN_EVENT = ["games", "standings", "entrants", "cards", "screen", "me"];

/** @param {Model<"HubView">} hub */
function drawBar(hub, name) {
  const current = { new: "club", cards: "entrants" }[name] ?? name;
  const links = [
    !hub.organiser && ["me", "scoreboard", "My games"],
    ["games", "tables", "Draw"],
    ["standings", "matches", "Standings"],
    hub.organiser && ["entrants", "players", "Players"],
    hub.organiser && ["links", "camera", "Tables"],
    hub.watcher && ["season", "clock", "Season"],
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

/**
 * Shows the page, or why it cannot be shown.
 * @param {Model<"HubView">} hub
 */
async function open(hub, name) {
  if (ORGANISERS_ONLY.includes(name) && !hub.organiser) return locked(root, "organiser");
  if (WATCHERS_ONLY.includes(name) && !hub.watcher) return locked(root, "watcher");
  const isPrinted = name.startsWith("print/"); // it is only sent here if it was refused
  if (isPrinted || (OF_AN_EVENT.includes(name) && here("") !== "")) {
    const { status } = await request("GET", here("/api/hub/event")).catch((error) => error);
    if (status === 403) return locked(root, "watcher");
    if (isPrinted || status === 404 || status === 400) return fill(root, missingEvent());
  }
  await (await import(`./pages/${name}.js`)).show(root, hub);
}

const root = document.getElementById("page");
if (location.pathname !== "/strip") await adoptKey();
addEventListener("hashchange", () => location.reload());
try {
  const hub = await get("/api/hub");
  const name = location.pathname.slice(1) || "games";
  document.body.dataset.hub = name;
  if (!WITHOUT_BAR.includes(name)) drawBar(hub, name);
  if (hub.notice && !WITHOUT_BAR.includes(name)) root.before(h("p.alert.bad.notice", icon("warning"), hub.notice));
  await open(hub, name);
} catch (error) {
  const home = h("a.button", { href: "/" }, "Back to the start");
  fill(root, h("div.empty", h("h1", "This page cannot be shown"), h("p", error.message), home));
}
