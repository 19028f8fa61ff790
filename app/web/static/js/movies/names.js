import { href } from "../address.js";
import { path } from "../api.js";
import { h } from "../ui/dom.js";

export const moviePath = (movie) => path`movies/${movie.id}`;

export const movieLink = (movie) => h("a", { href: href(moviePath(movie)) }, movie.title);

/** "1986 · Action, Sci-Fi" */
export const facts = ({ year, genres }) => [year, genres.join(", ")].filter(Boolean).join(" · ");
