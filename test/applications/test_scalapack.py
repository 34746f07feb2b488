"""ScaLAPACK's LU tester: a Fortran program over a C library that calls MPI."""

import re
import shutil
from pathlib import Path

import pytest
from harness import point_to_point_balance


def outcomes(result):
    """Each problem's parameters and verdict, without its timings."""
    rows = [line.split() for line in result.stdout.splitlines() if line.startswith("WALL")]
    return [(row[1:8], row[-1]) for row in rows]


def test_results_are_unchanged_and_the_bytes_balance(job):
    testers = list(Path("/usr/lib").glob("*/scalapack/openmpi-tests/xdlu"))
    if not testers:
        pytest.skip("scalapack-mpi-test is not installed")
    shutil.copy(testers[0].with_name("LU.dat"), job.directory)
    bare = job.mpirun(testers[0], ranks=4, preload=False)
    profiled = job.mpirun(testers[0], ranks=4)
    assert outcomes(profiled) == outcomes(bare) and len(outcomes(bare)) > 100
    assert re.search(r"\b0 tests completed and failed", profiled.stdout)

    sent, received, carried = point_to_point_balance(profiled.profile)
    assert sent == received == carried > 0
    members = profiled.profile.communicators.groupby("id")["size"].agg(["count", "max"])
    assert (members["count"] <= members["max"]).all()
