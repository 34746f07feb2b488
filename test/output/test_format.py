"""The file as others read it: by the manual, by plain h5py and h5dump, and in released versions."""

import re
import subprocess
import sys

import h5py
import numpy as np
import pytest
from harness import ROOT

import rankscope

MANUAL = (ROOT / "docs/file-format.md").read_text()
FIXTURES = sorted((ROOT / "test/fixtures").glob("format-*.h5"))


@pytest.fixture(scope="module")
def path(build, module_job):
    """A profile written now."""
    program = build.compile("test/output/programs/ring.c", link=True)
    slurm = ["JOB_ID", "STEP_ID", "JOB_NAME", "JOB_PARTITION", "JOB_NODELIST", "CLUSTER_NAME"]
    slurm += ["JOB_ACCOUNT", "ARRAY_JOB_ID", "ARRAY_TASK_ID"]
    variables = [f"SLURM_{name}=1" for name in slurm]
    module_job.mpirun("env", *variables, program, OUTPUT="profile.h5", TRACE="on")
    return module_job.directory / "profile.h5"


def layout(path):
    with h5py.File(path) as file:
        tables = {name: item for name, item in file.items() if "columns" in item.attrs}
        return {name: table.attrs["columns"].split(",") for name, table in tables.items()}


def quoted(text):
    return re.findall(r"`(\w+)`", text)


def test_the_manual_lists_every_table_and_column(path):
    rows = re.findall(r"^\| `(\w+)` \| [^|]+ \| ([^|]+) \|$", MANUAL, re.MULTILINE)
    written = layout(path)
    traced = {name: written.pop(name) for name in list(written) if name.startswith("trace_")}
    assert {name: quoted(columns) for name, columns in rows} == written

    trace_manual = (ROOT / "docs/trace-format.md").read_text()
    sections = dict(re.findall(r"^## `(\w+)`\n(.*?)(?=^## |\Z)", trace_manual, re.M | re.S))
    assert sections.keys() == traced.keys()
    for name, columns in traced.items():
        assert set(columns) <= set(quoted(sections[name])), name


def test_the_manual_lists_every_root_attribute(path):
    section = MANUAL.split("## Root attributes")[1].split("##")[0]
    listed = quoted(" ".join(re.findall(r"^\|([^|]+)\|", section, re.MULTILINE)))
    with h5py.File(path) as file:
        assert sorted(file.attrs) == sorted(n for n in listed if not n.startswith("openmp_"))


def test_every_column_describes_itself(path):
    with h5py.File(path) as file:
        assert file.attrs["format_version"] == 1
        for name, columns in layout(path).items():
            assert sorted(file[name]) == sorted(columns)
            assert len({column.shape for column in file[name].values()}) == 1
            for column in file[name].values():
                assert column.attrs["description"], column.name
                assert column.attrs["units"] in {"", "s", "ns", "B", "1/s"}, column.name
                if "strings" in column.attrs:
                    assert set(column[:]) == set(range(len(file[column.attrs["strings"]])))
            if "rank" in columns:
                assert np.all(np.diff(file[name]["rank"]) >= 0), name


def test_the_manuals_example(path):
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=path.parent)
    calls = rankscope.load(path).calls
    assert float(printed) == pytest.approx(calls[calls.function == "MPI_Allreduce"].time.sum())
    assert float(printed) > 0


def test_h5dump(path, require):
    dump = subprocess.run([require("h5dump"), path], capture_output=True, text=True, check=True)
    assert dump.stderr == ""
    assert '"MPI_Sendrecv"' in dump.stdout
    assert "bytes sent, put or written" in dump.stdout


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda fixture: fixture.name)
def test_a_released_version_opens_whole(fixture):
    profile = rankscope.load(fixture)
    for name, columns in layout(fixture).items():
        assert list(profile.table(name).columns)[: len(columns)] == columns  # later ones are added
    assert profile.meta["complete"]
    assert profile.pairs.bytes.tolist() == [20 * 8000] * 2
    assert set(profile.regions.path) == {"step", "step/compute", "step/exchange"}
    assert (profile.counters.value > 0).any()
    assert (profile.trace_events.function == "MPI_Sendrecv").sum() == 2 * 20
    report = [sys.executable, "-m", "rankscope", "report", fixture]
    assert "MPI_Sendrecv" in subprocess.check_output(report, cwd=ROOT / "python/src", text=True)


def test_version_1_loses_no_column(path):
    written = layout(path)
    for name, columns in layout(ROOT / "test/fixtures/format-1.h5").items():
        assert set(columns) <= set(written[name]), name
