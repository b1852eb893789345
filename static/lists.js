// Keeps the list pages truthful when an htmx request fails, or when the chosen file changes.

function showFailure({ elt, target }, cause, detail) {
  const notice = document.getElementById("request-failed").content.firstElementChild.cloneNode(true);
  notice.textContent = detail || notice.querySelector(`[data-cause=${cause}]`).textContent;
  if (elt.tagName === "FORM") {
    elt.querySelector("[data-failure]")?.remove();
    elt.append(notice);
  } else {
    // The old result is about other input. The answers to questions still hold.
    target.replaceChildren(...target.querySelectorAll(".question"), notice);
  }
}

document.addEventListener("htmx:sendError", ({ detail }) => showFailure(detail, "network"));

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { xhr, requestConfig, target } = detail;
  const redirected = new URL(xhr.responseURL).pathname !== new URL(requestConfig.path, location).pathname;
  if (xhr.status === 200 && !redirected) return;
  detail.shouldSwap = detail.isError = false;
  const request = { elt: requestConfig.elt, target };
  if (redirected || xhr.status === 403) showFailure(request, "session");
  else if (xhr.status === 404) showFailure(request, "deleted");
  else showFailure(request, "server", xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") && xhr.responseText);
});

// The page is not loaded again after an error, so the field with the error may be out of view.
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id === "terms-form") target.querySelector("[aria-invalid]")?.focus();
});

// Answers are about one file, or about one text if there is no file.
document.addEventListener("input", ({ target }) => {
  const form = target.closest("#terms-form");
  if (!form) return;
  htmx.trigger("#preview", "htmx:abort"); // A late answer would put the earlier choices back.
  if (target === form.elements.file) {
    form.elements.encoding.value = form.elements.header.value = "";
    for (const old of form.querySelectorAll(".question, [name=file_name]")) old.remove();
  } else if (target === form.elements.text && !form.elements.file.value) {
    for (const old of form.querySelectorAll(".question")) old.remove();
  }
});
