// Draws a screen. Whatever the server sends goes into the page as text, never as markup.

import { byId, element } from "./common/dom.js";

const MAX_REPLY_LENGTH = 2000;
const MAX_STATES_IN_ONE_COLUMN = 4;
const USUAL_TEXT_PX = 16;

const span = (className, ...children) => element("span", { className }, ...children);

function radio(name, value, required, ...face) {
  const input = element("input", { type: "radio", name, value, required });
  return element("label", { className: "option" }, input, span("face", ...face));
}

function group(className, legend, options, ...after) {
  const list = element("div", { className }, ...options);
  return element("fieldset", {}, element("legend", {}, ...legend), list, ...after);
}

function wording({ name, meaning, detail }) {
  const lines = [span("name", name), " ", span("meaning", meaning)];
  return span("wording", ...lines, ...(detail ? [" ", span("detail", detail)] : []));
}

function question({ choices, labels }) {
  const states = choices.map((choice) => radio("state", choice.state, true, wording(choice)));
  const none = radio("state", "", true, span("name", labels.none));
  const ends = { 0: labels.unsure, 10: labels.sure };
  const ratings = Array.from({ length: 11 }, (_, rating) => {
    const option = radio("confidence", rating, true, String(rating));
    if (ends[rating]) option.control.setAttribute("aria-label", `${rating}, ${ends[rating]}`);
    return option;
  });
  const captions = Object.entries(ends).map(([rating, words]) => span("", `${rating} · ${words}`));
  const key = element("p", { className: "ends" }, ...captions);
  key.setAttribute("aria-hidden", true);
  const confidence = group("scale", [labels.confidence], ratings, key);
  confidence.id = "confidence";
  const layout = choices.length > MAX_STATES_IN_ONE_COLUMN ? "options many" : "options";
  return [group(layout, [labels.question], [...states, none]), confidence];
}

function surveyItem({ id, ask, choices, optional }, { labels, items }) {
  const name = `reply:${id}`;
  const prompt = optional ? [ask, " ", span("detail", `(${labels.optional})`)] : [ask];
  if (choices.length) {
    return group("options", prompt, choices.map((c) => radio(name, c, !optional, c)));
  }
  // A form that asks for one thing only is sent with Enter, so it gets a single line.
  const tag = items.length === 1 && !optional ? "input" : "textarea";
  const field = element(tag, { name, required: !optional, maxLength: MAX_REPLY_LENGTH });
  if (tag === "input") field.type = "text";
  return element("label", { className: "written" }, span("ask", ...prompt), field);
}

function sample(choice, { labels }, onPlay) {
  const symbol = byId("play").querySelector(".symbol").cloneNode(true);
  const made = element("button", { type: "button", className: "sample" }, symbol);
  made.append(span("unseen", `${labels.play} `), wording(choice));
  made.addEventListener("click", () => onPlay(choice.state, made));
  return made;
}

function button({ action, label, style }) {
  const type = style === "primary" ? "submit" : "button";
  return element("button", { type, value: action, className: style }, label);
}

export function draw(screen, onPlay) {
  const { labels } = screen;
  const asks = screen.choices.length > 0;
  document.documentElement.lang = labels.language;
  document.title = `${screen.title} · ${labels.heading}`;
  byId("heading").textContent = labels.heading;
  byId("whose").replaceChildren(...screen.whose.split("\n").map((part) => span("", `${part} `)));
  byId("title").textContent = screen.title;
  Object.assign(byId("stop"), { textContent: labels.stop, hidden: !screen.stop });
  byId("share-label").textContent = labels.share;
  byId("qr").alt = labels.share;
  byId("share").hidden = asks;
  Object.assign(byId("progress"), { value: screen.progress ?? 0, hidden: !asks });
  byId("progress").setAttribute("aria-label", labels.progress);
  byId("play").hidden = !asks;

  const picture = `api/picture?version=${screen.picture_version}`;
  const image = byId("picture");
  if (image.getAttribute("src") !== picture || !image.naturalWidth) image.src = picture;
  image.alt = screen.picture_shows;

  const paragraphs = screen.text.split("\n").filter((line) => line.trim());
  byId("content").replaceChildren(
    ...paragraphs.map((paragraph) => element("p", {}, paragraph)),
    ...(asks ? question(screen) : []),
    ...screen.samples.map((choice) => sample(choice, screen, onPlay)),
    ...screen.items.map((item) => surveyItem(item, screen)),
  );
  byId("buttons").replaceChildren(...screen.buttons.map(button));
  const kind = asks ? "question" : screen.items.length ? "survey" : "notice";
  Object.assign(byId("screen"), { className: kind, hidden: false });
  byId("screen").classList.toggle("samples", screen.samples.length > 0);

  window.scrollTo(0, 0);
  fitChoices();
  byId("title").focus({ preventScroll: true });
}

/**
 * A state below the fold would be chosen less often. So where they do not all fit, the rest of the
 * page gives up room, and then large text shrinks, though never below the usual size.
 */
function fitChoices() {
  const { body, documentElement: root } = document;
  const options = document.querySelector(".question .options");
  body.classList.remove("cramped");
  options?.style.removeProperty("font-size");
  const overflows = (below) =>
    options.getBoundingClientRect().bottom + window.scrollY + below > root.clientHeight;
  if (!options || !overflows(document.querySelector(".bottom").offsetHeight)) return;
  body.classList.add("cramped");
  let size = parseFloat(getComputedStyle(options).fontSize);
  while (size > USUAL_TEXT_PX && overflows(0)) options.style.fontSize = `${--size}px`;
}

window.addEventListener("resize", fitChoices);
new ResizeObserver(() => requestAnimationFrame(fitChoices)).observe(byId("text-size"));
// There is no QR code where only this machine can open the page.
byId("qr").decode().then(() => byId("share").classList.add("possible"), () => {});
