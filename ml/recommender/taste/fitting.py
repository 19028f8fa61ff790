"""Fit the taste model that the options ask for."""

from dataclasses import asdict

import numpy as np
from threadpoolctl import threadpool_limits

from ml.artifacts import Artifact
from ml.recommender.data import Events, MovieFacts, Scale
from ml.recommender.taste.blocks import Beliefs, Grouped
from ml.recommender.taste.facts import FactColumns
from ml.recommender.taste.model import Taste
from ml.recommender.taste.options import TasteOptions
from ml.types import Progress, silent
from ml.workers import Workers


def fit_taste(
    events: Events,
    facts: MovieFacts,
    scale: Scale,
    options: TasteOptions,
    workers: Workers,
    progress: Progress = silent,
    start: Taste | None = None,
) -> Artifact:
    """Fit to the events that have stars. `start` is a model of nearly the same events."""
    rated = events.take(~np.isnan(events.stars))
    size = 1 + (options.factors or 15)
    usual = float(rated.stars.mean()) if len(rated) else (scale.low + scale.high) / 2
    unit = max(float(rated.stars.std()) if len(rated) else 0, (scale.high - scale.low) / 20)
    stars = (rated.stars - usual) / unit
    users = int(rated.users.max(initial=0)) + 1
    sides = (
        Grouped.by(rated.users, users, rated.movies, stars, workers),
        Grouped.by(rated.movies, len(facts), rated.users, stars, workers),
    )
    columns = FactColumns.choose(facts)
    known = columns.table(facts)
    features = [np.zeros((users, 0), np.float32), known]
    random = np.random.default_rng(0)
    beliefs = [
        Beliefs(
            0.2 * random.standard_normal((len(side.counts), size), np.float32),
            np.zeros((len(side.counts), size), np.float32),
            np.ones(len(side.counts), np.float32),
        )
        for side in sides
    ]
    precisions = [np.full(size, 10, np.float32) for _ in sides]
    effects = [np.zeros((table.shape[1], size), np.float32) for table in features]
    noise, costs, sweeps = 0.7, [], options.iterations or 15
    with threadpool_limits(1):
        for sweep in range(sweeps):
            for which, side in enumerate(sides):
                table = features[which]
                priors = table @ effects[which]
                rows, variances, errors = side.solve(
                    beliefs[which], beliefs[1 - which], priors, precisions[which]
                )
                beliefs[which] = Beliefs(rows, variances, beliefs[which].weights)
                ridge = table.T @ table + 10 * np.eye(table.shape[1], dtype=np.float32)
                effects[which] = np.linalg.solve(ridge, table.T @ rows)
                spread = ((rows - priors) ** 2 + variances).sum(0)
                precisions[which] = (len(rows) + 10) / (spread + 1)
            noise = (float(errors.sum()) * noise + 7) / (len(rated) + 10)
            beliefs[0].weights[:] = 1 / noise
            costs.append(noise * unit**2)
            progress((sweep + 1) / sweeps, "fitting taste")
    unrated_row = np.zeros(size, np.float32)
    unrated_row[0] = usual
    prior = np.zeros((3, size), np.float32)
    prior[2] = precisions[0]
    prior[2, 0] /= unit**2
    return Artifact(
        {
            "method": options.method,
            "factors": size - 1,
            "cost_history": costs,
            "scale": [scale.low, scale.high],
            "facts": asdict(columns),
            "noise": noise * unit**2,
            "noise_evidence": 10,
            "reach": 1.28,
        },
        {
            "counts": sides[1].counts.astype(np.int32),
            "rows": beliefs[1].rows * unit + unrated_row,
            "variances": beliefs[1].variances * unit**2,
            "weights": beliefs[1].weights,
            "hints": np.zeros_like(beliefs[1].rows),
            "prior": prior,
            "unrated_row": unrated_row,
            "unrated_variances": unit**2 / precisions[1],
            "fact_effects": effects[1] * unit,
        },
    )
