// Movie night: one list for several users.

import { amendQuery } from "../address.js";
import { api, path } from "../api.js";
import { filterBar } from "../movies/filters.js";
import { movieList } from "../movies/list.js";
import { noMovies } from "../movies/none.js";
import { shareOfScale } from "../movies/stars.js";
import { fill, h } from "../ui/dom.js";
import { tenths } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { pageHead, panel } from "../ui/layout.js";
import { empty } from "../ui/notices.js";
import { userSearch } from "../viewer/picker.js";
import { userName } from "../viewer/viewer.js";

export async function view({ viewer, query }) {
  const invited = query.has("with") ? query.getAll("with") : [viewer.id].filter(Boolean);
  const users = await Promise.all(invited.map((id) => api.get(path`users/${id}`)));
  const names = new Map(users.map((user) => [user.id, userName(user)]));

  const party = h("ul.row", { "aria-label": "Coming" });
  const search = userSearch("Add a user by id or name", (user) => {
    names.set(user.id, userName(user));
    update();
  });
  const filters = await filterBar(query, () => list.refresh(), { personal: true });
  const list = movieList(viewer, {
    load: (limit) =>
      names.size
        ? api.post("recommendations", { ...filters.values(), user_ids: [...names.keys()], limit })
        : { items: [] },
    note: ({ members }) => forecast(members, names),
    whenEmpty: () =>
      names.size ? noMovies() : empty("The sofa is empty", "Add the people who are coming."),
  });

  function ticket([id, name]) {
    const onclick = () => {
      names.delete(id);
      search.querySelector("input").focus();
      update();
    };
    const remove = h(
      "button.icon-button",
      { onclick, "aria-label": `Remove ${name}` },
      icon("cross"),
    );
    return h("li.ticket", h("span", name), remove);
  }

  function update() {
    amendQuery({ with: [...names.keys()] });
    fill(party, [...names].map(ticket));
    filters.element.hidden = !names.size;
    return list.refresh();
  }

  viewer.addEventListener("change", list.refresh);
  await update();
  return [
    pageHead("Movie night", "Movies that none of you has seen, and none of you would hate."),
    panel("Who is coming?", h("div.party", search, party)),
    filters.element,
    h("h2.unseen", "Recommendations"),
    list.element,
  ];
}

/** The stars that each member would give. */
function forecast(members, names) {
  const rows = members
    .filter(({ predicted_rating: stars }) => stars !== null)
    .map(({ user_id: id, predicted_rating: stars }) =>
      h("div", { "--share": shareOfScale(stars) }, h("dt", names.get(id)), h("dd", tenths(stars))),
    );
  return rows.length > 0 && h("dl.forecast", rows);
}
