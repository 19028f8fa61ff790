import { href } from "../address.js";
import { importer, startImport } from "../imports/importer.js";
import { importReport } from "../imports/report.js";
import { unsettledFilms } from "../imports/settle.js";
import { h } from "../ui/dom.js";
import { checkbox, dropZone } from "../ui/forms.js";
import { pageHead } from "../ui/layout.js";
import { makeUser, switchTo } from "../viewer/current.js";
import { nameField } from "../viewer/picker.js";

export function view(page) {
  const { viewer } = page;
  let userId = viewer.id;

  async function start(data) {
    // Made once, though the file may take several tries.
    userId ??= await makeUser(data.get("name"), viewer);
    data.delete("name");
    data.set("user_id", userId);
    const job = await startImport(data);
    if (!viewer.id) switchTo(userId, { job: job.id });
    return job;
  }

  const fields = [
    dropZone("Drop your export here, or choose it", "A zip, CSV or JSON file, just as it came", {
      multiple: true,
    }),
    !viewer.id && nameField("Name your new user"),
    checkbox("Add films that the catalogue lacks", { name: "add_unmatched" }),
  ];
  const report = (result) => [
    importReport(
      result,
      h("p", h("a.button.primary", { href: href("") }, "See your recommendations")),
    ),
    unsettledFilms(result.unmatched, userId),
  ];
  return [
    pageHead(
      viewer.id ? `Import for ${viewer.name}` : "Bring your ratings",
      "From Letterboxd, IMDb, MovieLens or Trakt. Letterboxd exports under Settings, then Data; " +
        "IMDb from the page of your ratings.",
    ),
    importer(page, { fields, start, report }),
  ];
}
