"""A user's own SQL over the documented views."""

from __future__ import annotations

import math
import re
from decimal import Decimal
from typing import Any

import duckdb

from ...common.errors import InputError
from ..session import VIEWS, Session


def check_syntax(query: str) -> None:
    if re.search("[\ud800-\udfff]", query):
        raise InputError("The query is not UTF-8 text. Save it as UTF-8.")
    try:
        statements = duckdb.extract_statements(query)
    except duckdb.Error as error:
        raise _failure(error) from error
    if not statements:
        raise InputError("The query is empty. Try: select * from results")


class QuerySession(Session):
    def run(self, query: str, limit: int | None) -> tuple[list[str], list[list[Any]]]:
        """The columns, named apart, and the rows as values that JSON can hold."""
        try:
            relation = self.sql(query)
            if relation is None:  # a statement that gives no rows
                return [], []
            columns = _distinct(relation.columns)
            rows = (relation if limit is None else relation.limit(limit)).fetchall()
        except duckdb.Error as error:
            raise _failure(error) from error
        return columns, [[_plain(value) for value in row] for row in rows]


def _failure(error: duckdb.Error) -> InputError:
    message = str(error).strip()
    if isinstance(error, duckdb.CatalogException) and "Table with name" in message:
        message = f"{message.splitlines()[0]} The views are {', '.join(VIEWS)}."
    return InputError(f"The query failed. {message}")


def _distinct(columns: list[str]) -> list[str]:
    names: list[str] = []
    for column in columns:
        name, number = column, 1
        while name in names or (name != column and name in columns):
            number += 1
            name = f"{column}_{number}"
        names.append(name)
    return names


def _plain(value: Any) -> Any:
    match value:
        case None | bool() | str():
            return value
        case int():
            return value if -(2**63) <= value < 2**64 else str(value)
        case float() | Decimal():
            return float(value) if math.isfinite(value) else str(value)
        case list() | tuple():
            return [_plain(element) for element in value]
        case dict():
            return {str(key): _plain(element) for key, element in value.items()}
    return str(value)
