// The card that lies on the table. It carries the key, so only a key holder sees it.

import { get } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { askForKey } from "../parts/key.js";
import { button, choice } from "../parts/sheet.js";
import { warningGuide } from "../parts/warning.js";

/** @param {Site} site */
export async function show(root, site) {
  document.title = "Card · TiddlyCam";
  if (!site.may_change) {
    const why = h("p", "The card carries the table’s key, so it is shown only to somebody who already has that.");
    return fill(
      root,
      h(
        "div.empty",
        h("h1", "The table’s card"),
        why,
        button([icon("key"), "Type the key"], askForKey, { class: "primary" }),
      ),
    );
  }
  const card = await get("/api/card");
  const shown = h("div");
  const draw = (whose) => fill(shown, whose === "players" ? playersCard(card) : watchersCard(card));
  const about = "Whoever scans the players’ card can change the score. The watchers’ card only lets people look.";
  fill(
    root,
    h(
      "div.column",
      h(
        "header.heading.unprinted",
        h("div", h("h1", "The table’s card"), h("p.muted", about)),
        choice("Whose card", { players: "Players", watchers: "Watchers" }, "players", draw),
        button([icon("print"), "Print"], () => print(), { class: "primary" }),
      ),
      shown,
    ),
  );
  draw("players");
}

const fact = (label, value) => h("p", h("small", label), h("code", value));
const half = (title, src, ...facts) => h("section", h("h2", title), h("img", { src, alt: `QR code: ${title}` }), facts);

function playersCard(card) {
  const { address, key, code, by_number } = card;
  return printed(card, "Set out the winks, squidge off, and play. If a call is wrong, tap Undo or correct it.", [
    half("Scan for the scoreboard", code, fact("Or open", address), fact("Key", key)),
    by_number && half("If that fails, scan this", by_number.code, fact("On today’s network", by_number.address)),
  ]);
}

function watchersCard(card) {
  const { address, key, code } = card.watcher;
  const byNumber = card.by_number && fact("If that fails, open", card.by_number.address);
  return printed(card, "It shows the camera’s view, the players and past matches. It changes nothing.", [
    half("Scan to watch", code, fact("Or open", address), byNumber, fact("Watcher’s code", key)),
  ]);
}

function printed({ name, address, hotspot }, footer, halves) {
  const android = "On Android, tap the “no internet” notice and choose to stay connected, or turn off mobile data.";
  return h(
    "article.table-card",
    h("header", h("img", { src: "/static/icon.svg", alt: "" }), h("h1", "TiddlyCam"), h("p", name)),
    h(
      "div.halves",
      halves,
      hotspot &&
        half(
          "No Wi-Fi here? Join this first",
          hotspot.code,
          fact("Network", hotspot.ssid),
          fact("Password", hotspot.password),
          fact("If the other code fails, open", hotspot.address),
          h("p", h("small", android)),
        ),
    ),
    address.startsWith("https:") && warningGuide(new URL(address).hostname),
    h("footer", footer),
  );
}
