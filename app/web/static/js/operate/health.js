// The operator's overview. It keeps itself up to date, and redraws only what has changed.

import { api } from "../api.js";
import { hasWaitedLong, isUnfinished } from "../jobs.js";
import { session } from "../session.js";
import { fill, h } from "../ui/dom.js";
import { count, words } from "../ui/format.js";
import { latestOnly } from "../ui/latest.js";
import { badge, figures, panel } from "../ui/layout.js";
import { explain, needsScope } from "../ui/notices.js";
import { reporting, toast } from "../ui/toast.js";
import { operatorHead } from "./frame.js";
import { jobTable } from "./job-table.js";
import { liveModel, versionHistory } from "./recommender.js";

const JOBS_SHOWN = 10;
const BUSY_POLL_MS = 500;
const IDLE_POLL_MS = 4000;

export async function view({ signal }) {
  const verdict = region(([tone, title, detail]) => [badge(title, tone), " ", detail]);
  const counts = region(countsOf);
  const model = region(liveModel);
  const history = region((versions) => versionHistory(versions, poll));
  const jobs = region((items) => jobTable(items, poll));
  verdict.element.role = "status";
  let timer;
  let isTraining = false;

  const update = latestOnly(readState, show, (error) => {
    verdict.show(["bad", "Unreachable", explain(error)]);
    pollAfter(IDLE_POLL_MS);
  });

  function show(state) {
    isTraining = state.jobs.some((job) => job.kind === "training" && isUnfinished(job));
    verdict.show(judge(state));
    counts.show(state.stats);
    model.show(state.versions.find(({ live }) => live) ?? null);
    history.show(state.versions);
    jobs.show(state.jobs);
    pollAfter(state.jobs.some(isUnfinished) ? BUSY_POLL_MS : IDLE_POLL_MS);
  }

  function poll() {
    if (!signal.aborted) update();
  }

  function pollAfter(delay) {
    clearTimeout(timer);
    timer = setTimeout(poll, delay);
  }

  const train = reporting(async () => {
    if (isTraining) return toast("A training is under way already.");
    isTraining = true;
    await api.post("trainings", undefined, { wait: 0 }).finally(poll);
  });
  const trainButton = session.mayStartJobs
    ? h("button.button.primary", { onclick: train }, "Train now")
    : needsScope("write", "train");

  show(await readState());
  return [
    operatorHead("health", verdict.element),
    h("div.panel.row.overview", counts.element, trainButton),
    model.element,
    history.element,
    panel("Jobs", jobs.element),
  ];
}

async function readState() {
  const [stats, versions, jobs] = await Promise.all([
    api.get("stats"),
    api.all("recommender/versions"),
    api.get("jobs", { limit: JOBS_SHOWN }),
  ]);
  return { stats, versions, jobs: jobs.items };
}

/** Redrawing loses the focus and any selection, so it happens only when the data differs. */
function region(draw) {
  const element = h("div.region", { tabindex: -1 });
  let shown;
  function show(data) {
    if (JSON.stringify(data) === shown) return;
    shown = JSON.stringify(data);
    const focused = element.contains(document.activeElement) && document.activeElement;
    fill(element, draw(data));
    if (!focused) return;
    const buttons = [...element.querySelectorAll("button")];
    const twin = buttons.find(({ ariaLabel }) => ariaLabel === focused.ariaLabel);
    (twin ?? element).focus({ preventScroll: true });
  }
  return { element, show };
}

/** The most pressing thing to know, as [tone, title, detail]. */
function judge({ stats, jobs }) {
  const training = jobs.find(({ kind }) => kind === "training");
  if (jobs.some(hasWaitedLong) && !jobs.some(({ status }) => status === "running")) {
    return ["bad", "No worker", "Jobs are waiting and none runs. Start one with “matinee worker”."];
  }
  if (training && isUnfinished(training)) {
    return ["plain", "Training", `${words(training.step ?? training.status)}…`];
  }
  if (!stats.ratings && !stats.seen) return ["plain", "Empty", "Import some ratings to begin."];
  if (training?.status === "failed") return ["bad", "Training failed", training.error];
  if (training?.result?.live === false) return ["bad", "Model held back", training.result.reason];
  if (stats.model_version === null)
    return ["plain", "No model", "Train one to get personal lists."];
  return ["good", "Healthy", `Version ${stats.model_version} of the model is live.`];
}

function countsOf({ users, movies, ratings, seen }) {
  const counts = { Users: users, Movies: movies, Ratings: ratings, "Seen marks": seen };
  return figures(Object.entries(counts).map(([label, value]) => [label, count(value)]));
}
