// Keeps the page in step with the server, which holds this device's place.

import { announce, byId } from "./common/dom.js";
import { Refusal, getJson, postJson } from "./common/server.js";
import * as speaker from "./speaker.js";
import { draw } from "./view.js";

const POLL_MS = 700;
const GAP_BEFORE_SOUND_MS = 350;
const DOUBLE_TAP_MS = 500;

const form = byId("screen");
let place = null; // the server's screen
let screen = null; // that, or one of its dialogs
let waiting = null; // an action that the server does not have yet
let sending = false;
let actionsSent = 0;
let tapped = false;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const entries = () => Object.fromEntries(new FormData(form));
const buttonsOf = ({ buttons, stop }) => (stop ? [...buttons, stop] : buttons);

// The browser's own store outlasts a closed tab. It has "leaving", and a draft under a screen's id.
const stored = (key) => JSON.parse(localStorage.getItem(key));
const store = (key, value) => localStorage.setItem(key, JSON.stringify(value));
const draft = () => ({ given: {}, plays: 0, ...stored(`draft ${screen.id}`) });
const keepDraft = (changes) => store(`draft ${screen.id}`, { ...draft(), ...changes });

/** Take the server's screen, and show it or, while it has one, its dialog of that id. */
function show(next, dialogId = screen?.id) {
  if (next !== place) announce("offline", "");
  place = next;
  const dialog = buttonsOf(place).find((button) => button.dialog && button.dialog.id === dialogId)?.dialog;
  const wanted = dialog ? { ...dialog, labels: place.labels, whose: place.whose } : place;
  if (JSON.stringify(wanted) === JSON.stringify(screen)) return;
  screen = wanted;
  // Between two people, so the next one finds nothing that the last one typed.
  if (!dialog && !screen.stop && !screen.items.length) forgetDrafts();
  speaker.reset();
  announce("problem", "");
  draw(screen, play);
  if (tapped) ignoreSecondTap();
  restoreDraft();
  showHeard();
  if (screen.robot_plays) return;
  screen.samples.forEach(({ state }) => speaker.load(state));
  if (screen.choices.length) playOnArrival(screen);
}

/** The second half of a double tap would press whatever is now under the finger. */
async function ignoreSecondTap() {
  tapped = false;
  document.body.classList.add("settling");
  await pause(DOUBLE_TAP_MS);
  document.body.classList.remove("settling");
}

function showOffline() {
  const unsent = stored("leaving") && place?.stop?.dialog?.unsent;
  announce("offline", unsent || place?.labels.offline || "The server cannot be reached.");
}

const isHeard = () => screen.robot_plays || !screen.choices.length || draft().plays > 0;

function showHeard() {
  byId("play").classList.toggle("wanted", !isHeard());
  byId("play-label").textContent = isHeard() ? screen.labels.replay : screen.labels.play;
}

async function playOnArrival(asked) {
  speaker.load(asked.id);
  await pause(GAP_BEFORE_SOUND_MS);
  if (screen === asked && !isHeard() && !document.hidden) play(null, byId("play"));
}

/** Play a state's sound, or with null the question's. */
async function play(state, button) {
  const asked = screen;
  announce("problem", "");
  if (screen.robot_plays) return playOnRobot(state);
  const result = await speaker.play(state ?? screen.id, button);
  if (screen !== asked || result === "waiting") return;
  if (result !== "playing") return announce("problem", screen.labels[result]);
  keepDraft({ plays: draft().plays + 1, heardAt: draft().heardAt ?? Date.now() });
  showHeard();
}

/** Sent once, and apart from other actions: an answer given meanwhile must not be dropped. */
async function playOnRobot(state) {
  const { id } = screen;
  try {
    await postJson("api/action", { screen: id, name: "play", state });
  } catch (error) {
    if (!(error instanceof Refusal)) showOffline();
    else if (screen.id === id && !sending) announce("problem", error.message);
  }
}

