"""A program behaves as it would without Rankscope."""

import re
import shlex
import shutil

import pytest
from harness import Job, totals
from statements import RANKS, compile_cases

import rankscope

PROGRAMS = "test/mpi/programs"


@pytest.mark.every_mpi
def test_errno_traps_signals_and_children(build, job):
    program = build.compile(f"{PROGRAMS}/manners.c", "-D_GNU_SOURCE", "-lm")
    arguments = []
    bare = job.mpirun(program, ranks=1, preload=False, check=False)
    if bare.returncode:  # MPICH 5's own MPI_Init traps
        arguments = ["late"]
        bare = job.mpirun(program, *arguments, ranks=1, preload=False)
    profiled = job.mpirun(program, *arguments, ranks=1)
    assert profiled.stdout == bare.stdout and "after finalize" in bare.stdout
    paths = set(profiled.profile.regions.path)  # the file is in the starting directory
    assert paths == {"around the fork", *(f"region {i}" for i in range(3000))}
    assert job.records == []


@pytest.mark.every_mpi
def test_a_root_is_not_held_for_a_late_receiver(build, job):
    # MPICH 5 itself synchronizes once, after a few collectives, to set up shared memory.
    never = {"MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD": "1000"}
    # So do the algorithms that Intel MPI chooses.
    never |= {"I_MPI_ADJUST_BCAST": "1", "I_MPI_ADJUST_REDUCE": "2"}
    result = job.mpirun(build.compile(f"{PROGRAMS}/late_receiver.c"), env=never, timeout=30)
    assert totals(result.profile.calls, "function")["MPI_Bcast"] == [40, 80, 80]


def test_no_message_is_added_before_finalize(build, job):
    """Open MPI's monitoring also counts the messages inside collectives."""
    if build.family != "openmpi":
        pytest.skip("only Open MPI counts its messages")
    program = compile_cases(build, "collectives")
    bare = job.monitor(program, ranks=RANKS, preload=False)[1]
    profiled = job.monitor(program, ranks=RANKS, TIMEOUT=0)[1]
    assert profiled == bare and {kind for kind, _, _ in bare} == {"E", "I"}
    assert len(job.records) == RANKS


@pytest.mark.every_mpi
@pytest.mark.sanitized
class TestFinalize:
    @pytest.fixture
    def program(self, build):
        return build.compile(f"{PROGRAMS}/finalize.c")

    def test_calls_of_comm_self_callbacks_count(self, job, program):
        result = job.mpirun(program)
        assert totals(result.profile.calls, "function")["MPI_Allreduce"] == [2, 40, 40]
        assert result.profile.meta["complete"]

    def test_a_failing_callback_loses_nothing(self, job, program):
        bare = job.mpirun(program, "fail", ranks=1, preload=False, check=False)
        profiled = job.mpirun(program, "fail", ranks=1, check=False)
        assert (profiled.returncode, profiled.stdout) == (bare.returncode, bare.stdout)
        assert profiled.profile.meta["complete"]

    @pytest.mark.parametrize("source", ["finalize.c", "failing_callback.f90"])
    def test_a_callback_that_fails_on_one_rank_holds_no_other(self, build, job, source):
        result = job.mpirun(build.compile(f"{PROGRAMS}/{source}"), "fail", timeout=30, check=False)
        assert result.profile.meta["complete"] and len(result.profile.ranks) == 2


@pytest.mark.every_mpi
class TestForkBeforeInit:
    @pytest.fixture
    def program(self, build):
        return build.compile(f"{PROGRAMS}/supervisor.c", "-pthread", link=True)

    @pytest.mark.sanitized
    def test_the_child_is_the_rank(self, job, program):
        result = job.mpirun(program, preload=False, OUTPUT="p.h5")
        profile = rankscope.load(job.directory / "p.h5")
        assert profile.meta["complete"] and job.records == []
        assert sorted(profile.ranks.pid) == sorted(map(int, result.stdout.split()))
        assert totals(profile.calls, "function")["MPI_Barrier"] == [2, 0, 0]
        entries = profile.regions.groupby("path")["count"].sum().to_dict()
        assert entries == {"all": 2, "all/before": 2, "all/between": 2, "worker": 2}

    def test_a_supervisor_that_ends_first_leaves_the_name_to_the_rank(self, job, program):
        job.mpirun("sh", "-c", f"{program} leave | cat", preload=False, OUTPUT="p.h5")
        profile = rankscope.load(job.directory / "p.h5")
        assert totals(profile.calls, "function")["MPI_Barrier"] == [2, 0, 0]
        assert len(list(job.directory.glob("p-parent*.h5"))) == 2

    def test_the_child_leaves_a_record_when_it_is_killed(self, build, job, program):
        job.mpirun(program, "die", ranks=1, preload=False, check=False, OUTPUT="parent.h5")
        (record,) = job.records
        assert b"MPI_Barrier" in record.read_bytes()


