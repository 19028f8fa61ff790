"""Interest: links from each movie to the few that its audience also chooses."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from ml.recommender.data import Scale
from ml.recommender.links import Interest, Links
from ml.recommender.pairs import Trail, count_all_pairs, count_near_pairs, lay_trail
from ml.recommender.timelines import Timelines, liked
from ml.types import Floats, Ints
from ml.workers import Blocks, Workers

_RIDGE_MOVIES = (2500, 6000)  # the least and the most that the ridge regression covers
_RIDGE_EVENTS = 20  # between those bounds, the events that earn a movie its place
_RIDGE_PENALTY = 200.0
_LONG_FADING = 0.99
_NEAR_FADING = 0.88
_NEAR_STEPS = 30
_LONG_LINKS = 48
_NEXT_LINKS = 96
_AUDIENCE_LINKS = 48


class _Part(NamedTuple):
    """One worker's job: every `stride`th row, from `first`."""

    trail: Trail
    likes: Floats
    first: int
    stride: int


def fit_interest(
    timelines: Timelines, movie_count: int, scale: Scale, workers: Workers
) -> Interest:
    trail = lay_trail(timelines, movie_count)
    likes = np.where(liked(timelines.events.stars, scale), np.float32(1), np.float32(0.05))
    stride = workers.threads
    parts = workers.hold([_Part(trail, likes, first, stride) for first in range(stride)])
    counts = np.diff(trail.place_starts)
    # Dealt out from the most watched down, rows give every worker the same work.
    watched = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].astype(np.int32)

    def near_links(count_pairs: Callable[..., Any]) -> Links:
        partners, weights = zip(*parts.map(count_pairs, watched), strict=True)
        return Links.of(watched, _interleave(partners), _interleave(weights), movie_count)

    head = watched[: np.clip(np.count_nonzero(counts >= _RIDGE_EVENTS), *_RIDGE_MOVIES)]
    return Interest(
        long_term=_ridge_links(parts, head, movie_count),
        next_up=near_links(_liked_next),
        audience=near_links(_watched_near),
    )


def _ridge_links(parts: Blocks, head: Ints, movie_count: int) -> Links:
    """EASE (Steck 2019): each movie regressed on all the others, from one matrix inverse."""
    gram = _interleave(tuple(parts.map(_half_gram, head)))
    gram += gram.T
    gram[np.diag_indices(len(head))] += _RIDGE_PENALTY
    factor, _ = lapack.spotrf(gram.T, overwrite_a=True)
    weights, _ = lapack.spotri(factor, overwrite_c=True)
    weights += weights.T
    weights = weights.T
    weights /= np.diag(weights) / -2
    np.fill_diagonal(weights, 0)
    kept = min(_LONG_LINKS, len(head))
    strongest = np.argpartition(weights, -kept, axis=1)[:, -kept:]
    return Links.of(head, head[strongest], np.take_along_axis(weights, strongest, 1), movie_count)


def _half_gram(part: _Part, head: Ints) -> Floats:
    trail = part.trail
    column_of = np.full(len(trail.place_starts), len(head), np.int32)
    column_of[head] = np.arange(len(head))
    steps = trail.steps - trail.stretch_starts.astype(np.int32)[trail.stretch_of]
    rises = (np.float32(_LONG_FADING) ** -np.arange(steps.max() + 1, dtype=np.float32))[steps]
    rows = head[part.first :: part.stride].copy()
    return count_all_pairs(trail, rows, column_of[trail.movies], len(head) + 1, rises)[:, :-1]


def _liked_next(part: _Part, movies: Ints) -> tuple[Ints, Floats]:
    """How often each movie is followed by a like of another, as a share of its audience."""
    later = _NEAR_FADING ** np.arange(1, _NEAR_STEPS + 1)
    fading = np.concatenate([0 * later, [0.5], later], dtype=np.float32)
    counts = np.diff(part.trail.place_starts).astype(np.float32)
    rows = movies[part.first :: part.stride].copy()
    worth = part.likes * part.trail.shares
    partners, sums = count_near_pairs(
        part.trail, rows, worth, fading, np.ones_like(counts), _NEXT_LINKS
    )
    return partners, sums * (counts[rows, None] + 10) ** -0.7


def _watched_near(part: _Part, movies: Ints) -> tuple[Ints, Floats]:
    """The cosine between two movies' audiences, shrunk where either is small."""
    fading = (_NEAR_FADING ** np.abs(np.arange(-_NEAR_STEPS, _NEAR_STEPS + 1))).astype(np.float32)
    discounts = (np.diff(part.trail.place_starts).astype(np.float32) + 10) ** -0.5
    rows = movies[part.first :: part.stride].copy()
    partners, sums = count_near_pairs(
        part.trail, rows, part.trail.shares, fading, discounts, _AUDIENCE_LINKS
    )
    return partners, sums * discounts[rows, None]


def _interleave(parts: tuple[Any, ...]) -> Any:
    """Undo the dealing out of rows."""
    whole = np.empty((sum(map(len, parts)), parts[0].shape[1]), parts[0].dtype)
    for first, part in enumerate(parts):
        whole[first :: len(parts)] = part
    return whole
