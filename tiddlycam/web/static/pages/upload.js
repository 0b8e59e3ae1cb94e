// Sends a recording to be scored, or a match file or transcript to be opened.

import { get, post, remove, upload } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { follow, jobRow } from "../parts/jobs.js";
import { askForKey } from "../parts/key.js";
import { settingsForm } from "../parts/settings-form.js";
import { attempt, button, iconButton, sheet } from "../parts/sheet.js";

const USUAL = { rules: "tournament", players: 2, time_limit: null, names: {}, handicaps: {}, games: null };

/** Files may also be dropped anywhere on `target`. */
export function uploader(site, target) {
  const progress = h("div.jobs");
  const picker = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => (offer([...picker.files]), (picker.value = "")),
  });
  let sending = 0;

  function offer(files) {
    if (!site.may_change) return askForKey();
    if (!files.length) return;
    if (files.every((file) => /\.(tiddlycam|zip|winks|txt)$/i.test(file.name)))
      return files.forEach((file) => send([file], USUAL));
    files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    const form = settingsForm(USUAL);
    const what =
      files.length > 1 ? `${files.length} files, joined as one recording in the order of their names` : files[0].name;
    const submit = () => void send(files, form.read());
    sheet({
      title: "Score a video",
      body: [h("p.hint", what, ". Everything below is optional."), form.element],
      action: "Score it",
      submit,
    });
  }

  function send(files, settings) {
    return watch(async (update) => {
      const whole = new Blob(files);
      const { largest_upload } = await get("/api/site");
      if (whole.size > largest_upload)
        throw new Error(`That is ${gigabytes(whole.size)}, and there is room for ${gigabytes(largest_upload)}.`);
      const query = new URLSearchParams([
        ...files.flatMap((file) => [
          ["name", file.name],
          ["size", file.size],
        ]),
        ["settings", JSON.stringify(settings)],
        ["modified", Math.min(Math.max(Math.floor(files[0].lastModified / 1000), 0), 2 ** 32 - 1)],
      ]);
      const report = (share) => update({ title: `Sending ${files[0].name}`, share });
      report(0);
      sending++;
      return upload(`/api/matches?${query}`, whole, report).finally(() => sending--);
    });
  }

  async function watch(begin) {
    const row = jobRow();
    const place = h("div.jobs", row.element);
    progress.append(place);
    try {
      const job = await follow(await begin(row.update), row.update);
      if (!job) return place.remove();
      const result = job.file ?? `/matches/${job.match}`;
      const ready = h("a.button.primary", { href: result }, icon("good"), h("bdi", job.title), "is ready");
      fill(place, h("div.with-button", ready, job.file && dismiss(job, place)));
      if (job.match && progress.childElementCount === 1 && !document.querySelector("dialog[open]"))
        location.assign(result);
    } catch (error) {
      const { job, message } = error;
      const retry = () => (place.remove(), watch(() => post(job.again)));
      const words = h("span", job && !message.includes(job.title) && [h("bdi", job.title), ": "], message);
      fill(
        place,
        h("p.alert.bad", { role: "alert" }, icon("warning"), words),
        h(
          "div.with-button",
          job?.again && button("Score it again", site.may_change ? retry : askForKey, { class: "primary" }),
          button(job?.again ? "Discard the upload" : "Dismiss", () => forget(job, place)),
        ),
      );
    }
  }

  const dismiss = (job, place) => iconButton("close", "Discard", () => forget(job, place));

  function forget(job, place) {
    if (job && !site.may_change) return askForKey();
    return attempt(async () => (job && (await remove(`/api/jobs/${job.id}`)), place.remove()));
  }

  // A match that was added while nobody watched is in the list already. Anything else is shown until it is dismissed.
  get("/api/jobs").then(({ jobs }) => jobs.filter((job) => !job.match).forEach((job) => watch(() => job)));
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
  target.addEventListener("dragover", (event) => event.preventDefault());
  target.addEventListener("drop", (event) => (event.preventDefault(), offer([...event.dataTransfer.files])));
  const choose = button([icon("upload"), "Add a video or match"], site.may_change ? () => picker.click() : askForKey, {
    class: "primary",
  });
  return { button: [choose, picker], progress };
}

const gigabytes = (bytes) => `${(bytes / 1e9).toFixed(1)} GB`;
