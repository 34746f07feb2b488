"""Programs find the MPI that they would without Rankscope, and a real one is profiled."""

import subprocess

import pytest
from harness import totals

pytestmark = pytest.mark.every_mpi

PROGRAMS = "test/loader/programs"
SHARED = ("-shared", "-fPIC")
SERIAL = "rank {} of 1, 1.25, no barrier\n"


def without_mpi(build, name, *flags):
    return build.compile(f"{PROGRAMS}/{name}.c", "-D_GNU_SOURCE", *flags, compiler="cc")


def with_mpi(build, name, *flags):
    return build.compile(f"{PROGRAMS}/{name}.c", "-D_GNU_SOURCE", *flags)


def stub_plugin(build, rank, *flags):
    stub = without_mpi(build, "stub", *SHARED, f"-DRANK={rank}")
    return without_mpi(build, "serial", *SHARED, stub, *flags)


def assert_as_bare(job, *command, **settings):
    bare = job.run(command)
    result = job.run(command, {"LD_PRELOAD": job.build.preload}, **settings)
    assert (result.stdout, result.stderr) == (bare.stdout, bare.stderr)
    return result


def assert_barriers(result, count):
    calls = result.profile.calls
    assert totals(calls, "function")["MPI_Barrier"] == [count, 0, 0]
    assert set(calls.quality) == {"exact"} and result.warnings == []


def assert_unseen(result, culprit):
    (warning,) = result.warnings
    assert culprit in warning and "did not see" in result.stderr
    for table in (result.profile.ranks, result.profile.calls):
        assert all("unseen" in quality for quality in table.quality)


class TestStubs:
    @pytest.mark.parametrize("enable", ["on", "off"])
    @pytest.mark.parametrize("flags", [(), ("-Wl,-z,now", "-fno-plt")])
    def test_linked(self, build, job, flags, enable):
        program = without_mpi(build, "serial", without_mpi(build, "stub", *SHARED), *flags)
        result = assert_as_bare(job, program, ENABLE=enable)
        assert result.stdout == SERIAL.format(0) and not job.spool.exists()

    @pytest.mark.sanitized
    @pytest.mark.parametrize("mode", ["now", "lazy", "global", "deep"])
    def test_each_plugin_gets_its_own(self, build, job, mode):
        if mode == "deep" and build.sanitizers:
            pytest.skip("AddressSanitizer refuses RTLD_DEEPBIND")
        plugins = [stub_plugin(build, rank) for rank in (1, 2)]
        result = assert_as_bare(job, without_mpi(build, "host"), mode, *plugins)
        assert result.stdout == SERIAL.format(1) + SERIAL.format(1 if mode == "global" else 2)

    def test_a_plugin_with_a_stub_beside_one_with_a_real_mpi(self, build, job):
        real = with_mpi(build, "barriers", *SHARED)
        plugins = [stub_plugin(build, 1), real, stub_plugin(build, 1)]
        result = job.mpirun(without_mpi(build, "host"), *plugins, ranks=1)
        assert result.stdout == SERIAL.format(1) * 2
        assert_barriers(result, 7)

    def test_ahead_of_a_real_mpi_that_never_starts(self, build, job):
        stub = without_mpi(build, "stub", *SHARED)
        program = with_mpi(build, "serial", "-Wl,--no-as-needed", stub)
        result = job.run([program], {"LD_PRELOAD": build.preload})
        assert result.stdout.startswith("rank 0 of 1") and result.stderr == ""
        assert result.files == job.records == []

    def test_an_unknown_mpi_is_taken_for_no_other(self, build, job):
        stub = without_mpi(build, "stub", "-c", "-fPIC")
        library = without_mpi(build, "unknown_mpi", *SHARED, stub)
        result = job.mpirun(without_mpi(build, "serial", library), ranks=1)
        (warning,) = result.warnings
        assert "HPE MPT" in warning and result.stdout.startswith("rank 0 of 1")
        assert result.files == job.records == []


class TestProbes:
    def test_no_mpi_is_found_where_there_is_none(self, build, job):
        result = assert_as_bare(job, without_mpi(build, "probe"))
        assert all(line.endswith("nowhere") for line in result.stdout.splitlines())

    @pytest.mark.parametrize("mode", ["now", "deep"])
    def test_nor_by_a_plugin(self, build, job, mode):
        plugin = without_mpi(build, "probe", *SHARED)
        result = assert_as_bare(job, without_mpi(build, "host"), mode, plugin)
        assert "weak: nowhere" in result.stdout

    def test_a_linked_mpi_is_found_in_its_own_library(self, build, job):
        result = assert_as_bare(job, with_mpi(build, "probe", "-Wl,--no-as-needed"))
        assert "weak: /" in result.stdout

    @pytest.mark.sanitized
    @pytest.mark.parametrize("scope", ["local", "global"])
    def test_an_mpi_that_is_loaded_and_called_by_dlsym_is_profiled(self, build, job, scope):
        command = [without_mpi(build, "probe"), scope, build.mpi_library]
        result = job.mpirun(*command, ranks=1)
        assert result.stdout == job.mpirun(*command, ranks=1, preload=False).stdout
        called = {"MPI_Init": [1], "MPI_Is_thread_main": [1], "MPI_Finalize": [1]}
        assert totals(result.profile.calls, "function", ["count"]) == called
        assert result.warnings == []


