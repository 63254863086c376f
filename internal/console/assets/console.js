// Every page works without this file. It adds copying, the theme switch and shortcuts.
"use strict";

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

// The cookie now holds the token, so keep it out of bookmarks and screenshots.
const address = new URL(location.href);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  localStorage.setItem("theme", root.dataset.theme);
}

let toastTimer = 0;

/** @param {string} text */
async function copy(text) {
  const toast = document.getElementById("toast");
  try {
    await navigator.clipboard.writeText(text);
    toast.textContent = `Copied ${text}`;
  } catch {
    toast.textContent = "The browser refused to copy. Select the text instead.";
  }
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 2500);
}

/** @param {1 | -1} direction */
function focusItem(direction) {
  const items = [...document.querySelectorAll("a.item, summary.item")];
  items[Math.max(items.indexOf(document.activeElement) + direction, 0)]?.focus();
}

/** @type {Record<string, () => void>} */
const shortcuts = {
  "/": () => document.querySelector("input[type=search]")?.select(),
  "?": () => document.getElementById("keys").togglePopover(),
  "]": () => document.querySelector("a[rel=next]")?.click(),
  "[": () => document.querySelector("a[rel=prev]")?.click(),
  j: () => focusItem(1),
  k: () => focusItem(-1),
};

let previousKey = "";

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const view = previousKey === "g" && document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  previousKey = event.key;
  if (view) {
    view.click();
  } else if (Object.hasOwn(shortcuts, event.key)) {
    event.preventDefault();
    shortcuts[event.key]();
  }
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.id === "theme") switchTheme();
  else if (button?.dataset.copy) copy(button.dataset.copy);
});

// On a narrow screen the views are one row that scrolls.
document.addEventListener("DOMContentLoaded", () => {
  const current = document.querySelector(".rail [aria-current]");
  if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 3;
});

// A search leads to a message, which can be many screens long.
addEventListener("load", () => {
  const word = address.searchParams.get("mark");
  const message = document.getElementById("m" + address.searchParams.get("at"));
  if (!word || !message) return;
  const texts = document.createTreeWalker(message, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const at = texts.currentNode.data.indexOf(word);
    if (at < 0 || texts.currentNode.parentElement.closest("summary, .reasoning")) continue;
    const match = texts.currentNode.splitText(at);
    match.splitText(word.length);
    const mark = Object.assign(document.createElement("mark"), { className: "found", textContent: word });
    match.replaceWith(mark);
    mark.scrollIntoView({ block: "center" });
    return;
  }
});
