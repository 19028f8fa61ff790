// The viewer is a token's own user, else the one in the address, else the one last picked.

import { amendQuery, currentAddress, go } from "../address.js";
import { api } from "../api.js";
import { session } from "../session.js";
import { Guest } from "./guest.js";
import { Member } from "./member.js";

const STORED_USER = "matinee.user";

export async function currentViewer() {
  const picked = localStorage.getItem(STORED_USER);
  const id = session.tokenUser ?? currentAddress().query.get("user") ?? picked;
  if (!id) return Guest.load();
  amendQuery({ user: id });
  try {
    return await Member.load(id);
  } catch (error) {
    if (error.status === 404 && id === picked) localStorage.removeItem(STORED_USER);
    throw error;
  }
}

/** Makes a user, who takes over what a guest has rated and marked. */
export async function makeUser(name, viewer) {
  const { id } = await api.post("users", { id: name.trim() });
  if (viewer instanceof Guest) await viewer.moveTo(id);
  return id;
}

/** Shows this page for another user or, given null, for a guest. */
export function switchTo(id, query) {
  if (id) localStorage.setItem(STORED_USER, id);
  else localStorage.removeItem(STORED_USER);
  go(currentAddress().path, { ...query, user: id });
}