class TestFortranSpellings:
    @pytest.mark.parametrize("flag", ["-fno-underscoring", "-fsecond-underscore", "-DUPPER_CASE"])
    def test_each_is_counted(self, build, job, flag):
        try:
            program = build.compile(f"{PROGRAMS}/spellings.F90", flag, "-w")
        except subprocess.CalledProcessError:
            build.compile(f"{PROGRAMS}/spellings.F90", "-w")
            pytest.skip("this MPI links only the usual spelling")
        result = job.mpirun(program)
        assert totals(result.profile.calls, "function") == {
            "MPI_Init": [2, 0, 0],
            "MPI_Allreduce": [6, 24, 24],
            "MPI_Finalize": [2, 0, 0],
        }

    def test_a_librarys_own_functions_of_such_names_stay_its_own(self, build, job):
        plugin = without_mpi(build, "own_names", *SHARED)
        result = job.mpirun(with_mpi(build, "host", "-DWITH_MPI"), plugin, ranks=1)
        assert (result.stdout, result.warnings) == ("3.0\n", [])
        assert totals(result.profile.calls, "function")["MPI_Init"] == [1, 0, 0]


class TestCallsPastUs:
    @pytest.mark.parametrize("binding", ["now", "lazy"])
    def test_a_deep_bound_plugins_are_counted(self, build, job, binding):
        host = with_mpi(build, "host", "-DWITH_MPI")
        assert_barriers(job.mpirun(host, binding, "deep", with_mpi(build, "barriers", *SHARED)), 16)

    def test_also_when_it_brings_mpi_along(self, build, job):
        plugin = with_mpi(build, "barriers", *SHARED)
        assert_barriers(job.mpirun(without_mpi(build, "host"), "deep", plugin), 14)

    def test_the_rank_is_marked_if_its_constructors_ran_first(self, build, job):
        plugin = with_mpi(build, "barriers", *SHARED, "-nostartfiles")
        result = job.mpirun(with_mpi(build, "host", "-DWITH_MPI"), "deep", plugin)
        assert totals(result.profile.calls, "function")["MPI_Barrier"] == [14, 0, 0]
        assert_unseen(result, "barriers")

    @pytest.mark.parametrize("binding", ["now", "lazy"])
    def test_or_if_it_goes_past_a_later_tool(self, build, job, binding):
        tool = with_mpi(build, "barrier_tool", *SHARED)
        command = [with_mpi(build, "host", "-DWITH_MPI"), binding, "deep"]
        command += [with_mpi(build, "barriers", *SHARED)]
        result = job.mpirun("env", f"LD_PRELOAD={build.preload}:{tool}", *command, preload=False)
        assert result.stdout == ""
        assert_unseen(result, "barriers")

    def test_a_plugin_of_dlmopen_marks_the_rank(self, build, job):
        plugin = with_mpi(build, "barriers", *SHARED)
        host = with_mpi(build, "host", "-DWITH_MPI")
        if job.mpirun(host, "apart", plugin, ranks=1, preload=False, check=False).returncode:
            pytest.skip("a second copy of this MPI library crashes, with no tool loaded")
        assert_unseen(job.mpirun(host, "apart", plugin, ranks=1), "dlmopen")

    def test_an_earlier_tool_marks_the_rank(self, build, job):
        tool = build.compile("test/mpi/programs/other_tool.c", *SHARED)
        preload = f"LD_PRELOAD={tool}:{build.preload}"
        result = job.mpirun("env", preload, with_mpi(build, "barriers"), preload=False)
        assert_unseen(result, "other_tool")


@pytest.mark.parametrize("way", ["preloaded", "rankscope-run"])
def test_a_program_under_address_sanitizer_is_profiled(build, job, way):
    program = with_mpi(build, "barriers", "-fsanitize=address")
    if job.mpirun(program, preload=False, check=False).returncode:
        pytest.skip("this MPI library fails under AddressSanitizer, with no tool loaded")
    if way == "preloaded":
        result = job.mpirun(program)
    else:
        program = with_mpi(build, "barriers", "-fsanitize=address", "-DOWN_DEFAULTS")
        result = job.mpirun(build.bin / "rankscope-run", program, preload=False)
    assert_barriers(result, 14)


def test_only_a_library_is_linked_with_rankscope_so_the_c_library_comes_first(build, job):
    library = build.compile(f"{PROGRAMS}/linked_library.c", "-DLIBRARY", *SHARED, link=True)
    result = job.mpirun(without_mpi(build, "linked_library", library), preload=False)
    assert_barriers(result, 2)
    assert set(result.profile.calls.query("function == 'MPI_Barrier'").region) == {"work"}


def test_a_thread_may_connect_while_a_plugins_constructor_waits_for_it(build, job):
    plugin = without_mpi(build, "awaited_thread", "-DLIBRARY", "-pthread", *SHARED)
    command = [without_mpi(build, "awaited_thread", "-ldl"), plugin]
    assert job.run(command, env={"LD_PRELOAD": build.preload}).stdout == "connect gives -1\n"
