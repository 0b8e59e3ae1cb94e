// This phone as the table's speaker.

import { request } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { recall, remember } from "../parts/storage.js";

const STALE_MS = 12_000;
const GIVE_WAY_SECONDS = 90; // a tab in the background may run its timers only once a minute
const RENEW_MS = 30_000;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** @param {Site} site */
export function speaker(site) {
  const voice = window.speechSynthesis;
  const element = h("button.sound", { type: "button", onclick: toggle, hidden: !voice });
  let wanted = Boolean(voice) && recall("speaker", false);
  let allowed = false; // browsers refuse to speak until the page has had a tap
  let [known, waiting, saying, quiet] = [[], [], null, false];
  let instead = false; // of the table's own speaker, which would say everything a second time on this computer

  function speakInstead(on) {
    if (!site.may_change || !LOOPBACK.includes(location.hostname) || (!on && !instead)) return;
    instead = on;
    request("POST", `/api/speaker/give-way?seconds=${on ? GIVE_WAY_SECONDS : 0}`).catch(() => {});
  }
  setInterval(() => instead && speakInstead(true), RENEW_MS);

  function toggle() {
    wanted = !(wanted && allowed);
    allowed = true;
    remember("speaker", wanted);
    hush();
    if (wanted) say({ topic: "turn", text: "Sound on.", at: performance.now() });
    else speakInstead(false);
    draw();
  }

  /** Call it during a tap. What is said then frees the voice for later. */
  function turnOn() {
    if (voice && !(wanted && allowed)) toggle();
  }

  function hush() {
    [waiting, saying] = [[], null];
    voice.cancel();
  }

  function draw() {
    const on = wanted && allowed;
    element.classList.toggle("primary", wanted && !allowed);
    element.setAttribute("aria-pressed", on);
    const label = on ? "Sound on" : wanted ? "Tap for sound" : "Sound off";
    element.setAttribute("aria-label", label);
    fill(element, icon(on || wanted ? "sound" : "mute"), h("span", label));
  }

  function say(line) {
    // Held in `saying`, because some browsers never end an utterance that has been garbage-collected.
    const utterance = Object.assign(new SpeechSynthesisUtterance(line.text), { lang: "en-GB" });
    saying = { ...line, utterance };
    utterance.onstart = () => instead || speakInstead(true); // only now is it known that this browser has a voice
    utterance.onend = utterance.onerror = (event) => {
      if (saying?.utterance !== utterance) return;
      saying = null;
      if (event.error === "not-allowed") [allowed, waiting] = [false, []];
      draw();
      next();
    };
    voice.speak(utterance);
  }

  function next() {
    waiting = waiting.filter((line) => performance.now() - line.at < STALE_MS);
    if (!saying && !quiet && waiting.length) say(waiting.shift());
  }

  function follow(board) {
    const names = board.speech.map((line) => `${line.id} ${line.text}`);
    const fresh = board.resumed ? [] : board.speech.filter((_, n) => !known.includes(names[n]));
    [known, quiet] = [names, board.lining_up];
    if (!wanted || !allowed) return;
    if (board.resumed || board.settings.voice === "silent") return hush(); // which also frees a voice that a lock stuck
    for (const line of fresh) {
      waiting = [...waiting.filter((old) => old.topic !== line.topic), { ...line, at: performance.now() }];
      if (saying && (saying.topic === line.topic || performance.now() - saying.at > 2 * STALE_MS)) {
        saying = null;
        voice.cancel();
      }
    }
    next();
  }

  // After a reload any tap will do, if something is said during it.
  addEventListener("click", () => {
    if (!wanted || allowed) return;
    allowed = true;
    voice.speak(new SpeechSynthesisUtterance(""));
    draw();
  });
  draw();
  return { element, follow, turnOn, isOn: () => wanted && allowed };
}
