// A player's phone: where they play next, and giving or confirming the score.

import { post } from "/static/parts/api.js";
import { fill, h, redraw } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { goSecure, isPrivate } from "/static/parts/key.js";
import { attempt, button, sheet, toast } from "/static/parts/sheet.js";
import { recall, remember } from "/static/parts/storage.js";
import { allGames, COLOURS, follow, here, names, noEvent, other, send, winners } from "../event.js";
import { openGame } from "../parts/game-sheet.js";
import { dots, gameCard } from "../parts/game.js";
import { scorePicker, told } from "../parts/score.js";

const REFRESH_MS = 1500;

/** @param {Model<"HubView">} hub */
export async function show(root, hub) {
  document.title = "My games · TiddlyCam";
  const [now, rest] = [h("div.stack"), h("div.stack")];
  const page = h("div.column.mine");
  let me = recall("me"); // {card}, or {name} if it only watches; never a number, which another club gives to another
  /** @type {HubEvent} */
  let event = null;
  let [myId, recognised] = [null, null];

  const holder = async (card) => (await post(here("/api/hub/card"), { card })).player;
  const become = (who, id = null) => (remember("me", (me = who)), (myId = id), draw());
  const adopt = async (card) => become({ card }, await holder(card));

  /** Who this phone is in an event that it has not seen before. */
  async function recognise(next) {
    if (!me?.card) return (myId = Number(Object.keys(next.players).find((id) => next.players[id].name === me?.name)));
    try {
      myId = await holder(me.card);
    } catch (error) {
      if (error.status !== 403) return;
      toast("The card on this phone no longer works. Ask the organiser for your new one.", { bad: true });
      remember("me", (me = myId = null));
    }
  }

  function askForCard(then = () => {}) {
    if (!isPrivate) return goSecure();
    const typed = codeBox();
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

  const claim = (game, said) =>
    send("/api/hub/claims", { card: me.card, event: event.id, fixture: game.id, left: game.left, ...said });
  const withCard = (work) => () => (me.card ? work() : askForCard(work));

  function give(game, start) {
    const picker = scorePicker(event, game, start);
    sheet({ title: `Your score in ${game.round.name.toLowerCase()}`, body: picker.element, action: "Send", submit: () => claim(game, picker.value()) });
  }

  function actions(game) {
    const seat = seatIn(game);
    const [ours, theirs] = [game.claims?.[seat], game.claims?.[other(seat)] ?? game.table_says];
    const opponents = names(event, game[other(seat)], " or ");
    const change = (label, attributes = {}) =>
      button(
        label,
        withCard(() => give(game, ours)),
        attributes,
      );
    const agree = withCard(() =>
      attempt(() => claim(game, { score: theirs.text }).then(() => toast(`${told(event, game, theirs)}.`))),
    );
    const takeBack = button("Take it back", withCard(() => attempt(() => claim(game, { score: null }))));
    if (!ours && !theirs) return change("Give the score", { class: "primary" });
    if (!theirs)
      return [
        h("p.alert", icon("clock"), `${told(event, game, ours)}. Waiting for ${opponents} to confirm.`),
        h("div.pair", takeBack, change("Change it")),
      ];
    return [
      h(
        "p.question",
        h("small", game.claims?.[other(seat)] ? "Your opponents say" : "The table says"),
        h("b", told(event, game, theirs)),
      ),
      ours && h("p.problem", `Your side said: ${told(event, game, ours)}. Agree on one, or ask the organiser.`),
      h("div.pair", change("No, it was…"), button([icon("good"), "Confirm"], agree, { class: "primary" })),
      ours && takeBack,
    ];
  }

  const seatIn = (game) => (game.left.includes(myId) ? "left" : "right");

  function nextGame(game) {
    const seat = seatIn(game);
    const partner = game[seat].filter((id) => id !== myId);
    const resting = event.rounds[event.current].byes.includes(myId);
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
    const player = event.players[myId];
    if (!player) {
      const choose = (id) => become({ name: event.players[id].name }, id);
      const absent = me?.card && myId && "Your card is good, but you are not in this event yet. Tell the organiser.";
      if (absent) return fill(root, h("div.empty", h("h1", event.title), h("p", absent), button("Not you?", () => become(null))));
      if (!root.querySelector("form:focus-within")) fill(root, chooser(event, choose, adopt));
      return;
    }
    if (!page.isConnected) fill(root, fill(page, h("div.alerts", away), now, rest));
    const games = allGames(event).filter((game) => [...game.left, ...game.right].includes(myId));
    const open = games.filter((game) => !game.result);
    // A score that is waiting for the other side does not hold up this player's next game.
    const shown = open.slice(0, open.findIndex((game) => !game.claims?.[seatIn(game)]) + 1 || open.length);
    const league = event.leagues.find((each) => each.rows.some((row) => row.who === player.competitor));
    const row = league?.rows.find((each) => each.who === player.competitor);
    const finished = event.finish.find((each) => each.who === player.competitor);
    const [rank, among] = finished ? [finished.rank, event.finish.length] : [row?.rank, league?.rows.length];
    const place = row?.games ? `${rank ? `Place ${rank} of ${among}` : "Too few games to be ranked"} · ${row.ppg.toFixed(3)} a game` : event.title;
    const [last] = event.leagues;
    const isOut = last.beaten.includes(player.competitor) || (last.stage !== "league" && league !== last);
    const nothing = player.withdrawn
      ? "You have withdrawn."
      : event.over
        ? `${winners(event) ?? "That is all"}.`
        : isOut
          ? "You have no more games in this event."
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
  if (scanned && !isPrivate) await goSecure();
  else if (scanned) {
    history.replaceState(null, "", location.pathname + location.search);
    await attempt(() => adopt(scanned));
  }
  if (!isPrivate && me?.card) await goSecure(); // a card from before there was a private connection
  if (!isPrivate && me?.card) me = null;
  const away = follow(async (next) => {
    event = next;
    const isKnown = next?.players[myId] && recognised === next.id;
    if (next && !isKnown) await recognise(next);
    recognised = next?.id;
    draw();
  }, REFRESH_MS);
}

const codeBox = () =>
  h("input", { placeholder: "XXXX-XXXX", "aria-label": "Code", autocomplete: "off", autocapitalize: "characters", required: true });

/** @param {HubEvent} event */
function chooser(event, choose, adopt) {
  const players = Object.entries(event.players).sort(([, a], [, b]) => a.name.localeCompare(b.name));
  const typed = codeBox();
  const onsubmit = (submitted) => (submitted.preventDefault(), attempt(() => adopt(typed.value)));
  return h(
    "div.column.mine",
    h("header.heading", h("div", h("h1", "Who are you?"), h("p.muted", event.title))),
    h(
      "section.panel.stack",
      h("p", "Type the code on your card, to give your scores."),
      isPrivate
        ? h("form.with-button", { onsubmit }, typed, h("button.primary", "Go on"))
        : button("Type the code", () => goSecure(), { class: "primary" }),
    ),
    h("p.muted", "Or pick your name, to see your games."),
    h(
      "div.entrants",
      players.map(([id, { name }]) => button(h("bdi", name), () => choose(Number(id)))),
    ),
  );
}
