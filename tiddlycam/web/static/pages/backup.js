// Everything on this computer as one file, and back again.

import { get, pause, post, upload } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { askForKey } from "../parts/key.js";
import { button, tick } from "../parts/sheet.js";

const ASK_MS = 400;

/** @param {Site} site */
export function show(root, site) {
  document.title = "Back up · TiddlyCam";
  let videos = false;
  const [saving, restoring] = [outcome(), outcome()];
  const guarded = (work) => (site.may_change ? work : askForKey);

  const backUp = () =>
    saving.run(async (bar) => {
      const done = await finished(await post("/api/backups", { videos }), bar);
      const link = h("a.button", { href: done.file, download: "" }, icon("download"), "Download it again");
      link.click();
      return [report(`The backup holds ${done.summary}. Keep it on another computer or a memory stick.`, done), h("p", link)];
    });

  const chooser = h("input", { type: "file", hidden: true, "aria-label": "A backup" });
  chooser.onchange = () =>
    restoring.run(async (bar) => {
      const [file] = chooser.files;
      chooser.value = "";
      const done = await finished(await upload("/api/restores", file, (share) => (bar.value = share)), bar);
      return [report(`Added ${done.summary}.`, done), h("p", h("a.button", { href: "/" }, "Back to the start"))];
    });

  fill(
    root,
    h(
      "div.column",
      h("header.heading", h("h1", "Back up and restore")),
      h(
        "section.panel.stack",
        h("h2", "Back up"),
        h("p.muted", "One file holds the people, the events and the matches. It holds no keys. Play can go on meanwhile."),
        tick("With the videos, which may be gigabytes", videos, (ticked) => (videos = ticked)),
        h("p", button([icon("download"), "Back up"], guarded(backUp), { class: "primary" })),
        saving.element,
      ),
      h(
        "section.panel.stack",
        h("h2", "Restore"),
        h("p.muted", "What the backup has and this computer lacks is added. Nothing that is here is lost."),
        h("p", button([icon("upload"), "Choose a backup…"], guarded(() => chooser.click())), chooser),
        restoring.element,
      ),
    ),
  );
}

/** Shows a bar while one piece of work runs, and then what came of it. */
function outcome() {
  const element = h("div.stack", { role: "status" });
  async function run(work) {
    if (element.ariaBusy) return;
    const bar = h("progress");
    fill(element, bar).ariaBusy = "true";
    fill(element, await work(bar).catch((error) => h("p.problem", error.message))).ariaBusy = null;
  }
  return { element, run };
}

async function finished(transfer, bar) {
  while (transfer.state !== "done") {
    if (transfer.state === "failed") throw new Error(transfer.error);
    bar.value = transfer.share;
    await pause(ASK_MS);
    const known = transfer; // a phone's Wi-Fi may drop for a moment, and the work goes on regardless
    transfer = await get(`/api/backups/${known.id}`).catch((error) => (error.status ? Promise.reject(error) : known));
  }
  return transfer;
}

const report = (summary, { notes, troubles }) => [
  h("p", summary),
  notes.map((note) => h("p.hint", note)),
  troubles.map((trouble) => h("p.problem", trouble)),
];
