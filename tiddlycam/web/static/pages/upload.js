// Sends a recording to be scored, or a match file or transcript to be opened.

import { get, post, remove } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { follow, jobRow } from "../parts/jobs.js";
import { askForKey } from "../parts/key.js";
import { ANOTHER_FILE, sendPieces, unfinished } from "../parts/pieces.js";
import { settingsForm } from "../parts/settings-form.js";
import { attempt, button, iconButton, sheet } from "../parts/sheet.js";

const USUAL = { rules: "tournament", players: 2, time_limit: null, names: {}, handicaps: {}, games: null };
const IPHONE = navigator.vendor.startsWith("Apple") && navigator.maxTouchPoints > 0;
const FROM_FILES =
  "On an iPhone, pick the video with “Choose Files”: the Photo Library hands over a converted copy. " +
  "To put it there, open it in Photos and tap Share, then “Save to Files”.";

/**
 * Files may also be dropped anywhere on `target`.
 * @param {Site} site
 */
export function uploader(site, target) {
  const progress = h("div.jobs");
  const picker = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => (offer([...picker.files]), (picker.value = "")),
  });
  const sending = new Set(); // the ids of uploads
  const waiting = new Map(); // by id, the rows of those that were interrupted

  async function offer(files) {
    if (!site.may_change) return askForKey();
    if (!files.length) return;
    if (files.every((file) => /\.(tiddlycam|zip|winks|txt)$/i.test(file.name)))
      return files.forEach((file) => send([file], USUAL));
    files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    const begun = await unfinished(files).catch(() => null);
    if (begun) return send(files, null, begun);
    const form = settingsForm(USUAL);
    const what = files.length > 1 ? `${files.length} files, joined as one recording in the order of filming` : files[0].name;
    const submit = () => void send(files, form.read());
    sheet({
      title: "Score a video",
      body: [h("p.hint", what, ". Everything below is optional."), form.element],
      action: "Score it",
      submit,
    });
  }

  /** `begun` is an upload of these files that was interrupted. */
  function send(files, settings, begun = null) {
    if (sending.has(begun?.id)) return;
    waiting.get(begun?.id)?.remove();
    return watch(async (update) => {
      const upload = begun ?? (await announce(files, settings));
      const stop = new AbortController();
      const cancel = () => (stop.abort(), remove(`/api/uploads/${upload.id}`));
      const report = (share, note) => update({ title: `Sending ${files[0].name}`, share, note, cancel });
      sending.add(upload.id);
      try {
        return await sendPieces(upload, files, report, stop.signal);
      } catch (error) {
        if (error.status !== ANOTHER_FILE) throw error;
        await cancel();
        offer(files);
        return null;
      } finally {
        sending.delete(upload.id);
      }
    });
  }

  async function announce(files, settings) {
    const size = new Blob(files).size;
    const { largest_upload } = await get("/api/site");
    if (size > largest_upload)
      throw new Error(`That is ${gigabytes(size)}, and there is room for ${gigabytes(largest_upload)}.`);
    return post("/api/uploads", {
      files: files.map(({ name, size }) => ({ name, size })),
      settings,
      modified: Math.min(Math.max(Math.floor(files[0].lastModified / 1000), 0), 2 ** 32 - 1),
    });
  }

  /** A page that has been reloaded may no longer read the files, so they must be chosen again. */
  function showUnfinished({ id, files, received }) {
    const share = Math.floor((100 * received) / files.reduce((sum, file) => sum + file.size, 0));
    const [others, it] = files.length > 1 ? [` and ${files.length - 1} more`, "them"] : ["", "it"];
    const discard = () => attempt(async () => (await remove(`/api/uploads/${id}`), place.remove()));
    const words = h("span", "Sending ", h("bdi", files[0].name), `${others} stopped at ${share}%.`);
    const place = h(
      "div.jobs",
      h("p.alert.doubt", { role: "status" }, icon("upload"), words),
      h(
        "div.with-button",
        button(`Choose ${it} again to carry on`, () => picker.click(), { class: "primary" }),
        button("Discard", discard),
      ),
    );
    waiting.set(id, place);
    progress.append(place);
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
          job?.again && button("Carry on scoring", site.may_change ? retry : askForKey, { class: "primary" }),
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
  if (site.may_change) get("/api/uploads").then(({ uploads }) => uploads.forEach(showUnfinished));
  addEventListener("beforeunload", (event) => sending.size && event.preventDefault());
  target.addEventListener("dragover", (event) => event.preventDefault());
  target.addEventListener("drop", (event) => (event.preventDefault(), offer([...event.dataTransfer.files])));
  const choose = button([icon("upload"), "Add a video or match"], site.may_change ? () => picker.click() : askForKey, {
    class: "primary",
  });
  return { button: [choose, picker], progress: [IPHONE && h("p.hint", FROM_FILES), progress] };
}

const gigabytes = (bytes) => `${(bytes / 1e9).toFixed(1)} GB`;
