"""The one way that ratings and marks are written, be it one or a million."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from sqlalchemy import Connection, Table, bindparam, delete, null, select, update

from app.db import counters, tables
from app.db.bulk import insert_columns, read_columns
from app.db.dialects import among
from app.movies import tallies
from ml.types import Bools, Doubles, Longs

# For more movies than this, it is quicker to read all of the users' rows than to look each up.
_FEW_MOVIES = 20


@dataclass(frozen=True)
class Rows:
    """Ratings or marks, by pk."""

    users: Longs
    movies: Longs
    times: Doubles  # NaN: unknown
    stars: Doubles  # NaN for marks

    def __len__(self) -> int:
        return len(self.users)

    @property
    def pairs(self) -> Longs:
        return self.users << 32 | self.movies

    def take(self, which: Bools | Longs) -> Self:
        return type(self)(
            self.users[which], self.movies[which], self.times[which], self.stars[which]
        )


def store(
    connection: Connection,
    table: Table,
    rows: Rows,
    *,
    now: float | None = None,
    always: bool = False,
) -> Bools:
    """Write rows, and say which of them are outdated: another, newer one stands instead.

    Of two rows for a pair, the later by time wins, and then the later in order. An undated row is
    older than any dated one, unless `now` is given: then it happened now, and repeats nothing that
    is stored already. With `always`, a row replaces the stored one whatever their times.
    """
    if not len(rows):
        return np.zeros(0, bool)
    plan = _plan(connection, table, rows, undated_is_newest=now is not None, always=always)
    new, existed = plan.new, plan.existed
    if now is not None:
        new.times[np.isnan(new.times)] = round(now, 6)  # as exact as an export
    if len(new):
        _delete(connection, table, new.take(existed))
        _insert(connection, table, new)
        _record(connection, table, new, ~existed, plan.gained)
    return plan.outdated


def find_outdated(connection: Connection, table: Table, rows: Rows) -> Bools:
    """What `store` would answer, with nothing written."""
    return _plan(connection, table, rows, undated_is_newest=False, always=False).outdated


def remove(connection: Connection, table: Table, user_pk: int, movie_pk: int) -> bool:
    """Delete one row, and say whether it was there."""
    unknown = np.array([np.nan])
    pair = Rows(np.array([user_pk]), np.array([movie_pk]), unknown, unknown)
    old, existed = _stored(connection, table, pair)
    if existed[0]:
        _delete(connection, table, old)
        _record(connection, table, old, -1, -old.stars)
    return bool(existed[0])


class _Plan(NamedTuple):
    outdated: Bools  # of the rows that were given
    new: Rows  # the ones that change something
    existed: Bools
    gained: Doubles  # stars


def _plan(
    connection: Connection, table: Table, rows: Rows, *, undated_is_newest: bool, always: bool
) -> _Plan:
    ages = np.where(np.isnan(rows.times), np.inf if undated_is_newest else -np.inf, rows.times)
    winners = _latest_of_each(rows.pairs, ages)
    new = rows.take(winners)
    old, existed = _stored(connection, table, new)
    is_older = existed & (ages[winners] < old.times) & (not always)
    same_stars = existed & _same(new.stars, old.stars)
    same_time = _same(new.times, old.times) | (np.isnan(new.times) & undated_is_newest)
    changes = ~is_older & ~(same_stars & same_time)
    outdated = np.ones(len(rows), bool)
    outdated[winners] = is_older & ~same_stars
    gained = np.where(existed, new.stars - old.stars, new.stars)
    return _Plan(outdated, new.take(changes), existed[changes], gained[changes])


def _latest_of_each(pairs: Longs, ages: Doubles) -> Longs:
    """The place of each pair's latest row, in the order of the pairs."""
    order = np.argsort(pairs)
    if np.diff(pairs[order]).all():
        return order
    order = np.lexsort((ages, pairs))
    return order.compress(np.append(np.diff(pairs[order]) != 0, True))


def _same(left: Doubles, right: Doubles) -> Bools:
    return np.asarray((left == right) | (np.isnan(left) & np.isnan(right)))


def _stored(connection: Connection, table: Table, wanted: Rows) -> tuple[Rows, Bools]:
    """What the database holds for these pairs, which are sorted and distinct, and which it has."""
    query = select(*table.c["user_pk", "movie_pk", "time"], table.c.get("stars", null())).where(
        among(connection, table.c.user_pk, np.unique(wanted.users).tolist())
    )
    if len(wanted) <= _FEW_MOVIES:
        query = query.where(among(connection, table.c.movie_pk, wanted.movies.tolist()))
    users, movies, times, stars = read_columns(connection, query)
    found = Rows(users.astype(np.int64), movies.astype(np.int64), times, stars)
    place = np.searchsorted(wanted.pairs, found.pairs).clip(max=len(wanted) - 1)
    matches = wanted.pairs[place] == found.pairs
    old = Rows(wanted.users, wanted.movies, *np.full((2, len(wanted)), np.nan))
    existed = np.zeros(len(wanted), bool)
    place = place[matches]
    old.times[place], old.stars[place], existed[place] = times[matches], stars[matches], True
    return old, existed


def _insert(connection: Connection, table: Table, rows: Rows) -> None:
    columns = {"user_pk": rows.users, "movie_pk": rows.movies, "time": rows.times}
    insert_columns(
        connection, table, columns | ({"stars": rows.stars} if "stars" in table.c else {})
    )


def _delete(connection: Connection, table: Table, rows: Rows) -> None:
    if len(rows):
        pairs = zip(rows.users.tolist(), rows.movies.tolist(), strict=True)
        connection.execute(
            delete(table).filter_by(user_pk=bindparam("user"), movie_pk=bindparam("movie")),
            [{"user": user, "movie": movie} for user, movie in pairs],
        )


def _record(
    connection: Connection, table: Table, rows: Rows, counts: Bools | int, stars: Doubles
) -> None:
    """Tell the tallies, and every process's caches, of the change."""
    revision = counters.bump(connection, "ratings", len(rows))
    touched = among(connection, tables.users.c.pk, np.unique(rows.users).tolist())
    connection.execute(update(tables.users).where(touched).values(revision=revision))
    if table is tables.ratings:
        tallies.add(connection, revision, rows.movies, ratings=counts, rating_sum=stars)
    elif table is tables.marks["seen"]:
        tallies.add(connection, revision, rows.movies, seen=counts)
