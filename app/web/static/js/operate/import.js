import { columnField, guideTo, importer } from "../imports/importer.js";
import { filmList, importReport } from "../imports/report.js";
import { checkbox, dropZone, textField } from "../ui/forms.js";
import { operatorHead } from "./frame.js";

const SOURCES = [
  ["Data sets", "Any MovieLens edition, or MovieTweetings, as its zip or its files."],
  ["Ratings", "A table with columns for the user, the movie and the rating, and perhaps a time."],
  ["Catalogues", "A table of movies, with titles, years and genres."],
  ["Histories", "Who watched what, with no stars."],
];

export function view(page) {
  const fields = [
    dropZone("Drop files here, or choose them", "CSV, JSON Lines, a workbook or a zip", {
      multiple: true,
    }),
    checkbox("Dry run: report, and store nothing", { name: "dry_run" }),
  ];
  const options = [
    textField("Prefix for ids", "prefix", { placeholder: "ml-" }),
    columnField("user"),
  ];
  const report = (result) => importReport(result, filmList(result.unmatched, "matched no movie"));
  return [
    operatorHead(
      "import",
      "Matinee tells the format from the file. Importing one twice changes nothing.",
    ),
    importer(page, { fields, options, guide: guideTo("What goes in", SOURCES), report }),
  ];
}
