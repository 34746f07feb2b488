"""Tables as CSV or JSON, streamed so that memory does not grow with the job."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from .. import records
from ..aggregate import scan
from ..profile import Profile


def usual_tables(profile: Profile) -> list[str]:
    """All but a trace's, which are far larger than the rest."""
    return [name for name in profile.tables if not name.startswith("trace_")]


def _rows(profile: Profile, table: str, rank: int | None) -> Iterator[records.Row]:
    for piece in scan(profile, table, rank=rank if profile.storage.rank_column(table) else None):
        yield from records.rows_of(piece)


def write_csv(profile: Profile, table: str, rank: int | None, out: TextIO) -> None:
    records.write_csv(out, profile.storage.column_names(table), _rows(profile, table, rank))


def write_csv_files(
    profile: Profile, tables: Sequence[str], rank: int | None, directory: Path
) -> None:
    records.make_directory(directory)
    with records.open_output(directory / "meta.csv") as out:
        records.write_csv(out, ["name", "value"], profile.meta.items())
    for table in tables:
        with records.open_output(directory / f"{table}.csv") as out:
            write_csv(profile, table, rank, out)


def write_json(profile: Profile, tables: Sequence[str], rank: int | None, out: TextIO) -> None:
    out.write(f'{{"meta": {records.json_object(profile.meta)}\n')
    for table in tables:
        out.write(f", {json.dumps(table)}: ")
        records.write_json(out, profile.storage.column_names(table), _rows(profile, table, rank))
    out.write("}\n")
