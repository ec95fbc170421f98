// Requests to the page's own server.

const TIMEOUT_MS = 15000;

/** The server was reached, and said no. Any other error means that it was not reached. */
export class Refusal extends Error {}

export async function request(path, options) {
  const abort = new AbortController();
  setTimeout(() => abort.abort(), TIMEOUT_MS);
  const response = await fetch(path, { ...options, signal: abort.signal });
  if (response.ok) return response;
  const reason = await response.text();
  throw new Refusal(reason.charAt(0).toUpperCase() + reason.slice(1));
}

export async function getJson(path) {
  return (await request(path)).json();
}

export async function postJson(path, content, options) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify(content);
  return (await request(path, { ...options, method: "POST", headers, body })).json();
}
