"""Call sites, with every kind of debug information and with none."""

import shutil
import subprocess

import pytest
from harness import line_of

PROGRAM = "test/output/programs/sites.cpp"
LIBRARY = "test/output/programs/library.c"


@pytest.fixture(scope="module", autouse=True)
def needs_libdw(build):
    if not build.cache.get("LIBDW_FOUND") or build.cache["RANKSCOPE_WITH_LIBDW"] != "ON":
        pytest.skip("this build has no libdw")


@pytest.fixture
def library(build, job):
    """A copy of the shared library, which a test may change."""
    built = build.compile(LIBRARY, "-shared", "-fPIC", "-Wl,-soname,libbarrier.so")
    return shutil.copy(built, job.directory / "libbarrier.so")


@pytest.fixture
def run(build, job, library):
    def run_sites(*flags, ranks=1, **settings):
        linked = build.compile(LIBRARY, "-shared", "-fPIC", "-Wl,-soname,libbarrier.so")
        program = build.compile(PROGRAM, linked, "-O2", "-DOMPI_SKIP_MPICXX", *flags)
        environment = {"LD_LIBRARY_PATH": str(library.parent)}
        return job.mpirun(program, ranks=ranks, env=environment, **settings)

    return run_sites


def places(profile, function):
    calls = profile.calls[profile.calls.function == function]
    return list(zip(calls.site, calls.caller, calls["count"]))


def test_one_site_a_line_on_every_rank(run):
    profile = run(ranks=2).profile
    method = (line_of(PROGRAM, "MPI_Allreduce"), "solver::Grid<int>::sum", 1)
    inlined = (line_of(PROGRAM, "MPI_Comm_size"), "solver::world_size", 2)
    assert places(profile, "MPI_Allreduce") == [method] * 2
    assert places(profile, "MPI_Comm_size") == [inlined] * 2
    shared = (line_of(LIBRARY, "MPI_Barrier"), "library_barrier", 1)
    assert places(profile, "MPI_Barrier") == [shared] * 2
    assert set(profile.site_totals.ranks) == {2}
    assert "No source lines" not in profile.summary


def test_callers_count_inlined_frames(run):
    calls = run(CALLERS=1).profile.calls
    uses = [f"main at {line_of(PROGRAM, use)}" for use in ("first use", "second use")]
    assert list(calls[calls.function == "MPI_Comm_size"].callers) == uses


def test_without_a_table_of_address_ranges(run, library):
    """Clang writes none."""
    subprocess.run(["objcopy", "--remove-section=.debug_aranges", library], check=True)
    assert places(run().profile, "MPI_Barrier")[0][0] == line_of(LIBRARY, "MPI_Barrier")


def test_a_separate_debug_file(run, library):
    debug = library.parent / ".debug/libbarrier.debug"
    debug.parent.mkdir()
    subprocess.run(["objcopy", "--only-keep-debug", library, debug], check=True)
    subprocess.run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", library], check=True)
    assert places(run().profile, "MPI_Barrier")[0][0] == line_of(LIBRARY, "MPI_Barrier")


def test_without_debug_information_the_offset_suits_addr2line(run, library):
    unstripped = shutil.copy(library, library.with_name("unstripped"))
    subprocess.run(["strip", library], check=True)
    profile = run().profile
    ((site, caller, _),) = places(profile, "MPI_Barrier")
    module, offset = site.split("+")
    assert (module, caller) == ("libbarrier.so", "library_barrier")
    line = subprocess.check_output(["addr2line", "-se", unstripped, offset], text=True)
    assert line.split()[0] == line_of(LIBRARY, "MPI_Barrier")
    assert "No source lines for libbarrier.so: compile with -g" in profile.summary


def test_a_rebuilt_library_is_not_believed(run, job, build, library):
    run(TIMEOUT=0)
    shutil.copy(build.compile(LIBRARY, "-shared", "-fPIC", "-O0"), library)
    profile = job.run([build.bin / "rankscope-collect"]).profile
    ((site, caller, _),) = places(profile, "MPI_Barrier")
    assert site.startswith("libbarrier.so+0x")
    assert caller == ""
    assert "has been rebuilt" in profile.summary


def test_a_program_started_through_the_loader(job, build):
    source = "test/output/programs/ring.c"
    program = build.compile(source, link=True)
    headers = subprocess.check_output(["readelf", "--program-headers", program], text=True)
    loader = headers.split("program interpreter: ")[1].split("]")[0]
    profile = job.mpirun(loader, program).profile
    assert profile.meta["program"] == "ring"
    assert line_of(source, "MPI_Comm_rank") in set(profile.calls.site)
