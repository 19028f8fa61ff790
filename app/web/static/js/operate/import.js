import { columnField, importer } from "../imports/importer.js";
import { filmList, importReport } from "../imports/report.js";
import { checkbox, dropZone, textField } from "../ui/forms.js";
import { operatorHead } from "./frame.js";

export function view(page) {
  const fields = [
    dropZone("Drop files here, or choose them", "CSV, JSON Lines, a workbook or a zip", {
      multiple: true,
    }),
    checkbox("Dry run: report, and store nothing", { name: "dry_run" }),
    checkbox("Add films that match no movie", { name: "add_unmatched" }),
  ];
  const options = [
    textField("Prefix for ids", "prefix", { placeholder: "ml-" }),
    columnField("user"),
  ];
  const report = (result) => importReport(result, filmList(result.unmatched, "matched no movie"));
  return [
    operatorHead(
      "import",
      "Ratings, a catalogue or a viewing history. Matinee tells the format from the file.",
    ),
    importer(page, { fields, options, report }),
  ];
}
