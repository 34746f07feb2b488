"""The filters and the sorting of rankscope jobs, on files and on the index."""

import json

import pytest


@pytest.mark.parametrize("source", [[], ["--index"]])
@pytest.mark.parametrize(
    ("words", "jobs"),
    [
        ("", "10 9 11 12"),
        ("--sort job --reverse --top 3", "12 11 10"),
        ("--sort lost", "11 9 10 12"),
        ("--sort lost --top 1", "11"),
        ("--reverse --top 1", "12"),
        ("--sort Efficiency", "9 11 10 12"),
        ("--sort mpi-share --reverse", "12 10 9 11"),
        ("--program *.PY,lmp", "9 11"),
        ("--finding straggler --finding idle --account chem", "9"),
        ("--ending killed", "12"),
        ("--max-efficiency 50% --min-core-hours 5", "11"),
        ("--since 2026-03-03 --until 2026-03-03", "9 11"),
    ],
)
def test_filters_and_sorting(site, command, monkeypatch, source, words, jobs):
    monkeypatch.setattr("rankscope.catalog.BATCH", 1)
    site.add(10, losses={"idle": 0.25})
    script = {"program": "python3", "command": "python3 fit.py"}
    site.add(9, start=24, losses={"straggler": 0.75}, slurm_account="chem", **script)
    site.add(11, start=25, hosts={"n1": (8, 4)}, program="lmp", mpi_share=None)
    site.add(12, start=48, ending="killed")
    site("--update")
    listed = command("jobs", *source, site.directory, *words.split(), "--format", "json").out
    assert [row["job"] for row in json.loads(listed)] == jobs.split()


def test_the_index_lists_what_the_files_do(site, command):
    site.add(1, 0, start=0.1234, hosts={"n1": (8, 4)}, losses={"idle": 0.25}, mpi_share=None)
    site.add(1, 1, start=0.5, hosts={"n1": (8, 2)}, slurm_array_job="1", slurm_array_task="0")
    site("--update")
    table = command("jobs", site.directory).out
    assert command("jobs", "--index", site.directory).out == table
    top = command("jobs", "--index", site.directory, "--top", "1").out.splitlines()
    assert top[-2:] == ["(1 more row)", table.splitlines()[-1]]
    assert table.splitlines()[0].split()[-8:-5] == ["allocated", "efficiency", "in"]
