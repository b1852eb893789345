// What every page does.

import "./keys.js";
import { keepFresh } from "./live.js";

const root = document.documentElement;

function remember(name, value) {
  document.cookie = `${name}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
}

function showSelection(form) {
  const count = form.querySelectorAll(":is([name=row], [name=video]):checked").length;
  const bar = form.querySelector("[data-with-selection]");
  bar.hidden = bar.disabled = count === 0;
  bar.querySelector("[data-selected-count]").textContent = count;
}

const clicks = {
  "[data-open]": (button) => document.getElementById(button.dataset.open).showModal(),
  "[data-dismiss]": (button) => button.parentElement.remove(),
  "[data-print]": () => print(),
  "[data-confirm]": (button, event) => confirm(button.dataset.confirm) || event.preventDefault(),
  "[data-switch-theme]": () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    remember("theme", (root.dataset.theme = dark ? "light" : "dark"));
  },
  // In a cookie, so that the next page is blurred before its first picture shows.
  "[data-comfort]": (button) => {
    button.ariaPressed = root.classList.toggle(button.dataset.comfort);
    remember(button.dataset.comfort, button.ariaPressed === "true" ? "on" : "");
  },
};

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  for (const [selector, action] of Object.entries(clicks)) {
    const control = event.target.closest(selector);
    if (control) action(control, event);
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.maxBytes && target.files[0]?.size > target.dataset.maxBytes) {
    target.value = "";
    alert(target.dataset.tooLarge);
  }
  const form = target.closest("[data-selection]");
  if (!form) return;
  if ("selectAll" in target.dataset) {
    for (const box of form.querySelectorAll("[name=row], [name=video]")) box.checked = target.checked;
  }
  showSelection(form);
});

// A second press while the next page loads would send the form again, and be answered as a stale decision.
let leaving = false;
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (leaving) event.preventDefault();
  leaving = true;
  setTimeout(() => (leaving = false), 5000); // The user may have stopped the load.
});

// A reason and a note outlast a reload. The server changes the key once a decision has been saved.
for (const field of document.querySelectorAll("[data-kept]")) {
  const key = `${field.dataset.kept}:${field.name}`;
  const keep = () => (field.value ? sessionStorage.setItem(key, field.value) : sessionStorage.removeItem(key));
  field.value ||= sessionStorage.getItem(key) ?? "";
  field.addEventListener("input", keep);
  keep();
}

remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
document.querySelector(`.to-${document.querySelector("[data-section]")?.dataset.section}`)?.setAttribute("aria-current", "page");
for (const tab of document.querySelectorAll("nav [aria-current]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 3; // On a phone, not all tabs fit.
}
if (matchMedia("(max-width: 700px)").matches) document.querySelector("[data-folded-on-phones]")?.removeAttribute("open");
if (document.body.dataset.refresh) keepFresh();
