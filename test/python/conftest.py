"""Profiles for the tests: from real runs, and with chosen figures in a real file's layout."""

import math
import shutil
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from harness import Job

from rankscope import commands


@dataclass
class Output:
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys):
    """Runs the rankscope command in this process."""

    def run(*words, status=0):
        try:
            ended = commands.run([str(word) for word in words])
        except SystemExit as exit:
            ended = exit.code
        output = Output(ended, *capsys.readouterr())
        assert output.status == status, output.err
        return output

    return run


@pytest.fixture(scope="session")
def real(build, tmp_path_factory):
    """The file of hostile.c on two ranks, whose names and command line try to be more than text."""
    job = Job(build, tmp_path_factory.mktemp("real"))
    program = build.compile("test/python/hostile.c", link=True)
    return job.mpirun(program, "</title><script>attacked=1</script>\x1b[2J", preload=False).files[0]


def _replace_table(group, rows):
    """Columns that the rows leave out hold what is unknown or nothing."""
    names = group.attrs["columns"].split(",")
    assert set(rows) <= set(names), f"{group.name} has no {set(rows) - set(names)}"
    for name in names:
        attributes, kind = dict(group[name].attrs), group[name].dtype.kind
        if "strings" in attributes:
            default = "exact" if name == "quality" else ""
        else:
            default = math.nan if kind == "f" else 0
        values = rows[name].fillna(default) if name in rows else np.full(len(rows), default)
        if "strings" in attributes:
            values, strings = pd.factorize(values)
            attributes["strings"] = f"{group.name}/text of {name}"
            group.pop(attributes["strings"], None)
            group[attributes["strings"]] = np.array(strings.tolist(), dtype=h5py.string_dtype())
        del group[name]
        group[name] = np.asarray(values, dtype=float if kind == "f" else np.int64)
        group[name].attrs.update(attributes)


def _append_checksums(path):
    """As docs/file-format.md has them. A file without any is slower to read."""
    data, mark = path.read_bytes(), b"\x89RSCRC\0\n"
    sums = [zlib.crc32(data[start : start + 16384]) for start in range(0, len(data), 16384)]
    path.write_bytes(data + mark + struct.pack(f"<{len(sums)}IQ", *sums, len(data)) + mark)


def _totals(rows, keys):
    if rows.empty:
        return rows
    rows = rows.assign(**{key: "" for key in keys if key not in rows})
    summed = [
        name for name in ("count", "time", "self_time", "mpi_time", "bytes_sent") if name in rows
    ]
    ranks = rows.groupby([*keys, "rank"])[summed].sum().groupby(keys)
    totals = ranks.sum().join(ranks["time"].agg(["min", "mean", "max"]).add_prefix("rank_time_"))
    if "quality" in rows:
        totals["quality"] = rows.groupby(keys)["quality"].first()
    return totals.reset_index()


@pytest.fixture(scope="session")
def blank(real, tmp_path_factory):
    """A real file with its rows taken out, but for the meanings of functions."""
    path = shutil.copy(real, tmp_path_factory.mktemp("blank"))
    with h5py.File(path, "r+") as file:
        for table in [group for group in file.values() if "columns" in group.attrs]:
            if table.name != "/functions" and any(len(column) for column in table.values()):
                _replace_table(table, pd.DataFrame())
    return path


@pytest.fixture(scope="session")
def make(blank, tmp_path_factory):
    """make(walls=[2, 2], calls=[{...}], ...) gives the path of a profile with those rows."""

    def write(walls=(1.0,), meta=None, **tables):
        frames = {name: pd.DataFrame(rows) for name, rows in tables.items()}
        calls, regions = (frames.get(name, pd.DataFrame()) for name in ("calls", "regions"))
        ranks = pd.DataFrame({"rank": range(len(walls)), "wall_time": walls, "state": "finalized"})
        mpi = calls.groupby("rank")["time"].sum() if len(calls) else {}
        ranks["thread_mpi_time"] = ranks["rank"].map(mpi).fillna(0)
        if len(regions):
            regions["name"] = [path.rpartition("/")[2] for path in regions["path"]]
        frames["ranks"] = ranks.assign(**frames.get("ranks", {})).dropna(subset="rank")
        frames["function_totals"] = _totals(calls, ["function"])
        frames["site_totals"] = _totals(calls, ["function", "site", "caller", "callers"])
        frames["region_totals"] = _totals(regions, ["path", "name"])
        path = shutil.copy(blank, tmp_path_factory.mktemp("made"))
        with h5py.File(path, "r+") as file:
            for name, rows in frames.items():
                if len(rows):
                    _replace_table(file[name], rows)
            size = {
                "world_size": len(walls),
                "ranks_recorded": len(walls),
                "busy_threads": len(walls),
            }
            file.attrs.update({**size, "wall_time": float(max(walls)), **(meta or {})})
        _append_checksums(Path(path))
        return path

    return write


def _code_rows(stacks):
    for rank, stack, time in stacks[["rank", "stack", "time"]].to_numpy():
        names = stack.removeprefix("(cut);").split(";")
        for name in () if names[-1].startswith("MPI_") else names:
            own = time if name == names[-1] else 0
            module = name[1:-1] if name.startswith("[") else "app"
            yield dict(rank=rank, function=name, module=module, time=time, self_time=own)


@pytest.fixture(scope="session")
def sampled(make):
    """sampled({"main;solve": 2.5}, ...) gives a profile with each rank's seconds by stack."""

    def counted(rows, time):
        samples = (rows[time] * 100).round()
        quality = np.where(rows["time"] < 0.2, "sampled,few_samples", "sampled")
        return rows.assign(samples=samples, quality=quality)

    def write(*ranks, **tables):
        rows = [(rank, *each) for rank, own in enumerate(ranks) for each in own.items()]
        stacks = pd.DataFrame(rows, columns=["rank", "stack", "time"])
        keys = ["function", "module"]
        code = pd.DataFrame(_code_rows(stacks)).groupby(["rank", *keys], as_index=False).sum()
        own = code.pivot(index=keys, columns="rank", values="self_time").fillna(0)
        totals = code.groupby(keys)[["time", "self_time"]].sum()
        totals = totals.join(own.agg(["min", "mean", "max"], axis=1).add_prefix("rank_self_"))
        totals = totals.assign(max_rank=own.idxmax(axis=1)).reset_index()
        walls = stacks.groupby("rank", as_index=False)["time"].sum()
        work = code.groupby("rank")["self_time"].sum()
        return make(
            walls=list(walls["time"]),
            ranks={"thread_mpi_time": walls["time"].sub(work, fill_value=0)},
            stacks=counted(stacks, "time"),
            code=counted(code, "self_time"),
            code_totals=counted(totals, "self_time").sort_values("self_time", ascending=False),
            sampling=walls.assign(cpu_time=walls["time"]),
            **tables,
        )

    return write
