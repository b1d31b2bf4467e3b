// Each plugin's version and state. The server adds `local` and `config` only under `prompthost ui`.

import { byId, count, element, fill, link } from "./dom.js";

/**
 * @typedef {{what: string, reason: string, granted: string | null, fix: string | null}} Want
 * @typedef {object} Local
 * @property {string | null} source
 * @property {string[] | null} allow
 * @property {string[] | null} canaryGroups
 * @property {string | null} error
 * @property {string[]} warnings
 * @property {string[]} notes
 * @property {Want[]} wants
 *
 * @typedef {object} Plugin
 * @property {string} name
 * @property {boolean} isReady
 * @property {boolean} isCanary
 * @property {string | null} version
 * @property {string | null} description
 * @property {string | null} sha256
 * @property {number} [prompts] Absent for a canary that this caller does not get.
 * @property {Local | null} local
 *
 * @typedef {object} Status
 * @property {Plugin[]} plugins
 * @property {string | null} user
 * @property {{path: string, error: string | null} | null} config
 */

/** @param {Status} status */
export function showPlugins({ plugins, config }) {
  fill(byId("plugins"), [
    element("h1", {}, "Plugins"),
    element("p", { className: "muted" }, "Each plugin is a set of prompts with its own version."),
    config && element("p", { className: "muted" }, "Config: ", element("code", {}, config.path)),
    config?.error && element("pre", { className: "error" }, config.error),
    ...plugins.map(card),
    plugins.length === 0 && element("p", {}, "No plugin is open to you."),
  ]);

  const problems = plugins.flatMap(({ name, local }) =>
    [local?.error, ...(local?.warnings ?? [])].flatMap((it) => (it ? [`${name}: ${it}`] : [])),
  );
  if (config?.error) problems.unshift(config.error);
  const details = element(
    "a",
    { className: "more", href: link({ view: "plugins" }) },
    count(problems.length, "problem"),
  );
  fill(byId("problems"), problems.length ? [details, element("span", {}, problems[0])] : []);
}

/** @param {Plugin} plugin */
function card(plugin) {
  const { name, local } = plugin;
  const [tone, state] = !plugin.isReady
    ? ["bad", "Unavailable"]
    : local?.error
      ? ["warn", "Last good version"]
      : ["good", "Ready"];
  const prompts = plugin.prompts === undefined ? "" : count(plugin.prompts, "prompt");
  const groups = local?.canaryGroups?.join(", ");
  const trial = local ? `For the groups: ${groups}` : "Your group is trying this version first.";
  return element(
    "section",
    { className: "card", ariaLabel: plugin.isCanary ? `${name} (canary)` : name },
    element(
      "div",
      { className: "row" },
      element("h2", {}, name, " ", element("bdi", { className: "muted" }, plugin.version)),
      plugin.isCanary && element("span", { className: "badge warn" }, "Canary"),
      element("span", { className: `badge ${tone}` }, state),
    ),
    plugin.description && element("p", { dir: "auto" }, plugin.description),
    plugin.isCanary && element("p", { className: "muted" }, trial),
    plugin.sha256
      ? element(
          "p",
          { className: "muted" },
          plugin.prompts ? element("a", { href: link({ plugin: name }) }, prompts) : prompts,
          prompts ? " · build " : "Build ",
          element("code", { title: `sha256 ${plugin.sha256}` }, plugin.sha256.slice(0, 12)),
        )
      : !local && element("p", { className: "muted" }, "The server's admin can see why."),
    local?.error && element("pre", { className: "error" }, local.error),
    local && details(local),
  );
}

/** @param {Local} local */
function details(local) {
  /** @type {[string, import("./dom.js").Child[]][]} */
  const rows = [
    ["Source", local.source ? [element("code", {}, local.source)] : []],
    ["Groups", local.allow?.length ? [local.allow.join(", ")] : []],
    ["Grants", local.wants.map(grant)],
    ["Warnings", local.warnings],
    ["Notes", local.notes],
  ];
  const terms = rows.flatMap(([term, items]) =>
    items.length ? [element("dt", {}, term), ...items.map((it) => element("dd", {}, it))] : [],
  );
  return element("dl", {}, ...terms);
}

/** @param {Want} want */
function grant({ what, reason, granted, fix }) {
  return element(
    "div",
    {},
    element("b", {}, fix ? "Not granted: " : "Granted: "),
    what,
    granted && element("span", {}, " → ", element("code", {}, granted)),
    element("p", { className: "muted", dir: "auto" }, reason),
    fix && element("pre", { className: "code" }, fix),
  );
}
