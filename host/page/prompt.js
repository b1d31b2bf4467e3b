// One prompt: its wording, its form and its result. Only sending the form runs a plugin.

import { copyButton } from "./copy.js";
import { byId, element, fill, link, sentence } from "./dom.js";
import { controls, fieldsOf, fieldView, values } from "./fields.js";
import { asText, messageViews, textView } from "./messages.js";
import { data, Latest, mcp } from "./server.js";

/**
 * @typedef {import("./fields.js").Field} Field
 * @typedef {object} Prompt
 * @property {string | null} title
 * @property {string | null} description
 * @property {string} plugin
 * @property {Field[]} fields
 * @property {import("./messages.js").Part[] | null} wording
 *
 * @typedef {{message: string, requestedSchema: import("./fields.js").Schema}} Question
 * @typedef {object} Reply
 * @property {import("./messages.js").Message[]} [messages]
 * @property {Record<string, {params: Question}>} [inputRequests]
 */

const form = /** @type {HTMLFormElement} */ (byId("form"));
const loading = new Latest();
const getting = new Latest();
/** What was typed into each prompt, for someone who looks at another and comes back. */
const drafts = /** @type {Map<string, Record<string, string>>} */ (new Map());

let name = "";
/** The fields on show, as JSON. An edit that leaves them alone must not take the focus. */
let shownFields = "";
/** Whether the form was sent as it stands, so that an edit should renew the result. */
let isSent = false;

/** Shows the prompt of this name, or with "" none. @param {string} wanted */
export async function openPrompt(wanted) {
  if (wanted === name) return;
  name = wanted;
  shownFields = "";
  isSent = false;
  loading.cancel();
  getting.cancel();
  byId("welcome").hidden = name !== "";
  byId("prompt").hidden = true;
  await refreshPrompt();
  if (!name || wanted !== name) return;
  byId("title").focus({ preventScroll: true });
  byId("reader").scrollTop = 0;
  scrollTo(0, 0);
}

export async function refreshPrompt() {
  if (name) await loading.run((signal) => data("prompt", { name }, signal), show, showAbsence);
}

/** @param {Prompt} prompt */
function show(prompt) {
  const plugin = element("a", { href: link({ plugin: prompt.plugin }) }, prompt.plugin);
  showHeading(prompt.title ?? name, prompt.description);
  fill(byId("origin"), [prompt.title && element("code", {}, name), " from ", plugin]);
  form.hidden = false;
  if (JSON.stringify(prompt.fields) !== shownFields) {
    shownFields = JSON.stringify(prompt.fields);
    const draft = new Map(Object.entries(drafts.get(name) ?? {}));
    fill(
      byId("fields"),
      prompt.fields.map((field) => viewOf(field, draft.get(field.name))),
    );
    fill(byId("questions"), []);
  }
  byId("wording").hidden = false;
  const unknown = "This prompt is put together when you ask for it. Choose Show result to read it.";
  fill(byId("wording-text"), [
    prompt.wording ? textView(prompt.wording) : element("p", { className: "muted" }, unknown),
  ]);
  byId("legend").hidden = !prompt.wording?.some((part) => part.kind === "placeholder");
  byId("wording").classList.toggle("absent", !prompt.wording);
  if (isSent) get(false);
  else showOutcome(null, "");
}

/** @param {unknown} error */
function showAbsence(error) {
  getting.cancel();
  showHeading(name, null);
  fill(byId("origin"), []);
  form.hidden = byId("wording").hidden = true;
  showOutcome(null, `This prompt cannot be shown. ${sentence(error)}`);
}

/**
 * @param {string} title
 * @param {string | null} description
 */
function showHeading(title, description) {
  byId("prompt").hidden = false;
  byId("title").textContent = title;
  byId("description").textContent = description;
}

/** @param {Field} field */
function viewOf(field, value = "") {
  return fieldView(field, value, async (typed, signal) => {
    const others = Object.entries(values(form)).filter(([other]) => other !== field.name);
    const params = {
      ref: { type: "ref/prompt", name },
      argument: { name: field.name, value: typed },
      context: { arguments: Object.fromEntries(others) },
    };
    return (await mcp("completion/complete", params, signal)).completion;
  });
}

/** @param {boolean} isByHand Whether the person asked, and so expects the focus to move. */
function get(isByHand) {
  isSent = true;
  form.ariaBusy = "true";
  getting.run(
    (signal) => mcp("prompts/get", { name, arguments: values(form) }, signal),
    (/** @type {Reply} */ { messages, inputRequests }) => {
      showOutcome(messages ?? null, "");
      for (const { params } of Object.values(inputRequests ?? {})) ask(params, isByHand);
      if (!isByHand || !messages) return;
      byId("result").querySelector("button")?.focus({ preventScroll: true });
      byId("result").scrollIntoView({ block: "nearest" });
    },
    (error) => showOutcome(null, sentence(error)),
  );
}

/**
 * The answers join the form, and are sent as arguments the next time.
 * @param {Question} question
 * @param {boolean} isByHand
 */
function ask({ message, requestedSchema }, isByHand) {
  const present = new Set(controls(form).map((control) => control.dataset.name));
  const fields = fieldsOf(requestedSchema).filter((field) => !present.has(field.name));
  if (fields.length === 0) return showOutcome(null, message);
  const views = fields.map((field) => viewOf(field, field.default ?? ""));
  const group = element("fieldset", {}, element("legend", { dir: "auto" }, message), ...views);
  byId("questions").append(group);
  isSent = false;
  if (isByHand) controls(group)[0]?.focus();
}

/**
 * @param {import("./messages.js").Message[] | null} messages
 * @param {string} failure
 */
function showOutcome(messages, failure) {
  form.ariaBusy = "false";
  byId("failure").textContent = failure;
  byId("result").hidden = !messages;
  byId("result").classList.remove("stale");
  fill(byId("messages"), messageViews(messages ?? []));
  const copy = messages && copyButton(asText(messages));
  copy?.classList.add("primary");
  fill(byId("result-action"), [copy]);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (form.reportValidity()) get(true);
});

form.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  const isShort = target.matches("textarea:not(.long)") && !event.shiftKey;
  const sends = isShort || event.ctrlKey || event.metaKey;
  if (event.key !== "Enter" || !sends || event.isComposing || event.defaultPrevented) return;
  event.preventDefault();
  form.requestSubmit();
});

form.addEventListener("input", ({ target }) => {
  drafts.set(name, values(byId("fields")));
  // A question followed from the arguments as they were.
  if (byId("fields").contains(/** @type {Node} */ (target))) fill(byId("questions"), []);
  getting.cancel();
  isSent = false;
  form.ariaBusy = "false";
  byId("result").classList.add("stale");
  fill(byId("result-action"), ["Out of date"]);
});
