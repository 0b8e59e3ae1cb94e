// Who is playing: late arrivals, withdrawals, spellings and handicaps.

import { get } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { attempt, button, menu, sheet, tick } from "/static/parts/sheet.js";
import { follow, hasBegun, heading, here, noEvent, order } from "../event.js";
import { notStarted } from "../parts/plan-form.js";
import { playerCard } from "./cards.js";

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

/** @param {Model<"HubView">} hub */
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

/** @param {HubEvent} event */
function choose(event, player, players) {
  const mates = players.filter((each) => each.competitor === player.competitor && !each.withdrawn);
  const canBeReplaced =
    ["pairs", "teams"].includes(event.plan.sides) && player.team && !(event.plan.sides === "pairs" && player.withdrawn && mates.length > 1);
  const withdraw = (name, leaving) => () => {
    const ids = leaving.map((each) => each.id);
    const [fresh, finishing] = [notStarted(event), stillPlaying(event, ids)];
    sheet({
      title: `Withdraw ${name}`,
      body: [h("p", "Games that have been played stand. The rest are drawn again without them."), finishing.element, fresh.element],
      action: "Withdraw",
      submit: () => order(event, { do: "withdraw", players: ids, finishing: finishing.value(), now: fresh.value() }),
    });
  };
  const bringBack = () => {
    const fresh = notStarted(event);
    sheet({
      title: `Bring back ${player.name}`,
      body: [h("p", "Later rounds are drawn again."), fresh.element],
      action: "Bring back",
      submit: () => order(event, { do: "enter", entrants: `name\n${quoted(player.name)}`, now: fresh.value() }),
    });
  };
  const card = async () => {
    const { cards, address } = await get("/api/hub/cards", { event: event.id, player: player.id });
    sheet({ title: `${player.name}’s card`, body: playerCard(cards[0], address) });
  };
  menu(player.name, [
    ["card", "Show their card, to scan", () => attempt(card)],
    ["edit", "Change the name or handicap", () => edit(event, player)],
    canBeReplaced && ["swap", "Put in a substitute", () => attempt(() => substitute(event, player))],
    player.withdrawn ? ["undo", "Bring back", bringBack] : ["close", `Withdraw ${player.name}`, withdraw(player.name, [player])],
    !player.withdrawn && mates.length > 1 && ["close", `Withdraw ${player.team}`, withdraw(player.team, mates)],
  ]);
}

/**
 * Asks whether those who leave are in the middle of a game, which only the organiser knows.
 * @param {HubEvent} event
 */
function stillPlaying(event, ids) {
  let finishing = false;
  const isTheirs = (game) => !hasBegun(game) && [...game.left, ...game.right].some((id) => ids.includes(id));
  const game = event.rounds[event.current]?.games.find(isTheirs);
  return {
    element: game && tick(`They are playing on table ${game.table}, and will finish that game`, false, (on) => (finishing = on)),
    value: () => finishing,
  };
}

const options = (id, values) => h("datalist", { id }, [...new Set(values)].map((value) => h("option", { value })));

/** @param {HubEvent} event */
async function absentMembers(event) {
  const { members } = await get("/api/hub/club");
  const here = Object.values(event.players).filter((each) => !each.withdrawn).map((each) => each.name);
  return options("members", members.map((each) => each.name).filter((name) => !here.includes(name)));
}

/** @param {HubEvent} event */
async function substitute(event, player) {
  const name = h("input", { list: "members", required: true, maxlength: 60, autocomplete: "off" });
  const handicap = h("input", { inputmode: "decimal" });
  const finishing = stillPlaying(event, [player.id]);
  sheet({
    title: `A substitute for ${player.name}`,
    body: [
      h("label.field", "Name", name),
      await absentMembers(event),
      event.plan.handicaps && h("label.field", "Handicap, if not their usual one", handicap),
      h("p.hint", "The side keeps its points and its place in the draw."),
      finishing.element,
    ],
    action: "Put them in",
    submit: () =>
      order(event, { do: "substitute", player: player.id, name: name.value, handicap: handicap.value, finishing: finishing.value() }),
  });
}

/** @param {HubEvent} event */
function edit(event, player) {
  const name = h("input", { value: player.name, maxlength: 60, required: true });
  const handicap = h("input", { value: player.handicap, placeholder: "0", inputmode: "decimal" });
  sheet({
    title: player.name,
    body: [
      h("label.field", "Name", name),
      h("label.field", "Handicap", handicap),
      h("p.hint", "A new spelling shows in every event. To join two spellings of one person, go to Club, then People. The handicap holds for all their games in this one."),
    ],
    action: "Save",
    submit: () => order(event, { do: "change-entry", player: player.id, name: name.value, handicap: handicap.value }),
  });
}

/** @param {HubEvent} event */
async function arrive(event) {
  const { sides, handicaps } = event.plan;
  const entered = Object.values(event.players);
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
      await absentMembers(event),
      sides === "teams" && [
        h("label.field", "Team", team),
        options(
          "teams",
          entered.map((each) => each.team),
        ),
      ],
      handicaps && h("label.field", "Handicap, if not their usual one", handicap),
      h("p.hint", "The round that is on stays as it is. Later ones are drawn again to fit them in."),
      fresh.element,
    ],
    action: "Add",
    submit: () => order(event, { do: "enter", entrants: `name,team,handicap\n${line()}`, now: fresh.value() }),
  });
}
