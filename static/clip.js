// A video's page: the player with its timeline and transcript, the hits' buttons, and the claim.

// The page loads only this script, so that no key can decide before the key for a false match works.
import "./site.js";
import { bind, selectItem } from "./keys.js";
import { formData, get, post } from "./post.js";

const RENEW_CLAIM_MS = 30_000;
// A page in a background tab keeps its claim this long. After that, it has probably been forgotten.
const HIDDEN_CLAIM_MS = 30 * 60_000;
const PREVIEW_POLL_MS = 700;
const STEP_SECONDS = 2;
// A frame's time is rounded to the millisecond, here and in a preview. Rounded down, it would give the frame before.
const INTO_FRAME_SECONDS = 0.002;

const byId = (id) => document.getElementById(id);
const player = byId("player");
const timeline = byId("timeline");
const transcript = byId("transcript");
const lines = [...transcript.querySelectorAll("[data-start]")];
const duration = () => Number(timeline.dataset.duration) || player.duration || 1;
const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^00:0?/, "");
const playOrPause = () => (player.paused ? play() : player.pause());
const play = () => player.play().catch(() => {}); // It is refused while there is no preview yet.
const decision = byId("decide");
let wanted = 0;
let userChoseMoment = false;

function show(time) {
  player.currentTime = wanted = Math.max(0, time);
  follow(wanted);
}

function seek(time) {
  userChoseMoment = true;
  show(time);
}

function follow(time) {
  byId("playhead").setAttribute("x", `${Math.min(99.7, (100 * time) / duration())}%`);
  byId("clock").textContent = `${clock(time)} / ${clock(duration())}`;
  let entered;
  for (const line of lines) {
    const on = line.dataset.start <= time && time < line.dataset.end;
    if (on && !line.classList.contains("now")) entered = line;
    line.classList.toggle("now", on);
  }
  scrollToLine(entered);
}

function scrollToLine(line) {
  if (line && !transcript.matches(":hover")) transcript.scrollTop = line.offsetTop - transcript.clientHeight / 3;
}

async function usePreview() {
  if (player.src.endsWith(player.dataset.previewSrc)) return (byId("preview-failed").hidden = false);
  byId("preview-wait").hidden = false;
  let { preview } = await (await post(player.dataset.preview)).json();
  while (preview !== "complete" && preview !== "failed") {
    await new Promise((resolve) => setTimeout(resolve, PREVIEW_POLL_MS));
    ({ preview } = await (await get(player.dataset.preview)).json());
  }
  byId("preview-wait").hidden = true;
  byId("preview-failed").hidden = preview === "complete";
  if (preview === "complete") player.src = player.dataset.previewSrc;
}

player.addEventListener("timeupdate", () => follow(player.currentTime));
player.addEventListener("loadedmetadata", () => (player.videoWidth ? show(wanted) : usePreview()));
// The transcript gets shorter when the picture appears, which can push the current line out of view.
new ResizeObserver(() => scrollToLine(transcript.querySelector(".now"))).observe(transcript);
player.addEventListener("error", usePreview);
if (!player.src || player.error || (player.readyState && !player.videoWidth)) usePreview();

for (const type of ["play", "pause"]) player.addEventListener(type, () => (byId("play").ariaPressed = !player.paused));
for (const control of [player, byId("play")]) control.addEventListener("click", playOrPause);
byId("sound").addEventListener("click", () => (byId("sound").ariaPressed = !(player.muted = !player.muted)));
// The whole panel, because a video that fills the screen by itself loses its blur.
byId("full-screen").addEventListener("click", () =>
  document.fullscreenElement ? document.exitFullscreen() : player.parentElement.requestFullscreen(),
);

function scrub({ clientX }) {
  const { left, width } = timeline.getBoundingClientRect();
  seek(Math.min(1, (clientX - left) / width) * duration());
}

timeline.addEventListener("pointerdown", (event) => {
  if (event.target.dataset.detection) return selectItem(byId(event.target.dataset.detection));
  timeline.setPointerCapture(event.pointerId);
  scrub(event);
});
timeline.addEventListener("pointermove", (event) => timeline.hasPointerCapture(event.pointerId) && scrub(event));
transcript.addEventListener("click", ({ target }) => {
  const line = target.closest("[data-start]");
  if (line) seek(Number(line.dataset.time));
});
document.addEventListener("itemselected", ({ target }) => seek(Number(target.dataset.time) + INTO_FRAME_SECONDS));
player.addEventListener("play", () => (userChoseMoment = true));

