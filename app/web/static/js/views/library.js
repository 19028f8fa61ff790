// The viewer's own ratings and marks.

import { href } from "../address.js";
import { MARKS } from "../movies/actions.js";
import { movieList } from "../movies/list.js";
import { fill, h } from "../ui/dom.js";
import { count, day } from "../ui/format.js";
import { field, select } from "../ui/forms.js";
import { pageHead, tabs } from "../ui/layout.js";
import { empty } from "../ui/notices.js";
import { importLink, readOnlyHint } from "../viewer/hints.js";
import { SHELVES } from "../viewer/viewer.js";

const ORDERS = {
  Latest: () => 0,
  "Highest rated": (a, b) => b.rating - a.rating,
  "Lowest rated": (a, b) => a.rating - b.rating,
  Title: (a, b) => a.movie.title.localeCompare(b.movie.title),
};

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

export async function view({ viewer, query }) {
  const shelf = SHELVES.find((name) => name === query.get("shelf")) ?? "ratings";
  const search = h("input", { type: "search", oninput: () => list.refresh() });
  const order = select({ onchange: () => list.refresh() }, Object.keys(ORDERS));
  const shelves = h("div");
  // A changed rating keeps its place, so the card does not move from under the pointer.
  const places = new Map(viewer.entries(shelf).map(({ movie }, place) => [movie.id, place]));
  const latestFirst = (a, b) => places.get(b.movie.id) - places.get(a.movie.id);

  function load() {
    const wanted = folded(search.value);
    const items = viewer.entries(shelf).filter(({ movie }) => folded(movie.title).includes(wanted));
    return { items: items.sort(latestFirst).sort(ORDERS[order.value]) };
  }

  const list = movieList(viewer, {
    load,
    longest: Infinity,
    note: ({ rated_at, marked_at: when = rated_at }) => when && h("p.hint", `Added ${day(when)}`),
    onAnswer: () => fill(shelves, shelfTabs(viewer, shelf)),
    whenEmpty: () =>
      search.value
        ? empty("No such title", "Nothing on this shelf has those words.")
        : empty(
            "Nothing here yet",
            h("a", { href: href("") }, "Find some movies to rate and mark."),
          ),
  });
  viewer.addEventListener("change", list.refresh);
  await list.refresh();

  return [
    pageHead(viewer.id ? `${viewer.name}’s movies` : "Your movies", lead(viewer)),
    shelves,
    readOnlyHint(viewer),
    h("div.filters", field("Find a title", search), shelf === "ratings" && field("Order", order)),
    h("h2.unseen", "Movies"),
    list.element,
  ];
}

function lead(viewer) {
  return [
    viewer.id ? "Change or remove anything here. " : "As a guest, you keep these in this browser. ",
    importLink(),
  ];
}

function shelfTabs(viewer, current) {
  const links = SHELVES.map((shelf) => ({
    name: MARKS[shelf]?.name ?? "Ratings",
    badge: h("small", count(viewer.shelves[shelf].size)),
    href: href("library", { shelf }),
    isCurrent: shelf === current,
  }));
  return tabs("Shelves", links);
}
