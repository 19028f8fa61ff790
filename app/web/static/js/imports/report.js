import { h } from "../ui/dom.js";
import { count, plural, sentence, words } from "../ui/format.js";
import { figures, panel, table } from "../ui/layout.js";
import { prose } from "../ui/prose.js";

const PROBLEMS_SHOWN = 100;

/** What went in, and why the rest did not. */
export function importReport(report, ...next) {
  const { counted, marks, movies, users, new_movies, new_users } = report;
  const parts = Object.entries({ [counted]: report, marks, movies, users });
  const read = parts.filter(([, { rows }]) => rows);
  const skipped = read.reduce((sum, [, part]) => sum + part.skipped, 0);
  const totals = [
    ...read.map(([name, { imported }]) => [`${words(name)} imported`, count(imported)]),
    ["Rows skipped", count(skipped)],
    ...Object.entries({ "New movies": new_movies, "New users": new_users })
      .filter(([, added]) => added)
      .map(([label, added]) => [label, count(added)]),
  ];
  const files = report.files.map(({ name, read_as }) =>
    h("li.hint", read_as ? `${name} was read as ${read_as}.` : `${name} was left out.`),
  );
  return panel(
    report.dry_run ? "Dry run: nothing was stored" : "Import report",
    figures(totals),
    report.notes.map((note) => h("p", prose(note))),
    h("ul", files),
    skipped > 0 &&
      skippedRows(
        read.map(([, part]) => part),
        skipped,
      ),
    next,
  );
}

function skippedRows(parts, total) {
  const reasons = parts.flatMap((part) => Object.entries(part.reasons));
  const problems = parts.flatMap((part) => part.problems).slice(0, PROBLEMS_SHOWN);
  const summary =
    problems.length < total ? `The first ${problems.length} skipped rows` : "Each skipped row";
  return [
    table(
      "Reasons for skipping",
      ["Why rows were skipped", "Rows"],
      reasons.map(([reason, rows]) => [sentence(reason), count(rows)]),
    ),
    h(
      "details",
      h("summary", summary),
      table(
        "Skipped rows",
        ["Row", "File", "Reason"],
        problems.map(({ row, file, reason }) => [count(row), file, reason]),
      ),
    ),
  ];
}

/** Unmatched films, folded away. */
export function filmList(films, description) {
  const summary = h("summary", `${plural(films.length, "film")} ${description}`);
  return (
    films.length > 0 && h("details", summary, h("p", films.map(({ film }) => film).join(" · ")))
  );
}
