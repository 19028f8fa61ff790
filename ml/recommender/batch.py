"""Lists for every user at once, by the kernels that serve a single request."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import joblib
import numpy as np

from ml.jit import kernel
from ml.recommender import scoring
from ml.recommender.data import Events
from ml.recommender.scorer import Scorer
from ml.recommender.taste import kernels as taste_kernels
from ml.recommender.timelines import Timelines
from ml.types import Bools, Doubles, Floats, Ints, Longs

_USERS_AT_ONCE = 256
_PLACES_IN_MEMORY = 2_000_000


class Lists(NamedTuple):
    """A row for each of `users`. A list that runs out of movies is padded with -1."""

    users: range
    movies: Ints
    scores: Floats
    stars: Floats


def recommend_many(
    scorer: Scorer, events: Events, allowed: Bools, count: int, dismissed: Events | None
) -> Iterator[Lists]:
    timelines = Timelines.of(events, np.random.default_rng(0))
    ordered, user_count = timelines.events, len(timelines.lengths)
    dismissed = events.take(np.empty(0, np.int32)) if dismissed is None else dismissed
    dismissed = dismissed.take(np.argsort(dismissed.users))
    dismissed_starts = np.searchsorted(dismissed.users, np.arange(user_count + 1))

    def make(first: int) -> Lists:
        users = range(first, min(first + _USERS_AT_ONCE, user_count))
        span, shape = slice(first, users.stop + 1), (len(users), count)
        lists = Lists(users, np.full(shape, -1, np.int32), *np.zeros((2, *shape), np.float32))
        _fill(
            scorer.tables,
            scorer.taste.tables,
            (timelines.starts[span], ordered.movies, ordered.stars, ordered.times),
            (dismissed_starts[span], dismissed.movies),
            allowed,
            scorer.by_stars,
            lists[1:],
        )
        return lists

    firsts = range(0, user_count, _USERS_AT_ONCE)
    ahead = max(1, _PLACES_IN_MEMORY // (_USERS_AT_ONCE * count))
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        for start in range(0, len(firsts), ahead):
            yield from pool.map(make, firsts[start : start + ahead])


@kernel
def _fill(
    tables: scoring.Tables,
    taste: taste_kernels.Tables,
    histories: tuple[Longs, Ints, Floats, Doubles],
    dismissed: tuple[Longs, Ints],
    allowed: Bools,
    by_stars: bool,
    lists: tuple[Ints, Floats, Floats],
) -> None:
    starts, movies, stars, times = histories
    for user in range(len(starts) - 1):
        own = slice(starts[user], starts[user + 1])
        row = taste_kernels.solve_user(taste, movies[own], stars[own])[0]
        person = scoring.read(tables, movies[own], stars[own], times[own], row)
        unwanted = dismissed[1][dismissed[0][user] : dismissed[0][user + 1]]
        left_out = np.concatenate((movies[own], unwanted))
        chosen, scores = scoring.rank(tables, person, allowed, left_out, lists[0].shape[1])
        predicted = taste_kernels.predict_stars(taste, row, chosen)
        for place in range(len(chosen)):
            lists[0][user, place] = chosen[place]
            lists[1][user, place] = scores[place] + by_stars * row[0]
            lists[2][user, place] = predicted[place]
