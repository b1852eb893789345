// A clip's page: the player with its timeline and transcript, the detections' buttons, and the claim.

import { bind, currentItem, selectItem } from "./keys.js";
import { formData, post } from "./post.js";

const RENEW_CLAIM_MS = 30_000;
const PREVIEW_POLL_MS = 700;
const STEP_SECONDS = 2;
// A caption's very first instant can round to the frame before it.
const INTO_CAPTION_SECONDS = 0.1;

const byId = (id) => document.getElementById(id);
const player = byId("player");
const timeline = byId("timeline");
const transcript = byId("transcript");
const lines = [...transcript.querySelectorAll("[data-start]")];
const duration = () => Number(timeline.dataset.duration) || player.duration || 1;
const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^00:0?/, "");
const playOrPause = () => (player.paused ? play() : player.pause());
const play = () => player.play().catch(() => {}); // It is refused while there is no preview yet.
let wanted = 0;

function seek(time) {
  player.currentTime = wanted = Math.max(0, time);
  follow(wanted);
}

function seekLine(line) {
  const [start, end] = [Number(line.dataset.start), Number(line.dataset.end)];
  seek(Math.min(start + INTO_CAPTION_SECONDS, (start + end) / 2));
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
  if (entered && !transcript.matches(":hover")) transcript.scrollTop = entered.offsetTop - transcript.clientHeight / 3;
}

async function usePreview() {
  if (player.src.endsWith(player.dataset.previewSrc)) return (byId("preview-failed").hidden = false);
  byId("preview-wait").hidden = false;
  let { preview } = await (await post(player.dataset.preview)).json();
  while (preview !== "ready" && preview !== "failed") {
    await new Promise((resolve) => setTimeout(resolve, PREVIEW_POLL_MS));
    ({ preview } = await (await fetch(player.dataset.preview)).json());
  }
  byId("preview-wait").hidden = true;
  byId("preview-failed").hidden = preview === "ready";
  if (preview === "ready") player.src = player.dataset.previewSrc;
}

player.addEventListener("timeupdate", () => follow(player.currentTime));
player.addEventListener("loadedmetadata", () => (player.videoWidth ? seek(wanted) : usePreview()));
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
  if (line) seekLine(line);
});
document.addEventListener("itemselected", ({ target }) => seek(Number(target.dataset.time)));

bind(" ", playOrPause);
bind("arrowleft", () => seek(player.currentTime - STEP_SECONDS));
bind("arrowright", () => seek(player.currentTime + STEP_SECONDS));

document.addEventListener("click", async ({ target }) => {
  const item = target.closest("[data-item]");
  if (!item) return;
  selectItem(item);
  const button = target.closest("button");
  if (!button) return;
  if ("seek" in button.dataset) play().then(() => player.scrollIntoView({ block: "nearest" }));
  if (button.dataset.false) {
    const pressed = button.ariaPressed !== "true";
    await post(button.dataset.false, { false: pressed });
    button.ariaPressed = pressed;
  }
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
  const { error } = await (await post(form.action, { text: form.elements.text.value })).json();
  if (error) form.querySelector(".problem").textContent = error;
  else location.reload();
});

const { claim } = byId("decide").dataset;
if (claim) {
  // A page left open in a hidden tab lets its claim run out.
  setInterval(() => document.hidden || post(claim), RENEW_CLAIM_MS);
  for (const link of document.querySelectorAll("header nav a")) {
    link.addEventListener("click", () => navigator.sendBeacon(claim, formData({ release: "" })));
  }
}

document.querySelector("[data-item]")?.classList.add("current");
const moment = new URLSearchParams(location.hash.slice(1)).get("t");
const linked = moment && lines.find((line) => Math.abs(line.dataset.start - moment) < 0.001);
if (linked) seekLine(linked);
else seek(Number(moment ?? currentItem()?.dataset.time) || 0);
