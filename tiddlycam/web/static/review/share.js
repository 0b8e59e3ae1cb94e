// Links, downloads and deleting.

import { address, get, post, remove } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { follow, jobRow } from "../parts/jobs.js";
import { askForKey } from "../parts/key.js";
import { button, confirm, sheet, tick } from "../parts/sheet.js";

export function share({ view, step }, { mayChange, filmed }) {
  const base = `/api/matches/${view.id}/exports`;
  const words = (name, label, note) => [icon(name), h("span", label, h("small", note))];
  const link = (form, label, note, query) =>
    h(
      "a.button",
      { href: address(`${base}/${form}`, query), target: form === "html" && "_blank" },
      words(form === "html" ? "print" : "download", label, note),
    );
  let commentary = false;
  const slow = (order, label, note) => {
    const place = h("div");
    const begin = () => post(base, order.form === "mp4" ? { ...order, commentary } : order);
    const offer = button(words("download", label, note), mayChange ? () => make(place, offer, begin) : askForKey);
    return fill(place, offer);
  };
  const here = h("input", {
    readonly: true,
    value: location.href,
    "aria-label": "Link to this move",
    onfocus: () => here.select(),
  });
  // The newer clipboard call is kept from pages served without TLS, as these are.
  const copy = button(
    [icon("link"), "Copy"],
    () => (here.select(), document.execCommand("copy") && fill(copy, icon("good"), "Copied")),
  );
  const group = (title, ...items) => [h("h3", title), h("div.menu.downloads", items)];
  sheet({
    title: "Share",
    wide: true,
    body: [
      earlier(view.id),
      step && [h("h3", "A link to this move"), h("div.with-button", here, copy)],
      group(
        "The whole match, to open in another TiddlyCam",
        filmed && slow({ form: "tiddlycam" }, "Match file with video", "Everything"),
        link("tiddlycam", "Match file", "Calls, pictures and corrections"),
      ),
      filmed &&
        group(
          "Annotated video",
          tick("With spoken commentary", commentary, (ticked) => (commentary = ticked)),
          slow({ form: "mp4", waiting: false }, "Without the waiting", "MP4 of every shot"),
          slow({ form: "mp4" }, "Whole recording", "MP4"),
          step?.kind === "shot" && slow({ form: "mp4", move: step.slot }, `Shot ${step.number} only`, "MP4"),
          link("srt", "Subtitles", "SRT, for the whole recording"),
        ),
      group(
        "Scores",
        link("html", "Score sheet", "To print"),
        link("winks", "Transcript", "Replays to the same result"),
        link("csv", "Spreadsheet", "CSV, a row for each shot"),
        link("json", "JSON", "For programs"),
      ),
      group(
        "Was it wrong on your table?",
        link("case", "Pack the doubtful calls", "Pictures and corrections, without names, to send with a bug report"),
      ),
    ],
    extra:
      mayChange &&
      !view.in_play &&
      button([icon("delete"), "Delete this match…"], () => deleteMatch(view.id), { class: "bare warns" }),
  });
}

export function deleteMatch(id) {
  confirm(
    "Delete this match?",
    "Its games, pictures and video go for good. This cannot be undone.",
    "Delete the match",
    async () => {
      await remove(`/api/matches/${id}`);
      location.assign("/matches");
    },
  );
}

/** Exports of this match that were begun before the sheet was last closed. */
function earlier(match) {
  const list = h("div.menu.downloads");
  get("/api/jobs").then(({ jobs }) => {
    for (const job of jobs.filter((each) => each.source === match))
      make(list.appendChild(h("div")), null, () => job, { download: false });
  });
  return list;
}

async function make(place, offer, begin, { download = true } = {}) {
  const row = jobRow();
  fill(place, row.element);
  try {
    const job = await follow(await begin(), row.update);
    if (!job) return fill(place, offer);
    const ready = h(
      "a.button.primary",
      { href: job.file, download: job.title },
      icon("download"),
      h("span", "Ready", h("small", job.title)),
    );
    fill(place, ready);
    if (download) ready.click();
  } catch (error) {
    fill(place, offer, h("p.problem", { role: "alert" }, error.message));
  }
}
