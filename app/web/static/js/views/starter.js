// Well-known movies for a newcomer to rate, a handful at a time.

import { api } from "../api.js";
import { movieList } from "../movies/list.js";
import { h } from "../ui/dom.js";
import { panel } from "../ui/layout.js";
import { empty } from "../ui/notices.js";
import { importLink } from "../viewer/hints.js";

const HANDFUL = 6;
const POOL = 120;

export async function starter(viewer) {
  const { items: pool } = await api.get("charts/to_rate", { limit: POOL });
  let waiting = [];

  function nextHandful() {
    if (!waiting.length) waiting = pool.filter(({ movie }) => !viewer.entry("ratings", movie));
    return { items: waiting.splice(0, HANDFUL) };
  }

  const list = movieList(viewer, {
    load: nextHandful,
    marks: [],
    whenEmpty: () => empty("That is all of them", "Search for any other movie."),
  });
  await list.refresh();

  const element = panel(
    "Rate a few you know",
    list.element,
    h("div.row", h("button.button", { onclick: list.refresh }, "Show others"), importLink()),
  );
  element.classList.add("starter");
  return element;
}
