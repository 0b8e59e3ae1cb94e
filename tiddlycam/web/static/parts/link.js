// This table's part in an event that a hub is running.

import { get, pause, post } from "./api.js";
import { h, redraw } from "./dom.js";
import { icon } from "./icons.js";
import { askForKey } from "./key.js";
import { attempt, button, confirm, sheet } from "./sheet.js";
import { counted } from "./winks.js";

const LINKED_MS = 1500; // between askings
const UNLINKED_MS = 10_000;

/**
 * `state` is null unless the table is linked. `alerts()` is what the scoreboard should say of it.
 * @param {Site} site
 */
export function followLink(site, onChange = () => {}) {
  const link = { state: null, alerts: () => link.state && alerts(link.state, site, link.order) };
  const take = (answer) => ((link.state = answer.link), onChange());
  link.order = (fields) => post("/api/link", fields).then(take);
  (async () => {
    for (let waited = UNLINKED_MS; ; waited += LINKED_MS) {
      if (!document.hidden && (link.state || waited >= UNLINKED_MS)) {
        waited = 0;
        if ((await get("/api/link").then(take, (error) => error.status)) === 404) return;
      }
      await pause(LINKED_MS);
    }
  })();
  return link;
}

/** @param {Site} site */
export function linkPanel(site) {
  const panel = h("div");
  const link = followLink(site, () => redraw(panel, [link.state], link.state ? linked : unlinked));
  const guarded = (work) => (site.may_change ? work : askForKey);

  function unlinked() {
    const why = h("p.muted", "If the organiser is running a hub, this table can take its games from the draw.");
    return h(
      "section.panel.heading",
      why,
      button(
        [icon("link"), "Join an event"],
        guarded(() => join(link.order)),
      ),
    );
  }

  function linked() {
    const { table, title, unsent, playing, waiting, in_touch, trouble } = link.state;
    const lost = unsent ? `${counted(unsent, "result")} will not reach the hub unless it joins again.` : "";
    const leave = () =>
      confirm("Leave the event?", `This table will no longer follow the draw. ${lost}`, "Leave", () =>
        link.order({ do: "leave-event" }),
      );
    const game = playing ? `Round ${playing.round}: ${playing.players}` : !waiting && "No game is drawn here yet.";
    return h(
      "section.panel.stack",
      h(
        "div.heading",
        h("div", h("h2", `This is table ${table}${title && ` of ${title}`}`), h("p.muted", game)),
        h("div.row", h("a.button.primary", { href: "/" }, "Scoreboard"), button("Leave", guarded(leave))),
      ),
      link.alerts(),
      !in_touch && trouble && h("p.hint", trouble),
      trouble && button([icon("link"), "Type a new code"], guarded(() => join(link.order))),
    );
  }

  return panel;
}

/** @param {Model<"LinkView">} link */
function alerts({ in_touch, trouble, unsent, waiting, in_play, differences }, site, order) {
  const kept = unsent
    ? `${counted(unsent, "result")} will be sent when it is back.`
    : "Play on: results are kept for it.";
  const takeUp = site.may_change ? () => attempt(() => order({ do: "take-up-game" })) : askForKey;
  function differing({ match, round, players, here, hub, source }) {
    const theirs = hub ? `${source === "players" ? "the players agreed" : "the organiser has"} ${hub}` : "the organiser does not count it";
    const text = `Round ${round}, ${players}: this table has ${here ?? "no result"}, but ${theirs}. Tap to ${hub ? `use ${hub}` : "discard it"}`;
    const take = site.may_change ? () => attempt(() => order({ do: "take-hubs-score", match, score: hub })) : askForKey;
    return button([icon("warning"), text], take, { class: "alert bad" });
  }
  return [
    differences.map(differing),
    !in_touch && h("p.alert", { title: trouble }, icon("wifi"), `The hub is out of touch. ${kept}`),
    in_touch && trouble && h("p.alert.bad", icon("warning"), trouble),
    waiting &&
      button(
        [
          icon("forward"),
          in_play
            ? `Is this round ${waiting.round}, ${waiting.players}? Tap to count it`
            : `Next here: ${waiting.players}. Tap to set it up`,
        ],
        takeUp,
        { class: "alert" },
      ),
  ];
}

function join(order) {
  const code = h("input", {
    placeholder: "XXXX-XXXX-XXXX-XXXX-XXXX-XXXX",
    autocomplete: "off",
    autocapitalize: "characters",
    required: true,
  });
  sheet({
    title: "Join an event",
    body: [
      h("p", "Type this table’s code, from the Tables page of the organiser’s hub."),
      h("label.field", "Code", code),
    ],
    action: "Join",
    submit: () => order({ do: "join-event", code: code.value }),
  });
}
