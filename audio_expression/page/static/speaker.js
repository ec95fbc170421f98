// Sound in the browser.

import { request } from "./common/server.js";

// One element plays everything: once a tap has started it, Safari lets it start by itself.
const audio = new Audio();
const sounds = new Map();
let latest = 0;

/** Fetch ahead, so that a tap starts the sound while the browser still counts it as a tap. */
export function load(key) {
  if (!sounds.has(key)) {
    const sound = request(`api/sound?key=${encodeURIComponent(key)}`).then((reply) => reply.blob());
    sound.catch(() => sounds.delete(key));
    sounds.set(key, sound);
  }
  return sounds.get(key);
}

/**
 * Start a sound, which `button` shows for as long as it lasts. The result is "playing"; "waiting"
 * if the browser wants a tap first, or another sound took over; or the label of what went wrong.
 */
export async function play(key, button) {
  const mine = ++latest;
  const sound = await load(key).catch(() => null);
  if (mine !== latest) return "waiting";
  if (!sound) return "not_loaded";
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(sound);
  const failure = await audio.play().catch((error) => error);
  if (mine !== latest || failure?.name === "NotAllowedError") return "waiting";
  if (failure) {
    sounds.delete(key);
    return "not_played";
  }
  showPlaying(button);
  return "playing";
}

export function reset() {
  latest += 1;
  audio.pause();
  sounds.clear();
  showPlaying(null);
}

function showPlaying(button) {
  document.querySelector(".playing")?.classList.remove("playing");
  button?.classList.add("playing");
}

audio.addEventListener("ended", () => showPlaying(null));
