// Lists the chosen files on the server, sends them one a request, and opens the batch's page when all have arrived.
//
// A file's state is listing, waiting, sending or unsent, until the server calls it sent, refused, cancelled or skipped.

import { post } from "./post.js";

// Enough to hide each request's overhead, and few enough to leave the browser connections for other pages.
const AT_ONCE = 3;
// Characters of names in one request. A form may have 1 MB, and a character takes up to 3 bytes.
const LIST_CHARACTERS = 300_000;
const ENTRY_CHARACTERS = 30; // For a file's size and the punctuation.
// After one of these, the other files would fail too.
const HALTING = ["silent", "signed_out", "forbidden", "other_user"];

const byId = (id) => document.getElementById(id);
const drop = byId("drop");
const words = byId("sending").dataset;
const all = [];
const namesakes = new Map(); // The entries with each name and size.
const inState = (...states) => all.filter(({ state }) => states.includes(state));
const randomId = () => [...crypto.getRandomValues(new Uint8Array(32))].map((byte) => (byte % 16).toString(16)).join("");

let batch = { batch: drop.dataset.batch || randomId() };
let stopper = new AbortController();
let listing = Promise.resolve();
let senders = 0;
let tasks = 0;

function mark(entry, state, text = "") {
  entry.state = entry.row.className = state;
  entry.row.querySelector("small").textContent = text;
  entry.row.querySelector("progress").value = 0;
}

function showCounts() {
  const counts = ["sent", "refused", "cancelled", "unsent", "skipped"].map((state) => [state, inState(state).length]);
  const shown = counts.filter(([state, count]) => count || state === "sent");
  const left = inState("listing", "waiting", "sending").length;
  if (left) shown.push(["left", left]);
  byId("sent-count").textContent = shown.map(([state, count]) => words[state].replace("{n}", count)).join(", ");
  byId("sent-share").value = inState("sent", "refused", "cancelled", "skipped").length / all.length;
  byId("stop").hidden = !tasks;
  byId("resend").hidden = tasks || !inState("unsent").length;
  Object.assign(byId("results"), { href: batch.page, hidden: tasks || !batch.page });
  byId("sending-problem").hidden ||= !inState("unsent").length;
}

function fail(entries, error) {
  for (const entry of entries) mark(entry, "unsent", `${words.notSent} ${error.cause ?? ""}`);
  if (!HALTING.includes(error.code) || stopper.signal.aborted) return;
  stopper.abort(error);
  byId("sending-problem").querySelector("span").textContent = error.cause;
  byId("sending-problem").querySelector("a").hidden = error.code !== "signed_out";
  byId("sending-problem").hidden = false;
}

function* inRequests(entries) {
  let some = [];
  let characters = 0;
  for (const entry of entries) {
    if (characters > LIST_CHARACTERS || (some.length && some[0].account !== entry.account)) {
      yield some;
      [some, characters] = [[], 0];
    }
    some.push(entry);
    characters += entry.path.length + ENTRY_CHARACTERS;
  }
  if (some.length) yield some;
}

/** Tells the server of the files, and passes on what it knows of each. */
async function list(entries, onAnswer) {
  for (const some of inRequests(entries)) {
    const files = JSON.stringify(some.map(({ path, file, copy }) => [path, file.size, copy]));
    const fields = { batch: batch.batch, files, account: some[0].account };
    const response = await post(drop.dataset.start, fields, { signal: stopper.signal });
    const { rows, ...addresses } = await response.json();
    batch = { ...batch, ...addresses };
    some.forEach((entry, index) => onAnswer(entry, rows[index]));
  }
}

function take(entry, answer) {
  entry.id = answer.id;
  mark(entry, answer.state, answer.words);
}

