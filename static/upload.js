// Sends files one a request, a few at a time, and opens the batch's page when all have arrived.

import { formData, post } from "./post.js";

// Enough to hide each request's overhead, and few enough to leave the browser connections for other pages.
const AT_ONCE = 3;

const byId = (id) => document.getElementById(id);
const drop = byId("drop");
const all = [];
const waiting = [];
let batch;
let running = 0;

function send(address, { file, path }, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch() cannot report how far an upload is.
    request.open("POST", address);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      const type = request.getResponseHeader("Content-Type") ?? "";
      if (type.startsWith("application/json")) resolve(JSON.parse(request.response));
      else reject({ cause: type.startsWith("text/plain") && request.response });
    };
    request.send(formData({ path, file }));
  });
}

function finish(entry, outcome, words) {
  entry.outcome = entry.row.className = outcome;
  entry.row.querySelector("small").textContent = words;
  const finished = all.filter((other) => other.outcome).length;
  byId("sent-count").textContent = `${finished} / ${all.length}`;
  byId("sent-bytes").value = finished / all.length;
}

async function work() {
  for (let entry; (entry = waiting.shift()); ) {
    if (entry.file.size > drop.dataset.maxBytes) {
      finish(entry, "too-large", drop.dataset.tooLarge);
      continue;
    }
    try {
      batch ??= post(drop.dataset.start, { name: batchName() }).then((response) => response.json());
      const { files } = await batch.catch((error) => {
        batch = undefined;
        throw error;
      });
      const bar = entry.row.querySelector("progress");
      const { refusal } = await send(files, entry, (fraction) => (bar.value = fraction));
      finish(entry, refusal ? "refused" : "sent", refusal || drop.dataset.sent);
    } catch ({ cause }) {
      finish(entry, "failed", cause || drop.dataset.failed);
    }
  }
}

/** The folder's name, or else the first file's with a count of the others. */
function batchName() {
  const tops = [...new Set(all.map(({ path }) => path.split("/")[0]))];
  return tops.length > 1 ? `${tops[0]} +${tops.length - 1}` : tops[0];
}

async function start(entries) {
  waiting.push(...entries);
  byId("resend").hidden = true;
  const count = AT_ONCE - running;
  running += count;
  await Promise.all(Array.from({ length: count }, () => work().then(() => running--)));
  if (running) return;

  // The batch's page lists what the server refused, but knows nothing of what never reached it.
  const unsent = all.filter(({ outcome }) => outcome === "failed" || outcome === "too-large");
  const page = (await batch)?.page;
  if (!unsent.length) return location.assign(page);
  byId("file-rows").prepend(...unsent.map(({ row }) => row));
  byId("resend").hidden = !unsent.some(({ outcome }) => outcome === "failed");
  Object.assign(byId("results"), { href: page, hidden: !page });
}

function add(entries) {
  if (!entries.length) return;
  entries.sort((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }));
  for (const entry of entries) {
    entry.row = byId("file-row").content.firstElementChild.cloneNode(true);
    entry.row.querySelector("span").textContent = entry.path;
    byId("file-rows").append(entry.row);
    all.push(entry);
  }
  byId("sending").hidden = false;
  start(entries);
}

async function filesUnder(entry) {
  if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  // A folder is listed a hundred entries at a time.
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
    found.push(...(await Promise.all(some.map(filesUnder))).flat());
  }
  return found;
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

byId("resend").addEventListener("click", () => {
  const failed = all.filter(({ outcome }) => outcome === "failed");
  for (const entry of failed) finish(entry, "", "");
  start(failed);
});
addEventListener("beforeunload", (event) => running && event.preventDefault());
