// The films of one person's export that matched no movie, for them to settle by hand.

import { api } from "../api.js";
import { movieLink } from "../movies/names.js";
import { outOf } from "../movies/stars.js";
import { suggestMovies } from "../movies/suggestions.js";
import { combobox } from "../ui/combobox.js";
import { fill, h } from "../ui/dom.js";
import { words } from "../ui/format.js";
import { badge, panel } from "../ui/layout.js";
import { reporting } from "../ui/toast.js";
import { filmList } from "./report.js";

const WHY = { ambiguous: "several movies fit", not_found: "no movie fits" };

export function unsettledFilms(unmatched, userId) {
  const open = unmatched.filter(({ why }) => why in WHY);
  const tooNew = unmatched.filter(({ why }) => why === "too_new");
  return (
    unmatched.length > 0 &&
    panel(
      "Films that did not match",
      open.length > 0 && [
        h("p.hint", "Pick the right movie for each. The others stay out."),
        h(
          "ul.unsettled",
          open.map((film) => filmRow(film, userId)),
        ),
      ],
      filmList(tooNew, "came out after the catalogue ends"),
    )
  );
}

function filmRow(film, userId) {
  const choices = h("div.row", { tabindex: -1 });
  const settle = reporting(async (movie) => {
    await store(film, { user_id: userId, movie_id: movie.id });
    fill(choices, badge("Settled", "good"), movieLink(movie)).focus();
  });
  const candidates = film.candidates.map((movie) =>
    h("button.button", { onclick: () => settle(movie) }, candidateName(movie, film.candidates)),
  );
  const search = combobox({
    label: candidates.length ? "Or find another" : "Find it by another title",
    suggest: async (q) => (await suggestMovies(q, settle)).suggestions,
  });
  const given = [film.rating !== null && outOf(film.rating), ...Object.keys(film.marks).map(words)];
  return h(
    "li",
    h(
      "div",
      h("h3", film.film),
      h("p.hint", [...given, WHY[film.why]].filter(Boolean).join(" · ")),
    ),
    fill(choices, candidates, search),
  );
}

/** Namesakes of one year are told apart by their genres and ids. */
function candidateName(movie, candidates) {
  const { title, year, genres = [], imdb_id, id } = movie;
  const hasTwin = candidates.some((other) => other !== movie && other.year === year);
  const details = [year, ...(hasTwin ? [genres.join(", "), imdb_id ?? `id ${id}`] : [])];
  return [title, h("small", details.filter(Boolean).join(" · "))];
}

/** As batches, in which an older rating never replaces a newer one. */
async function store({ rating, rated_at, marks }, pair) {
  if (rating !== null) await api.post("ratings", { ratings: [{ ...pair, rating, rated_at }] });
  const marked = Object.entries(marks).map(([mark, marked_at]) => ({ ...pair, mark, marked_at }));
  if (marked.length) await api.post("marks", { marks: marked });
}
