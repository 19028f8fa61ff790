"""The default taste model: alternating least squares that tunes itself.

This is variational Bayesian matrix factorization (Lim and Teh 2007). Each row keeps a variance for
each factor, which steadies the other side's equations. The priors and the noise are estimated along
the way, so there is no λ to choose.
"""

from dataclasses import dataclass, replace

import numpy as np

from ml.recommender.data import Events, MovieFacts, Scale
from ml.recommender.options import Options
from ml.recommender.taste import audience, ranges
from ml.recommender.taste.blocks import Grouped, pad
from ml.recommender.taste.facts import FactColumns
from ml.recommender.taste.kernels import Beliefs
from ml.recommender.taste.model import Fitted, Taste
from ml.recommender.taste.priors import Prior
from ml.types import Floats, Progress
from ml.workers import Workers

_AUDIENCE_RANK = 48
# Variational Bayes drops weak factors too readily. Passing on a little less doubt keeps them.
_DOUBT = 0.85
# How many ratings it takes before a row's own errors count for half in its weight.
_USER_EVIDENCE, _MOVIE_EVIDENCE = 60.0, 300.0
# The share of the ratings' variance that is taken for noise, until the data say otherwise.
_NOISE, _NOISE_EVIDENCE = 0.7, 5
_WARM_SWEEPS = 3


@dataclass
class _Side:
    """The users, or the movies."""

    ratings: Grouped
    prior: Prior
    beliefs: Beliefs
    evidence: float

    def sweep(self, other: "_Side", noise: float) -> float:
        """Refit every row, then the prior and the weights. Returns the usual squared error."""
        counts, prior = self.ratings.counts, self.prior
        own = self.beliefs._replace(weights=self.beliefs.weights / noise)
        rows, variances, errors = self.ratings.relax(own, other.beliefs, prior.means, prior.spread)
        prior.learn(rows, variances, other.beliefs, other.ratings.counts)
        shares = self.evidence / (self.evidence + counts)
        noise = float(shares @ errors + _NOISE_EVIDENCE * _NOISE) / float(
            shares @ counts + _NOISE_EVIDENCE
        )
        weights = (self.evidence + counts) / (self.evidence + errors / noise)
        self.beliefs = Beliefs(rows, _DOUBT * variances, weights)
        return noise


def fit(
    rated: Events,
    facts: MovieFacts,
    scale: Scale,
    options: Options,
    workers: Workers,
    progress: Progress,
    start: Taste | None,
) -> Fitted:
    usual = float(rated.stars.mean(dtype=float))
    stars = rated.stars - np.float32(usual)
    unit = float(np.sqrt((stars @ stars + (scale.high - scale.low) ** 2 / 5) / (len(stars) + 5)))
    stars /= unit
    by_user = Grouped.by(rated.users, int(rated.users.max()) + 1, rated.movies, stars, workers)
    by_movie = Grouped.by(rated.movies, len(facts), rated.users, stars, workers)
    del stars

    factors = options.factors or (15 if len(rated) < 400_000 else 31)
    used = pad(np.ones(1 + factors))
    columns = FactColumns.everything(facts)
    known = columns.groups(facts, np.arange(len(facts)))
    audiences, clues = audience.sketch(by_user, by_movie, _AUDIENCE_RANK)
    shares = by_movie.counts / by_movie.counts.sum()
    traits = np.hstack(known[:2])
    hints = [traits - shares @ traits, clues]
    pools = [audience.pooled(by_user, table) for table in hints]
    users = _side(by_user, pools, used, _USER_EVIDENCE, intercept=False)
    movies = _side(by_movie, [*known, audiences], used, _MOVIE_EVIDENCE, intercept=True)
    del pools

    # What turns a row of standardised stars into one of stars. θ has no unit.
    origin, user_units = usual * np.eye(1, len(used))[0], np.append(unit, used[1:])
    noise, sweeps = _NOISE, 12 if len(rated) < 3_000_000 else 8
    if start and (start.method, start.factors) == ("auto", factors):
        _resume(users, movies, start, origin, unit, user_units)
        noise, sweeps = start.tables.noise / unit**2, _WARM_SWEEPS
    else:
        guesses = np.random.default_rng(0).standard_normal(movies.beliefs.rows.shape, np.float32)
        movies.beliefs.rows[:, 1:] = (0.2 * guesses * used)[:, 1:]

    sweeps, costs = options.iterations or sweeps, []
    for sweep in range(sweeps):
        progress(sweep / sweeps, "fitting taste")
        noise = users.sweep(movies, noise)
        costs.append(unit**2 * movies.sweep(users, noise) / 2)

    sample = rated.take(np.arange(0, len(rated), 1 + len(rated) // ranges.SAMPLE))
    sample = replace(sample, stars=(sample.stars - usual) / unit)
    ends = (scale.low - usual) / unit, (scale.high - usual) / unit
    user_effects, movie_effects = users.prior.effects * user_units, movies.prior.effects * unit
    return Fitted(
        factors=factors,
        settings={"iterations": sweeps},
        costs=costs,
        counts=by_movie.counts,
        rows=origin + unit * movies.beliefs.rows,
        variances=unit**2 * np.vstack([movies.beliefs.variances, movies.prior.spread]),
        weights=np.append(movies.beliefs.weights, 1),
        hints=np.vstack([np.hstack(hints) @ user_effects[2:].astype(np.float32), 0 * used]),
        prior=np.vstack([user_effects[:2], users.prior.spread * user_units**2]),
        noise=noise * unit**2,
        noise_evidence=_USER_EVIDENCE,
        reach=ranges.reach(sample, users.beliefs, movies.beliefs, _DOUBT, noise, ends),
        columns=columns,
        plain_row=origin + movie_effects[0],
        fact_effects=movie_effects[2:-_AUDIENCE_RANK],
    )


def _side(
    ratings: Grouped, groups: list[Floats], used: Floats, evidence: float, *, intercept: bool
) -> _Side:
    counts = ratings.counts
    prior = Prior([np.log1p(counts)[:, None], *groups], counts, used, intercept=intercept)
    beliefs = Beliefs(np.zeros_like(prior.means), np.zeros_like(prior.means), np.ones_like(counts))
    return _Side(ratings, prior, beliefs, evidence)


def _resume(
    users: _Side, movies: _Side, start: Taste, origin: Floats, unit: float, user_units: Floats
) -> None:
    """Begin with an earlier model's movies, and with what it expected of users."""
    tables, every = start.tables, np.arange(len(movies.ratings.counts))
    rows = (tables.rows.take(every, axis=0, mode="clip") - origin.astype(np.float32)) / unit
    variances = tables.variances.take(every, axis=0, mode="clip") / unit**2
    movies.beliefs = Beliefs(rows, variances, tables.weights.take(every, mode="clip"))
    movies.prior.start_from(rows, tables.variances[-1] / unit**2)

    units = np.where(user_units, user_units, 1).astype(np.float32)
    expected = audience.pooled(users.ratings, tables.hints.take(every, axis=0, mode="clip"))
    expected += tables.prior[0] + np.log1p(users.ratings.counts)[:, None] * tables.prior[1]
    users.prior.start_from(expected / units, tables.prior[2] / units**2)
    own, prior = users.beliefs, users.prior
    for _ in range(2):
        own.rows[:] = users.ratings.relax(own, movies.beliefs, prior.means, prior.spread)[0]
