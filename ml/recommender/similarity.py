"""How alike two movies are: in who watches them, in how they are rated, and on paper."""

import numpy as np

from ml.recommender.scorer import Scorer
from ml.recommender.signals import TASTE_LENGTH
from ml.types import Floats, Ints

_AUDIENCE, _TASTE, _CONTENT, _FAME = 0.45, 0.25, 0.25, 0.05
_TRUSTED_AT = 5  # the events at which a movie's vector counts half


def similarities(scorer: Scorer, movie: int) -> tuple[str, Floats]:
    """What the answer rests on, and how like this movie each movie is."""
    size, taste, watched = len(scorer), scorer.taste, scorer.popularity.watched[: len(scorer)]
    vectors = taste.vectors[:size]
    if scorer.by_stars and vectors[movie].any():
        distances = np.linalg.norm(vectors - vectors[movie], axis=1)
        if taste.method == "classic":
            distances[taste.counts[:size] == 0] = 1e9  # such a movie has no vector of its own
        return "distance", 1 / (1 + distances)

    scores = _CONTENT * scorer.content.cosines(movie)
    scores += _FAME * np.log1p(watched) / np.log(2 + watched.max())
    partners, overlaps = scorer.interest.audience.row(movie)
    if not len(partners):
        basis = "content" if scorer.content.lengths[movie] else "popular"
        return basis, scores / (_CONTENT + _FAME)
    lengths = scorer.tables.standing[TASTE_LENGTH]
    trust = watched / (watched + _TRUSTED_AT)
    cosines = np.einsum("ij,j->i", vectors, vectors[movie]) / (lengths * lengths[movie] + 1e-9)
    scores += _TASTE * trust[movie] * cosines
    scores[partners] += _AUDIENCE * np.sqrt(overlaps / overlaps.max())
    return "audience", scores * trust**0.5


def likeness_table(scorer: Scorer, movies: Ints) -> Floats:
    """How alike each two of these movies are, from -1 to 1, in taste and on paper."""
    parts = [scorer.content.table[movies].toarray(), scorer.taste.vectors[movies]]
    joined = np.hstack([_unit(part) for part in parts])
    joined = _unit(joined)
    return joined @ joined.T


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return unit
