// Single-key shortcuts. A control names its key in data-key, or in data-item-key if it belongs to one of the page's
// data-item rows, among which J and K move.

const PHYSICAL_KEYS = { Space: " ", Slash: "/" };
const actions = new Map();
// Longer than the gap in a double click, and shorter than it takes to read a caption.
const AFTER_DECISION_MS = 600;
// Longer than the gap between two keys of someone who is typing.
const AFTER_TYPING_MS = 1000;
// How long a page that has sent a decision waits to be replaced. The user may have stopped the load.
const LEAVING_MS = 5000;
const root = document.documentElement;
const pausedHint = document.getElementById("keys-paused");
let pausedUntil = 0;
let resumeTimer;

/** Switches off the shortcuts and the data-decides buttons, so that stray input cannot decide a clip unseen. */
function pause(milliseconds) {
  pausedUntil = Math.max(pausedUntil, performance.now() + milliseconds);
  setReady(false);
  clearTimeout(resumeTimer);
  resumeTimer = setTimeout(setReady, pausedUntil - performance.now(), true);
}

function setReady(ready) {
  root.classList.toggle("ready", ready);
  for (const button of document.querySelectorAll("[data-decides]")) button.ariaDisabled = ready ? null : "true";
  if (ready && pausedHint) pausedHint.hidden = true;
}

function ignoreAsTyping() {
  pause(AFTER_TYPING_MS);
  if (pausedHint && document.querySelector("[data-key=t]:enabled")) pausedHint.hidden = false;
}

// The second half of a double click, or the rest of a word, arrives on the page that follows the decision.
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || !event.submitter?.matches("[data-decides]")) return;
  sessionStorage.setItem("decided", "yes");
  pause(LEAVING_MS);
});
if (sessionStorage.getItem("decided")) pause(AFTER_DECISION_MS);
else setReady(true);
sessionStorage.removeItem("decided");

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
  const item = items[items.indexOf(currentItem()) + by] ?? currentItem();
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
  const paused = !root.classList.contains("ready");
  if (actions.has(key) && !(paused && key === " ")) {
    event.preventDefault();
    return actions.get(key)();
  }
  // A character that is no shortcut shows that the user is typing, as does any shortcut during a pause.
  if (control ? paused : /^(.|digit.|backspace)$/.test(key)) {
    event.preventDefault();
    return ignoreAsTyping();
  }
  if (!control) return;
  event.preventDefault();
  // A key that is held down must not decide clip after clip.
  if (event.repeat) return;
  if (control.matches("select, input:not([type=checkbox])")) control.focus();
  else control.click();
});
