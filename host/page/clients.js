// How to set up each MCP client for this server.

import { copyButton } from "./copy.js";
import { byId, element, fill, sentence } from "./dom.js";
import { data, endpoint, Latest } from "./server.js";

/**
 * @typedef {object} Client
 * @property {string} id
 * @property {string} title
 * @property {string | null} text What to paste into `file`, or without one to run.
 * @property {string | null} obstacle Why there is no such text.
 * @property {string | null} file
 * @property {string} command
 * @property {boolean} hasHook
 * @property {boolean} passesVariables
 *
 * @typedef {{clients: Client[], url: string | null, variables: string[]}} Setups
 */

const request = new Latest();
let chosen = "";

export function refreshClients() {
  return request.run(
    (signal) => data("clients", { url: endpoint }, signal),
    show,
    (error) => fill(byId("connect"), [element("p", { className: "error" }, sentence(error))]),
  );
}

/** @param {Setups} setups */
function show(setups) {
  const card = element("section", { className: "card" });
  const choices = setups.clients.map((client, index) => {
    const choose = () => {
      chosen = client.id;
      fill(card, [element("h2", {}, client.title), ...steps(client, setups)]);
    };
    const checked = chosen ? chosen === client.id : index === 0;
    if (checked) choose();
    const radio = element("input", { type: "radio", name: "client", checked, onchange: choose });
    return element("label", {}, radio, client.title);
  });
  fill(byId("connect"), [
    element("h1", {}, "Connect your AI app"),
    element(
      "p",
      { className: "muted" },
      "Set it up once, and it has these prompts, always up to date.",
    ),
    element("div", { className: "chips", role: "radiogroup", ariaLabel: "App" }, ...choices),
    card,
  ]);
}

/**
 * @param {Client} client
 * @param {Setups} setups
 */
function steps(client, { url, variables }) {
  if (!client.text) return step([`${client.obstacle}.`], url ?? "");
  const names = element("code", {}, variables.join(", "));
  const value = url ? "your token" : "the value that the config needs";
  const byHand = client.file
    ? ["Merge this into ", element("code", {}, client.file), ", and restart the app."]
    : ["Run this in a terminal."];
  const extra = client.hasHook ? " It also adds the hook that passes on typed text exactly." : "";
  return [
    ...step(byHand, client.text),
    variables.length > 0 &&
      (client.passesVariables
        ? element("p", {}, "Where the app starts, set ", names, ` to ${value}.`)
        : element("p", {}, "In place of ", names, ` and its brackets, write ${value}.`)),
    ...step([`If you have prompthost installed, this does it for you.${extra}`], client.command),
  ];
}

/**
 * @param {import("./dom.js").Child[]} instruction
 * @param {string} text
 */
function step(instruction, text) {
  const code = element("pre", { className: "code" }, text.trimEnd());
  return [
    element("p", {}, ...instruction),
    element("div", { className: "snippet" }, code, copyButton(text.trimEnd())),
  ];
}
