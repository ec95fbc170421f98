// Builds elements. Text goes into the page as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Set a live region's text. The same text again would be read out again. */
export function announce(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}
