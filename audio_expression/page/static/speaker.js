// Sound in the browser.

import { request } from "./common/server.js";

// One element plays everything: once a tap has started it, Safari lets it start by itself.
const audio = new Audio();
const sounds = new Map();
let turn = 0;

/** Fetch ahead, so that a tap starts the sound while the browser still counts it as a tap. */
export function load(key) {
  if (!sounds.has(key)) {
    const sound = request(`api/sound?key=${encodeURIComponent(key)}`).then((reply) => reply.blob());
    sound.catch(() => sounds.delete(key));
    sounds.set(key, sound);
  }
  return sounds.get(key);
}

/** Whether the sound started. `button` shows it for as long as it lasts. */
export async function play(key, button) {
  const mine = ++turn;
  try {
    const sound = await load(key);
    if (mine !== turn) return false;
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(sound);
    await audio.play();
  } catch {
    return false; // the browser wants a tap first, or the server is away
  }
  showPlaying(button);
  return mine === turn;
}

export function reset() {
  turn += 1;
  audio.pause();
  sounds.clear();
  showPlaying(null);
}

function showPlaying(button) {
  document.querySelector(".playing")?.classList.remove("playing");
  button?.classList.add("playing");
}

audio.addEventListener("ended", () => showPlaying(null));
