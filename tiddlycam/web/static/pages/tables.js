// The organiser's view of several tables. This browser asks each table; it sends no key, and can change nothing.

import { pause, within } from "../parts/api.js";
import { fill, h, redraw, setText } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { linkPanel } from "../parts/link.js";
import { drawnMat } from "../parts/mat.js";
import { attempt, iconButton } from "../parts/sheet.js";
import { recall, remember } from "../parts/storage.js";
import { counted, named, SIDES } from "../parts/winks.js";
import { clockFace, headline } from "../scoreboard/reading.js";
import { matchTable, sideCard } from "../scoreboard/scores.js";

const MOST_TABLES = 24;
const REFRESH_MS = 1000;

/** @param {Site} site */
export function show(root, site) {
  document.title = "Tables · TiddlyCam";
  if (location.protocol === "https:") return showWayToPlain(root, site);
  const grid = h("div.table-grid");
  const tiles = new Map();
  const typed = h("input", {
    placeholder: "tiddlycam-1a2b.local",
    "aria-label": "A table’s address",
    autocapitalize: "none",
    required: true,
  });

  const shared = new URLSearchParams(location.search).getAll("table");
  const saved = () => recall("tables", site.in_play ? [location.origin] : []);

  /** Only what is added or removed by hand changes this browser's own list; a shared link leaves it alone. */
  function save(origin) {
    if (origin)
      remember("tables", [...saved().filter((each) => each !== origin), ...(tiles.has(origin) ? [origin] : [])]);
    history.replaceState(
      null,
      "",
      `/tables${tiles.size ? "?" : ""}${new URLSearchParams([...tiles.keys()].map((origin) => ["table", origin]))}`,
    );
  }

  function add(text) {
    const origin = originOf(text);
    if (tiles.size >= MOST_TABLES) throw new Error(`This page shows at most ${MOST_TABLES} tables.`);
    if (tiles.has(origin)) return origin;
    tiles.set(
      origin,
      tile(origin, () => (tiles.get(origin).remove(), tiles.delete(origin), save(origin))),
    );
    grid.append(tiles.get(origin));
    save();
    return origin;
  }

  const onsubmit = (event) => (event.preventDefault(), attempt(() => (save(add(typed.value)), (typed.value = ""))));
  const about = h("p.muted", "Add each table by the address on its card. This page only watches them.");
  fill(
    root,
    h(
      "div.column.wide",
      h(
        "header.heading",
        h("div", h("h1", "Tables"), about),
        h("form.with-button", { onsubmit }, typed, h("button", icon("add"), "Add")),
      ),
      site.in_play && linkPanel(site),
      grid,
    ),
  );
  for (const text of shared.length ? shared : saved()) attempt(() => add(text));
}

/**
 * A browser lets no HTTPS page ask other tables, whose certificates it does not know.
 * @param {Site} site
 */
function showWayToPlain(root, site) {
  const plain = new URL(`/tables${location.search}`, location.href);
  plain.protocol = "http:";
  const about = h("p.muted", "Several tables’ scores can be watched side by side. That page needs no key.");
  fill(
    root,
    h(
      "div.column",
      h("header.heading", h("h1", "Tables")),
      site.in_play && linkPanel(site),
      h("section.panel.heading", about, h("a.button", { href: plain }, "Watch several tables")),
    ),
  );
}

/** Only the origin is kept, so a pasted card's key goes no further. */
function originOf(text) {
  try {
    const url = new URL(text.includes("://") ? text.trim() : `http://${text.trim()}`);
    if (url.protocol === "https:") url.protocol = "http:"; // a card gives HTTPS, and the score is on both
    if (url.protocol === "http:" && !url.host.includes("%")) return url.origin;
  } catch {
    // It is refused below.
  }
  throw new Error("That is not a table’s address. It looks like tiddlycam-1a2b.local or 192.168.1.20:8450.");
}

function tile(origin, onRemove) {
  const [turn, clock, scores, status] = [h("div"), h("p.time"), h("div.stack"), h("p.muted", "Connecting…")];
  const banner = h("div.banner", { "data-colour": "none" }, turn, clock);
  const mat = drawnMat();
  const name = h("a", { href: `${origin}/` }, new URL(origin).host);
  const element = h(
    "section.tile.panel.unlinked",
    h("header", name, status, iconButton("close", "Remove this table", onRemove)),
    banner,
    mat.element,
    scores,
  );

  async function refresh() {
    const { now, board } = await (
      await fetch(`${origin}/api/live`, { credentials: "omit", signal: within(4000) })
    ).json();
    const { colour, word, who, flags } = headline(board);
    const face = clockFace(board, now);
    banner.dataset.colour = colour ?? "none";
    fill(
      turn,
      h("h2", word),
      h(
        "p",
        named(who),
        flags.map((flag) => ` · ${flag}`),
      ),
    );
    fill(clock, h("b", face.value), h("small", face.label));
    mat.element.hidden = board.has_camera === false;
    mat.draw({ table: board.table, position: board.position });
    redraw(scores, board, () => [
      board.troubles.map((text) => h("p.alert.bad", icon("warning"), text)),
      Object.keys(SIDES).map((side) => sideCard(board, side)),
      board.cards.length > 0 && matchTable(board),
    ]);
    setText(
      status,
      `Game ${board.number}${board.questions.length ? ` · ${counted(board.questions.length, "question")}` : ""}`,
    );
  }

  (async () => {
    do {
      const reached = await refresh().then(
        () => true,
        () => false,
      );
      element.classList.toggle("unlinked", !reached);
      if (!reached) setText(status, "Not answering");
      await pause(REFRESH_MS);
    } while (element.isConnected);
  })();
  return element;
}