bind(" ", playOrPause);
bind("arrowleft", () => seek(player.currentTime - STEP_SECONDS));
bind("arrowright", () => seek(player.currentTime + STEP_SECONDS));

// Each mark changes the clip's version, so the marks and the decision must reach the server one after the other.
let marking = null;

function toggleFalseMatch(button) {
  const step = Promise.resolve(marking ?? true).then(async (earlierSaved) => {
    if (!earlierSaved) return false; // Saving this one would hide that failure, and let a waiting decision through.
    const isFalse = button.ariaPressed !== "true";
    const answer = await send(button.dataset.false, { false: isFalse });
    if (!answer?.video) return false;
    decision.elements.video.value = answer.video;
    button.ariaPressed = isFalse;
    const item = button.closest("[data-item]");
    for (const shown of [item, timeline.querySelector(`[data-detection="${item.id}"]`)]) {
      shown.classList.toggle("dismissed", isFalse);
    }
    return true;
  });
  marking = step;
  step.then(() => {
    if (marking === step) marking = null;
  });
}

/** Returns the server's answer, or nothing if there is none or it sends the user to another page. */
async function send(address, fields) {
  const problem = byId("not-saved");
  const response = await post(address, { ...fields, video: decision.elements.video.value }).catch((error) => {
    problem.textContent = error.cause;
  });
  problem.hidden = Boolean(response);
  const answer = await response?.json();
  if (!answer?.location) return answer;
  location.assign(answer.location);
}

decision.addEventListener("submit", async (event) => {
  decision.elements.time.value = userChoseMoment ? (player.readyState ? player.currentTime : wanted) : "";
  if (!marking) return;
  event.preventDefault();
  if (await marking) decision.requestSubmit(event.submitter);
});

document.addEventListener("click", ({ target, detail: clicks }) => {
  const item = target.closest("[data-item]");
  if (!item) return;
  selectItem(item);
  const button = target.closest("button");
  if (!button) return;
  if ("seek" in button.dataset) play().then(() => player.scrollIntoView({ block: "nearest" }));
  if (button.dataset.false && clicks < 2) toggleFalseMatch(button);
  if (button.dataset.allow) {
    const form = byId("allow").querySelector("form");
    form.action = button.dataset.allow;
    form.elements.text.value = button.dataset.phrase;
    form.querySelector(".problem").textContent = "";
    byId("allow").showModal();
  }
});

byId("allow")?.addEventListener("submit", async (event) => {
  if (event.submitter.formMethod === "dialog") return;
  event.preventDefault();
  const form = event.target;
  const answer = await send(form.action, { text: form.elements.text.value });
  if (answer?.error) form.querySelector(".problem").textContent = answer.error;
  else if (answer) location.reload();
  else byId("allow").close();
});

function keepClaim({ claim, claimed }) {
  let lastInView = Date.now();
  async function renew() {
    if (!document.hidden) lastInView = Date.now();
    if (Date.now() - lastInView > HIDDEN_CLAIM_MS) return;
    const response = await post(claim).catch(() => null); // The page already says when the server is away.
    if (response) ({ claimed } = await response.json());
  }
  setInterval(renew, RENEW_CLAIM_MS);
  document.addEventListener("visibilitychange", () => document.hidden || renew());
  addEventListener("pagehide", () => navigator.sendBeacon(claim, formData({ release: claimed })));
}

if (decision.dataset.claim) keepClaim(decision.dataset);

const linkedTime = parseFloat(new URLSearchParams(location.hash.slice(1)).get("t"));
const firstItem = document.querySelector("[data-item]");
if (Number.isFinite(linkedTime)) {
  seek(linkedTime + INTO_FRAME_SECONDS);
} else {
  firstItem?.classList.add("current");
  show(firstItem ? Number(firstItem.dataset.time) + INTO_FRAME_SECONDS : 0);
}
