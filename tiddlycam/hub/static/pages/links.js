// The code by which each table joins, and which have.

import { get, pause, post } from "/static/parts/api.js";
import { fill, h, redraw } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { keepKey } from "/static/parts/key.js";
import { button, confirm } from "/static/parts/sheet.js";

const REFRESH_MS = 1000;

export async function show(root) {
  document.title = "Tables · TiddlyCam";
  const list = h("div.stack");
  const how = h(
    "p.muted",
    "A table that runs TiddlyCam can take its names from the draw, and send back its results. On that table’s own " +
      "pages, open Tables, tap Join an event, and type its code. The other tables need nothing.",
  );
  const state = (online) =>
    online === null
      ? h("span.badge", "Not linked")
      : online
        ? h("span.badge.good", "Linked")
        : h("span.badge.doubt", "Out of touch");
  const row = ({ table, code, online }) => h("li.panel", h("h2", `Table ${table}`), state(online), h("code", code));
  fill(root, h("div.column", h("header.heading", h("div", h("h1", "Linked tables"), how)), list, h("p", button("Replace every code…", retire))));
  for (;;) {
    const links = await get("/api/hub/links").catch((error) => ({ trouble: error.message, tables: [] }));
    const [trouble, ...commands] = links.trouble?.split("\n") ?? [];
    redraw(list, links, () => [
      trouble && h("p.alert.bad", icon("warning"), trouble),
      commands.map((command) => h("p", h("code", command))),
      h("ul.links", links.tables.map(row)),
    ]);
    await pause(REFRESH_MS);
  }
}

function retire() {
  const text =
    "The organiser’s key, the watchers’ code, every player’s card and every table’s code stop working. " +
    "This browser keeps the new key. Cards must be printed again, and tables must join again.";
  confirm("Replace every code?", text, "Replace", async () => {
    await keepKey((await post("/api/hub/keys")).key);
  });
}
