"""Predict held-out stars beside other libraries: how well, and how soon.

    python -m benchmarks.ratings [FOLDER...] [--synthetic RATINGS] [--without myFM]

With no data named, it runs on the reference sets and on a million synthetic ratings.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import datasets, rating_peers, synthetic
from benchmarks.datasets import Dataset
from benchmarks.rating_peers import Fit, Predictor
from ml.recommender.data import Events, History
from ml.recommender.options import Options
from ml.recommender.taste import Taste, fit_taste
from ml.types import Floats
from ml.workers import open_workers

_PEERS = {
    "movie means": rating_peers.movie_means,
    "Surprise": rating_peers.surprise_svd,
    "cmfrec": rating_peers.cmfrec_als,
    "myFM": rating_peers.myfm_svdpp,
}
_TO_MATCH = ("cmfrec", "myFM")
_MOST_SWEEPS = 12
_RUNS, _LONG_SECONDS = 3, 3


def estimate(taste: Taste, train: Events, test: Events) -> Floats:
    """Rows of stars, low ends and high ends, with each user solved as a request solves them."""
    users = int(max(train.users.max(), test.users.max())) + 1

    def places(events: Events) -> list[np.ndarray]:
        ends = np.bincount(events.users, minlength=users).cumsum()
        return np.split(events.users.argsort(kind="stable"), ends[:-1])

    found = np.empty((3, len(test)), np.float32)
    for known, asked in zip(places(train), places(test), strict=True):
        if len(asked):
            past, movies = train.take(known), test.movies[asked]
            user = taste.solve(History(past.movies, past.stars, past.times))
            found[:, asked] = taste.predict(user, movies), *taste.range(user, movies)
    return found


def compare(dataset: Dataset, peers: list[str]) -> None:
    held = datasets.random_tenth(len(dataset.events))
    train, test = dataset.events.take(~held), dataset.events.take(held)

    def fit(sweeps: int | None) -> Taste:
        with open_workers() as workers:
            options = Options(iterations=sweeps)
            artifact = fit_taste(train, dataset.facts, dataset.scale, options, workers)
        return Taste.load(artifact, dataset.facts)

    def matinee(sweeps: int | None) -> Predictor:
        taste = fit(sweeps)
        return lambda test: estimate(taste, train, test)[0]

    def rmse(predict: Predictor) -> float:
        stars = predict(test).clip(dataset.scale.low, dataset.scale.high)
        return float(np.sqrt(np.mean((stars - test.stars) ** 2)))

    def row(
        name: str, fit: Fit, note: Callable[[float], str] = lambda _: ""
    ) -> tuple[float, float]:
        predict, seconds = _timed(fit)
        error = rmse(predict)
        print(f"| {name} | {error:.3f} | {seconds:.2f} | {note(seconds)} |", flush=True)
        return error, seconds

    _, low, high = estimate(fit(None), train, test)  # this also loads the kernels
    inside = np.mean((low <= test.stars) & (test.stars <= high))
    print(f"\n{dataset.name}: {len(dataset.events):,} ratings\n")
    print("| model | RMSE | seconds | |\n|---|---|---|---|")
    results = {name: row(name, _PEERS[name](train, dataset)) for name in peers}
    row("Matinee", partial(matinee, None), lambda _: f"the 80% range holds {inside:.1%}")
    for name in (name for name in _TO_MATCH if name in results):
        error, theirs = results[name]
        sweeps = next((n for n in range(1, _MOST_SWEEPS) if rmse(matinee(n)) <= error), None)
        if sweeps is None:
            print(f"| Matinee | | | does not reach {name}'s RMSE |")
        else:
            note = partial(_lead, name, theirs)
            row(f"Matinee, stopped at sweep {sweeps}", partial(matinee, sweeps), note)


def _lead(name: str, theirs: float, ours: float) -> str:
    return f"{name}'s RMSE {theirs / ours:.1f}× sooner"


def _timed(fit: Fit) -> tuple[Predictor, float]:
    """The best of a few runs, or one long run."""
    seconds: list[float] = []
    while len(seconds) < _RUNS and sum(seconds) < _LONG_SECONDS:
        started = time.perf_counter()
        predict = fit()
        seconds.append(time.perf_counter() - started)
    return predict, min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Rating accuracy and speed beside other libraries."
    )
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--synthetic", type=int, metavar="RATINGS")
    parser.add_argument("--without", nargs="+", choices=_PEERS, default=[])
    asked = parser.parse_args()
    if not (asked.folders or asked.synthetic):
        asked.folders, asked.synthetic = datasets.reference_folders(), 1_000_000
    peers = [name for name in _PEERS if name not in asked.without]
    for folder in asked.folders:
        compare(datasets.load(folder), peers)
    if asked.synthetic:
        compare(synthetic.generate(asked.synthetic), peers)


if __name__ == "__main__":
    main()
