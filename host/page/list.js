// The search box and its results, one page at a time.

import { byId, count, element, fill, inputById, link, sentence } from "./dom.js";
import { data, Latest } from "./server.js";

/**
 * @typedef {{name: string, title: string | null, description: string | null, plugin: string}} Listed
 * @typedef {{prompts: Listed[], page: number, pageSize: number, total: number}} Found
 */

/** Milliseconds without typing before a search. */
const PAUSE = 60;

const search = inputById("search");
const filter = inputById("plugin-filter");
const results = byId("results");
const request = new Latest();
let page = 0;
let timer = 0;
let openName = "";

export function refreshList() {
  clearTimeout(timer);
  const query = { q: search.value, plugin: filter.value, page: String(page) };
  return request.run(
    (signal) => data("prompts", query, signal),
    show,
    (error) => fill(results, [element("li", { className: "error" }, sentence(error))]),
  );
}

/** @param {string[]} names */
export function setPlugins(names) {
  const chosen = filter.value;
  const options = names.map((name) => element("option", { value: name }, name));
  fill(filter, [element("option", { value: "" }, "All plugins"), ...options]);
  filter.value = names.includes(chosen) ? chosen : "";
  filter.hidden = names.length < 2;
}

/** Lists all the prompts of one plugin. @param {string} name */
export function listPlugin(name) {
  filter.value = name;
  search.value = "";
  turnTo(0);
}

/** @param {string} name */
export function markOpen(name) {
  // Someone who comes back to the list goes on from where they were.
  if (openName && !name) focusOn(openName);
  openName = name;
  for (const item of items()) item.ariaCurrent = item.dataset.prompt === name ? "true" : null;
}

function items() {
  return [...results.querySelectorAll("a")];
}

/** @param {Found} found */
function show(found) {
  const focused = items().find((item) => item === document.activeElement)?.dataset.prompt;
  const start = found.page * found.pageSize;
  const end = start + found.prompts.length;
  const nothing = search.value.trim() ? "Nothing matches. Try other words." : "No prompts yet.";
  page = found.page;
  fill(
    results,
    found.total ? found.prompts.map(row) : [element("li", { className: "muted" }, nothing)],
  );
  byId("count").textContent = count(found.total, "prompt");
  byId("pager").hidden = found.total <= found.pageSize;
  byId("range").textContent = `${start + 1}–${end}`;
  inputById("previous").disabled = start === 0;
  inputById("next").disabled = end === found.total;
  markOpen(openName);
  focusOn(focused);
}

/** @param {string | undefined} name */
function focusOn(name) {
  items()
    .find((item) => item.dataset.prompt === name)
    ?.focus();
}

/** @param {Listed} prompt */
function row({ name, title, description, plugin }) {
  const item = element(
    "a",
    { href: link({ prompt: name }) },
    element("strong", { dir: "auto" }, title ?? name),
    element("small", {}, plugin),
    description && element("span", { dir: "auto" }, description),
  );
  item.dataset.prompt = name;
  return element("li", {}, item);
}

/** @param {number} wanted */
async function turnTo(wanted) {
  page = wanted;
  await refreshList();
  results.scrollTop = 0;
  scrollTo(0, 0);
}

search.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => turnTo(0), PAUSE);
});
filter.addEventListener("change", () => turnTo(0));
byId("previous").addEventListener("click", () => turnTo(Math.max(page - 1, 0)));
byId("next").addEventListener("click", () => turnTo(page + 1));

search.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  await turnTo(0);
  items()[0]?.click();
});

byId("finder").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = /** @type {HTMLElement[]} */ ([search, ...items()]);
  const at = stops.indexOf(/** @type {HTMLElement} */ (event.target));
  if (!step || at < 0 || event.isComposing) return;
  event.preventDefault();
  stops[at + step]?.focus();
});
