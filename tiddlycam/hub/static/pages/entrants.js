// Who is playing: late arrivals, withdrawals, spellings and handicaps.

import { get } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { attempt, button, menu, sheet } from "/static/parts/sheet.js";
import { follow, heading, here, noEvent, order } from "../event.js";
import { notStarted } from "../parts/plan-form.js";
import { playerCard } from "./cards.js";

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

export function show(root, hub) {
  const away = follow((event) => fill(root, event ? page(event) : noEvent(hub)));

  function page(event) {
    const players = Object.entries(event.players).map(([id, player]) => ({ id: Number(id), ...player }));
    const facts = ({ team, handicap, rating, withdrawn }) =>
      [
        withdrawn && "Withdrawn",
        ["pairs", "teams"].includes(event.plan.sides) && team,
        event.plan.handicaps && `Handicap ${handicap ?? 0}`,
        rating && `Rated ${rating}`,
      ].filter(Boolean);
    const row = (player) =>
      button(
        [h("span", h("bdi", player.name), h("small", facts(player).join(" · "))), icon("more")],
        () => choose(event, player, players),
        {
          class: player.withdrawn && "gone",
        },
      );
    return h(
      "div.column",
      heading(
        event,
        "Players",
        h("a.button", { href: here("/cards") }, icon("card"), "Cards for their phones"),
        button([icon("add"), "Late arrival"], () => attempt(() => arrive(event)), { class: "primary" }),
      ),
      h("div.alerts", away),
      h("div.entrants", players.sort((a, b) => a.name.localeCompare(b.name)).map(row)),
    );
  }
}

function choose(event, player, players) {
  const mates = players.filter((each) => each.competitor === player.competitor && !each.withdrawn);
  const change = (title, text, action, fields) => () => {
    const fresh = notStarted(event);
    sheet({
      title,
      body: [h("p", text), fresh.element],
      action,
      submit: () => order(event, { ...fields, now: fresh.value() }),
    });
  };
  const withdraw = (name, leaving) =>
    change(
      `Withdraw ${name}`,
      "Games that have been played stand, and later rounds are drawn again. A game in progress still needs its score, or a forfeit.",
      "Withdraw",
      { do: "withdraw", players: leaving.map((each) => each.id) },
    );
  const entry = `name,team\n${quoted(player.name)},${quoted(player.team ?? "")}`;
  const card = async () => {
    const { cards, address } = await get("/api/hub/cards", { event: event.id, player: player.id });
    sheet({ title: `${player.name}’s card`, body: playerCard(cards[0], address) });
  };
  menu(player.name, [
    ["card", "Show their card, to scan", () => attempt(card)],
    ["edit", "Change the name or handicap", () => edit(event, player)],
    player.withdrawn
      ? [
          "undo",
          "Bring back",
          change(`Bring back ${player.name}`, "Later rounds are drawn again.", "Bring back", {
            do: "enter",
            entrants: entry,
          }),
        ]
      : ["close", `Withdraw ${player.name}`, withdraw(player.name, [player])],
    !player.withdrawn && mates.length > 1 && ["close", `Withdraw ${player.team}`, withdraw(player.team, mates)],
  ]);
}

function edit(event, player) {
  const name = h("input", { value: player.name, maxlength: 60, required: true });
  const handicap = h("input", { value: player.handicap, placeholder: "0", inputmode: "decimal" });
  sheet({
    title: player.name,
    body: [
      h("label.field", "Name", name),
      h("label.field", "Handicap", handicap),
      h("p.hint", "A new spelling shows in every event. The handicap holds for all their games in this one."),
    ],
    action: "Save",
    submit: () => order(event, { do: "change-entry", player: player.id, name: name.value, handicap: handicap.value }),
  });
}

async function arrive(event) {
  const { members } = await get("/api/hub/club");
  const { sides, handicaps } = event.plan;
  const entered = Object.values(event.players);
  const options = (id, values) =>
    h(
      "datalist",
      { id },
      [...new Set(values)].map((value) => h("option", { value })),
    );
  const name = h("input", {
    list: "members",
    required: true,
    autocomplete: "off",
    placeholder: sides === "pairs" && "Ann & Bob",
  });
  const [team, handicap] = [h("input", { list: "teams", required: true }), h("input", { inputmode: "decimal" })];
  const fresh = notStarted(event);
  const line = () => [name, team, handicap].map((input) => quoted(input.value)).join();
  sheet({
    title: "Late arrival",
    body: [
      h("label.field", "Name", name),
      options(
        "members",
        members.map((each) => each.name).filter((each) => !entered.some((player) => player.name === each)),
      ),
      sides === "teams" && [
        h("label.field", "Team", team),
        options(
          "teams",
          entered.map((each) => each.team),
        ),
      ],
      handicaps && h("label.field", "Handicap, if not their usual one", handicap),
      h("p.hint", "Later rounds are drawn again to fit them in."),
      fresh.element,
    ],
    action: "Add",
    submit: () => order(event, { do: "enter", entrants: `name,team,handicap\n${line()}`, now: fresh.value() }),
  });
}
