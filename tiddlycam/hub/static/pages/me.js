// A player's phone: where they play next, and giving or confirming the score.

import { post } from "/static/parts/api.js";
import { fill, h, redraw } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { attempt, button, sheet, toast } from "/static/parts/sheet.js";
import { recall, remember } from "/static/parts/storage.js";
import { allGames, COLOURS, follow, names, noEvent, other, send, winners } from "../event.js";
import { openGame } from "../parts/game-sheet.js";
import { dots, gameCard } from "../parts/game.js";
import { scorePicker, told } from "../parts/score.js";

const REFRESH_MS = 1500;

export async function show(root, hub) {
  document.title = "My games · TiddlyCam";
  const [now, rest] = [h("div.stack"), h("div.stack")];
  const page = h("div.column.mine");
  let me = recall("me"); // {player, card}; without the card, it only watches
  let event = null;

  const become = (who) => (remember("me", (me = who)), draw());
  const adopt = async (card) => become({ card, player: (await post("/api/hub/card", { card })).player });

  function askForCard(then = () => {}) {
    const typed = h("input", {
      placeholder: "XXXX-XXXX",
      autocomplete: "off",
      autocapitalize: "characters",
      required: true,
    });
    sheet({
      title: "Your card",
      body: [
        h("p", "To give a score, scan your card or type its code. The organiser has it."),
        h("label.field", "Code", typed),
      ],
      action: "Go on",
      submit: () => adopt(typed.value).then(then),
    });
  }

  const claim = (game, score) =>
    send("/api/hub/claims", { card: me.card, event: event.id, fixture: game.id, left: game.left, score });
  const withCard = (work) => () => (me.card ? work() : askForCard(work));

  function give(game, start) {
    const picker = scorePicker(event, game, start);
    sheet({ title: "Your score", body: picker.element, action: "Send", submit: () => claim(game, picker.value()) });
  }

  function actions(game) {
    const seat = seatIn(game);
    const [ours, theirs] = [game.claims?.[seat], game.claims?.[other(seat)] ?? game.table_says];
    const opponents = names(event, game[other(seat)], " or ");
    const change = (label, attributes) =>
      button(
        label,
        withCard(() => give(game, ours)),
        attributes,
      );
    const agree = withCard(() =>
      attempt(() => claim(game, theirs.text).then(() => toast(`${told(event, game, theirs)}.`))),
    );
    if (!ours && !theirs) return change("Give the score", { class: "primary" });
    if (!theirs)
      return [
        h("p.alert", icon("clock"), `${told(event, game, ours)}. Waiting for ${opponents} to confirm.`),
        change("Change it"),
      ];
    return [
      h(
        "p.question",
        h("small", game.claims?.[other(seat)] ? "Your opponents say" : "The table says"),
        h("b", told(event, game, theirs)),
      ),
      ours && h("p.problem", `Your side said: ${told(event, game, ours)}. Agree on one, or ask the organiser.`),
      h("div.pair", change("No, it was…"), button([icon("good"), "Confirm"], agree, { class: "primary" })),
    ];
  }

  const seatIn = (game) => (game.left.includes(me.player) ? "left" : "right");

  function nextGame(game) {
    const seat = seatIn(game);
    const partner = game[seat].filter((id) => id !== me.player);
    const resting = event.rounds[event.current].byes.includes(me.player);
    return h(
      "section.panel.stack.next",
      resting && h("p.alert", icon("pause"), `You sit out ${event.rounds[event.current].name.toLowerCase()}.`),
      h("div", h("p.muted", game.round.name), h("p.table", `Table ${game.table}`)),
      h(
        "div.meeting",
        h(
          "p",
          dots(seat),
          h(
            "span",
            `You have ${COLOURS[seat].join(" and ")}`,
            partner.length > 0 && [", with ", h("b", names(event, partner))],
          ),
        ),
        h("p", dots(other(seat)), h("span", "against ", h("b", names(event, game[other(seat)])))),
      ),
      actions(game),
    );
  }

  function draw() {
    if (!event) return fill(root, noEvent(hub));
    const player = event.players[me?.player];
    if (!player)
      return fill(
        root,
        chooser(event, (id) => become({ player: id })),
      );
    if (!page.isConnected) fill(root, fill(page, h("div.alerts", away), now, rest));
    const games = allGames(event).filter((game) => [...game.left, ...game.right].includes(me.player));
    const open = games.filter((game) => !game.result);
    // A score that is waiting for the other side does not hold up this player's next game.
    const shown = open.slice(0, open.findIndex((game) => !game.claims?.[seatIn(game)]) + 1 || open.length);
    const league = event.leagues.find((each) => each.rows.some((row) => row.who === player.competitor));
    const row = league?.rows.find((each) => each.who === player.competitor);
    const place = row?.games
      ? `Place ${row.rank} of ${league.rows.length} · ${row.ppg.toFixed(3)} a game`
      : event.title;
    const nothing = player.withdrawn
      ? "You have withdrawn."
      : event.over
        ? `${winners(event) ?? "That is all"}.`
        : "No more games are drawn for you yet.";
    redraw(now, [me, player, place, shown, nothing, event.current], () => [
      h(
        "header.heading",
        h("div", h("h1", h("bdi", player.name)), h("p.muted", place)),
        button("Not you?", () => become(null), { class: "bare muted" }),
      ),
      shown.length ? shown.map(nextGame) : h("p.panel", nothing),
    ]);
    const list = (title, some) =>
      some.length > 0 && [
        h("h3", title),
        some.map((game) =>
          gameCard(event, game, {
            label: `R${event.rounds.indexOf(game.round) + 1}, table`,
            onclick: () => openGame(hub, event, game.id),
          }),
        ),
      ];
    fill(rest, list("Then", open.slice(shown.length)), list("Played", games.filter((game) => game.result).reverse()));
  }

  const scanned = new URLSearchParams(location.hash.slice(1)).get("card");
  if (scanned) {
    history.replaceState(null, "", location.pathname);
    await attempt(() => adopt(scanned));
  }
  const away = follow((next) => ((event = next), draw()), REFRESH_MS);
}

function chooser(event, choose) {
  const players = Object.entries(event.players).sort(([, a], [, b]) => a.name.localeCompare(b.name));
  return h(
    "div.column.mine",
    h("header.heading", h("div", h("h1", "Who are you?"), h("p.muted", event.title))),
    h(
      "div.entrants",
      players.map(([id, { name }]) => button(h("bdi", name), () => choose(Number(id)))),
    ),
  );
}
