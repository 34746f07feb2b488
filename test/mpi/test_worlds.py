"""Jobs whose ranks differ: several programs, and spawned children."""

import pytest
from harness import pairs_of

import rankscope

pytestmark = pytest.mark.every_mpi


def test_several_programs_with_different_settings(build, job, ring):
    other = build.compile("test/mpi/programs/ring.c", "-O0")
    second = [":", "-n", 2, "env", f"LD_PRELOAD={build.preload}", "RANKSCOPE_OUTPUT=ignored.h5"]
    second += ["RANKSCOPE_TRACE=on", "RANKSCOPE_CALLERS=2", "RANKSCOPE_SUMMARY=stdout", other]
    result = job.mpirun(ring, *second, ranks=1, OUTPUT="chosen.h5")
    assert result.stdout == "sum 3\n" and [file.name for file in result.files] == ["chosen.h5"]
    assert pairs_of(result.profile) == {(r, (r + 1) % 3, "p2p"): [1, 100] for r in range(3)}


def test_a_spawned_world_has_its_own_file(build, job):
    program = build.compile("test/mpi/programs/spawn.c")
    child = ["/usr/bin/env", f"LD_PRELOAD={build.preload}", program]
    if job.mpirun(program, "/usr/bin/env", program, ranks=1, preload=False, check=False).returncode:
        pytest.skip("this MPI library cannot spawn here")
    result = job.mpirun(program, *child, ranks=1, OUTPUT="run.h5")
    (children,) = [rankscope.load(file) for file in result.files if file.name != "run.h5"]
    parent = rankscope.load(job.directory / "run.h5")
    assert pairs_of(parent) == {(0, -1, "p2p"): [1, 64]}
    assert children.ranks.bytes_recv.tolist() == [64, 0]
