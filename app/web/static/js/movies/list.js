// A list of movie cards that loads itself, and changes in place when it is refreshed.

import { fill, h } from "../ui/dom.js";
import { latestOnly } from "../ui/latest.js";
import { failure } from "../ui/notices.js";
import { movieCard } from "./card.js";
import { rearrange } from "./rearrange.js";

const LONGEST_LIST = 500;

/**
 * `load(limit)` resolves to an answer whose `items` each hold a `movie`.
 * `note(item)` and `whenEmpty()` give content, and `onAnswer(answer)` hears of what is shown.
 */
export function movieList(viewer, options) {
  const { load, note = () => null, whenEmpty, onAnswer, marks } = options;
  const { step = 30, longest = LONGEST_LIST } = options;
  let limit = step;
  let cards = new Map();

  const list = h("ol.cards");
  const notice = h("div");
  const more = h("button.button.more", { onclick: showMore, hidden: true }, "Show more");
  const element = h("div.movie-list", list, notice, more);

  // One more than is shown tells whether there is more to show.
  const fetchAndShow = latestOnly(() => load(Math.min(limit + 1, longest)), show, showFailure);

  function refresh() {
    element.ariaBusy = "true";
    return fetchAndShow();
  }

  function show(answer) {
    showItems(answer.items.slice(0, limit));
    fill(notice, !answer.items.length && whenEmpty());
    more.hidden = answer.items.length <= limit;
    onAnswer?.(answer);
  }

  function showFailure(error) {
    showItems([]);
    fill(notice, failure(error, refresh));
    more.hidden = true;
  }

  function showItems(items) {
    cards = new Map(items.map((item) => [item.movie.id, cardFor(item)]));
    rearrange(
      list,
      [...cards.values()].map((card) => card.element),
    );
    element.ariaBusy = "false";
  }

  function cardFor(item) {
    const card = cards.get(item.movie.id) ?? movieCard(viewer, item.movie, { marks });
    card.annotate(note(item));
    return card;
  }

  async function showMore() {
    const firstNew = limit;
    limit += step;
    await refresh();
    list.children[firstNew]?.querySelector("h3 a").focus();
  }

  viewer.addEventListener("change", () => cards.forEach((card) => card.sync()));
  return { element, refresh };
}
