// What a viewer can do to a movie: rate it, and mark it. Everything can be undone.

import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { reporting, toast } from "../ui/toast.js";
import { outOf, starInput } from "./stars.js";

export const MARKS = {
  watchlist: { name: "Watchlist", icon: "bookmark", done: "is on your watchlist" },
  seen: { name: "Seen", icon: "eye", done: "is marked as seen" },
  not_interested: { name: "Not interested", icon: "ban", done: "will stay off your lists" },
};

/** Gives the controls, and `sync()`, which brings them up to date with the viewer. */
export function movieActions(viewer, movie, { marks = Object.keys(MARKS) } = {}) {
  const disabled = !viewer.canEdit;

  const edit = reporting(async (shelf, entry, outcome) => {
    const before = viewer.entry(shelf, movie);
    await viewer.edit(shelf, movie, entry).finally(sync);
    toast(`${movie.title} ${outcome}.`, () => viewer.edit(shelf, movie, before));
  });

  const button = (name, picture, onclick) =>
    h(
      "button.icon-button",
      { onclick, disabled, title: name, "aria-label": `${name}: ${movie.title}` },
      icon(picture),
      h("span", name),
    );

  const stars = starInput({
    label: `Rate ${movie.title}`,
    disabled,
    onRate: (rating) => edit("ratings", { rating }, `is rated ${outOf(rating)}`),
  });
  const unrate = button("Remove rating", "cross", () => {
    stars.element.querySelector("input").focus(); // this button is about to go
    edit("ratings", null, "is no longer rated");
  });
  const toggles = marks.map((mark) => {
    const { name, icon: picture, done } = MARKS[mark];
    const toggle = () =>
      viewer.entry(mark, movie) ? edit(mark, null, "is no longer marked") : edit(mark, {}, done);
    return button(name, picture, toggle);
  });

  function sync() {
    const rated = viewer.entry("ratings", movie);
    stars.show(rated?.rating ?? null);
    unrate.hidden = !rated || disabled;
    marks.forEach((mark, n) => (toggles[n].ariaPressed = Boolean(viewer.entry(mark, movie))));
  }

  sync();
  const element = h("div.actions", h("div.rating", stars.element, unrate), h("div.marks", toggles));
  return { element, sync };
}
