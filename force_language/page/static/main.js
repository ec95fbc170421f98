// Asks the server for the view twenty times a second. Each request also renews the hold on the
// handle and on a typed request, so both end when this tab goes.

import { announce, byId, element } from "./common/dom.js";
import { postJson, Refusal } from "./common/server.js";
import { drawFloor, hold, letGo, update } from "./floor.js";

const PERIOD_MS = 50;
const DIAL_NEWTONS = 30, DIAL_RADIUS = 44;
const UNREACHABLE = "The robot cannot be reached, so Stop will not work. Use its emergency stop.";

const tab = crypto.getRandomValues(new Uint32Array(2)).join("-");

function drawWrench(id, wrench, absent) {
  const [x, y, z, , , twist] = wrench ?? Array(6).fill(0);
  const turn = Math.abs(twist) < 0.2 ? "" : `, ${Math.abs(twist).toFixed(1)} N m ${twist > 0 ? "left" : "right"}`;
  announce(id, wrench ? `${Math.hypot(x, y, z).toFixed(0)} N${turn}` : absent);
  const length = DIAL_RADIUS * Math.min(1, Math.hypot(x, y) / DIAL_NEWTONS);
  update(`${id}-arrow`, "d", length > 1 ? `M0 0V${-length}m-6 7l6 -7l6 7` : "");
  update(`${id}-arrow`, "transform", `rotate(${(-Math.atan2(y, x) * 180) / Math.PI})`);
}

function drawLog(entries) {
  const log = byId("log");
  const newest = Number(log.firstChild?.value ?? -1);
  if ((entries.at(-1)?.number ?? -1) < newest) return log.replaceChildren(); // a restarted server
  for (const { number, source, text, detail } of entries.filter((entry) => entry.number > newest)) {
    log.prepend(element("li", { className: source, value: number }, element("span", {}, text), element("small", {}, detail)));
  }
  while (log.children.length > entries.length) log.lastChild.remove();
}

function draw(view) {
  const blocked = view.blocks.length > 0 && !view.moving;
  announce("motion", blocked ? `Held still: ${view.blocks.join("; ")}` : view.moving ? "Moving" : "Ready to move");
  update("motion", "class", blocked ? "blocked" : view.moving ? "moving" : "");
  announce("state", view.state);
  drawWrench("touch", view.touch, "no sensor");
  drawWrench("command", view.command, "none");
  drawLog(view.log);
  drawFloor(view.floor);
}

async function send(path, content) {
  // A server that is silent counts as gone long before the request itself gives up.
  const silence = setTimeout(() => announce("offline", UNREACHABLE), 1500);
  try {
    const answer = await postJson(`api/${path}`, { tab, ...content });
    announce("offline", "");
    return { answer };
  } catch (error) {
    announce("offline", error instanceof Refusal ? error.message : UNREACHABLE);
    letGo();
    return null;
  } finally {
    clearTimeout(silence);
  }
}

async function poll() {
  const next = new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
  const reply = await send("view", hold());
  if (reply) draw(reply.answer);
  next.then(poll);
}

function stop() {
  letGo();
  send("stop");
}

// On the press and not only on the click, which a finger that slides never completes.
byId("stop").addEventListener("pointerdown", stop);
byId("stop").addEventListener("click", (event) => event.detail === 0 && stop());
addEventListener("keydown", (event) => event.key === "Escape" && stop());

byId("talk").addEventListener("submit", async (event) => {
  event.preventDefault();
  const box = byId("sentence");
  const text = box.value.trim();
  if (text && (await send("say", { text })) && box.value.trim() === text) box.value = "";
});

poll();
