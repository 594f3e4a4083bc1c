// What every part of the page uses. Names and notes only ever become text.

export const $ = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(100 * share)}%`;

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const tableRow = (...cells) => make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));

export function complain(text) {
  $("problem").textContent = text ?? "";
  $("problem").hidden = !text;
}

// Has the page show afresh whatever its address names.
export const reopen = () => dispatchEvent(new Event("hashchange"));

const RETRY = 1000; // milliseconds
let retry = null;

function waitForServer() {
  clearTimeout(retry);
  retry = setTimeout(() => fetch("api/state").then(reopen, waitForServer), RETRY);
}

// With a body it posts: a file as it is, and anything else as JSON.
export async function call(path, body) {
  const json = { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const post = body && { method: "POST", ...(body instanceof File ? { body } : json) };
  const response = await fetch(`api/${path}`, post).catch(() => {
    waitForServer();
    throw new Error("The server does not answer. Is the command still running? This page keeps trying.");
  });
  if (response.status === 413) throw new Error("That is larger than the limit of 64 MB. Open it with --records.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// The address holds the place: a list of records with its filters, and a game and a step in it.
export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const address = (parts) => `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== ""))}`;

// Each task gets a check of whether it is still the newest, so that a late answer changes nothing.
let newest = null;
export function newTask() {
  const own = (newest = {});
  return () => own === newest;
}
