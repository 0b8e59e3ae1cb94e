// Begins an event: the names, the format, and what they would come to.

import { get, post } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { button } from "/static/parts/sheet.js";
import { recall, remember } from "/static/parts/storage.js";
import { counted } from "/static/parts/winks.js";
import { planForm, USUAL_PLAN } from "../parts/plan-form.js";

const TYPING_MS = 350;
const MOST_LISTED = 60;
const HINTS = {
  pairs: ["A pair on each line.", "Ann & Bob\nCy & Di"],
  teams: [
    "A header, then each player and their team. Players pair off in this order.",
    "name,team\nAnn,North\nBob,North",
  ],
  players: ["A name on each line, best first, or paste a sheet with name and handicap columns.", "Ann\nBob\nCy"],
};

export async function show(root) {
  document.title = "New event · TiddlyCam";
  const { members } = await get("/api/hub/club");
  const draft = recall("draft", {});
  const title = h("input", { placeholder: "Club night", maxlength: 60, value: draft.title, oninput: changed });
  const entrants = h("textarea", { rows: 10, spellcheck: "false", oninput: changed }, draft.entrants);
  const form = planForm({ ...USUAL_PLAN, ...draft.plan }, { onChange: changed });
  const [hint, picks, outcome] = [h("p.hint"), h("div.row.picks"), h("div.stack", { role: "status" })];
  const fields = () => ({ title: title.value, entrants: entrants.value, plan: form.value() });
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
      const answer = await post("/api/hub/rehearsals", now).catch((error) => error);
      if (timer === mine) answer instanceof Error ? problem(answer) : fill(outcome, summary(answer));
    }, TYPING_MS));
  }

  async function onsubmit(event) {
    event.preventDefault();
    event.submitter.disabled = true;
    try {
      await post("/api/hub/orders", { do: "open-event", ...fields() });
      remember("draft", { plan: form.value() });
      location.assign("/");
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
      h("section.panel.stack", h("label.field", "Name", title), h("label.field", "Entrants", entrants), hint, picks),
      h("section.panel.stack", form.element, outcome, h("button.primary", "Make the draw")),
    ),
  );
  changed();
}

function summary({ players, rounds, plan }) {
  const everyone = Object.values(players);
  const games = rounds.flatMap((round) => round.games);
  const tables = counted(new Set(games.map((game) => game.table)).size, "table");
  const whole = plan.system === "all-play-all";
  const size = `${counted(games.length, "game")} in ${counted(rounds.length, "round")}, on ${tables}`;
  const handicaps = everyone.slice(0, MOST_LISTED).map(({ name, handicap }) => `${name} ${handicap ?? 0}`);
  return [
    h(
      "p",
      h("b", `${counted(everyone.length, "player")}: `),
      `${size}${whole && !plan.final ? "" : ", to begin with"}.`,
    ),
    plan.handicaps && h("p.hint", `Handicaps: ${handicaps.join(", ")}. Change them afterwards, under Players.`),
  ];
}
