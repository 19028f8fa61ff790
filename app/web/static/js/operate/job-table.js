import { href } from "../address.js";
import { api, path } from "../api.js";
import { isUnfinished, jobProgress } from "../jobs.js";
import { session } from "../session.js";
import { h } from "../ui/dom.js";
import { moment, plural, tenths, words } from "../ui/format.js";
import { badge, table } from "../ui/layout.js";
import { reporting } from "../ui/toast.js";

const TONES = { succeeded: "good", failed: "bad" };

export function jobTable(jobs, onChange) {
  if (!jobs.length) return h("p.hint", "No job has run. Imports, trainings and fits show here.");
  const rows = jobs.map((job) => [
    `${words(job.kind)} ${job.id}`,
    badge(words(job.status), TONES[job.status]),
    isUnfinished(job) ? underWay(job, onChange) : outcome(job),
    moment(job.created_at),
    duration(job),
  ]);
  return table("Latest jobs", ["Job", "Status", "Outcome", "Asked for", "Took"], rows);
}

function underWay(job, onChange) {
  const onclick = reporting(() => api.post(path`jobs/${job.id}/cancel`).finally(onChange));
  const cancel = h(
    "button.button.small",
    { onclick, "aria-label": `Cancel job ${job.id}` },
    "Cancel",
  );
  return h("div.row", jobProgress(job), session.mayStartJobs && cancel);
}

function outcome({ id, kind, result, error }) {
  if (!result) return error;
  if (kind === "training") return result.reason ?? `Version ${result.model_version} went live`;
  if (kind !== "import") return result.name;
  return h(
    "a",
    { href: href("import", { job: id }) },
    `Report on ${plural(result.files.length, "file")}`,
  );
}

function duration({ started_at: start, finished_at: end }) {
  return start && end && `${tenths((new Date(end) - new Date(start)) / 1000)} s`;
}
