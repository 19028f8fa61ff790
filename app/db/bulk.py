"""Move many rows of numbers between arrays and the database. NaN stands for NULL.

A driver spends far more on each row than a database does, so rows travel in packs.
"""

import struct
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Double,
    Integer,
    Select,
    Table,
    case,
    cast,
    func,
    literal_column,
    select,
)

from app.db.dialects import is_sqlite
from ml.types import Doubles

_ROWS_PER_STATEMENT = 100
_WORTH_A_COPY = 100
_COPY_START = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_COPY_END = struct.pack(">h", -1)
_ARRAY_HEADER_BYTES = 20
_POSTGRES_TYPES = {Integer: "int4", BigInteger: "int8", Double: "float8"}
_WIRE_TYPES = {Integer: ">i4", BigInteger: ">i8", Double: ">f8"}

Query = Select[*tuple[Any, ...]]
Columns = Mapping[str, NDArray[Any]]


def read_columns(
    connection: Connection, query: Query, parameters: Mapping[str, Any] | None = None
) -> Doubles:
    """The result of a numeric query, with one row of the array for each of its columns."""
    with connection.execute(query, parameters) as result:
        cells = np.fromiter(chain.from_iterable(result.cursor.fetchall()), np.float64)
    return cells.reshape(-1, len(query.selected_columns)).T


def read_long_columns(connection: Connection, query: Query) -> Doubles:
    """As `read_columns`, in no set order, and quicker for thousands of rows.

    The database joins each column into one value, so the driver fetches a single row.
    """
    columns = query.subquery().c
    if is_sqlite(connection):
        texts = connection.execute(select(*map(_joined_as_text, columns))).one()
        return np.array(
            [
                np.fromstring(text or "", np.int64, sep=",")
                if isinstance(column.type, Integer)
                else _from_doubled_text(text or "")
                for column, text in zip(columns, texts, strict=True)
            ],
            np.float64,
        )
    arrays = connection.execute(select(*map(_joined_as_bytes, columns))).one()
    cell = np.dtype([("size", ">i4"), ("value", ">f8")])
    cells = (np.frombuffer((array or b"")[_ARRAY_HEADER_BYTES:], cell) for array in arrays)
    return np.array([column["value"] for column in cells], np.float64)


def insert_columns(
    connection: Connection, table: Table, columns: Columns, on_conflict: str = ""
) -> None:
    """Insert rows. `on_conflict` is SQL that both databases take after an INSERT."""
    count = len(next(iter(columns.values())))
    start = f"INSERT INTO {table.name} ({', '.join(columns)})"
    driver: Any = connection.connection.driver_connection
    if not count:
        return
    if is_sqlite(connection):
        rows = np.stack(
            list(columns.values()), axis=1, dtype=np.float64
        )  # SQLite binds NaN as NULL
        packed = count - count % _ROWS_PER_STATEMENT
        for part, size in [(rows[:packed], _ROWS_PER_STATEMENT), (rows[packed:], 1)]:
            if len(part):
                values = ", ".join([f"({', '.join('?' * len(columns))})"] * size)
                packs = map(np.ndarray.tolist, part.reshape(-1, size * len(columns)))
                driver.executemany(f"{start} VALUES {values} {on_conflict}", packs)
    elif on_conflict or count < _WORTH_A_COPY:
        types = [_POSTGRES_TYPES[type(table.c[name].type)] for name in columns]
        arrays = [_array_literal(*each) for each in zip(columns.values(), types, strict=True)]
        listed = ", ".join(f"%s::{each}[]" for each in types)
        driver.execute(f"{start} SELECT * FROM unnest({listed}) {on_conflict}", arrays)
    else:
        _copy(driver, table, columns)


def _joined_as_text(column: ColumnElement[Any]) -> ColumnElement[str]:
    if isinstance(column.type, Integer):
        return func.group_concat(column)
    # SQLite writes whole numbers ten times as fast as fractions, and half stars double into them.
    doubled = column + column
    whole = cast(doubled, Integer)
    return func.group_concat(case((whole == doubled, whole), else_=func.quote(doubled)))


def _from_doubled_text(text: str) -> Doubles:
    if "." in text or "NULL" in text:
        return np.fromstring(text.replace("NULL", "nan"), np.float64, sep=",") / 2
    return np.fromstring(text, np.int64, sep=",") / 2


def _joined_as_bytes(column: ColumnElement[Any]) -> ColumnElement[bytes]:
    filled = func.coalesce(cast(column, Double), literal_column("'NaN'"))
    return func.array_send(func.array_agg(filled))


def _array_literal(values: NDArray[Any], postgres_type: str) -> str:
    numbers = np.ascontiguousarray(values, np.float64 if postgres_type == "float8" else np.int64)
    return "{" + orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode() + "}"


def _copy(driver: Any, table: Table, columns: Columns) -> None:
    """Send Postgres' binary format, in which rows with no NULL all have one shape."""
    for name, values in columns.items():
        if (is_null := np.isnan(values)).any():
            unknown = {other: columns[other][is_null] for other in columns if other != name}
            _copy(driver, table, unknown)
            return _copy(driver, table, {other: columns[other][~is_null] for other in columns})
    cells = [
        (name, [("size", ">i4"), ("value", _WIRE_TYPES[type(table.c[name].type)])])
        for name in columns
    ]
    rows = np.empty(len(values), [("", ">i2"), *cells])
    rows["f0"] = len(columns)
    for name, values in columns.items():
        rows[name]["size"], rows[name]["value"] = rows[name]["value"].itemsize, values
    statement = f"COPY {table.name} ({', '.join(columns)}) FROM STDIN (FORMAT binary)"
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        copy.write(_COPY_START + rows.tobytes() + _COPY_END)
    return None
