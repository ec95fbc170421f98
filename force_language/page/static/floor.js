// The simulated robot from above, and the pointer's hold on its handle.

import { byId } from "./common/dom.js";

const TRAIL_POINTS = 600;
const FULL_TWIST = 1; // radians of the lever
// A pointer pulls further than an arm does, so the simulated hand goes only this share of the way.
const REACH = 0.15;
const PIXELS_PER_METRE = 110; // at least; on a small screen the view follows the robot

const floor = byId("floor");
const trail = [];
let grip = [0, 0, 0];
let held = null; // the knob's id, and the pointer's place on the screen

const lines = Array.from({ length: 41 }, (_, index) => index / 2 - 10);
update("tiles", "d", lines.map((at) => `M${at} -10V10M-10 ${at}H10`).join(""));

for (const id of ["handle", "lever"]) {
  byId(id).addEventListener("pointerdown", (event) => {
    floor.setPointerCapture(event.pointerId);
    held = { id, x: event.clientX, y: event.clientY };
  });
}
floor.addEventListener("pointermove", (event) => {
  if (held) Object.assign(held, { x: event.clientX, y: event.clientY });
});
floor.addEventListener("lostpointercapture", letGo);
addEventListener("blur", letGo);

/** Set an attribute. The same value again would have the picture painted again. */
export function update(id, name, value) {
  if (byId(id).getAttribute(name) !== value) byId(id).setAttribute(name, value);
}

export function letGo() {
  held = null;
}

function pointerIn(id) {
  return new DOMPoint(held.x, held.y).matrixTransform(byId(id).getScreenCTM().inverse());
}

function leverAngle() {
  if (held?.id !== "lever") return 0;
  const { x, y } = pointerIn("robot");
  return Math.max(-FULL_TWIST, Math.min(FULL_TWIST, Math.atan2(y, x)));
}

/** What the pointer does to the handle now. */
export function hold() {
  if (held?.id !== "handle") return { twist: leverAngle() / FULL_TWIST };
  const { x, y } = pointerIn("world");
  return { pointer: [grip[0] + REACH * (x - grip[0]), grip[1] + REACH * (y - grip[1])] };
}

/** Where a view of that size begins along one axis: on the robot, and within the room. */
function viewStart(robot, low, high, size) {
  if (size >= high - low) return (low + high - size) / 2;
  return Math.max(low, Math.min(high - size, robot - size / 2));
}

function frameView(walls) {
  const extent = (axis) => {
    const values = walls.flatMap((wall) => [wall[axis], wall[axis + 2]]);
    return [Math.min(...values) - 0.2, Math.max(...values) + 0.2];
  };
  const [[left, right], [bottom, top]] = [extent(0), extent(1)];
  const box = floor.getBoundingClientRect();
  const scale = Math.max(PIXELS_PER_METRE, Math.min(box.width / (right - left), box.height / (top - bottom)));
  const [width, height] = [box.width / scale, box.height / scale];
  const corner = [viewStart(grip[0], left, right, width), viewStart(-grip[1], -top, -bottom, height)];
  update("floor", "viewBox", [...corner, width, height].map((metres) => metres.toFixed(3)).join(" "));
}

export function drawFloor(view) {
  byId("simulator").hidden = !view;
  document.body.classList.toggle("simulated", Boolean(view));
  if (!view) return letGo();
  grip = view.grip.map((value) => Math.round(value * 1000) / 1000);
  const [x, y, yaw] = grip;
  const degrees = (radians) => (radians * 180) / Math.PI;
  const last = trail.at(-1);
  if (!last || Math.hypot(x - last[0], y - last[1]) > 0.03) trail.push([x, y]);
  if (trail.length > TRAIL_POINTS) trail.shift();

  frameView(view.walls);
  update("walls", "d", view.walls.map((wall) => `M${wall}`).join(""));
  update("trail", "points", trail.join(" "));
  update("robot", "transform", `translate(${x} ${y}) rotate(${degrees(yaw)})`);
  update("lever", "transform", `rotate(${degrees(leverAngle())})`);
  const pointer = held?.id === "handle" && pointerIn("world");
  update("leash", "d", pointer ? `M${x} ${y}L${pointer.x} ${pointer.y}` : "");
}
