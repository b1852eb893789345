// Keeps the page's data-live parts fresh, from the address in the body's data-refresh.

import { get } from "./post.js";

const PAUSE_MS = 2000;
const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));

async function refresh() {
  const response = await get(document.body.dataset.refresh, { "X-Refresh": "1" });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const [id, before] of shown) {
    const part = document.getElementById(id);
    const html = fresh.getElementById(id)?.innerHTML ?? before;
    // Rows must not move under someone who is picking among them.
    if (html === before || part.querySelector(":checked, :focus-visible, :active")) continue;
    part.innerHTML = html;
    shown.set(id, html);
  }
}

function explain({ code, cause }) {
  // Loading the page again leads to the sign-in form, and hides what only a signed-in user may see.
  if (code === "signed_out" && !document.querySelector("[data-keep-open]:not([hidden])")) return location.reload();
  const notice = document.getElementById("offline");
  const words = notice.querySelector("span");
  if (words.textContent !== cause) words.textContent = cause; // A screen reader would repeat it.
  for (const link of notice.querySelectorAll("a")) link.hidden = !link.dataset.for.split(" ").includes(code);
  notice.hidden = false;
}

export async function keepFresh() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (!document.hidden) await refresh().then(() => (document.getElementById("offline").hidden = true), explain);
  }
}
