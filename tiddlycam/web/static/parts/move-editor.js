// Says what happened with taps, and writes it in the transcript's notation.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { drawnMat } from "./mat.js";
import { button, choice, iconButton, sheet, tick } from "./sheet.js";
import { capital, chip, colourOf, COLOURS, countOf, named, playerOf, winksOf } from "./winks.js";

const FATES = { flat: "Flat", on: "On…", pot: "Potted", off: "Went off" };
const SET_FATES = { flat: "Flat", on: "On…", pot: "Potted", home: "Unplayed" };
const KINDS = { shot: "A shot", pass: "A pass", set: "Moved by hand" };

/**
 * How a wink lies now, as the starting point for a change.
 * @param {Model<"PositionView">} position
 */
export function asItLies(wink, position) {
  const on = position.squops.filter(([upper]) => upper === wink).map(([, lower]) => lower);
  const fate = position.potted.includes(wink) ? "pot" : position.field.includes(wink) ? "flat" : "home";
  return { wink, fate, on };
}

/**
 * How a player would point a wink out. With no camera, its number tells them nothing.
 * @param {Model<"PositionView">} position
 */
function lyingText(wink, position) {
  const { fate, on } = asItLies(wink, position);
  const above = position.squops.filter(([, lower]) => lower === wink).map(([upper]) => upper);
  const part = (word, winks) => winks.length > 0 && `${word} ${winks.map(colourOf).sort().join(" and ")}`;
  const piled = [part("on", on), part("under", above)].filter(Boolean).join(", ");
  return piled || { pot: "in the pot", flat: "free", home: "unplayed" }[fate];
}

/**
 * `move` has `kind`, `changes`, and `due`, the colour whose turn it is. `save` is given the line.
 * With `fixed`, the kind cannot be changed.
 */
