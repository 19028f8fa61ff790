import { go } from "../address.js";
import { moviePath } from "../movies/names.js";
import { suggestMovies } from "../movies/suggestions.js";
import { combobox } from "../ui/combobox.js";
import { count } from "../ui/format.js";

/** The search box, which "/" reaches from anywhere. */
export function searchBox() {
  const box = combobox({ label: "Search movies", suggest });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    box.querySelector("input").focus();
  });
  return box;
}

async function suggest(q) {
  const { suggestions, total } = await suggestMovies(q, (movie) => go(moviePath(movie)));
  const rest = { content: `See all ${count(total)} matches`, choose: () => go("browse", { q }) };
  return total > suggestions.length ? [...suggestions, rest] : suggestions;
}
