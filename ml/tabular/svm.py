"""Support vector machines, one class against the rest.

The Gaussian kernel is exp(−‖x − l‖² / 2σ²), fitted by LIBSVM. The linear machine is fitted by
LIBLINEAR, with the squared hinge loss.
"""

import warnings
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, Field

from ml.tabular.model import Task
from ml.tabular.scaling import Arrays, Scaler, squared_distances
from ml.tabular.selection import Grid
from ml.tabular.supervised import ClassifierDescription, ClassifierOptions, Learnt, Supervised
from ml.tabular.table import Label
from ml.tabular.targets import Target
from ml.types import Doubles, Progress

_MANY_ROWS = 50_000
_KERNEL_IN_MEMORY = 5000  # rows; up to here one matrix product beats LIBSVM's own kernel
_C_VALUES = {"gaussian": (3.0, 1.0, 10.0, 0.3, 100.0), "linear": (1.0, 0.1, 0.01, 0.001, 10.0)}
_WIDTHS = (0.7, 1.4, 0.35, 3.0, 0.18, 0.09)  # σ, over the rows' distance from their mean


class SvmOptions(ClassifierOptions):
    kernel: Literal["auto", "linear", "gaussian"] = Field(
        "auto", description="`auto` is linear for more columns than rows, or over 50,000 rows."
    )
    c: float | None = Field(
        None, ge=1e-9, le=1e9, description="Chosen on held-out rows by default."
    )
    sigma: float | None = Field(None, ge=1e-50, le=1e100, description="Likewise chosen by default.")


class SvmDescription(ClassifierDescription):
    options: SvmOptions
    support_vectors: int | None = Field(description="How many the Gaussian kernel keeps.")


class Margins(BaseModel):
    predictions: list[Label]
    scores: list[float] | list[dict[str, float]] = Field(
        description="Above 0 is the positive class. With over two classes, a score for each."
    )


class Svm(Supervised):
    """Predict a class by the widest margin."""

    kind = "svm"
    options_type = SvmOptions
    description_type = SvmDescription
    answer_type = Margins
    probabilistic = False
    trial_rows = 4000
    penalty: ClassVar = "c", (0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0)
    remedies: ClassVar = {
        "high bias": ["Raise `c`.", "Use the `gaussian` kernel, or lower `sigma`."],
        "high variance": ["Lower `c`.", "Raise `sigma`, or use the `linear` kernel."],
    }

    @classmethod
    def grids(cls, task: Task[Any], x: Doubles, terms: int, outputs: int) -> list[Grid]:
        options, kernel, rows = task.options, task.options.kernel, len(x)
        work = {
            "gaussian": 10
            * rows**2
            * max(terms, 20)
            * (outputs if rows > _KERNEL_IN_MEMORY else 1),
            "linear": 1000 * rows * terms * outputs,
        }
        if kernel == "auto":
            suits = terms <= rows <= _MANY_ROWS and work["gaussian"] <= task.limits.operations
            kernel = "gaussian" if suits or options.sigma else "linear"
        advice = "Use the `linear` kernel or logistic regression, or send fewer rows."
        task.check_work(work[kernel], advice)

        variances = Scaler.fit(x, standardize=False).apply(x).var(axis=0)
        variances = variances[variances > 0] if variances.any() else np.ones(1)
        scalings = [options.standardize is not False]
        # Columns in one unit, such as pixels, often do better as they are.
        if options.standardize is None and variances.max() < 100 * np.median(variances):
            scalings.append(False)

        def sigmas(standardize: bool) -> list[float | None]:
            if kernel == "linear":
                return [None]
            radius = np.sqrt(len(variances) if standardize else variances.sum())
            return [float(f"{max(radius * width, 1e-50):.2g}") for width in _WIDTHS]

        return [
            {
                "kernel": [kernel],
                "standardize": [standardize],
                "sigma": [options.sigma] if options.sigma else sigmas(standardize),
                "c": [options.c] if options.c else _C_VALUES[kernel],
            }
            for standardize in scalings
        ]

    @classmethod
    def learn(cls, x: Doubles, ideal: Doubles, options: Any, progress: Progress) -> Learnt:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import SVC, LinearSVC

        # LIBLINEAR penalises the intercept, and distances lose digits far from 0. So centre the
        # columns that are far from it, and leave sparse ones sparse.
        centre = np.where(np.abs(x.mean(axis=0)) > x.std(axis=0), x.mean(axis=0), 0)
        x = given = x - centre
        linear, most_steps = options.kernel == "linear", 500 * len(x) + 100_000
        if linear:
            machine = LinearSVC(C=options.c, random_state=0)
        elif len(x) <= _KERNEL_IN_MEMORY:
            machine = SVC(C=options.c, kernel="precomputed", max_iter=most_steps)
            given = _gaussian(x, x, options.sigma)
        else:
            machine = SVC(C=options.c, gamma=0.5 / options.sigma**2, max_iter=most_steps)

        weights = np.zeros((x.shape[1] if linear else len(x), ideal.shape[1]))
        intercepts = 2 * ideal[0] - 1  # stands where a fold has only one side of a class
        for output in np.flatnonzero(np.ptp(ideal, axis=0)):
            progress(output / ideal.shape[1], "fitting")
            # A machine that stops early is still a model, and held-out rows judge it.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                machine.fit(given, ideal[:, output])
            intercepts[output] = machine.intercept_[0]
            if linear:
                weights[:, output] = machine.coef_[0]
            else:
                weights[machine.support_, output] = machine.dual_coef_[0]

        arrays = {"centre": centre, "weights": weights, "intercepts": intercepts}
        if not linear:
            kept = weights.any(axis=1)
            sigma = np.array([options.sigma])
            arrays |= {"weights": weights[kept], "landmarks": x[kept], "sigma": sigma}
            arrays["lengths"] = np.vecdot(x[kept], x[kept])
        return Learnt(arrays)

    @classmethod
    def output(cls, arrays: Arrays, x: Doubles) -> Doubles:
        x = x - arrays["centre"]
        if "landmarks" in arrays:
            x = _gaussian(x, arrays["landmarks"], arrays["sigma"].item(), arrays["lengths"])
        return np.asarray(x.dot(arrays["weights"]) + arrays["intercepts"])

    @classmethod
    def parameters(
        cls, learnt: Learnt, scaler: Scaler, features: list[str], target: Target
    ) -> dict[str, Any]:
        landmarks = learnt.arrays.get("landmarks")
        return {"support_vectors": None if landmarks is None else len(landmarks)}


def _gaussian(
    x: Doubles, landmarks: Doubles, sigma: float, lengths: Doubles | None = None
) -> Doubles:
    exponents = squared_distances(x, landmarks, lengths)
    exponents *= -0.5 / sigma**2
    return np.exp(exponents, out=exponents)
