"""The peers of the models on tables: scikit-learn pipelines, and FastAPI around one of them.

`python -m benchmarks.pipelines --port N` serves the logistic one.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.mixture import GaussianMixture
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

FEATURES = 20
COLUMNS = [f"x{at}" for at in range(FEATURES)]

# For each kind: our options, and the estimator that is the same model.
PEERS: dict[str, tuple[dict[str, Any], Any]] = {
    "regression": ({"l2": 1}, Ridge()),
    "logistic": ({"l2": 1}, LogisticRegression()),
    "svm": ({"c": 1, "sigma": 4, "standardize": True}, SVC(gamma=1 / 32)),
    "neural-network": ({"l2": 1}, MLPClassifier([32], "tanh", solver="lbfgs", alpha=1, tol=0.01)),
    "anomaly": ({"ignore": ["y"]}, GaussianMixture()),
    "pca": ({"ignore": ["y"], "components": 5}, PCA(5)),
    "kmeans": ({"ignore": ["y"], "k": 8, "restarts": 1}, KMeans(8)),
}


def sample(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, FEATURES)).round(4)
    return x, (x[:, :5].sum(axis=1) + random.normal(size=rows) > 0).astype(int)


def fitted(kind: str) -> Pipeline:
    return make_pipeline(StandardScaler(), PEERS[kind][1]).fit(*sample(1000, 0))


def answerer(kind: str, pipeline: Pipeline) -> Callable[[list[list[float]]], dict[str, Any]]:
    """From rows to an answer shaped like ours, in a single pass through the pipeline."""

    def answer(rows: list[list[float]]) -> dict[str, Any]:
        x = np.array(rows)
        if kind in ("logistic", "neural-network"):
            chances = pipeline.predict_proba(x)
            named = [{"0": no, "1": yes} for no, yes in chances.tolist()]
            return {"predictions": chances.argmax(axis=1).tolist(), "probabilities": named}
        if kind == "svm":
            scores = pipeline.decision_function(x)
            return {"predictions": (scores > 0).astype(int).tolist(), "scores": scores.tolist()}
        if kind == "anomaly":
            scores = -pipeline.score_samples(x)
            return {"predictions": (scores > 40).tolist(), "scores": scores.tolist()}
        if kind == "kmeans":
            gaps = pipeline.transform(x)
            return {"predictions": gaps.argmin(1).tolist(), "scores": gaps.min(1).tolist()}
        return {
            "predictions": (pipeline.transform if kind == "pca" else pipeline.predict)(x).tolist()
        }

    return answer


class Rows(BaseModel):
    columns: list[str]
    rows: list[list[float]]


class Answer(BaseModel):
    predictions: list[int]
    probabilities: list[dict[str, float]]


def main() -> None:
    """With no key, log or metrics, and on the event loop, which is its quickest."""
    app, answer = FastAPI(), answerer("logistic", fitted("logistic"))

    @app.post("/v1/models/logistic/{name}/predict", response_model=Answer)
    async def predict(name: str, table: Rows) -> Any:
        return answer(table.rows)

    @app.get("/readyz")
    async def ready() -> bool:
        return True

    uvicorn.run(app, port=int(sys.argv[-1]), access_log=False)


if __name__ == "__main__":
    main()
