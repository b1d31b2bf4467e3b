// Signs in, shows the view that the address names, and follows the server's changes.

import { refreshClients } from "./clients.js";
import { byId, inputById, sentence } from "./dom.js";
import { listPlugin, markOpen, refreshList, setPlugins } from "./list.js";
import { showPlugins } from "./plugins.js";
import { openPrompt, refreshPrompt } from "./prompt.js";
import { data, Latest, setToken, token } from "./server.js";

const VIEWS = ["prompts", "plugins", "connect"];
/** Milliseconds between requests for changes, since two replicas may disagree for a while. */
const PAUSE = 250;
const PAUSE_AFTER_FAILURE = 2000;

const following = new Latest();
let timer = 0;
/** The server's name for what is on show. It is empty until someone has signed in. */
let seen = "";

function follow() {
  clearTimeout(timer);
  following.run(
    async (signal) => {
      const isOffline = byId("offline").textContent !== "";
      const { state } = await data("changes", { seen: isOffline ? "" : seen }, signal);
      if (state !== seen || isOffline) await refresh(state, signal);
    },
    () => followAfter(PAUSE, ""),
    (error) => followAfter(PAUSE_AFTER_FAILURE, sentence(error)),
  );
}

/**
 * @param {number} pause
 * @param {string} trouble
 */
function followAfter(pause, trouble) {
  if (byId("offline").textContent !== trouble) byId("offline").textContent = trouble;
  if (!document.hidden) timer = setTimeout(follow, pause);
}

/**
 * @param {string} state
 * @param {AbortSignal} signal
 */
async function refresh(state, signal) {
  /** @type {import("./plugins.js").Status} */
  const status = await data("plugins", {}, signal);
  const isFirst = seen === "";
  seen = state;
  showPlugins(status);
  setPlugins(status.plugins.filter((it) => it.prompts).map((it) => it.name));
  byId("user").textContent = status.user?.replace(/^\w+:/, "") ?? "";
  byId("sign-out").hidden = !status.user || !token();
  refreshList();
  refreshPrompt();
  if (isFirst) route();
}

function route() {
  const place = new URLSearchParams(location.hash.slice(1));
  const given = place.get("token");
  if (given) {
    history.replaceState(null, "", location.pathname);
    return signIn(given, false);
  }
  if (!seen) return;
  const view = VIEWS.find((it) => it === place.get("view")) ?? "prompts";
  const [prompt, plugin] = [place.get("prompt") ?? "", place.get("plugin")];
  showView(view);
  byId("prompts").classList.toggle("reading", prompt !== "");
  document.title = prompt ? `${prompt} · prompthost` : "prompthost";
  markOpen(prompt);
  openPrompt(prompt);
  if (plugin) listPlugin(plugin);
  if (view === "connect") refreshClients();
}

/** @param {string} view */
function showView(view) {
  for (const it of [...VIEWS, "sign-in"]) byId(it).hidden = it !== view;
  for (const it of VIEWS) byId(`to-${it}`).ariaCurrent = it === view ? "page" : null;
  byId("views").hidden = view === "sign-in";
}

/**
 * @param {string} text
 * @param {boolean} outlivesTab
 */
function signIn(text, outlivesTab) {
  const pasted = text.trim().replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(pasted)) return askForToken("A token has no spaces or accented letters.");
  setToken(pasted, outlivesTab);
  seen = "";
  follow();
}

/** @param {string} refusal */
function askForToken(refusal) {
  clearTimeout(timer);
  following.cancel();
  seen = "";
  showView("sign-in");
  for (const id of ["user", "problems", "offline"]) byId(id).replaceChildren();
  byId("sign-out").hidden = true;
  byId("sign-in-error").textContent = refusal;
  byId("token").focus();
}

addEventListener("signed-out", (event) => {
  if (!token() && !byId("sign-in").hidden) return;
  askForToken(token() ? sentence(/** @type {ErrorEvent} */ (event).error) : "");
  setToken(null);
});

byId("sign-in-form").addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(inputById("token").value, inputById("remember").checked);
  inputById("token").value = "";
});

byId("sign-out").addEventListener("click", () => {
  setToken(null);
  location.reload();
});

// A browser has about six connections for a server, so tabs in the background give theirs up.
document.addEventListener("visibilitychange", () => {
  if (!byId("sign-in").hidden) return;
  clearTimeout(timer);
  if (document.hidden) following.cancel();
  else follow();
});

addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).matches("input, textarea, select");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || !seen) return;
  event.preventDefault();
  if (!byId("search").checkVisibility()) {
    history.pushState(null, "", "#");
    route();
  }
  inputById("search").select();
  byId("search").focus();
});

addEventListener("hashchange", route);
route();
follow();
