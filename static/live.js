// Keeps the page's data-live parts fresh, from the address in the body's data-refresh.

const PAUSE_MS = 2000;
const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));

async function refresh() {
  const response = await fetch(document.body.dataset.refresh, { headers: { "X-Refresh": "1" } });
  if (response.redirected) return location.reload();
  if (response.status === 404) return; // What the page shows was deleted, but the server is there.
  if (!response.ok) throw new Error(response.statusText);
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

export async function keepFresh() {
  const offline = document.getElementById("offline");
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (!document.hidden) offline.hidden = await refresh().then(() => true, () => false);
  }
}