def test_the_programs_own_hdf5_and_hwloc(build, job):
    flags = shlex.split(job.run(["pkg-config", "--cflags", "--libs", "hdf5", "hwloc"]).stdout)
    result = job.mpirun(build.compile(f"{PROGRAMS}/own_libraries.c", *flags), ranks=1)
    assert result.warnings == []
    assert "Synthetic" not in result.profile.topologies.xml.item()
    assert (job.directory / "own.hdf").read_bytes().count(b"result") == 1


@pytest.mark.every_mpi
@pytest.mark.parametrize("first", ["rankscope", "other"])
def test_beside_another_tool_both_work_or_a_warning_says_which_does_not(build, job, ring, first):
    tool = build.compile(f"{PROGRAMS}/other_tool.c", "-shared", "-fPIC")
    libraries = [build.preload, str(tool)][:: 1 if first == "rankscope" else -1]
    result = job.mpirun("env", "LD_PRELOAD=" + ":".join(libraries), ring, preload=False)
    other_worked = result.stdout.count("the other tool saw 1") == 2
    we_worked = bool(result.files) and "MPI_Allreduce" in set(result.profile.calls.function)
    assert "sum 1" in result.stdout and (other_worked or we_worked)
    if other_worked and we_worked:
        assert result.warnings == []
    else:
        (warning,) = result.warnings
        assert "other_tool" in warning


class TestBadInput:
    def test_preloaded_into_programs_without_mpi(self, build, job):
        script = "ls / >/dev/null; echo $(echo nested); python3 -c 'import threading'; exit 4"
        preload = {"LD_PRELOAD": build.preload}
        result = job.run(["bash", "-c", script], preload, check=False, MISSPELT="x", EVENTS="y")
        assert (result.returncode, result.stdout, result.stderr) == (4, "nested\n", "")
        assert result.files == [] and not job.spool.exists()

    @pytest.mark.every_mpi
    def test_preloaded_into_the_launcher_too(self, build, job, ring):
        command = job.mpi_command("sh", "-c", f"{ring}; true", preload=False)
        result = job.run(command, {"LD_PRELOAD": build.preload})
        assert (result.stdout, result.warnings, job.records) == ("sum 1\n", [], [])
        assert result.profile.ranks["rank"].tolist() == [0, 1]

    @pytest.mark.every_mpi
    @pytest.mark.parametrize("source", ["ring.c", "bindings.F90"])
    def test_preloaded_into_a_program_of_another_mpi(self, build, tmp_path, source):
        family = {"openmpi": "mpich", "mpich": "openmpi"}[build.family]
        mpicc = shutil.which(f"mpicc.{family}") or pytest.skip(f"{family} is not installed")
        foreign = build.with_mpi(mpicc)
        flags = []
        if source.endswith("F90"):
            in_c = foreign.compile(f"{PROGRAMS}/mixed.c", "-c")
            flags = [in_c, "-DUSE_MPI_F08", "-ffree-line-length-none"]
        job = Job(foreign, tmp_path)
        result = job.mpirun(foreign.compile(f"{PROGRAMS}/{source}", *flags))
        (warning,) = result.warnings
        assert "Open MPI" in warning and re.search("MPICH|standard MPI ABI", warning)
        assert (result.files, job.records) == ([], [])

    def test_misspelt_settings_give_one_warning_each_for_the_job(self, job, ring):
        result = job.mpirun(ring, ranks=3, OUTPT="a.h5", PIN="socket")
        name, value = sorted(result.warnings, key=lambda warning: "socket" in warning)
        assert "RANKSCOPE_OUTPT" in name and re.search(r"OUTPUT\b", name)
        assert "RANKSCOPE_PIN" in value and "core" in value and "off" in value
        assert result.profile.meta["complete"]

    def test_settings_as_people_type_them(self, job, ring):
        result = job.mpirun(ring, SUMMARY=" StdOut ", ENABLE="TRUE\r", TIMEOUT="2 min")
        assert result.stderr == "" and "MPI_Allreduce" in result.stdout
