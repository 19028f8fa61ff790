// One table model: its quality, and the pictures that suit its kind.

import { go } from "../address.js";
import { api } from "../api.js";
import { KINDS, modelPath } from "../models/kinds.js";
import { readMetrics } from "../models/metrics.js";
import { session } from "../session.js";
import { h } from "../ui/dom.js";
import { figure, moment, plural } from "../ui/format.js";
import { figures, panel, table } from "../ui/layout.js";
import { reporting } from "../ui/toast.js";
import { operatorHead } from "./frame.js";

export async function view({ parts: [kind, name] }) {
  const to = modelPath({ kind, name });
  const model = await api.get(to);
  const { version, rows, columns, created_at, missing_cells } = model;
  const lead = [
    `${KINDS[kind].name}, version ${version}. `,
    `Fitted on ${plural(rows, "row")} of ${plural(columns.length, "column")}, ${moment(created_at)}. `,
    missing_cells > 0 && `${plural(missing_cells, "cell")} had no value.`,
  ];
  const metrics = readMetrics(model.metrics).map(({ label, value, baseline }) => [
    label,
    [value, baseline && h("small", `baseline ${baseline}`)],
  ]);
  const remove = reporting(async () => {
    if (!confirm(`Delete every version of “${name}”?`)) return;
    await api.delete(to);
    go("models");
  });
  return [
    operatorHead("models", lead, name),
    h(
      "div.panel.row.overview",
      figures(metrics),
      session.mayStartJobs && h("button.button", { onclick: remove }, "Delete"),
    ),
    h(
      "div.gallery",
      KINDS[kind].pictures.map((picture) => picture(model)),
      panel(
        "Options",
        optionTable(model.options),
        h("p.hint", "Ask it at ", h("code", `POST /v1/${to}/predict`)),
      ),
    ),
  ];
}

function optionTable(options) {
  const spell = (value) => (typeof value === "number" ? figure(value) : JSON.stringify(value));
  const rows = Object.entries(options)
    .map(([name, value]) => [name, typeof value === "string" ? value : spell(value)])
    .filter(([, text]) => !["null", "[]", "{}"].includes(text));
  return table("Options of the model", ["Option", "As given or chosen"], rows);
}