async function send(entry) {
  mark(entry, "sending");
  const bar = entry.row.querySelector("progress");
  const options = { onProgress: (share) => (bar.value = share), signal: stopper.signal };
  try {
    take(entry, await (await post(batch.files, { id: entry.id, file: entry.file }, options)).json());
  } catch (error) {
    // The browser reports a file that was moved or changed as it does a lost connection.
    const readable = await entry.file.slice(0, 1).arrayBuffer().then(() => true, () => false);
    return fail([entry], readable ? error : { cause: words.unreadable });
  }
  // Someone has cancelled the batch. Listing the rest again shows that without sending them.
  if (entry.state === "cancelled") start(inState("waiting"));
}

async function sendWaiting() {
  senders++;
  for (let entry; (entry = all.find(({ state }) => state === "waiting")); showCounts()) {
    if (stopper.signal.aborted) fail(inState("waiting"), stopper.signal.reason);
    else await send(entry);
  }
  senders--;
}

async function start(entries) {
  tasks++;
  for (const entry of entries) mark(entry, "listing");
  showCounts();
  // One list at a time, since the first answer says which batch this is.
  listing = listing.then(() => list(entries, take)).catch((error) => {
    fail(entries.filter(({ state }) => state === "listing"), error);
  });
  await listing;
  await Promise.all(Array.from({ length: AT_ONCE - senders }, sendWaiting));
  if (tasks === 1) await findLostAnswers();
  if (--tasks === 0) finish();
}

/** A file may have arrived although its answer did not. */
async function findLostAnswers() {
  const arrived = (entry, answer) => entry.state === "unsent" && answer.state !== "waiting" && take(entry, answer);
  await list(inState("unsent").filter(({ id }) => id), arrived).catch(() => {}); // Retry will ask again.
}

function finish() {
  showCounts();
  const unsent = inState("unsent");
  if (!unsent.length && batch.page) location.assign(batch.page);
  byId("file-rows").prepend(...unsent.map(({ row }) => row));
}

/** Starts at the user's wish, also after a stop. */
function resume(entries) {
  if (!entries.length) return;
  if (stopper.signal.aborted) stopper = new AbortController();
  byId("sending").hidden = false;
  byId("sending-problem").hidden = true;
  start(entries);
}

/** A file that is chosen again keeps its row. */
function entryFor({ file, path }, taken) {
  const key = `${file.size}/${path}`;
  if (!namesakes.has(key)) namesakes.set(key, []);
  const others = namesakes.get(key);
  const same = (other) => other.state === "unsent" || other.file.lastModified === file.lastModified;
  const known = others.find((other) => !taken.has(other) && same(other));
  const account = byId("account").value;
  if (known) return Object.assign(known, { file, account });
  const entry = { file, path, account, copy: others.length, state: "unsent" };
  entry.row = byId("file-row").content.firstElementChild.cloneNode(true);
  entry.row.querySelector("span").textContent = path;
  byId("file-rows").append(entry.row);
  others.push(entry);
  all.push(entry);
  return entry;
}

function add(files) {
  const entries = new Set();
  files.sort((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }));
  for (const file of files) entries.add(entryFor(file, entries));
  resume([...entries].filter(({ state }) => state === "unsent"));
}

/** What cannot be read is given as an empty file, so that the batch has a refused row for it. */
async function filesUnder(entry) {
  const path = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), path }];
    const reader = entry.createReader();
    const found = [];
    // A folder is listed a hundred entries at a time.
    for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
      found.push(...(await Promise.all(some.map(filesUnder))).flat());
    }
    return found;
  } catch {
    return [{ file: new File([], entry.name), path }];
  }
}

for (const input of drop.querySelectorAll("input")) {
  input.addEventListener("change", () => {
    add([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
    input.value = "";
  });
}

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
document.addEventListener("dragleave", () => drop.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const found = dropped.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : { file, path: file.name };
  });
  add((await Promise.all(found)).flat());
});

byId("resend").addEventListener("click", () => resume(inState("unsent")));
byId("stop").addEventListener("click", () => stopper.abort({ cause: words.stopped }));
addEventListener("beforeunload", (event) => tasks && event.preventDefault());
