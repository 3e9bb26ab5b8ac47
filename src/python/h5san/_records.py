"""Reads a record folder as rows."""

from __future__ import annotations

import json
import os
from typing import Any, Literal

from ._library import command

TABLES = ("io", "findings", "datasets", "processes")


def flat(row: dict[str, Any]) -> dict[str, Any]:
    if "location" in row:
        location = row.pop("location") or {}
        row["source_file"] = location.get("file")
        row["line"] = location.get("line")
        row["function"] = location.get("function")
    return row


def load(
    folder: str | os.PathLike[str],
    table: Literal["io", "findings", "datasets", "processes"] = "io",
    job: str | None = None,
) -> list[dict[str, Any]]:
    """One of the JSON report's tables, by default the ledger, as `pandas.DataFrame` takes it."""
    if table not in TABLES:
        raise ValueError(f"there is no table {table!r}; the tables are {', '.join(TABLES)}")
    flags = ["--job", job] if job else []
    report = json.loads(command("report", "--format", "json", *flags, "--", os.fspath(folder)))
    return [flat(row) for row in report[table]]
