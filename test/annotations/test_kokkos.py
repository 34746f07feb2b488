"""The real Kokkos's regions and kernels."""

import pytest
from annotations.libraries import kokkos_flags

OUTPUT = "sum 45\nvariables 0\n"
COUNTS = {"solve": 1, "solve/fill": 5, "solve/sum": 5, "solve/scan": 1, "solve/on a GPU": 1}


@pytest.fixture(scope="module")
def program(build):
    return build.compile("test/annotations/kokkos.cpp", "-O0", "-g0", *kokkos_flags())


@pytest.mark.sanitized
def test_regions_and_kernels_are_counted_and_launches_marked(alone, program, counts):
    result = alone(program)
    assert (result.stdout, result.warnings) == (OUTPUT, [])
    assert counts(result) == COUNTS
    regions = result.profile.regions
    assert regions[regions.quality != "exact"][["name", "quality"]].to_numpy().tolist() == [
        ["on a GPU", "launch"]
    ]
    assert "the time is that of launching them" in result.stderr


def test_through_rankscope_run(job, program, counts):
    if job.build.sanitizers:
        pytest.skip("rankscope-run does not preload a sanitizer's runtime")
    result = job.mpirun(job.build.bin / "rankscope-run", program, preload=False)
    assert counts(result) == {path: 2 * count for path, count in COUNTS.items()}


@pytest.mark.parametrize("way", ["variable", "flag", "choice", "callback"])
def test_the_users_tool_stays(alone, program, other_tool, counts, way):
    words = {"flag": [f"--kokkos-tools-library={other_tool}"], "choice": [way, other_tool]}
    env = {"KOKKOS_PROFILE_LIBRARY": str(other_tool)} if way == "variable" else {}
    result = alone(program, *words.get(way, [way]), env=env)
    assert result.stdout.startswith("own tool: solve\nsum 45\n")
    assert counts(result) == {} and not result.warnings


def test_no_fence_is_added(alone, program):
    assert alone(program, "fences").stdout == alone(program, "fences", preload="").stdout


def test_a_program_without_mpi_is_measured_only_on_request(alone, program, counts):
    result = alone(program, "serial")
    assert (result.stdout, result.stderr, result.files) == (OUTPUT, "", [])
    assert counts(alone(program, "serial", ANNOTATIONS="always")) == COUNTS


def test_switched_off(alone, program, counts):
    assert counts(alone(program, ANNOTATIONS="No")) == {}
