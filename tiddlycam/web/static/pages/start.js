// The opening page: three ways to begin.

import { post } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { locked } from "../parts/key.js";
import { attempt, button } from "../parts/sheet.js";

/** @param {Site} site */
export function show(root, site) {
  if (!site.may_change) return fill(root, locked());

  async function withoutCamera() {
    await post("/api/camera", { source: "none" });
    location.assign("/?family");
  }

  async function beside(what) {
    const { port, key } = await post(`/api/start/${what}`);
    location.assign(Object.assign(new URL(location.origin), { port, hash: key ? `key=${key}` : "" }));
  }

  const act = (work) => async (event) => {
    const pressed = event.currentTarget;
    pressed.disabled = true;
    await attempt(work);
    pressed.disabled = false;
  };
  const way = (picture, title, text, work) =>
    button([icon(picture), h("span", h("b", title), h("small", text))], act(work), { class: "way" });
  fill(
    root,
    h(
      "div.opening",
      h("header", h("img", { src: "/static/icon.svg", alt: "" }), h("h1", "TiddlyCam"), h("p.muted", "A referee for real tiddlywinks")),
      h(
        "div.ways",
        way("camera", "Play with a camera", "A phone or a webcam watches the mat, and calls every shot.", () => location.assign("/camera")),
        way("scoreboard", "Play without one", "Tap each shot. It keeps the turn, the clock and the score.", withoutCamera),
        way("tables", "Run an event", "Draws, scores and standings for a club night or a tournament.", () => beside("event")),
      ),
      h(
        "div.row",
        button([icon("play"), "Watch a one-minute demo"], act(() => beside("demo")), { class: "bare" }),
        h("a.button.bare", { href: "/matches" }, icon("matches"), "Past matches"),
      ),
    ),
  );
}
