// Single-key shortcuts. A control names its key in data-key, or in data-item-key if it belongs to one of the page's
// data-item rows, among which J and K move.

const PHYSICAL_KEYS = { Space: " ", Slash: "/" };
const actions = new Map();

/** Gives a key something to do that no control stands for. */
export function bind(key, action) {
  actions.set(key, action);
}

export function currentItem() {
  return document.querySelector("[data-item].current");
}

export function selectItem(item) {
  currentItem()?.classList.remove("current");
  item.classList.add("current");
  item.closest("details")?.setAttribute("open", "");
  (item.querySelector("[data-item-focus]") ?? item).focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
  item.dispatchEvent(new Event("itemselected", { bubbles: true }));
}

function step(by) {
  const items = [...document.querySelectorAll("[data-item]")];
  const item = items[items.indexOf(currentItem()) + by];
  if (item) selectItem(item);
}

/** With an input method on, `key` is "Process" or a jamo, and only `code` says which key it was. */
function keyOf(event) {
  if (/^[ -~]$/.test(event.key)) return event.key.toLowerCase();
  if (event.code === "Slash" && event.shiftKey) return "?";
  return PHYSICAL_KEYS[event.code] ?? event.code.replace(/^Key/, "").toLowerCase();
}

bind("j", () => step(1));
bind("k", () => step(-1));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    // Enter in a note must not press the form's first button, which is Violation.
    const leaves = event.key === "Escape" || (event.key === "Enter" && "key" in event.target.dataset);
    if (leaves && !event.isComposing) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const key = keyOf(event);
  if (key === "enter" && event.target.matches("[data-selection] input")) return event.preventDefault(); // Nor here.
  if (key === " " && event.target.matches("button, summary, input")) return;
  const quoted = CSS.escape(key);
  const control =
    currentItem()?.querySelector(`[data-item-key="${quoted}"]`) ?? document.querySelector(`[data-key="${quoted}"]`);
  if (!control && !actions.has(key)) return;
  event.preventDefault();
  if (!control) actions.get(key)();
  // A key that is held down must not decide clip after clip.
  else if (!event.repeat) control.matches("select, input:not([type=checkbox])") ? control.focus() : control.click();
});
