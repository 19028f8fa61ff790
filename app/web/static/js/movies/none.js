import { href } from "../address.js";
import { session } from "../session.js";
import { h } from "../ui/dom.js";
import { empty } from "../ui/notices.js";

/** Why a list has no movies. */
export function noMovies() {
  if (session.stats.movies) {
    return empty("Nothing showing", "No movie is left to list. Try fewer filters, or other words.");
  }
  return empty(
    "The catalogue is empty",
    "Matinee needs movies before it can recommend one. ",
    session.mayStartJobs && h("a", { href: href("import") }, "Import a catalogue or a data set."),
  );
}
