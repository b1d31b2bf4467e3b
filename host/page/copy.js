// A button that puts text on the clipboard.

import { element } from "./dom.js";

/** @param {string} text */
export function copyButton(text) {
  const button = element("button", { type: "button", ariaLive: "polite" }, "Copy");
  let timer = 0;
  button.addEventListener("click", async () => {
    button.textContent = (await copy(text)) ? "Copied" : "Select the text to copy it";
    clearTimeout(timer);
    timer = setTimeout(() => button.replaceChildren("Copy"), 2500);
  });
  return button;
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that came over plain HTTP from another machine has only the older way.
    /** @param {ClipboardEvent} event */
    const supply = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    return isCopied;
  }
}
