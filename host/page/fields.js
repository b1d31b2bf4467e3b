// The fields of the form: a prompt's arguments, and those that it asks for later.

import { suggestions } from "./completion.js";
import { element } from "./dom.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string | null} [title]
 * @property {string | null} [description]
 * @property {string | null} [default]
 * @property {boolean} isRequired
 * @property {boolean} [isLong]
 * @property {boolean} [hasChoices]
 * @property {{const: string, title: string}[]} [options]
 *
 * @typedef {object} Property
 * @property {string} type
 * @property {string} [title]
 * @property {string} [description]
 * @property {string | number | boolean} [default]
 * @property {string[]} [enum]
 * @property {Field["options"]} [oneOf]
 *
 * @typedef {{properties: Record<string, Property>, required?: string[]}} Schema
 */

let lastId = 0;

/**
 * @param {Field} field
 * @param {string} value
 * @param {import("./completion.js").Completer} completer
 */
export function fieldView(field, value, completer) {
  const id = `field-${++lastId}`;
  const control = field.options ? menu(field.options) : textBox(field);
  Object.assign(control, { id, value, required: field.isRequired });
  control.dataset.name = field.name;
  control.setAttribute("aria-describedby", `${id}-help`);
  return element(
    "div",
    { className: "field" },
    element(
      "label",
      { htmlFor: id },
      element("bdi", {}, field.title ?? readable(field.name)),
      !field.isRequired && element("span", { className: "muted" }, " (optional)"),
    ),
    element("p", { id: `${id}-help`, className: "muted", dir: "auto" }, field.description),
    element(
      "div",
      { className: field.hasChoices ? "control choices" : "control" },
      control,
      control instanceof HTMLTextAreaElement && suggestions(control, completer),
    ),
  );
}

/** The fields of a prompt's question. @param {Schema} schema @returns {Field[]} */
export function fieldsOf(schema) {
  return Object.entries(schema.properties).map(([name, it]) => ({
    name,
    title: it.title,
    description: it.description,
    default: it.default?.toString(),
    isRequired: schema.required?.includes(name) ?? false,
    hasChoices: it.type === "boolean",
    options: it.oneOf ?? it.enum?.map((value) => ({ const: value, title: value })),
  }));
}

/** @param {Element} parent */
export function controls(parent) {
  return /** @type {(HTMLTextAreaElement | HTMLSelectElement)[]} */ ([
    ...parent.querySelectorAll("[data-name]"),
  ]);
}

/** What has been filled in. @param {Element} parent @returns {Record<string, string>} */
export function values(parent) {
  const filled = controls(parent).filter((control) => control.value !== "");
  return Object.fromEntries(filled.map((control) => [control.dataset.name, control.value]));
}

/** Even a short one is a text area, since an input would drop the line breaks of pasted text. @param {Field} field */
function textBox(field) {
  const box = element("textarea", {
    rows: field.isLong ? 3 : 1,
    className: field.isLong ? "long" : "",
    placeholder: field.default ?? "",
    spellcheck: false,
    autocapitalize: "off",
    dir: "auto",
  });
  if (!field.isLong) box.enterKeyHint = "go";
  return box;
}

/** @param {NonNullable<Field["options"]>} options */
function menu(options) {
  const items = options.map((it) => element("option", { value: it.const }, it.title));
  return element("select", {}, element("option", { value: "" }, "Choose…"), ...items);
}

/** From `meal_type` to "Meal type". @param {string} name */
function readable(name) {
  if (["arguments", "args"].includes(name)) return "Your text";
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[_-]/g, " ");
}
