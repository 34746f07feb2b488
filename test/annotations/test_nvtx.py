"""The real NVTX's ranges, from C and from Python."""

import sys

import pytest
from annotations.libraries import nvtx_flags
from harness import ROOT

SOURCE = "test/annotations/nvtx.c"
COUNTS = {
    "step": 3,
    "step/wide": 6,
    "step/started": 3,
    **{f"step/{name}": 12 for name in ["ascii", "é∑𝄞", "registered", "(unnamed)"]},
    "worker": 3,
    "worker/left open": 3,
}


@pytest.fixture(scope="module")
def program(build):
    return build.compile(SOURCE, *nvtx_flags())


@pytest.mark.sanitized
def test_every_form_is_counted(alone, program, counts):
    result = alone(program)
    assert (result.stdout, result.warnings) == ("depth -2\n", [])
    assert counts(result) == COUNTS


@pytest.mark.parametrize("package", ["rankscope", "rankscope-static"])
def test_a_relinked_program_needs_no_preload(build, alone, counts, package):
    program = build.compile(SOURCE, *nvtx_flags(), *build.package(package))
    assert counts(alone(program, preload="", ANNOTATIONS="always")) == {"early": 1, **COUNTS}


def test_a_statically_linked_program_is_counted_once_under_a_sites_preload(build, job, counts):
    program = build.compile(SOURCE, *nvtx_flags(), *build.package("rankscope-static"))
    result = job.mpirun(program)
    assert counts(result) == {path: 2 * count for path, count in COUNTS.items()}
    assert not result.warnings


@pytest.mark.sanitized
def test_crossed_and_unclosed_ranges_behave_as_regions_do(alone, program, counts):
    result = alone(program, "crossed")
    assert counts(result) == {"all": 1, "all/outer": 1, "all/outer/inner": 1, "all/unclosed": 1}
    (warning,) = result.warnings
    assert '"outer" was stopped while "inner" was still open' in warning


@pytest.mark.sanitized
def test_long_names_are_cut_and_pops_keep_step_beyond_the_deepest_range(alone, program, counts):
    result = alone(program, "extremes")
    expected = {"x" + "é" * 2047: 1, "(unnamed)": 1, "all": 1, "all/deep": 15999, "all/after": 1}
    assert counts(result) == expected
    assert "Look for a push that has no pop" in result.warnings[0]


@pytest.mark.sanitized
def test_names_that_keep_changing_do_not_fill_the_record(alone, program, counts):
    result = alone(program, "numbered")
    found = counts(result)
    assert found["step # at #"] == found["step # at #/#"] == 5000 - 32
    assert len(found) == 4096 + 1 and found["(other)"] == 5000 - (4096 - 2 * 33)
    (warning,) = result.warnings
    assert "have used 4096 names" in warning


@pytest.mark.sanitized
def test_a_stripped_program_is_told_from_its_nvtx(build, alone, other_tool, counts):
    program = build.compile(SOURCE, "-s", *nvtx_flags())
    assert counts(alone(program)) == COUNTS
    assert alone(program, "choice", other_tool).stdout == "own tool: NVTX\ndepth -2\n"


def test_a_thread_that_a_plugins_constructor_waits_for_goes_on(build, alone):
    source = "test/loader/programs/awaited_thread.c"
    flags = ["-DLIBRARY", "-DNVTX", "-shared", "-fPIC", *nvtx_flags()]
    plugin = build.compile(source, *flags, compiler="cc")
    assert alone(build.compile(source, compiler="cc"), plugin).stdout == "connect gives -1\n"


def test_the_first_range_may_be_any_threads(alone, program, counts):
    assert counts(alone(program, "worker", ANNOTATIONS="always"))["worker"] == 1


def test_a_program_without_mpi_is_left_alone(alone, job, program):
    result = alone(program, "serial")
    assert (result.stdout, result.stderr, result.files) == ("depth -2\n", "", [])
    assert not job.spool.exists()


@pytest.mark.parametrize("way", ["variable", "linked", "choice"])
def test_the_users_tool_stays(build, alone, program, other_tool, counts, way):
    if way == "linked":
        tool = ROOT / "test/annotations/other_tool.c"
        result = alone(build.compile(SOURCE, tool, "-DLINKED", *nvtx_flags()))
    elif way == "choice":
        result = alone(program, way, other_tool)
    else:
        result = alone(program, env={"NVTX_INJECTION64_PATH": str(other_tool)})
    assert result.stdout == "own tool: NVTX\ndepth -2\n"
    assert counts(result) == {}


def test_python_and_its_children(alone, counts):
    pytest.importorskip("nvtx")
    pytest.importorskip("mpi4py")
    result = alone(sys.executable, ROOT / "test/annotations/ranges.py", ANNOTATIONS="always")
    assert (result.stdout, result.warnings) == ("[]\n0\n", [])
    assert counts(result) == {"step": 4, "step/exchange": 4, "step/started": 4}
    calls = result.profile.calls
    assert set(calls[calls.function == "MPI_Barrier"].region) == {"step/exchange"}


def test_pythons_nvtx_stays_idle_by_default_since_it_would_raise_and_leak(alone):
    pytest.importorskip("nvtx")
    result = alone(sys.executable, "-c", "import nvtx; nvtx.push_range(3); print('done')")
    assert result.stdout == "done\n"
