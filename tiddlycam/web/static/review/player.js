// The recording, with overlays that can be switched off.

import { get, pause } from "../parts/api.js";
import { fill, h, setText, svg } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { pixelsPerMm, toPixels } from "../parts/lens.js";
import { button } from "../parts/sheet.js";
import { recall, remember } from "../parts/storage.js";
import { chip, COLOURS, minutes, radiusOf } from "../parts/winks.js";

const LAYERS = { winks: "Winks", shot: "Shot", score: "Score" };
const SLOW_SEEK_MS = 400;
const PATIENCE = 5; // slow seeks
const RUN_UP = 2.5; // seconds shown before a shot

/** `onTime` is told the time whenever the viewer, or playing, moves it. */
export function videoPlayer(match, { onTime, onPresence }) {
  const video = h("video", { playsinline: true, preload: "auto" });
  const [winks, shot, score] = [svg("g.winks"), svg("g.shot"), h("div.score")];
  const overlay = svg("svg.overlay", shot, winks);
  const notice = h("p.notice", "Getting the video ready…");
  const screen = h("div.camera", { onclick: toggle }, video, overlay, score, notice);
  const play = button(icon("play"), toggle, { class: "bare", "aria-label": "Play" });
  const time = h("span.time", "0:00");
  const scrub = h("input", {
    type: "range",
    step: "any",
    min: 0,
    value: 0,
    "aria-label": "Time in the video",
    oninput: () => (seek(Number(scrub.value)), onTime(wanted)),
  });
  const layers = recall("layers", { winks: true, shot: true, score: true });
  const element = h(
    "section.player",
    screen,
    h("div.transport", play, time, scrub, h("div.choice.layers", Object.entries(LAYERS).map(layerSwitch))),
  );
  let wanted = 0;
  let stopAt = null;
  let [failures, soughtAt, slowSeeks] = [0, 0, 0];

  function layerSwitch([name, label]) {
    const apply = () => {
      screen.classList.toggle(`no-${name}`, !layers[name]);
      control.setAttribute("aria-pressed", layers[name]);
    };
    const control = button(label, () => ((layers[name] = !layers[name]), remember("layers", layers), apply()));
    apply();
    return control;
  }

  async function load() {
    let found;
    while ((found = await ask()).preparing && !found.address) await pause(1000);
    element.hidden = !found.address;
    onPresence(Boolean(found.address));
    if (found.address) video.src = found.address;
  }

  // A recording with few keyframes plays at once, but is slow to step through. A copy costs minutes, so it is made
  // only for somebody who has felt the need.
  async function speedUp() {
    let found;
    while ((found = await ask({ seekable: true })).preparing || !video.paused) await pause(3000);
    if (found.address && found.address !== video.getAttribute("src")) video.src = found.address;
  }

  function ask(query) {
    return get(`/api/matches/${match}/video`, query).catch(() => ({}));
  }

  function seek(t) {
    [wanted, stopAt] = [t, null];
    if (video.readyState) video.currentTime = t;
    showTime(t);
  }

  function showTime(t) {
    scrub.value = t;
    setText(time, minutes(Math.floor(t)));
  }

  function toggle() {
    stopAt = null;
    if (video.paused) start();
    else video.pause();
  }

  // It is refused if a pause or a new source comes first, which needs no remark.
  const start = () => video.play().catch(() => {});

  function follow() {
    if (video.paused) return;
    wanted = video.currentTime;
    showTime(wanted);
    onTime(wanted, stopAt !== null);
    if (stopAt !== null && wanted >= stopAt) video.pause();
    requestAnimationFrame(follow);
  }

  function showState() {
    fill(play, icon(video.paused ? "play" : "pause"));
    play.setAttribute("aria-label", video.paused ? "Play" : "Pause");
  }

  video.addEventListener("loadedmetadata", () => {
    screen.style.setProperty("--shape", video.videoWidth / video.videoHeight);
    scrub.max = video.duration;
    notice.hidden = true;
    seek(wanted);
  });
  // Rings over a frame from another moment would look like a wrong call.
  video.addEventListener("seeking", () => {
    soughtAt = performance.now();
    screen.classList.add("seeking");
  });
  video.addEventListener("seeked", () => {
    failures = 0;
    screen.classList.remove("seeking");
    if (performance.now() - soughtAt > SLOW_SEEK_MS && ++slowSeeks === PATIENCE) speedUp();
  });
  video.addEventListener("play", () => (showState(), follow()));
  video.addEventListener("pause", showState);
  // The copy of a match that is still being filmed is replaced from time to time.
  video.addEventListener("error", () => {
    if (failures++ < 2) return load();
    notice.hidden = false;
    notice.textContent = "This browser cannot play the video.";
  });
  load();

  return {
    element,
    seek,
    toggle,
    replay(step) {
      seek(Math.max(step.at - RUN_UP, 0));
      stopAt = step.settled;
      start();
    },
    draw(step, before, table) {
      const { tiddlies } = step.state;
      fill(
        score,
        h("span", step.text),
        tiddlies &&
          h(
            "span.counts",
            COLOURS.map((colour) => h("span", chip(colour), String(tiddlies[colour]))),
          ),
      );
      if (!table) return;
      overlay.setAttribute("viewBox", `-0.5 -0.5 ${table.lens.size.join(" ")}`);
      fill(
        winks,
        Object.entries(step.position.places).map(([wink, mm]) => ring(table, wink, mm, step.position)),
      );
      fill(
        shot,
        step.changes.map(({ wink }) =>
          flight(table, before.position.places[wink], landing(table, wink, step.position)),
        ),
      );
    },
  };
}

/** @param {Model<"PositionView">} position */
const landing = (table, wink, position) => (position.potted.includes(wink) ? table.pot.mm : position.places[wink]);

function ring({ lens, winks }, wink, mm, { field, squops }) {
  if (!field.includes(wink)) return null;
  const side = squops.some(([, lower]) => lower === wink) ? 1 : -1;
  const [x, y] = toPixels(lens, mm, 1.5);
  const [r, size] = [(radiusOf(wink, winks) + 4) * pixelsPerMm(lens, mm), Math.max(...lens.size) / 55];
  const label = svg("text", { x, y: y + side * (r + size * 0.65), "font-size": size, "stroke-width": size / 5 }, wink);
  return svg("g.rim", svg("circle.under", { cx: x, cy: y, r }), svg("circle", { cx: x, cy: y, r }), label);
}

function flight({ lens }, from, to) {
  if (!from || !to) return null;
  const [[x1, y1], [x2, y2]] = [toPixels(lens, from), toPixels(lens, to)];
  const [length, clear] = [Math.hypot(x2 - x1, y2 - y1), 22 * pixelsPerMm(lens, to)];
  if (length < 2 * clear) return null;
  const [tip, barb] = [length - clear, Math.max(...lens.size) / 110];
  const d = `M0 0H${tip}m${-barb} ${-barb * 0.7}L${tip} 0l${-barb} ${barb * 0.7}`;
  const turn = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  return svg(
    "g.arrow",
    { transform: `translate(${x1} ${y1}) rotate(${turn})` },
    svg("path.under", { d }),
    svg("path", { d }),
  );
}
