"""rankscope job and rankscope jobs."""

import csv
import json
import shutil

import h5py
import pytest

STEPS = {
    "b.h5": {"slurm_job": "70", "slurm_step": "10"},
    "a.h5": {"slurm_job": "70", "slurm_step": "2", "user": "=cmd\x1b[2J"},
    "inner/c.H5": {
        "slurm_job": "81",
        "slurm_step": "0",
        "slurm_array_job": "80",
        "slurm_array_task": "1",
    },
    "d.h5": {"slurm_job": "700", "slurm_step": "0", "mpi_share": float("nan")},
    "e.h5": {"core_hours": 2.5},
}


@pytest.fixture(scope="module")
def directory(real, tmp_path_factory):
    top = tmp_path_factory.mktemp("jobs")
    (top / "inner").mkdir()
    for name, attributes in STEPS.items():
        with h5py.File(shutil.copy(real, top / name), "r+") as file:
            file.attrs.update(attributes)
    (top / "cut.h5").write_bytes(real.read_bytes()[:2000])
    h5py.File(top / "mesh.h5", "w").close()
    with h5py.File(shutil.copy(real, top / "odd.h5"), "r+") as file:
        file.attrs["world_size"] = range(1000)
    return top


def test_jobs_lists_all_and_skips_the_unreadable(directory, command):
    table = command("jobs", directory)
    assert "5 profiles, 2.5" in table.out
    assert "80_1.0" in table.out
    assert "=cmd\\x1b[2J" in table.out
    assert len(table.err.splitlines()) == 3
    assert "cut.h5 is truncated" in table.err


def test_jobs_for_programs(directory, command):
    rows = json.loads(command("jobs", directory, directory, "--format", "json").out)
    assert [(row["ranks"], row["ending"]) for row in rows] == [(2, "finalized")] * 5
    assert [row["job"] for row in rows if row["mpi_share"] is None] == ["700"]
    lines = command("jobs", directory, "--format", "csv").out.splitlines()
    assert "'=cmd\\x1b[2J" in [row["user"] for row in csv.DictReader(lines)]


@pytest.mark.parametrize(
    ("job", "files"),
    [("70", "ab"), (" 70;cluster", "ab"), ("70.10", "b"), ("80", "c"), ("80_1", "c"), ("81", "c")],
)
def test_job_finds_its_steps_in_order(directory, command, job, files):
    rows = json.loads(command("job", job, directory, "--format", "json").out)
    assert "".join(row["file"][-4] for row in rows) == files


def test_job_prints_each_summary_from_the_usual_places(directory, command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert "no profile of job 70" in command("job", "70", status=2).err
    monkeypatch.setenv("RANKSCOPE_OUTPUT", f"{directory}/%j.h5")
    report = command("job", "70")
    assert report.out.count(command("report", directory / "a.h5").out.strip()) == 2
    assert "mesh.h5" not in report.err


def test_bad_arguments(tmp_path, command):
    assert "no such directory" in command("jobs", tmp_path / "none", status=2).err
    assert "1200_7" in command("job", "last", status=2).err
    assert json.loads(command("jobs", tmp_path, "--format", "json").out) == []
