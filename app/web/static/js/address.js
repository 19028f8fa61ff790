// The address holds the page, the user and the filters, so any view can be shared:
// #/movies/260?user=ada

import { queryString } from "./api.js";

export function currentAddress() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { path, query: new URLSearchParams(query) };
}

/** A link that keeps the current user, unless the query names another. */
export function href(path, query = {}) {
  return `#/${path}${queryString({ user: currentAddress().query.get("user"), ...query })}`;
}

/** Shows a page, afresh if it is the current one. */
export function go(path, query) {
  const target = href(path, query);
  if (target === location.hash) reload();
  else location.hash = target;
}

export function reload() {
  dispatchEvent(new Event("hashchange"));
}

/** Changes part of the query, without leaving the page or adding to the history. */
export function amendQuery(changes) {
  const { path, query } = currentAddress();
  const kept = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
  history.replaceState(history.state, "", href(path, { ...kept, ...changes }));
}
