import { href } from "../address.js";
import { api, path } from "../api.js";
import { isUnfinished, jobProgress } from "../jobs.js";
import { modelPath } from "../models/kinds.js";
import { session } from "../session.js";
import { h } from "../ui/dom.js";
import { moment, plural, tenths, words } from "../ui/format.js";
import { badge, table } from "../ui/layout.js";
import { reporting } from "../ui/toast.js";

const TONES = { succeeded: "good", failed: "bad" };

const link = (text, ...to) => h("a", { href: href(...to) }, text);

const OUTCOMES = {
  training: ({ reason, model_version }) => reason ?? `Version ${model_version} went live`,
  import: ({ files }, id) =>
    link(`Report on ${plural(files.length, "file")}`, "import", { job: id }),
  fit: (model) => link(model.name, modelPath(model)),
  rater_scan: ({ flagged }) => link(`${plural(flagged, "user")} flagged`, "raters"),
};

const outcome = ({ id, kind, result, error }) => (result ? OUTCOMES[kind]?.(result, id) : error);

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

function duration({ started_at: start, finished_at: end }) {
  return start && end && `${tenths((new Date(end) - new Date(start)) / 1000)} s`;
}
