// A prompt's messages and wording on the page, and the messages as one text for the clipboard.

import { count, element } from "./dom.js";

/**
 * @typedef {{uri: string, mimeType?: string, text?: string}} Resource
 * @typedef {{type: "text", text: string}
 *   | {type: "image" | "audio", mimeType: string, data: string}
 *   | {type: "resource", resource: Resource}
 *   | {type: "resource_link", uri: string, name: string, title?: string}} Content
 * @typedef {{role: "user" | "assistant", content: Content}} Message
 * @typedef {{kind: "text" | "placeholder" | "logic", text: string}} Part
 */

/** Laying out megabytes of text would stall the page. */
const CHARACTERS_AT_FIRST = 50_000;
const PICTURES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** @param {Message[]} messages */
export function messageViews(messages) {
  const labels = roleLabels(messages);
  return messages.map(({ role, content }, index) =>
    element(
      "div",
      { className: `message ${role}` },
      labels[index] && element("h3", {}, role === "user" ? "You" : "Assistant"),
      contentView(content),
    ),
  );
}

/** @param {Message[]} messages */
export function asText(messages) {
  const labels = roleLabels(messages);
  return messages
    .map(({ role, content }, index) => (labels[index] ? `[${role}]\n` : "") + contentText(content))
    .join("\n\n");
}

/**
 * @param {Part[]} parts
 * @returns {HTMLElement}
 */
export function textView(parts, room = CHARACTERS_AT_FIRST) {
  const text = element("pre", { dir: "auto" });
  let left = room;
  for (const part of parts) {
    const shown = part.text.slice(0, Math.max(left, 0));
    left -= part.text.length;
    if (!shown) continue;
    text.append(part.kind === "text" ? shown : element("span", { className: part.kind }, shown));
  }
  if (left >= 0) return text;
  const more = element("button", { type: "button" }, `Show ${count(-left, "more character")}`);
  const view = element("div", {}, text, more);
  more.addEventListener("click", () => view.replaceWith(textView(parts, Infinity)));
  return view;
}

/** Which messages get their role as a label: none, if the user alone speaks. @param {Message[]} messages */
function roleLabels(messages) {
  const isMonologue = messages.every(({ role }) => role === "user");
  return messages.map(({ role }, index) => !isMonologue && role !== messages[index - 1]?.role);
}

/** @param {Content} content */
function contentView(content) {
  if (content.type === "text") return textView([{ kind: "text", text: content.text }]);
  if (content.type === "resource" && content.resource.text !== undefined) {
    const { uri, text } = content.resource;
    const summary = element("summary", {}, "Attached: ", element("code", {}, uri));
    return element("details", {}, summary, textView([{ kind: "text", text }]));
  }
  if (content.type === "resource_link") return element("pre", {}, contentText(content));
  const isPicture = content.type === "image" && PICTURES.includes(content.mimeType);
  return element(
    "div",
    {},
    isPicture &&
      element("img", { src: `data:${content.mimeType};base64,${content.data}`, alt: "A picture" }),
    element("p", { className: "muted" }, `${contentText(content)} is left out of the copied text.`),
  );
}

/** @param {Content} content */
function contentText(content) {
  switch (content.type) {
    case "text":
      return content.text;
    case "resource_link":
      return `[link to resource ${content.uri} (${content.title ?? content.name})]`;
    case "resource": {
      const { uri, text, mimeType } = content.resource;
      if (text === undefined) return `[resource ${uri}: ${mimeType ?? "binary"}]`;
      return `[resource ${uri}]\n${text}\n[end of resource]`;
    }
    default:
      return `[${content.type}: ${content.mimeType}]`;
  }
}
