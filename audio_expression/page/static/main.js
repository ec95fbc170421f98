// Keeps the page in step with the server, which holds all of the state.

import { announce, byId } from "./common/dom.js";
import { Refusal, getJson, postJson } from "./common/server.js";
import * as speaker from "./speaker.js";
import { draw } from "./view.js";

const POLL_MS = 700;
const GAP_BEFORE_SOUND_MS = 350;

const form = byId("screen");
let screen = null;
let heard = false;
let sending = false;
let actionsSent = 0;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const entries = () => Object.fromEntries(new FormData(form));

function show(next) {
  announce("offline", "");
  if (JSON.stringify(next) === JSON.stringify(screen)) return;
  screen = next;
  speaker.reset();
  announce("problem", "");
  draw(screen, play);
  restoreDraft();
  setHeard(screen.robot_plays || !screen.choices.length);
  if (screen.robot_plays) return;
  screen.samples.forEach(({ state }) => speaker.load(state));
  if (screen.choices.length) playOnArrival(screen);
}

function showOffline() {
  announce("offline", screen?.labels.offline ?? "The server cannot be reached. Trying again…");
}

function setHeard(value) {
  heard = value;
  byId("play").classList.toggle("wanted", !heard);
  byId("play-label").textContent = heard ? screen.labels.replay : screen.labels.play;
}

async function playOnArrival(asked) {
  speaker.load(asked.id);
  await pause(GAP_BEFORE_SOUND_MS);
  if (screen === asked && !heard && !document.hidden) play(null, byId("play"));
}

/** Play a state's sound, or with null the question's. */
async function play(state, button) {
  if (screen.robot_plays) return playOnRobot(state);
  if (await speaker.play(state ?? screen.id, button)) {
    setHeard(true);
    announce("problem", "");
  }
}

/** Sent once, and apart from other actions: an answer given meanwhile must not be dropped. */
async function playOnRobot(state) {
  const { id } = screen;
  announce("problem", "");
  try {
    await postJson("api/action", { screen: id, name: "play", state });
  } catch (error) {
    if (!(error instanceof Refusal)) showOffline();
    else if (screen.id === id && !sending) announce("problem", error.message);
  }
}

/** Send an action until the server has it. It names its screen, so it never counts twice. */
async function act(name, details = {}) {
  if (sending) return;
  const action = { screen: screen.id, name, ...details };
  sending = true;
  actionsSent += 1;
  form.setAttribute("aria-busy", true);
  announce("problem", "");
  for (let isRepeat = false; sending; isRepeat = true) {
    try {
      show(await postJson("api/action", action));
      sending = false;
    } catch (error) {
      if (error instanceof Refusal) {
        sending = false;
        await refresh();
        const firstTryArrived = isRepeat && screen.id !== action.screen;
        if (!firstTryArrived) announce("problem", error.message);
      } else {
        showOffline();
        await pause(POLL_MS);
      }
    }
  }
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

function submit() {
  if (!heard) {
    announce("problem", screen.labels.listen_first);
    byId("play").focus();
    return;
  }
  const given = entries();
  act(form.querySelector(".primary").value, {
    state: given.state || null,
    confidence: given.confidence === undefined ? null : Number(given.confidence),
    replies: Object.fromEntries(screen.items.map(({ id }) => [id, given[`reply:${id}`] ?? ""])),
  });
}

// What is chosen or typed but not yet sent survives a reload.
function keepDraft() {
  const given = entries();
  if (screen.choices.length) byId("confidence").disabled = given.state === "";
  sessionStorage.setItem("draft", JSON.stringify({ screen: screen.id, given }));
}

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem("draft"));
  if (draft?.screen === screen.id) {
    for (const field of form.querySelectorAll("input, textarea")) {
      if (field.type === "radio") field.checked = field.value === draft.given[field.name];
      else field.value = draft.given[field.name] ?? "";
    }
  }
  keepDraft();
}

form.addEventListener("input", keepDraft);
form.addEventListener("click", ({ target, detail }) => {
  // On a small screen the scale lies below the states. Arrow keys click too, with a detail of 0.
  if (detail && target.name === "state" && target.value) {
    byId("confidence").scrollIntoView({ block: "nearest" });
  }
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
byId("buttons").addEventListener("click", (event) => {
  // The second half of a double tap must not pass over a text, let alone agree to one.
  if (event.detail > 1 && form.classList.contains("notice")) event.preventDefault();
  else if (event.target.type === "button") act(event.target.value);
});
byId("stop").addEventListener("click", () => act("stop"));
byId("play").addEventListener("click", () => play(null, byId("play")));

async function follow() {
  for (;;) {
    if (!sending && (!document.hidden || !screen)) await refresh();
    await pause(POLL_MS);
  }
}

follow();