function press(name) {
  const { dialog } = buttonsOf(screen).find(({ action }) => action === name);
  if (name === "back" && screen.unsent) localStorage.removeItem("leaving");
  if (dialog || name === "back") return show(place, dialog?.id ?? "");
  const action = { screen: screen.id, name };
  if (form.querySelector(".primary")?.value === name) {
    if (!isComplete()) return;
    Object.assign(action, answer());
  }
  if (screen.unsent) store("leaving", action);
  else waiting ??= action;
  announce("problem", "");
  send();
}

/** Checked here, because the browser's own message would be in the browser's language. */
function isComplete() {
  const isBlank = (field) => !field.validity.valid || (field.type !== "radio" && !field.value.trim());
  const missing = [...form.querySelectorAll(":required:enabled")].find(isBlank);
  if (isHeard() && !missing) return true;
  tapped = false;
  announce("problem", isHeard() ? screen.labels.needs_answer : screen.labels.listen_first);
  (isHeard() ? missing : byId("play")).focus();
  return false;
}

function answer() {
  const [given, { plays, heardAt }] = [entries(), draft()];
  return {
    state: given.state || null,
    confidence: given.confidence === undefined ? null : Number(given.confidence),
    seconds: plays ? Math.max(Date.now() - heardAt, 0) / 1000 : null,
    replays: plays ? plays - 1 : null,
    replies: Object.fromEntries(screen.items.map(({ id }) => [id, given[`reply:${id}`] ?? ""])),
  };
}

/** Send what waits until the server has it. An action names its screen, so it never counts twice. */
async function send() {
  if (sending) return;
  sending = true;
  form.setAttribute("aria-busy", true);
  for (let action, isRepeat = false; (action = waiting ?? stored("leaving")); ) {
    const isLeaving = action !== waiting;
    actionsSent += 1;
    const reply = await postJson("api/action", action).catch((error) => error);
    if (reply instanceof Error && !(reply instanceof Refusal)) {
      isRepeat = true;
      showOffline();
      await pause(POLL_MS);
      continue;
    }
    if (reply instanceof Refusal) {
      await refresh();
      const firstTryArrived = isRepeat && !isLeaving && screen?.id !== action.screen;
      if (!firstTryArrived) announce("problem", reply.message);
    } else {
      show(reply, screen?.id === action.screen ? "" : screen?.id);
    }
    if (!isLeaving) waiting = null;
    else if (stored("leaving")?.name === action.name) localStorage.removeItem("leaving");
    isRepeat = false;
  }
  sending = false;
  form.removeAttribute("aria-busy");
}

async function refresh() {
  const sentBefore = actionsSent;
  try {
    const next = await getJson("api/screen");
    if (actionsSent === sentBefore) show(next);
  } catch (error) {
    if (error instanceof Refusal) announce("offline", error.message);
    else showOffline();
  }
}

function restoreDraft() {
  const { given } = draft();
  for (const field of form.querySelectorAll("input, textarea")) {
    if (field.type === "radio") field.checked = field.value === given[field.name];
    else field.value = given[field.name] ?? "";
  }
  followChoice();
}

function forgetDrafts() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith("draft "));
  keys.forEach((key) => localStorage.removeItem(key));
}

/** "None of these" takes no rating. */
function followChoice() {
  if (screen.choices.length) byId("confidence").disabled = entries().state === "";
}

form.addEventListener("input", () => {
  followChoice();
  keepDraft({ given: entries() });
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  press(form.querySelector(".primary").value);
});
// Keys click too, with a detail of 0.
document.addEventListener("click", ({ target, detail }) => {
  if (target.matches("#buttons button, #stop")) {
    tapped = detail > 0;
    if (target.type === "button") press(target.value);
  } else if (detail && target.name === "state" && target.value) {
    byId("confidence").scrollIntoView({ block: "nearest" }); // on a small screen it lies below
  }
});
byId("play").addEventListener("click", () => play(null, byId("play")));

async function follow() {
  for (;;) {
    if (stored("leaving")) send();
    if (!sending && (!document.hidden || !screen)) await refresh();
    await pause(POLL_MS);
  }
}

follow();