export function editMove({ title, move, table, position, save, fixed = false, extra = null }) {
  const draft = {
    ...move,
    kind: move.kind in KINDS ? move.kind : "shot",
    colour: move.colour ?? move.due,
    foul: Boolean(move.foul) && move.colour === move.due,
    changes: move.changes.map((change) => ({ ...change, fate: change.on.length ? "on" : change.fate })),
  };
  // What the next tap on a wink means: {change, under}. With no `change`, it adds one.
  let asking = draft.changes.length ? null : {};
  const rows = h("div.changes");
  const line = h("input", { autocomplete: "off", autocapitalize: "none", spellcheck: "false", maxlength: 1000 });
  const mat = drawnMat(pick);
  const [prompt, grid] = [h("h3"), h(table ? "div.wink-grid" : "div.wink-list")];
  const picker = h("div.picker", prompt, mat.element, grid);

  const called = (wink) => (table ? wink : `the ${colourOf(wink)} wink`);
  const token = (wink) => (table ? chip(colourOf(wink), wink) : chip(colourOf(wink)));

  function pick(wink) {
    const { change, under } = asking;
    if (under) {
      if (wink === change.wink) return;
      change.on = change.on.includes(wink) ? change.on.filter((other) => other !== wink) : [...change.on, wink];
    } else {
      if (draft.changes.some((other) => other !== change && other.wink === wink)) return;
      if (change) Object.assign(change, { wink, on: change.on.filter((other) => other !== wink) });
      else draft.changes.push(freshChange(wink));
      if (draft.changes[0].wink === wink) playedWith(colourOf(wink));
      asking = null;
    }
    draw();
  }

  function freshChange(wink) {
    const now = asItLies(wink, position);
    return { ...now, fate: now.on.length ? "on" : draft.kind === "set" ? now.fate : "flat" };
  }

  function playedWith(colour) {
    draft.colour = draft.nominating ? draft.due : colour;
    draft.nominated = draft.nominating && colour !== draft.due ? colour : null;
  }

  const ask = (question) => () => {
    asking = question;
    draw();
    if (question) picker.scrollIntoView({ block: "nearest" });
  };

  function row(change, index) {
    const setFate = (fate) => ((change.fate = fate), ask(fate === "on" ? { change, under: true } : null)());
    const drop = () => (draft.changes.splice(index, 1), ask(draft.changes.length ? null : {})());
    return h(
      "div.change",
      button(token(change.wink), ask({ change }), {
        "aria-label": `Not ${called(change.wink)}: choose another`,
        class: "bare",
      }),
      choice(`What became of ${called(change.wink)}`, draft.kind === "set" ? SET_FATES : FATES, change.fate, setFate),
      iconButton("close", `Leave ${called(change.wink)} out`, drop),
      change.fate === "on" &&
        h(
          "p.pile",
          "on ",
          change.on.map(token),
        ),
    );
  }

  function draw() {
    const shot = draft.kind === "shot";
    picker.hidden = !asking || draft.kind === "pass";
    line.value = write(draft);
    fill(
      rows,
      draft.kind === "pass"
        ? h("p", `${capital(draft.due ?? "the colour in play")} passes.`)
        : draft.changes.length > 0 && [
            h(
              "p.hint",
              shot
                ? "The wink played comes first. Tap it to choose another."
                : "This is not a shot: the turn stays where it is.",
            ),
            draft.changes.map(row),
            h(
              "div.row",
              button([icon("add"), "Another wink moved"], ask({})),
              shot &&
                draft.colour === draft.due &&
                tick("An accepted foul", draft.foul, (on) => ((draft.foul = on), draw())),
              shot &&
                draft.due &&
                draft.colour !== draft.due &&
                h("span.badge.doubt", `Out of turn: ${draft.due} was due`),
            ),
          ],
    );
    if (!picker.hidden) drawPicker();
  }

  function drawPicker() {
    const { change, under } = asking;
    const chosen = under ? change.on : change ? [change.wink] : [];
    const first = draft.kind === "shot" && (change ?? null) === (draft.changes[0] ?? null);
    fill(prompt, under ? `Which winks does ${called(change.wink)} lie on?` : first ? "Which wink was played?" : "Which wink?");
    mat.element.hidden = !table;
    mat.draw({ table, position, marked: [...chosen] });
    const numbered = (wink) =>
      button(token(wink), () => pick(wink), {
        class: position.potted.includes(wink) ? "bare potted" : "bare",
        "aria-pressed": String(chosen.includes(wink)),
      });
    const keys = (winks) => (table ? winks.map(numbered) : described(winks, chosen));
    fill(
      grid,
      COLOURS.map((colour) => h("div", keys(winksOf(colour, countOf(position, colour))))),
    );
  }

  /** Winks that lie alike cannot be told apart, so one button stands for all of them that are not chosen. */
  function described(winks, chosen) {
    const taken = asking.under ? [asking.change.wink] : draft.changes.map(({ wink }) => wink);
    const open = winks.filter((wink) => !taken.includes(wink) && !chosen.includes(wink));
    const standsForOthers = (wink) => wink === open.find((each) => lyingText(each, position) === lyingText(wink, position));
    const key = (wink) =>
      button([token(wink), lyingText(wink, position)], () => pick(wink), {
        "aria-label": `${capital(colourOf(wink))}, ${lyingText(wink, position)}`,
        "aria-pressed": String(chosen.includes(wink)),
      });
    return winks.filter((wink) => chosen.includes(wink) || standsForOthers(wink)).map(key);
  }

  draw();
  return sheet({
    title,
    body: [
      !fixed && choice("What happened", KINDS, draft.kind, (kind) => ((draft.kind = kind), draw())),
      rows,
      picker,
      h("label.field.notation", "In the notation", line),
    ],
    action: "Save",
    extra,
    submit() {
      if (!line.value.trim()) throw new Error("Choose a wink, and what became of it.");
      return save(line.value);
    },
  });
}

function write({ kind, colour, due, nominated, foul, changes }) {
  if (kind === "pass") return `${due ?? colour}${nominated ? ` as ${nominated}` : ""}: pass`;
  if (!changes.length || changes.some(({ fate, on }) => fate === "on" && !on.length)) return "";
  const moved = changes
    .map(({ wink, fate, on }) => `${wink} ${fate === "on" ? `on ${on.join(" ")}` : fate}`)
    .join(", ");
  if (kind === "set") return `set ${moved}`;
  return `${colour}${nominated ? ` as ${nominated}` : ""}${foul || (due && colour !== due) ? "!" : ""}: ${moved}`;
}

/** With a `lineup`, each colour goes by its player's name. */
export function chooseColour(title, colours, act, lineup = {}) {
  const option = (colour) =>
    button([chip(colour), named(playerOf(lineup, colour))], () => shown.attempt(() => act(colour)), {
      "aria-label": colour in lineup && playerOf(lineup, colour) !== capital(colour) ? `${lineup[colour]}, ${colour}` : capital(colour),
    });
  const shown = sheet({ title, body: h("div.colour-choice", colours.map(option)) });
}
