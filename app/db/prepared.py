"""Statements that nearly every request runs."""

from typing import Any

from sqlalchemy import ClauseElement, Connection
from sqlalchemy.dialects.postgresql import psycopg
from sqlalchemy.dialects.sqlite import pysqlite

_DIALECTS: list[Any] = [
    pysqlite.dialect(paramstyle="named"),
    psycopg.dialect(paramstyle="pyformat"),
]


class Prepared:
    """Compiled once and run by the driver, for a tenth of what SQLAlchemy's `execute` costs.

    Nothing is converted on the way in or out, so it suits only numbers and text.
    """

    def __init__(self, statement: ClauseElement) -> None:
        compiled = {dialect.name: statement.compile(dialect=dialect) for dialect in _DIALECTS}
        self._forms = {
            name: (str(form), dict(form.params or {})) for name, form in compiled.items()
        }

    def __call__(self, connection: Connection, **parameters: object) -> list[Any]:
        """The rows, as tuples."""
        sql, constants = self._forms[connection.dialect.name]
        driver: Any = connection.connection.driver_connection
        cursor = driver.execute(sql, {**constants, **parameters})
        return list(cursor.fetchall()) if cursor.description else []
