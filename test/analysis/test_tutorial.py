"""Runs the commands of docs/tutorial.md as they stand."""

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
        "python3": [sys.executable],
        "rankscope": [sys.executable, "-m", "rankscope"],
    }
    directory.mkdir()
    for name, words in commands.items():
        (directory / name).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        (directory / name).chmod(0o755)
    return {
        "PATH": f"{directory}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(job.build.directory / "lib/pkgconfig"),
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
    finding = before.findings.query("region == 'forces'").iloc[0]
    assert (finding["kind"], finding["ranks"]) == ("straggler", [0])
    assert f"MPI_Allreduce at {finding['site']}" in PAGE
    diff = result.stdout.partition("B  after.h5")[2]
    assert "forces" in diff
    assert "straggler" in diff


def test_the_halo_example_shows_its_corner(job):
    result = job.mpirun(job.build.directory / "examples/halo", 60, ranks=4, preload=False)
    finding = result.profile.findings.query("region == 'step/burn'").iloc[0]
    assert (finding["kind"], finding["ranks"]) == ("straggler", [3])
    assert finding["site"].startswith("halo.c:")
