import { fill, h } from "./dom.js";
import { explain } from "./notices.js";

const SHOWN_MS = 8000;

const toasts = document.getElementById("toasts");
let timer;

/** Says what just happened, to the eye and to a screen reader. */
export function toast(message, undo) {
  const onclick = reporting(() => (clearToast(), undo()));
  fill(toasts, h("p.toast", h("span", message), undo && h("button.link", { onclick }, "Undo")));
  clearTimeout(timer);
  timer = setTimeout(() => toasts.matches(":hover, :focus-within") || clearToast(), SHOWN_MS);
}

export function clearToast() {
  fill(toasts);
}

/** Wraps an action, so that its failure is shown. */
export function reporting(action) {
  return async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      toast(explain(error));
    }
  };
}
