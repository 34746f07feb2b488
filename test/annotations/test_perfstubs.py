"""PerfStubs's timers. The real PETSc comes with ./run test petsc."""

import re
from pathlib import Path

import pytest

SOURCE = "test/annotations/perfstubs.c"


@pytest.mark.sanitized
@pytest.mark.parametrize("flags", [(), ("-fno-pie", "-no-pie")])
def test_timers_are_counted_and_the_greeting_is_held_back(build, alone, counts, flags):
    result = alone(build.compile(SOURCE, "-D_GNU_SOURCE", *flags))
    assert (result.stdout, result.warnings) == ("done\n", [])
    numbered = {str(step): 1 for step in range(32)} | {"#": 8}
    assert counts(result) == {"phase": 3, "phase/timer": 3, "phase/timer/string": 6} | numbered


def test_no_tool_is_found_where_the_greeting_would_be_printed(build, alone, counts):
    result = alone(build.compile(SOURCE, "-D_GNU_SOURCE", "-fno-builtin"))
    assert (result.stdout, counts(result)) == ("done\n", {})


def test_the_users_tool_stays(build, alone, other_tool, counts):
    result = alone(build.compile(SOURCE, "-D_GNU_SOURCE"), preload=f"{build.preload}:{other_tool}")
    assert result.stdout.endswith("registering tool\nown tool: PerfStubs\ndone\n")
    assert counts(result) == {}


def test_petscs_conjugate_gradients_have_the_counts_of_log_view(request, build, job):
    prefix = request.config.getoption("--petsc")
    if not prefix:
        pytest.skip("a PETSc with PerfStubs is not installed; './run test petsc' brings it")
    build = job.build = build.with_mpi(Path(prefix, "bin/mpicc"))  # of the build's family
    program = build.compile("test/annotations/petsc.c", f"-L{prefix}/lib", "-lpetsc")
    options = ["-ksp_type", "cg", "-pc_type", "jacobi", "-log_perfstubs", "-log_view", ":log.txt"]
    result = job.mpirun(program, *options)
    assert (result.stdout, result.warnings) == ("", [])

    solving = (job.directory / "log.txt").read_text().partition("Event Stage 1: Solving")[2]
    theirs = {name: int(n) for name, n in re.findall(r"^(\w+) +(\d+) 1\.0 ", solving, re.M)}
    assert theirs["MatMult"] == 100 and theirs["VecTDot"] >= 200
    regions = result.profile.regions
    for rank in (0, 1):
        inside = regions[(regions["rank"] == rank) & regions.path.str.contains("Solving/")]
        assert inside.groupby("name")["count"].sum().to_dict() == theirs
    calls = result.profile.calls
    assert (
        calls[calls.region.str.endswith("KSPSolve/VecTDot")]["count"].sum() == 2 * theirs["VecTDot"]
    )
