"""Move many rows of numbers between arrays and the database. NaN stands for NULL."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, Table, insert

from ml.types import Doubles


def read_columns(connection: Connection, query: Select[*tuple[Any, ...]]) -> Doubles:
    """The result of a numeric query, with one row of the array for each of its columns."""
    with connection.execute(query) as result:
        rows = result.cursor.fetchall()
    return np.array(rows, np.float64).reshape(len(rows), len(query.selected_columns)).T


def insert_columns(
    connection: Connection, table: Table, columns: Mapping[str, NDArray[Any]]
) -> None:
    cells = [np.ma.masked_invalid(column).tolist() for column in columns.values()]
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
    if rows:
        connection.execute(insert(table), rows)
