"""Runs the commands of docs/tutorial.md as they stand, and the other examples.

On a loaded machine a lack of CPUs silences their findings, so these tests ask for what load leaves
alone. The rules are tested on synthetic data.
"""

import os
import re
import shlex
import shutil
import sys

from harness import ROOT

import rankscope

PAGE = (ROOT / "docs/tutorial.md").read_text()


def installed_commands(job, directory):
    """An environment in which the page's commands are those of the build under test."""
    commands = {
        "mpicc": [job.build.mpicc],
        "mpiexec": job.mpi_command("", preload=False)[:-3],  # the page gives -n and the program
        "rankscope": [sys.executable, "-m", "rankscope"],
    }
    directory.mkdir()
    for name, words in commands.items():
        (directory / name).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        (directory / name).chmod(0o755)
    return {
        "PATH": f"{directory}:{job.build.bin}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python/src"),
    }


def test_the_tutorial_leads_from_the_finding_to_the_fix(job, tmp_path):
    shutil.copytree(ROOT / "examples", job.directory, dirs_exist_ok=True)
    script = "\n".join(re.findall(r"^\$ (.*)$", PAGE, re.MULTILINE))
    result = job.run(["sh", "-ec", script], env=installed_commands(job, tmp_path / "bin"))

    assert (ROOT / "examples/particles.patch").read_text() in PAGE
    assert re.findall(r"^radius: .*", result.stdout, re.MULTILINE) == re.findall(
        r"^radius: .*", PAGE, re.MULTILINE
    )
    before = rankscope.load(job.directory / "before.h5")
    assert before.regions.empty
    assert before.code_totals["function"][0] == "repel_later_particles"
    assert set(re.findall(r"Allreduce.* (particles.c:\d+)", PAGE)) == set(
        before.site_totals.query("function == 'MPI_Allreduce'")["site"]
    )
    assert "MPI_Allreduce" in result.stdout.partition("B  after.h5")[2]
    assert "Flame graph" in (job.directory / "before.html").read_text(encoding="utf-8")


def test_the_halo_example_times_its_steps(job):
    result = job.mpirun(job.build.directory / "examples/halo", 20, ranks=4, preload=False)
    assert list(result.profile.regions.query("path == 'step/burn'")["count"]) == [20] * 4
    assert "heat after 20 steps: " in result.stdout


def test_the_wave_example_writes_its_file(job):
    result = job.mpirun(job.build.directory / "examples/wave", 3, ranks=1)
    shapes = job.directory / "wave-0.txt"
    assert len(shapes.read_text().splitlines()) == 3
    written = result.profile.file_totals.set_index("path")["bytes_written"]
    assert written[str(shapes)] == shapes.stat().st_size
