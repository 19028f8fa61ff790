// The charts, or the results of a search.

import { href } from "../address.js";
import { api, path } from "../api.js";
import { filterBar } from "../movies/filters.js";
import { movieList } from "../movies/list.js";
import { noMovies } from "../movies/none.js";
import { h } from "../ui/dom.js";
import { words } from "../ui/format.js";
import { pageHead, tabs } from "../ui/layout.js";

const CHARTS = {
  popular: "What the most people have watched.",
  top_rated: "The best loved, once enough people have had their say.",
  trending: "What people have been watching lately.",
};

export async function view({ viewer, query }) {
  const q = query.get("q");
  const chart = Object.keys(CHARTS).find((name) => name === query.get("chart")) ?? "popular";

  async function load(limit) {
    const asked = { ...filters.values(), limit };
    if (!q) return api.get(path`charts/${chart}`, asked);
    const { items } = await api.get("movies", { ...asked, q });
    return { items: items.map((movie) => ({ movie })) };
  }

  const filters = await filterBar(query, () => list.refresh());
  const list = movieList(viewer, { load, whenEmpty: noMovies });
  await list.refresh();

  const links = Object.keys(CHARTS).map((name) => ({
    name: words(name),
    href: href("browse", { chart: name }),
    isCurrent: !q && name === chart,
  }));
  return [
    q
      ? pageHead(`Results for “${q}”`, "The best matches come first.")
      : pageHead(words(chart), CHARTS[chart]),
    tabs("Charts", links),
    filters.element,
    h("h2.unseen", "Movies"),
    list.element,
  ];
}
