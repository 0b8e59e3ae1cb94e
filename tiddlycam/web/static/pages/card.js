// The card that lies on the table. It carries the key, so only a key holder sees it.

import { get } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { askForKey } from "../parts/key.js";
import { button } from "../parts/sheet.js";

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
  const { name, address, key, code, hotspot } = await get("/api/card");
  const fact = (label, value) => h("p", h("small", label), h("code", value));
  const half = (title, src, ...facts) =>
    h("section", h("h2", title), h("img", { src, alt: `QR code: ${title}` }), facts);
  fill(
    root,
    h(
      "div.column",
      h(
        "header.heading.unprinted",
        h("div", h("h1", "The table’s card"), h("p.muted", "Whoever scans it can change the score.")),
        button([icon("print"), "Print"], () => print(), { class: "primary" }),
      ),
      h(
        "article.table-card",
        h("header", h("img", { src: "/static/icon.svg", alt: "" }), h("h1", "TiddlyCam"), h("p", name)),
        h(
          "div.halves",
          half("Scan for the scoreboard", code, fact("Or open", address), fact("Key", key)),
          hotspot &&
            half(
              "No Wi-Fi here? Join this first",
              hotspot.code,
              fact("Network", hotspot.ssid),
              fact("Password", hotspot.password),
              fact("If the other code fails, open", hotspot.address),
              h(
                "p",
                h("small", "On Android, tap the “no internet” notice and choose to stay connected, or turn off mobile data."),
              ),
            ),
        ),
        h("footer", "Set out the winks, squidge off, and play. If a call is wrong, tap Undo or correct it."),
      ),
    ),
  );
}
