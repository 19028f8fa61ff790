// The public API. Its paths are relative, so the page also works under a proxy's prefix.

const PAGE_SIZE = 1000;

let key = null;

export class ApiError extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export function useKey(newKey) {
  key = newKey;
}

/** A template tag that keeps each value one segment of the path: path`users/${id}`. */
export function path(parts, ...values) {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** Repeats a name for each value of a list, and leaves out what is empty. */
export function queryString(values) {
  const pairs = Object.entries(values)
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]))
    .filter(([, value]) => value != null && value !== "");
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export const api = {
  get: (to, query) => call("GET", to, query),
  put: (to, body, query) => call("PUT", to, query, body),
  post: (to, body, query) => call("POST", to, query, body),
  delete: (to) => call("DELETE", to),

  /** The items of every page of a list. */
  async all(to) {
    const items = [];
    let page = {};
    do {
      page = await api.get(to, { limit: PAGE_SIZE, cursor: page.next_cursor });
      items.push(...page.items);
    } while (page.next_cursor);
    return items;
  },
};

async function call(method, to, query = {}, body = undefined) {
  const headers = new Headers(key ? { Authorization: `Bearer ${key}` } : {});
  if (body && !(body instanceof FormData)) {
    headers.set("Content-Type", "application/json");
    body = JSON.stringify(body);
  }
  const request = { method, headers, body, cache: "no-store" };
  const response = await fetch(`v1/${to}${queryString(query)}`, request).catch(() => {
    throw new ApiError(
      0,
      "Matinee does not answer. Check your connection, and that it is running.",
    );
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  if (response.status === 401) dispatchEvent(new Event("keyrefused"));
  // A proxy's error page is not a problem document.
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? `The server answered ${response.status}.`);
}
