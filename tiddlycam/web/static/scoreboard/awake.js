// Keeps this screen on, because a locked phone shows nothing and says nothing.
//
// Wake Lock needs HTTPS, which a table has not got, but browsers also stay awake for a playing video. Chromium wants
// one that fills much of the screen, Firefox one with a sound track, and WebKit one that is neither muted nor looped.
// awake.mp4 is 30 seconds of black and silence, as H.264 baseline and AAC.

import { fill, h } from "../parts/dom.js";
import { button } from "../parts/sheet.js";

const REWIND_SECONDS = 20;
const UNTOUCHED_MS = 25_000; // a page that is hidden this long after the last touch was not put away by hand
const APPLE = navigator.vendor.startsWith("Apple");
const SETTING = APPLE
  ? "Settings › Display & Brightness › Auto-Lock › Never, with Low Power Mode off"
  : "Settings › Display › Screen timeout, to the longest";

export function stayAwake() {
  let [lock, video, touched, slept, advised] = [null, null, Date.now(), false, false];

  async function hold(event) {
    if (document.hidden || (lock && !lock.released) || (video && !video.paused)) return;
    try {
      // Once there is a video, it must be started with no wait, while the tap still counts.
      if (navigator.wakeLock && !video) lock = await navigator.wakeLock.request("screen").catch(() => null);
      if (!lock || lock.released) await (video ??= blankVideo()).play();
    } catch (error) {
      if (event?.type === "click" && error.name !== "AbortError") advise();
    }
  }

  function advise() {
    if (advised || !navigator.maxTouchPoints) return;
    advised = true;
    const dismiss = button("OK", () => note.remove());
    const note = h("div.toast", `The calls stop when this screen locks. To keep it on, set ${SETTING}.`, dismiss);
    fill(document.getElementById("toasts"), note);
  }

  document.addEventListener("visibilitychange", () => {
    if (document.hidden) {
      slept = Date.now() - touched > UNTOUCHED_MS;
      return video?.pause();
    }
    touched = Date.now();
    if (slept && !lock) advise();
    hold();
  });
  addEventListener("pointerdown", () => (touched = Date.now()), true);
  addEventListener("click", hold, true);
  hold();
}

function blankVideo() {
  const video = h("video", { src: "/static/scoreboard/awake.mp4", playsinline: true, "aria-hidden": "true" });
  Object.assign(video, { muted: !APPLE, disableRemotePlayback: true, disablePictureInPicture: true });
  Object.assign(video.style, { position: "fixed", inset: 0, width: "100%", height: "100%" });
  Object.assign(video.style, { opacity: 0, pointerEvents: "none", zIndex: -1 });
  video.addEventListener("timeupdate", () => video.currentTime > REWIND_SECONDS && (video.currentTime = 0));
  if (navigator.audioSession) navigator.audioSession.type = "ambient"; // so that its silence does not stop any music
  return document.body.appendChild(video);
}
