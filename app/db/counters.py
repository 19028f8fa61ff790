"""Counters that say what has changed. Each is raised in the transaction that makes the change."""

from typing import Literal, TypeAlias

from sqlalchemy import Connection, bindparam, update

from app.db.tables import counters

Counter: TypeAlias = Literal[
    "catalogue",  # movies written
    "ratings",  # ratings and marks written or removed
    "removals",  # users and movies deleted
    "keys",
    "recommender",  # the live model
    "table_models",
]
Counters: TypeAlias = dict[Counter, int]

READ_ALL = "SELECT name, value FROM counters"
_RAISE = (
    update(counters)
    .where(counters.c.name == bindparam("counter"))
    .values(value=counters.c.value + bindparam("by"))
    .returning(counters.c.value)
)


def read(connection: Connection) -> Counters:
    return dict(connection.exec_driver_sql(READ_ALL).all())


def bump(connection: Connection, counter: Counter, by: int = 1) -> int:
    """Raise a counter. Its new value is the revision of the rows that this change writes."""
    return int(connection.execute(_RAISE, {"counter": counter, "by": by}).scalar_one())
