// The list of suggestions under a field.

import { element, fill, sentence } from "./dom.js";
import { Latest } from "./server.js";

/** @typedef {(typed: string, signal: AbortSignal) => Promise<{values: string[], hasMore?: boolean}>} Completer */

/** Milliseconds without typing, since each request may run a plugin. */
const PAUSE = 120;
/** A longer value is someone's own text. */
const LONGEST = 200;

/**
 * Gives the element to put after `input`.
 * @param {HTMLTextAreaElement} input
 * @param {Completer} completer
 */
export function suggestions(input, completer) {
  const list = element("ul", { id: `${input.id}-list`, role: "listbox", ariaLabel: "Suggestions" });
  const note = element("p", { className: "muted" });
  const popup = element(
    "div",
    { className: "suggestions", hidden: true, tabIndex: -1 },
    list,
    note,
  );
  const request = new Latest();
  let timer = 0;
  let active = -1;
  input.ariaAutoComplete = "list";
  input.setAttribute("aria-controls", list.id);

  /** @param {string[]} values */
  function show(values, remark = "") {
    const option = (/** @type {string} */ value, /** @type {number} */ index) =>
      element(
        "li",
        { id: `${list.id}-${index}`, role: "option", onclick: () => pick(value) },
        value,
      );
    fill(list, values.map(option));
    note.textContent = remark;
    popup.hidden = values.length === 0 && !remark;
    highlight(-1);
  }

  function close() {
    clearTimeout(timer);
    request.cancel();
    show([]);
  }

  function ask() {
    const typed = input.value;
    if (typed.length > LONGEST || typed.includes("\n")) return close();
    request.run(
      (signal) => completer(typed, signal),
      ({ values, hasMore }) => {
        const isChosen = values.length === 1 && values[0] === typed;
        show(isChosen ? [] : values, hasMore ? "Type more to see others." : "");
      },
      (error) => show([], `No suggestions. ${sentence(error)}`),
    );
  }

  /** @param {number} index */
  function highlight(index) {
    list.children[active]?.removeAttribute("aria-selected");
    active = index;
    const option = list.children[index];
    option?.setAttribute("aria-selected", "true");
    option?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", option?.id ?? "");
  }

  /** @param {string} value */
  function pick(value) {
    input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    close();
  }

  input.addEventListener("focus", ask);
  input.addEventListener("blur", close);
  input.addEventListener("input", () => {
    highlight(-1);
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE);
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const { length } = list.children;
    const chosen = list.children[active]?.textContent;
    if (event.key === "ArrowDown" && length) highlight((active + 1) % length);
    else if (event.key === "ArrowUp" && length) highlight((active < 1 ? length : active) - 1);
    else if (event.key === "Enter" && chosen !== undefined) pick(chosen);
    else {
      if (event.key === "Escape" || event.key === "Enter") close();
      if (event.key === "ArrowDown") ask();
      return;
    }
    event.preventDefault();
  });
  // The field keeps the focus, or the list would close before the click.
  popup.addEventListener("mousedown", (event) => event.preventDefault());
  return popup;
}
