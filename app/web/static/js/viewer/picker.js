// Picks a user, or makes one.

import { api } from "../api.js";
import { session } from "../session.js";
import { combobox } from "../ui/combobox.js";
import { h } from "../ui/dom.js";
import { form, submitButton, textField } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { needsScope } from "../ui/notices.js";
import { makeUser, switchTo } from "./current.js";
import { userName } from "./viewer.js";

const SUGGESTIONS = 6;

export function userButton(viewer) {
  const content = [icon("person"), h("span", viewer?.name ?? "Pick a user")];
  if (session.tokenUser) return h("span.who", content);
  const onclick = () => openPicker(viewer);
  return h("button.who", { onclick, "aria-haspopup": "dialog" }, content);
}

export function userSearch(label, choose) {
  async function suggest(q) {
    const { items } = await api.get("users", { q, limit: SUGGESTIONS });
    return items.map((user) => ({
      content: h("span", h("strong", userName(user)), user.name && h("small", user.id)),
      choose: () => choose(user),
    }));
  }
  return combobox({ label, suggest });
}

export function openPicker(viewer) {
  const close = () => dialog.close();
  const pick = (id) => {
    close();
    switchTo(id);
  };
  const dialog = h(
    "dialog.panel",
    { "aria-label": "Who is watching?", closedby: "any", onclose: () => dialog.remove() },
    h("h2", "Who is watching?"),
    userSearch("Find a user by id or name", (user) => pick(user.id)),
    session.may("write") ? newUserForm(viewer, pick) : needsScope("write", "make users"),
    viewer?.id !== null && h("button.link", { onclick: () => pick(null) }, "Go on as a guest"),
    h("button.icon-button.close", { onclick: close, "aria-label": "Close" }, icon("cross")),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export const nameField = (label) =>
  textField(label, "name", { required: true, placeholder: "Ada" });

function newUserForm(viewer, pick) {
  return form(
    async (data) => pick(await makeUser(data.get("name"), viewer)),
    h("div.row", nameField("Or name a new one"), submitButton("Make user")),
    viewer?.id === null &&
      !viewer.isBlank &&
      h("p.hint", "What you rated and marked as a guest comes along."),
  );
}
