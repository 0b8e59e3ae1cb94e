// The club's events and ratings.

import { get } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { counted } from "/static/parts/winks.js";

const OUR_OWN =
  "These ratings are TiddlyCam’s own, fitted to this club’s results; they are not the Association’s. " +
  "A lead of 100 expects about 4–3, and 450 about 5½–1½. A pair rates as its mean.";

export async function show(root, hub) {
  document.title = "Club · TiddlyCam";
  const { members, events } = await get("/api/hub/club");
  const day = (iso) => new Date(`${iso}T12:00`).toLocaleDateString("en-GB", { dateStyle: "long" });
  const event = (each, n) =>
    h(
      "a.match-card",
      { href: n ? `/?event=${each.id}` : "/" },
      h("span.muted", `${day(each.day)} · ${counted(each.players, "player")}`),
      h("h2", each.title),
    );
  const member = ({ name, games, rating, suggested }) =>
    h(
      "tr",
      h("th", { scope: "row" }, h("bdi", name)),
      [games, rating, suggested].map((each) => h("td", String(each ?? "–"))),
    );
  const columns = ["", "Games", "Rating", "Suggested handicap"].map((text) => h("th", { scope: "col" }, text));
  fill(
    root,
    h(
      "div.column.club",
      h(
        "header.heading",
        h("h1", "Club"),
        h(
          "a.button",
          { href: "/new", class: hub.organiser && "primary" },
          hub.organiser ? [icon("add"), "New event"] : "I am the organiser",
        ),
      ),
      h("section.stack", h("h2", "Events"), events.length ? events.map(event) : h("p.muted", "None yet.")),
      h(
        "section.stack",
        h("h2", "Ratings"),
        h(
          "div.panel.stack",
          h("table.standings", h("thead", h("tr", columns)), h("tbody", members.map(member))),
          h("p.hint", OUR_OWN),
        ),
      ),
    ),
  );
}
