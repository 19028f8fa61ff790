// An upload form with its job's progress and report. The job's id goes into the address.

import { amendQuery, reload } from "../address.js";
import { api, ApiError, path } from "../api.js";
import { BRIEF_WAIT, follow } from "../jobs.js";
import { session } from "../session.js";
import { fill, h } from "../ui/dom.js";
import { words } from "../ui/format.js";
import { checkbox, field, filledIn, form, moreOptions, numberField, select } from "../ui/forms.js";
import { submitButton, textField } from "../ui/forms.js";
import { panel } from "../ui/layout.js";
import { failure, needsScope } from "../ui/notices.js";

const COLUMNS = ["movie", "title", "rating", "time"];

export const startImport = (data) => api.post("imports", filledIn(data), BRIEF_WAIT);

/** `start(formData)` resolves to a job. The `guide` stands in until `report(result)` replaces it. */
export function importer(
  { query, signal },
  { fields, options, guide, start = startImport, report },
) {
  const outcome = h("div.stack", { tabindex: -1 }, !query.has("job") && guide);

  async function show(job) {
    fill(outcome, report(await follow(job, outcome, signal)));
  }

  async function submit(data) {
    fill(outcome, h("progress", { "aria-label": "Uploading" }));
    const job = await start(data).finally(() => fill(outcome));
    amendQuery({ job: job.id });
    await show(job);
    outcome.focus();
  }

  if (query.has("job")) {
    findImport(query.get("job"))
      .then(show)
      .catch((error) => fill(outcome, failure(error, reload)));
  }
  const addUnmatched = checkbox("Add unmatched films to the catalogue", { name: "add_unmatched" });
  const upload = session.mayStartJobs
    ? h(
        "div.panel",
        form(
          submit,
          fields,
          addUnmatched,
          moreOptions(options, fileOptions()),
          submitButton("Import"),
        ),
      )
    : needsScope("write", "import");
  return h("div.split.narrow-first", upload, outcome);
}

async function findImport(id) {
  const job = await api.get(path`jobs/${id}`);
  if (job.kind !== "import") throw new ApiError(404, `Job ${id} is not an import.`);
  return job;
}

/** For a file that does not explain itself. The server's refusal names the one to set. */
function fileOptions() {
  const dateOrders = [["", "As the dates show"], "day-first", "month-first"];
  return [
    numberField("Out of", "out_of", { placeholder: "Top of the file's scale" }),
    field("Date order", select({ name: "date_order" }, dateOrders)),
    COLUMNS.map(columnField),
  ];
}

export const columnField = (role) =>
  textField(words(`${role} column`), `${role}_column`, { placeholder: "Name or number" });

/** From [source, what to do or expect] pairs. */
export const guideTo = (title, sources) =>
  panel(
    title,
    h(
      "dl.guide",
      sources.map(([name, text]) => [h("dt", name), h("dd", text)]),
    ),
  );
