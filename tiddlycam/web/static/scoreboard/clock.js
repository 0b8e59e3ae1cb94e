// The clock, and the sheet that puts it right.

import { h, setText } from "../parts/dom.js";
import { button, sheet, tick } from "../parts/sheet.js";
import { readMinutes } from "../parts/winks.js";
import { clockFace, isFamily, thinkingTime } from "./reading.js";
import { sender } from "./sending.js";

const THINKING_SECONDS = 30; // after this the opponents may stop the clock

export function clockPanel() {
  const [title, label, value] = [h("span.game-number"), h("span"), h("b", { role: "timer" })];
  const thinking = h("span.thinking", { hidden: true });
  const element = h("section.clock", h("p", title, label), value, thinking);
  function draw(board, now) {
    const [face, seconds] = [clockFace(board, now), thinkingTime(board, now)];
    const overdue = seconds >= THINKING_SECONDS;
    setText(title, overdue ? `Over ${THINKING_SECONDS} seconds` : !board.game || board.game.turn ? (face.title ?? board.title) : "");
    element.hidden = isFamily(board) && board.clock.limit === null;
    setText(label, face.label);
    setText(value, face.value);
    element.dataset.state = face.state || "";
    thinking.hidden = seconds === null;
    element.classList.toggle("overdue", overdue);
    thinking.style.setProperty("--share", Math.min(seconds / THINKING_SECONDS, 1).toFixed(2));
  }
  return { element, draw };
}

/** @param {() => Board} current */
export function editClock(current) {
  const { game, terms, clock, settings } = current();
  const send = sender(current);
  const option = (label, fields) => button(label, () => shown.attempt(() => send(fields)));
  const declare = (label, line) => option(label, { do: "declare", line });
  const add = (label, seconds) => option(label, { do: "add-time", seconds });
  const left = h("input", { placeholder: "12:30", inputmode: "decimal", autocomplete: "off" });
  const keepTime = (on) => shown.attempt(() => send({ do: "configure", settings: { ...current().settings, own_clock: on } }));
  const rounds = terms.rules === "family" ? [] : [0, 1, 2, 3, 4, 5];
  const running = clock.since !== null;
  function submit() {
    if (!left.value.trim()) throw new Error("Type the time left, such as 12:30.");
    return send({ do: "set-time", left: readMinutes(left.value) });
  }
  const shown = sheet({
    title: "Clock and rounds",
    body: [
      clock.limit !== null && h("div.keys", add("−0:30", -30), add("+0:30", 30), add("+1:00", 60), add("+5:00", 300)),
      h("div.with-button", h("label.field", "Time left", left), h("button.primary", "Set")),
      tick("We keep time, and tap for the bell", settings.own_clock, keepTime),
      h(
        "div.colour-choice",
        option(running ? "Stop clock" : "Start clock", { do: "set-clock", running: !running }),
        game.round === null ? declare("Time is up", "time") : option("Time is not up", { do: "play-on" }),
        rounds.map((n) => declare(`Round ${n}`, `round ${n}`)),
      ),
    ],
    submit,
  });
}
