// Begins an event: the names, the format, and what they would come to.

import { get, post } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { button } from "/static/parts/sheet.js";
import { recall, remember } from "/static/parts/storage.js";
import { counted } from "/static/parts/winks.js";
import { planForm, USUAL_PLAN } from "../parts/plan-form.js";
import { today, whenFields } from "../parts/when.js";

const TYPING_MS = 350;
const HINTS = {
  pairs: ["A pair on each line.", "Ann & Bob\nCy & Di"],
  teams: [
    "A header, then each player and their team. Players pair off in this order.",
    "name,team\nAnn,North\nBob,North",
  ],
  players: ["A name on each line, best first, with a handicap after it if you like. Or paste a sheet.", "Ann\nBob\nCy"],
};

export async function show(root) {
  document.title = "New event · TiddlyCam";
  const { members, events, seasons, head } = await get("/api/hub/club");
  const draft = recall("draft", {});
  const title = h("input", { placeholder: "Club night", maxlength: 60, value: draft.title, oninput: changed });
  const entrants = h("textarea", { rows: 10, spellcheck: "false", oninput: changed }, draft.entrants);
  const form = planForm({ ...USUAL_PLAN, ...draft.plan }, { onChange: chose });
  const when = whenFields({ day: today(), season: "" }, seasons, changed);
  let isHandicapChosen = false; // until then, a list that has handicaps turns them on
  const [hint, picks, outcome] = [h("p.hint"), h("div.row.picks"), h("div.stack", { role: "status" })];
  const fields = () => ({ title: title.value, entrants: entrants.value, plan: form.value(), ...when.value() });
  const problem = (error) => fill(outcome, h("p.problem", error.message));
  let timer;

  function pick(name) {
    const lines = entrants.value.split("\n").filter((line) => line.trim());
    const { sides } = form.value();
    if (sides === "teams" && !lines.length) lines.push("name,team");
    if (sides === "pairs" && lines.length && !lines.at(-1).includes("&")) lines.push(`${lines.pop()} & ${name}`);
    else lines.push(sides === "teams" ? `${name},` : name);
    entrants.value = lines.join("\n");
    changed();
  }

  function chose(name) {
    isHandicapChosen ||= name === "handicaps";
    changed();
  }

  /** The event as it would be drawn. */
  async function rehearse() {
    const answer = await post("/api/hub/rehearsals", fields());
    if (!answer.has_handicaps || answer.plan.handicaps || isHandicapChosen) return answer;
    form.setHandicaps(true);
    return post("/api/hub/rehearsals", fields());
  }

  function changed() {
    const now = fields();
    remember("draft", now);
    [hint.textContent, entrants.placeholder] = HINTS[now.plan.sides] ?? HINTS.players;
    const typed = now.entrants
      .toLowerCase()
      .split(/\s*[\n&,;\t]\s*/)
      .map((name) => name.trim());
    const absent = members.map(({ name }) => name).filter((name) => !typed.includes(name.toLowerCase()));
    fill(
      picks,
      absent.sort().map((name) => button(`+ ${name}`, () => pick(name))),
    );
    clearTimeout(timer);
    if (!now.entrants.trim()) return fill(outcome);
    const mine = (timer = setTimeout(async () => {
      const answer = await rehearse().catch((error) => error);
      if (timer !== mine) return;
      if (answer instanceof Error) return problem(answer);
      when.suggest(answer.season);
      fill(outcome, summary(answer, events.length > 0));
    }, TYPING_MS));
  }

  async function onsubmit(event) {
    event.preventDefault();
    event.submitter.disabled = true;
    try {
      const isOn = (await rehearse()).date === today();
      const opened = await post("/api/hub/orders", { do: "open-event", seen: head, ...fields() });
      remember("draft", { plan: form.value() });
      location.assign(isOn ? "/" : `/?event=${opened.event}`);
    } catch (error) {
      problem(error);
      event.submitter.disabled = false;
    }
  }

  fill(
    root,
    h(
      "form.column.new-event",
      { onsubmit },
      h("header.heading", h("h1", "New event")),
      h("section.panel.stack", h("label.field", "Name", title), when.element, h("label.field", "Entrants", entrants), hint, picks),
      h("section.panel.stack", form.element, outcome, h("button.primary", "Make the draw")),
    ),
  );
  changed();
}

/** @param {Model<"Rehearsal">} event */
function summary(event, hasEvents) {
  const { players, rounds, plan, notes, newcomers } = event;
  const games = rounds.flatMap((round) => round.games);
  const tables = counted(new Set(games.map((game) => game.table)).size, "table");
  const whole = plan.system === "all-play-all" && !plan.final;
  const size = `${counted(games.length, "game")} in ${counted(rounds.length, "round")}, on ${tables}`;
  const entrant = ([id, { name, team, handicap }]) => {
    const facts = [
      ["pairs", "teams"].includes(plan.sides) && (team ?? "alone"),
      plan.handicaps && `handicap ${handicap ?? 0}`,
      hasEvents && newcomers.includes(Number(id)) && "new",
    ];
    return h("li", h("bdi", name), h("small", facts.filter(Boolean).join(" · ")));
  };
  const warnings = [
    ...notes,
    event.has_handicaps && !plan.handicaps && "The list has handicaps, but they are turned off.",
    hasEvents && event.date !== today() && "It is not dated today, so the big screen and the phones stay as they are.",
  ];
  return [
    h("p", h("b", `${counted(Object.keys(players).length, "player")}: `), `${size}${whole ? "" : ", to begin with"}.`),
    h("ul.understood", Object.entries(players).map(entrant)),
    warnings.filter(Boolean).map((text) => h("p.doubt", text)),
  ];
}
