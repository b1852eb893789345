// Requests from scripts. A failed one throws an Error whose `cause` is a sentence for the user, and whose `code` names it.

// After this long without progress, a second request tests whether the server can be reached. It may take as long.
const QUIET_MS = 10_000;
// A server that can be reached gets this long to answer, and more for a file, which it must check and store.
const ANSWER_MS = 60_000;
const STORED_BYTES_PER_MS = 5_000;
// Answers that come from a proxy or carry no sentence of their own.
const CODES = { 0: "unreachable", 404: "gone", 413: "tooLarge", 502: "down", 503: "down", 504: "slow" };

function failure(code, words = document.getElementById("offline").dataset[code]) {
  return Object.assign(new Error(code, { cause: words }), { code });
}

/** A form body that passes Django's CSRF check. */
export function formData(fields = {}) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", document.body.dataset.csrf);
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  return body;
}

function serverAnswers() {
  const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(QUIET_MS) };
  return fetch(import.meta.url, options).then(() => true, () => false);
}

/** Gives the request once it has ended, unless the network goes silent. fetch() cannot report an upload's progress. */
function exchange(address, { fields, headers = {}, onProgress, signal }) {
  const request = new XMLHttpRequest();
  request.open(fields ? "POST" : "GET", address);
  request.setRequestHeader("X-Requested-With", "XMLHttpRequest");
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  const patience = ANSWER_MS + (fields?.file?.size ?? 0) / STORED_BYTES_PER_MS;

  return new Promise((resolve, reject) => {
    let timer;
    function giveUp(error) {
      reject(error);
      request.abort();
    }
    function watch(quietMs) {
      clearTimeout(timer);
      const mine = (timer = setTimeout(async () => {
        const reached = await serverAnswers();
        if (timer !== mine) return; // There was progress meanwhile.
        if (!reached) giveUp(failure("silent"));
        else if (quietMs >= patience) giveUp(failure("slow"));
        else watch(quietMs + QUIET_MS);
      }, QUIET_MS));
    }
    const stop = () => giveUp(signal.reason);
    signal?.throwIfAborted();
    signal?.addEventListener("abort", stop);
    request.onprogress = () => watch(QUIET_MS);
    request.upload.onprogress = ({ loaded, total }) => {
      watch(QUIET_MS);
      onProgress?.(loaded / total);
    };
    request.onloadend = () => {
      clearTimeout(timer);
      timer = undefined;
      signal?.removeEventListener("abort", stop);
      resolve(request);
    };
    watch(QUIET_MS);
    request.send(fields && formData(fields));
  });
}

async function ask(address, options) {
  let request = await exchange(address, options);
  if (request.getResponseHeader("X-Error") === "stale_token") {
    // The user has signed in again in another tab.
    document.body.dataset.csrf = request.getResponseHeader("X-CSRF-Token");
    for (const input of document.getElementsByName("csrfmiddlewaretoken")) input.value = document.body.dataset.csrf;
    request = await exchange(address, options);
  }
  const { status, response } = request;
  if (status >= 200 && status < 300) return new Response(response || null, { status });
  const code = request.getResponseHeader("X-Error");
  const inWords = request.getResponseHeader("Content-Type")?.startsWith("text/plain");
  throw inWords && response ? failure(code, response) : failure(CODES[status] ?? "error");
}

export function get(address, headers) {
  return ask(address, { headers });
}

/** `options` may hold `onProgress`, which is given the share sent, and an abort `signal`. */
export function post(address, fields = {}, options = {}) {
  return ask(address, { fields, ...options });
}
