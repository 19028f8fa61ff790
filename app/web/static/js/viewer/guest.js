import { api } from "../api.js";
import { SHELVES, Viewer } from "./viewer.js";

const STORED_SHELVES = "matinee.guest";
const IDS_PER_REQUEST = 100;

/** Somebody with no user. What they rate stays in this browser, so a read key is enough. */
export class Guest extends Viewer {
  id = null;
  name = "Guest";
  canEdit = true;

  static async load() {
    const guest = new Guest();
    const rows = storedRows();
    const movies = await findMovies(rows.map((row) => row.id));
    for (const { shelf, id, ...entry } of rows) {
      if (movies.has(id)) guest.shelves[shelf].set(id, { ...entry, movie: movies.get(id) });
    }
    return guest;
  }

  get isBlank() {
    return SHELVES.every((shelf) => !this.shelves[shelf].size);
  }

  async recommend({ watchlist, ...query }) {
    return api.post("recommendations", {
      ...query,
      ratings: this.#ratings(),
      seen: this.#ids("seen"),
      exclude: this.#ids("not_interested"),
      among: watchlist ? this.#ids("watchlist") : query.among,
    });
  }

  save(shelf, { id }, entry) {
    const others = storedRows().filter((row) => row.shelf !== shelf || row.id !== id);
    const saved = entry && {
      rating: entry.rating,
      rated_at: entry.rated_at ?? new Date().toJSON(),
    };
    const rows = entry ? [...others, { shelf, id, ...saved }] : others;
    localStorage.setItem(STORED_SHELVES, JSON.stringify(rows));
    return saved;
  }

  /** Hands everything over to a user on the server. */
  async moveTo(user_id) {
    const ratings = this.#ratings().map((rating) => ({ ...rating, user_id }));
    const marks = SHELVES.filter((shelf) => shelf !== "ratings").flatMap((mark) =>
      this.#ids(mark).map((movie_id) => ({ user_id, movie_id, mark })),
    );
    await api.post("ratings", { ratings });
    await api.post("marks", { marks });
    localStorage.removeItem(STORED_SHELVES);
  }

  #ids(shelf) {
    return [...this.shelves[shelf].keys()];
  }

  #ratings() {
    return this.entries("ratings").map(({ movie, ...entry }) => ({ movie_id: movie.id, ...entry }));
  }
}

const storedRows = () => JSON.parse(localStorage.getItem(STORED_SHELVES)) ?? [];

/** Those that the catalogue still has, by id. */
async function findMovies(ids) {
  const found = new Map();
  for (let start = 0; start < ids.length; start += IDS_PER_REQUEST) {
    const among = ids.slice(start, start + IDS_PER_REQUEST);
    const { items } = await api.get("movies", { among, limit: IDS_PER_REQUEST });
    for (const movie of items) found.set(movie.id, movie);
  }
  return found;
}
