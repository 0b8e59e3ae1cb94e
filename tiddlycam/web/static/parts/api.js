// Talks to the server. Every failure is an Error whose message can be shown to a player.

import { authorization } from "./key.js";

const PATIENCE_MS = 45_000;
const UNREACHABLE = "TiddlyCam cannot be reached. Check the Wi-Fi, and try again.";

/** @type {Get} */
export const get = async (path, query) => (await request("GET", address(path, query))).json();
/** @type {Post} */
export const post = async (path, body) => (await request("POST", path, body)).json();
/** @type {Remove} */
export const remove = (path) => request("DELETE", path);

/**
 * `seen` is the match's `head` as its author saw it, so that nobody's change is silently overwritten.
 * @param {Command} fields
 */
export const command = (match, seen, fields) => post(`/api/matches/${match}/commands`, { ...fields, seen });

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export async function request(method, path, body) {
  const headers = { Authorization: authorization(), ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(path, {
    method,
    headers,
    body: JSON.stringify(body),
    signal: within(PATIENCE_MS),
  }).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (!response.ok) throw failure(response.status, await response.json().catch(() => null));
  return response;
}

/**
 * fetch cannot report how much it has sent.
 * @type {Upload}
 */
export function upload(path, blob, progress) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", path);
    sending.setRequestHeader("Authorization", authorization());
    sending.responseType = "json";
    sending.upload.onprogress = (event) => progress(event.loaded / (event.total || 1));
    sending.onerror = () => reject(new Error(UNREACHABLE));
    sending.onload = () =>
      sending.status < 300 ? resolve(sending.response) : reject(failure(sending.status, sending.response));
    sending.send(blob);
  });
}

export function within(ms) {
  const control = new AbortController();
  setTimeout(() => control.abort(), ms);
  return control.signal;
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function failure(status, answer) {
  return Object.assign(new Error(answer?.error ?? `TiddlyCam could not do that (error ${status}).`), { status });
}
