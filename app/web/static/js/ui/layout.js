import { h, uniqueId } from "./dom.js";

export const pageHead = (title, ...lead) =>
  h("header.page-head", h("h1", title), h("div.lead", lead));

export function section(title, ...children) {
  const id = uniqueId();
  return h("section.section", { "aria-labelledby": id }, h("h2", { id }, title), children);
}

export function panel(title, ...children) {
  const element = section(title, children);
  element.classList.add("panel");
  return element;
}

/** Links between the parts of a section: { name, href, isCurrent, badge }. */
export function tabs(label, links) {
  const items = links.map(({ name, href, isCurrent, badge }) =>
    h("a", { href, "aria-current": isCurrent ? "page" : null }, name, badge),
  );
  return h("nav.tabs", { "aria-label": label }, items);
}

/** A row of large figures, from [label, value] pairs. */
export const figures = (pairs) =>
  h(
    "dl.figures",
    pairs.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );

/** The first cell of each row names it. A wide table scrolls by itself, by keyboard too. */
export function table(label, headings, rows) {
  const head = h(
    "tr",
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map(([name, ...cells]) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      cells.map((cell) => h("td", cell)),
    ),
  );
  return h(
    "div.table",
    { role: "group", "aria-label": label, tabindex: 0 },
    h("table", h("thead", head), h("tbody", body)),
  );
}

/** The tone is "good", "bad" or "plain". */
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
