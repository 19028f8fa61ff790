import { count, figure, percent, thousandths } from "../ui/format.js";

// The most telling come first.
const METRICS = {
  rmse: ["RMSE", figure],
  mae: ["Mean error", figure],
  r2: ["R²", thousandths],
  accuracy: ["Accuracy", percent],
  f1: ["F1", thousandths],
  precision: ["Precision", percent],
  recall: ["Recall", percent],
  roc_auc: ["ROC AUC", thousandths],
  flagged: ["Rows flagged", count],
  retained_variance: ["Variance retained", percent],
  reconstruction_error: ["Reconstruction error", figure],
  cost: ["Cost", figure],
};

/** The metrics that a model has, as { label, value, baseline }. */
export function readMetrics(metrics) {
  return Object.entries(METRICS)
    .filter(([name]) => metrics[name] != null)
    .map(([name, [label, format]]) => ({
      label,
      value: format(metrics[name]),
      baseline: metrics.baseline && format(metrics.baseline[name]),
    }));
}
