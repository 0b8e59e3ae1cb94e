// Choosing the table's camera. A phone becomes it by scanning the code here.

import { get, pause, post } from "../parts/api.js";
import { fill, h, redraw } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { locked } from "../parts/key.js";
import { attempt, button } from "../parts/sheet.js";
import { warningGuide } from "../parts/warning.js";

const CHECK_MS = 700;
const IN_USE = {
  attached: "The table is using this computer’s own camera.",
  phone: "The table is using a phone.",
  none: "The table has no camera at present.",
};

/** @param {Site} site */
export async function show(root, site) {
  document.title = "Camera · TiddlyCam";
  if (!site.may_change) return fill(root, locked());
  let state = await get("/api/camera");
  const now = h("div.row");
  const use = (source, then) => () => attempt(() => post("/api/camera", { source }).then(() => location.assign(then)));
  const draw = () =>
    redraw(now, [state.source, state.trouble], () => [
      button([icon("camera"), site.appliance ? "Use the Pi’s camera" : "Use the computer’s webcam"], use("attached", "/setup")),
      h("a.button", { href: "/film" }, "Film with this device"),
      button("Play with no camera", use("none", "/")),
      h("p.muted", state.source === "phone" && state.trouble ? "No phone is sending." : (state.trouble ?? IN_USE[state.source])),
    ]);
  fill(root, h("div.column.choosing", h("h1", "Make a phone the camera"), invitation(state.phone), now));
  draw();

  const isFilming = ({ source, trouble }) => source === "phone" && !trouble;
  for (;;) {
    await pause(CHECK_MS);
    const before = state;
    if (!document.hidden) state = await get("/api/camera").catch(() => before);
    if (isFilming(state) && !isFilming(before)) return location.assign("/setup");
    draw();
  }
}

function invitation(phone) {
  if (!phone)
    return h("p.alert.bad", icon("warning"), "No phone can reach this computer. Join a Wi-Fi network, and start TiddlyCam without --host.");
  return h(
    "section.panel.invitation",
    h("figure", h("img", { src: phone.code, alt: "QR code for the camera phone" }), h("figcaption", h("code", phone.address))),
    h(
      "ol",
      h("li", h("b", "Scan this code"), " with a phone on the same Wi-Fi."),
      h("li", warningGuide(new URL(phone.address).hostname)),
      h("li", h("b", "Allow the camera."), " Stand the phone high over the table, with the whole mat in view, and plug it in."),
    ),
    h("p.hint", "If the page never opens, let TiddlyCam through this computer’s firewall. Some pubs’ Wi-Fi keeps devices apart: put this computer on the phone’s own hotspot, and reload."),
  );
}
