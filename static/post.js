/** A form body that passes Django's CSRF check. */
export function formData(fields = {}) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", document.body.dataset.csrf);
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  return body;
}

/** Posts the fields, and throws unless the server took them. A redirect means that the session has ended. */
export async function post(address, fields) {
  const response = await fetch(address, { method: "POST", body: formData(fields), redirect: "error" });
  if (response.ok) return response;
  const cause = response.headers.get("Content-Type")?.startsWith("text/plain") && (await response.text());
  throw new Error(`${address} answered ${response.status}`, { cause });
}
