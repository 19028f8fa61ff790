// The key in hand, what it allows, and what the server holds.

import { api, useKey } from "./api.js";

const SCOPES = ["read", "write", "admin"];
const STORED_KEY = "matinee.key";

export const session = {
  needsKey: "needsKey" in document.documentElement.dataset,
  /** From /v1/identity; null until the server has accepted us. */
  identity: null,
  /** From /v1/stats, as of the last change of page. */
  stats: null,

  may: (scope) => SCOPES.indexOf(session.identity.scope) >= SCOPES.indexOf(scope),

  /** Whether the key may import, fit and train, which no user's token may. */
  get mayStartJobs() {
    return session.may("write") && !session.tokenUser;
  },

  /** The one user that a token reaches. A key reaches everybody. */
  get tokenUser() {
    return session.identity?.user_id ?? null;
  },
};

/** Whether there is a session, or one could be opened without asking for a key. */
export async function resume() {
  if (session.identity) return true;
  const key = sessionStorage.getItem(STORED_KEY) ?? localStorage.getItem(STORED_KEY);
  if (session.needsKey && !key) return false;
  await identify(session.needsKey ? key : null);
  return true;
}

export async function signIn(key, { remember }) {
  await identify(key);
  (remember ? localStorage : sessionStorage).setItem(STORED_KEY, key);
}

export function signOut() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(STORED_KEY);
  useKey(null);
  session.identity = null;
}

async function identify(key) {
  useKey(key);
  session.identity = await api.get("identity");
}
