// Wi-Fi, the date and shutting down, from a phone.

import { get, pause, post } from "../parts/api.js";
import { fill, h, redraw } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { attempt, button, confirm, menu, sheet, toast } from "../parts/sheet.js";

const POLL_MS = 2000;
const WPA3_WARNING = "This network takes only WPA3, which a Pi’s radio often cannot do. If it fails, use the hotspot.";

const order = (fields) => post("/api/appliance", fields);
const notice = (...words) => h("p.alert", icon("wifi"), h("span", words));

function wifiPanel() {
  const [news, list] = [h("div.alerts", { role: "status" }), h("div.menu", h("p.muted", "Listening for networks…"))];
  /** @type {Model<"ApplianceState">} */
  let state = null;
  let moving = null; // what to do next, which stays up while the table cannot be reached
  let orders = 0;

  async function refresh(listen) {
    const asked = orders;
    let unreachable = null;
    const answer = await get("/api/appliance", { listen }).catch((error) => void (unreachable = error.message));
    if (asked !== orders) return; // it was on its way before the last order
    if (answer) {
      state = answer;
      if (state.trouble || moving?.done(state)) moving = null;
      redraw(list, [state.networks, state.known, state.on_hotspot], rows);
    }
    drawNews(unreachable);
  }

  function drawNews(unreachable) {
    const trouble = moving ? null : (unreachable ?? state.trouble);
    const trying = state?.joining ?? state?.testing;
    redraw(news, [trouble, moving?.words, trying], () => [
      trouble && h("p.alert.bad", icon("warning"), trouble),
      moving ? notice(moving.words) : trying && notice(`Trying ${trying}…`),
    ]);
  }

  async function move(fields, words, done) {
    await order(fields);
    orders += 1;
    moving = { words, done };
    drawNews();
    news.scrollIntoView({ block: "center" });
  }

  function rows() {
    const unheard = state.known.filter((name) => !state.networks.some(({ ssid }) => ssid === name));
    const row = ({ ssid, signal, security, joined }) => {
      const known = state.known.includes(ssid);
      const kind = known ? "Saved" : security === "WPA3" ? "WPA3 only: may not work" : security ? "Password" : "Open";
      return button(
        [
          icon("wifi"),
          h("span", h("bdi", ssid), h("small", `${kind} · ${signal ? `signal ${signal}%` : "not heard"}`)),
          joined && h("span.badge.good", "Joined"),
        ],
        () => (known ? choose(ssid, security, joined) : askToJoin(ssid, security)),
      );
    };
    return [
      state.on_hotspot && h("p.hint", "The table is on its own hotspot. These were in range when that began."),
      [...state.networks, ...unheard.map((ssid) => ({ ssid }))].map(row),
      h(
        "div.row",
        state.on_hotspot ? null : button("Look again", () => refresh(true)),
        button("Another network…", () => askToJoin("")),
        state.on_hotspot ? null : button("Use the hotspot", useHotspot),
      ),
    ];
  }

  const toHotspot = () => `Now put your phone on ${state.hotspot}, with the second code on the card.`;

  function choose(ssid, security, joined) {
    menu(ssid, [
      !joined && ["wifi", "Join", () => attempt(() => join(ssid, ""))],
      security !== "" && ["key", "Type a new password", () => askToJoin(ssid, security)],
      ["delete", "Forget this network", () => forget(ssid, joined)],
    ]);
  }

  function askToJoin(ssid, security) {
    const name = h("input", { value: ssid, required: true, autocapitalize: "none" });
    const password = h("input", { type: "password", autocomplete: "off" });
    sheet({
      title: "Join a network",
      body: [
        security === "WPA3" && h("p.hint", WPA3_WARNING),
        h("label.field", "Network", name),
        security !== "" && h("label.field", "Password", password),
      ],
      action: "Join",
      submit: () => join(name.value, password.value),
    });
  }

  function join(ssid, password) {
    const here = state.networks.find(({ joined }) => joined)?.ssid ?? state.hotspot;
    const words = `Now put your phone on ${ssid}, and scan the card again. If that does not open, go back to ${here}: the table returns there within four minutes, and this page will say why.`;
    return move({ do: "join", ssid, password }, words, ({ joining, testing }) => !joining && !testing);
  }

  function useHotspot() {
    const text = "The table leaves this network until you join one again, or it is next switched on.";
    const submit = () => move({ do: "use-hotspot" }, toHotspot(), (now) => now.on_hotspot);
    sheet({ title: "Use the hotspot?", body: h("p", text), action: "Use the hotspot", submit });
  }

  function forget(ssid, joined) {
    const text = `The table will not join ${ssid} again by itself.${joined ? " It moves to its hotspot now." : ""}`;
    confirm("Forget this network?", text, "Forget", () =>
      move({ do: "forget", ssid }, joined ? toHotspot() : `Forgetting ${ssid}…`, ({ known }) => !known.includes(ssid)),
    );
  }

  (async () => {
    await refresh(true);
    for (;;) {
      await pause(POLL_MS);
      if (!document.hidden && news.isConnected) await refresh(!state);
    }
  })();
  return h("section.panel", h("h2", "Wi-Fi"), news, list);
}

export function appliancePanel() {
  const setDate = () =>
    attempt(async () => {
      await order({ do: "set-date", when: new Date().toISOString() });
      toast("The date is set.");
    });
  const shutDown = () =>
    confirm(
      "Shut down?",
      "Everything is saved. To start again, unplug the Pi and plug it back in.",
      "Shut down",
      async () => {
        await order({ do: "shut-down" });
        fill(
          document.getElementById("page"),
          h("div.empty", h("h1", "Shutting down"), h("p", "Wait for the Pi’s green light to stop, then unplug it.")),
        );
      },
    );

  return [
    wifiPanel(),
    h(
      "section.panel",
      h("h2", "This Pi"),
      h(
        "div.menu",
        button([icon("clock"), "Set the date from this phone"], setDate),
        button([icon("power"), "Shut down"], shutDown),
      ),
    ),
  ];
}
