"""Tables as CSV or JSON, streamed so that memory does not grow with the job."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from .. import writers
from ..tables import Tables


def usual_tables(profile: Tables) -> list[str]:
    """All but a trace's, which are far larger than the rest."""
    return [name for name in profile.tables if not name.startswith("trace_")]


def _rows(profile: Tables, table: str, rank: int | None) -> Iterator[writers.Row]:
    for piece in profile.scan(table, rank=rank if profile.storage.rank_column(table) else None):
        yield from writers.rows_of(piece)


def write_csv(profile: Tables, table: str, rank: int | None, out: TextIO) -> None:
    writers.write_csv(out, profile.storage.column_names(table), _rows(profile, table, rank))


def write_csv_files(
    profile: Tables, tables: Sequence[str], rank: int | None, directory: Path
) -> None:
    writers.make_directory(directory)
    with writers.open_output(directory / "meta.csv") as out:
        writers.write_csv(out, ["name", "value"], profile.meta.items())
    for table in tables:
        with writers.open_output(directory / f"{table}.csv") as out:
            write_csv(profile, table, rank, out)


def write_json(profile: Tables, tables: Sequence[str], rank: int | None, out: TextIO) -> None:
    out.write(f'{{"meta": {writers.json_object(profile.meta)}\n')
    for table in tables:
        out.write(f", {json.dumps(table)}: ")
        writers.write_json(out, profile.storage.column_names(table), _rows(profile, table, rank))
    out.write("}\n")
