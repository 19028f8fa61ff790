"""What each user has rated and marked, in memory. It is dropped when any process changes it."""

import threading
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from cachetools import FIFOCache
from sqlalchemy import Connection, Double, cast, literal, null, select, union_all

from app.db import tables
from app.db.bulk import read_columns
from app.db.caches import Cache, Caches, Held
from app.db.dialects import among
from app.movies.catalogue import CATALOGUE, Catalogue
from app.users.service import find_users
from ml.recommender.data import History
from ml.types import Doubles, Ints

_CACHE_BYTES = 256 << 20
_MOST_DROPPED = 10_000  # past this many changed users, starting afresh is quicker
_TABLES = [tables.ratings, *(tables.marks[m] for m in ("seen", "not_interested", "watchlist"))]
_RATED, _SEEN, _DISMISSED, _LISTED = range(len(_TABLES))


@dataclass(frozen=True, slots=True)
class Profile:
    history: History
    watchlist: Ints

    def size_in_bytes(self) -> int:
        listed = len(self.history.dismissed) + len(self.watchlist)
        return 1000 + 16 * len(self.history.movies) + 4 * listed


def history_of(movies: Ints, stars: Doubles, times: Doubles, dismissed: Ints) -> History:
    """Put events in order of time, keeping the first that is given for each movie."""
    first = np.sort(np.unique(movies, return_index=True)[1])
    order = first[np.argsort(np.nan_to_num(times[first], nan=-np.inf), kind="stable")]
    return History(movies[order], stars[order].astype(np.float32), times[order], dismissed)


NO_MOVIES = np.empty(0, np.int32)
NEWCOMER = Profile(history_of(NO_MOVIES, np.empty(0), np.empty(0), NO_MOVIES), NO_MOVIES)


def read_profiles(
    connection: Connection, catalogue: Catalogue, user_ids: Collection[str]
) -> dict[str, Profile]:
    """The profile of each of these users that exists."""
    pks = find_users(connection, user_ids)
    query = union_all(
        *(
            select(
                *table.c["user_pk", "movie_pk", "time"],
                table.c.get("stars", cast(null(), Double)),
                literal(kind),
            ).where(among(connection, table.c.user_pk, pks.values()))
            for kind, table in enumerate(_TABLES)
        )
    )
    rows = read_columns(connection, select(query.subquery()))
    rows = rows[:, catalogue.holds(rows[1].astype(np.intp))]
    rows = rows[:, np.lexsort((rows[1], rows[4], rows[0]))]  # by user; a rating before a "seen"
    ends = np.searchsorted(rows[0], [[pk, pk + 1] for pk in pks.values()])
    return {
        user_id: _profile(*rows[1:, start:end])
        for user_id, (start, end) in zip(pks, ends, strict=True)
    }


def _profile(movie_pks: Doubles, times: Doubles, stars: Doubles, kinds: Doubles) -> Profile:
    movies, watched = movie_pks.astype(np.int32), kinds <= _SEEN
    history = history_of(
        movies[watched], stars[watched], times[watched], movies[kinds == _DISMISSED]
    )
    return Profile(history, movies[kinds == _LISTED])


class Profiles:
    def __init__(self, caches: Caches) -> None:
        self._caches = caches
        self._held: FIFOCache[str, Profile] = FIFOCache(_CACHE_BYTES, Profile.size_in_bytes)
        self._lock = threading.Lock()
        self._drops = 0

    def peek(self, user_id: str) -> Profile | None:
        with self._lock:
            return self._held.get(user_id)

    def load(self, user_ids: Collection[str]) -> dict[str, Profile]:
        """The profile of each of these users that exists. May block."""
        found = {user_id: held for user_id in user_ids if (held := self.peek(user_id))}
        if missing := [user_id for user_id in user_ids if user_id not in found]:
            drops, catalogue = self._drops, self._caches.load(CATALOGUE)
            with self._caches.database.connect() as connection:
                fresh = read_profiles(connection, catalogue, missing)
            with self._lock:
                if drops == self._drops:  # or else what we read may be what was just dropped
                    self._held.update(fresh)
            found |= fresh
        return found

    def drop(self, user_ids: Collection[str]) -> None:
        with self._lock:
            self._drops += 1
            for user_id in user_ids:
                self._held.pop(user_id, None)


def _refresh(caches: Caches, held: Held[Profiles] | None) -> Profiles:
    if held is None or held.counters["removals"] < caches.counters["removals"]:
        return Profiles(caches)
    changed = select(tables.users.c.id).where(tables.users.c.revision > held.counters["ratings"])
    with caches.database.connect() as connection:
        user_ids = connection.scalars(changed.limit(_MOST_DROPPED)).all()
    if len(user_ids) == _MOST_DROPPED:
        return Profiles(caches)
    held.value.drop(user_ids)
    return held.value


PROFILES = Cache(("ratings", "removals"), _refresh)
