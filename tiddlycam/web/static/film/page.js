// The page on a phone that is the table's camera.

import { nextStep } from "../pages/next-step.js";
import { get, pause } from "../parts/api.js";
import { fill, h, redraw, svg } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { locked } from "../parts/key.js";
import { matCorners, toPixels } from "../parts/lens.js";
import { button } from "../parts/sheet.js";
import { recall, remember } from "../parts/storage.js";
import { listen } from "../scoreboard/feed.js";
import { canEncode } from "./encoder.js";
import { film } from "./filming.js";
import { backLenses } from "./lens.js";
import { power } from "./power.js";

const DRAW_MS = 300;
const ADVICE_MS = 8000; // each opinion costs the referee four full frames
const ADVICE_IN_PLAY_MS = 90_000;
const LOW_BATTERY = 0.3; // of a full charge
const EDGE_STEPS = 8; // along each side of the mat, which a lens bends
const TOO_OLD = "This browser cannot send its camera’s video. Use Chrome, or Safari on iOS 16.4 or later.";

/** @param {Site} site */
export function show(root, site) {
  document.title = "Camera · TiddlyCam";
  if (!site.may_change) return fill(root, locked());
  if (!canEncode()) return fill(root, h("div.empty", h("h1", "This phone cannot be the camera"), h("p", TOO_OLD)));
  let [board, opinion, filming, lenses] = [null, null, null, []];
  const supply = power();
  const video = Object.assign(h("video", { playsinline: true, "aria-label": "What this camera sees" }), { muted: true });
  const [overlay, status, actions] = [svg("svg.overlay"), h("div.stack", { role: "status" }), h("div.row")];
  const view = h("div.camera", video, overlay);
  fill(root, h("div.film", view, h("div.stack", h("section.next", status), actions)));

  function begin() {
    filming?.end("");
    filming = film(video, { table: () => board, battery: supply.battery });
    history.replaceState(null, "");
  }

  function draw() {
    const state = filming?.state ?? { ended: "" };
    const ended = state.ended !== null;
    // A tab that is reloaded days later must not take the table from the camera that it has by then.
    if (ended && !history.state) history.replaceState("stopped", "");
    supply.keepAwake(!ended);
    const shown = { ...step(state, board, opinion), warnings: ended ? [] : warnings(state, supply), state };
    redraw(status, shown, () => statusPanel(shown));
    const mat = state.reached && !board?.lost && board?.table;
    redraw(overlay, mat, () => mat && outline(mat, overlay));
    redraw(actions, [ended, supply.needsTap(), lenses.length], () =>
      ended
        ? button([icon("camera"), "Start the camera"], begin, { class: "primary" })
        : [
            supply.needsTap() && button("Keep the screen on", supply.tapped, { class: "primary" }),
            lenses.length > 1 && lensChoice(lenses, begin),
            button("Stop", () => filming.end("")),
          ],
    );
  }

  video.addEventListener("resize", async () => {
    view.style.setProperty("--shape", `${video.videoWidth} / ${video.videoHeight}`);
    lenses = await backLenses();
  });
  listen({ onBoard: (fresh) => (board = fresh) });
  if (!history.state) begin();
  draw();
  setInterval(draw, DRAW_MS);
  (async () => {
    // An opinion holds only while the referee's sight of the mat stays as it was.
    const sight = () => filming?.state.reached && board && !board.blind && `${Boolean(board.table)} ${board.lost}`;
    for (let [asked, then] = [0, null]; ; await pause(DRAW_MS)) {
      if (sight() !== then) [opinion, asked, then] = [null, 0, sight()];
      if (!then || Date.now() - asked < (board.phase === "playing" ? ADVICE_IN_PLAY_MS : ADVICE_MS)) continue;
      const answer = await get("/api/live/advice").catch(() => null);
      if (answer && sight() === then) opinion = answer;
      asked = Date.now();
    }
  })();
}

/** The one thing to know now. Once pictures are arriving, it is what Set-up says. */
function step({ ended, trouble, reached, size }, board, opinion) {
  if (ended !== null) return { title: "The camera is off", text: ended };
  if (trouble) return { title: "Waiting for the camera", text: trouble };
  if (!size) return { title: "Allow the camera", text: "Your browser will ask." };
  if (reached === false) return { title: "Cannot reach the table", text: "Check the Wi-Fi. This carries on by itself." };
  if (!reached || !board || board.blind) return { title: "Connecting", text: "Keep this page open." };
  return nextStep(board, { camera: true, searching: false, lost: board.lost, winks: null }, opinion);
}

function warnings({ slow }, supply) {
  const charge = supply.battery();
  return [
    slow && "The Wi-Fi is slow, so frames are being dropped. Move nearer the router.",
    charge !== null && charge <= LOW_BATTERY && `The battery is at ${Math.round(100 * charge)}%. Plug the phone in.`,
    supply.cannotStayAwake() && "This screen cannot be kept on. Turn off Auto-Lock and Low Power Mode in the phone’s settings.",
  ].filter(Boolean);
}

const statusPanel = ({ title, text, ready = false, notes = [], warnings, state }) => [
  h(
    "div.panel.stack",
    { class: ready && "ready" },
    h("h2", icon(ready ? "good" : "forward"), title),
    text && h("p", text),
    notes.map((note) => h("p.alert.doubt", icon("warning"), note)),
  ),
  warnings.map((warning) => h("p.alert.bad", icon("warning"), warning)),
  state.size &&
    state.ended === null &&
    h("p.hint", `${state.size}. `, state.held.length > 0 && `Locked: ${state.held.join(", ")}. `, "Leave this page open, and the phone plugged in."),
];

function outline({ lens, mat }, overlay) {
  overlay.setAttribute("viewBox", `-0.5 -0.5 ${lens.size.join(" ")}`);
  const corners = matCorners(mat);
  const along = (from, to) =>
    Array.from({ length: EDGE_STEPS }, (_, n) => from.map((each, axis) => each + ((to[axis] - each) * n) / EDGE_STEPS));
  const points = corners.flatMap((corner, n) => along(corner, corners[(n + 1) % 4])).map((mm) => toPixels(lens, mm));
  return svg("polygon.found", { points: points.join(" ") });
}

function lensChoice(lenses, begin) {
  const onchange = (event) => (remember("lens", event.target.value), begin());
  const options = lenses.map(({ deviceId, label }) => h("option", { value: deviceId }, label));
  const chosen = lenses.find((each) => each.deviceId === recall("lens")) ?? lenses[0];
  return h("select", { "aria-label": "Lens", onchange, value: chosen.deviceId }, options);
}
