"""Placement and pinning, for real, on two cores of this machine."""

import os
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from harness import QUICK_HWLOC

SOURCE = "test/placement/bindings.c"


@pytest.fixture(scope="module")
def cpus():
    """Two CPUs, of different cores, that the tests may use."""
    firsts = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        firsts.setdefault(siblings.read_text(), str(cpu))
    return list(firsts.values())[:2] if len(firsts) > 1 else pytest.skip("needs two cores")


@pytest.fixture
def run(job, build, cpus):
    """Runs on those two CPUs, or on the given one for each rank. Adds the printed bindings."""
    for name in QUICK_HWLOC:
        del job.environment[name]

    def run(*arguments, ranks=2, on=None, threads=0, env=None, flags=(), **settings):
        program = build.compile(
            SOURCE, "-pthread", "-ldl", *(["-fopenmp"] if threads else []), *flags
        )
        lists = on or [",".join(cpus)] * ranks
        rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
        script = f'lists=({" ".join(lists)}); exec taskset -c ${{lists[{rank}]}} "$@"'
        loader = ["env", f"LD_PRELOAD={build.preload}"]
        env = ({"OMP_NUM_THREADS": str(threads)} if threads > 0 else {}) | (env or {})
        command = ["bash", "-c", script, "-", *loader, program, *arguments]
        result = job.mpirun(*command, ranks=len(lists), preload=False, env=env, **settings)
        result.printed = defaultdict(list)
        for line in sorted(result.stdout.splitlines()):
            number, who, value = [*line.split(), "", "", ""][:3]
            result.printed[who].append((number, value))
        return result

    return run


def cores_of(profile, cpus):
    core = dict(zip(profile.cpus.cpu, profile.cpus.core))
    return [core[int(cpu)] for cpu in cpus]


@pytest.mark.every_mpi
def test_pinning_gives_each_rank_a_core(job, run, cpus):
    result = run("within", PIN="core", env={"OMP_NUM_THREADS": "8"})  # it has no OpenMP
    profile = result.profile
    assert result.printed["team"] == [("0", cpus[0]), ("1", cpus[1])]
    assert list(profile.ranks.cpuset) == cpus
    assert list(profile.threads.core) == cores_of(profile, cpus)
    assert list(profile.threads.moved) == [0, 0]
    assert {value for _, value in result.printed["within"]} == {",".join(cpus)}
    assert set(profile.findings.kind) <= {"cpu_shortage"}  # other tests may run meanwhile
    assert result.warnings == []
    assert "all pinned by Rankscope; none moved" in profile.summary
    assert list(job.spool.iterdir()) == []


@pytest.mark.sanitized
@pytest.mark.parametrize("mode", ["early", "after"])
def test_pinning_gives_each_thread_a_core_and_keeps_their_number(run, cpus, mode):
    result = run(mode, ranks=1, threads=-1, PIN="core")
    assert result.printed["team"] == [("0", cpu) for cpu in sorted(cpus)]
    assert sorted(result.profile.threads.core) == cores_of(result.profile, cpus)
    assert result.warnings == []


def test_pinning_with_llvm_openmp(run, build, require, monkeypatch, cpus):
    for variable in ("OMPI_CC", "MPICH_CC"):
        monkeypatch.setitem(build.environment, variable, require("clang"))
    result = run(ranks=1, threads=-1, flags=("-DBY_CLANG",), PIN="core")
    assert result.printed["team"] == [("0", cpu) for cpu in sorted(cpus)]


def test_an_openmp_runtime_that_is_loaded_later_keeps_its_threads(run):
    assert run("late", PIN="core").printed["late"] == [("0", "2"), ("1", "2")]


def test_pinning_keeps_a_binding_that_is_right(run, cpus):
    result = run(on=cpus[::-1], PIN="core")
    assert result.printed["team"] == [("0", cpus[1]), ("1", cpus[0])]
    assert set(result.profile.findings.kind) <= {"cpu_shortage"}
    assert result.warnings == []


@pytest.mark.parametrize(("ranks", "threads"), [(3, 0), (2, 2), (2, -1)])
def test_with_too_few_cores_pinning_says_so_and_changes_nothing(run, cpus, ranks, threads):
    result = run(ranks=ranks, threads=threads, PIN="core")
    assert [value for _, value in result.printed["team"]] == [",".join(cpus)] * ranks * (
        2 if threads else 1
    )
    (warning,) = result.warnings
    assert "too few cores" in warning
    assert not result.profile.threads.pinned.any()


def test_a_program_that_sets_the_default_number_of_threads_aside_is_pinned(run, cpus):
    result = run("alone", threads=-1, PIN="core")
    assert result.printed["team"] == [("0", cpus[0]), ("1", cpus[1])]
    assert result.warnings == []


def test_two_ranks_on_one_cpu_are_found(run, cpus):
    profile = run(on=[cpus[0]] * 2).profile
    (finding,) = profile.findings.itertuples()
    assert (finding.kind, list(finding.ranks)) == ("shared_cores", [0, 1])
    assert "bind-to core" in finding.text
    assert "Shared cores" in profile.summary


def test_placement_is_recorded_and_left_alone_by_default(run, cpus, require):
    result = run("move")
    profile = result.profile
    assert {value for _, value in result.printed["team"]} == {",".join(cpus)}
    assert (
        list(zip(profile.threads.thread, profile.threads.core, profile.threads.moved))
        == [(0, -1, 1)] * 2
    )
    assert list(zip(profile.hosts.ranks, profile.hosts.topology)) == [(2, 0)]
    (topology,) = profile.topologies.itertuples()
    command = [require("hwloc-calc"), "--if", "xml", "-i", "-", "--disallowed", "-N", "core", "all"]
    assert int(subprocess.check_output(command, input=topology.xml, text=True)) == topology.cores


def test_the_topology_is_loaded_once_a_node(job, build, run):
    run(ranks=4, TIMEOUT=0)
    assert sum(b"<topology" in record.read_bytes() for record in job.records) == 1
    profile = job.run([build.bin / "rankscope-collect"]).profile
    assert (profile.threads.package >= 0).sum() == 4 or profile.topologies.packages[0] > 1
    assert list(job.spool.iterdir()) == []


def test_a_killed_job_has_cores_and_usage(job, build, run, cpus):
    run("die", ranks=1, threads=2, PIN="core", check=False)
    profile = job.run([build.bin / "rankscope-collect"]).profile
    assert sorted(profile.threads.core) == cores_of(profile, cpus)
    assert set(profile.threads.quality) == {"partial"}
    assert (profile.threads.voluntary_switches + profile.threads.forced_switches).sum() > 0


@pytest.mark.parametrize("events", ["", "perf::TASK-CLOCK,perf::PAGE-FAULTS"])
def test_threads_that_come_and_go_share_a_row(run, cpus, events):
    result = run("churn", ranks=1, PIN="core", EVENTS=events)
    threads = result.profile.threads
    assert list(threads.thread) == [0, 1]
    assert list(threads.core) == cores_of(result.profile, cpus)
    assert int(result.printed["pages"][0][1]) < 64


def test_programs_that_never_measure_are_not_touched(job, build):
    program = build.compile("test/placement/plain_threads.c", "-pthread", compiler="cc")
    result = job.run([program], env={"LD_PRELOAD": build.preload}, PIN="core", EVENTS="default")
    assert (result.stderr, result.files, job.spool.exists()) == ("", [], False)


@pytest.mark.parametrize("sanitizer", ["undefined", "address", "thread"])
@pytest.mark.parametrize("library", ["librankscope.a", "librankscope.so"])
def test_threads_are_followed_however_we_are_linked(job, build, library, sanitizer):
    if build.sanitizers:
        pytest.skip("the build has sanitizers of its own")
    directory = build.library.parent
    flags = (f"-fsanitize={sanitizer}", "-Wl,-u,rankscope_start,--no-as-needed")
    flags += (str(directory / library), f"-Wl,-rpath,{directory}", "-lm", "-pthread")
    program = build.compile("test/placement/plain_threads.c", *flags, compiler="gcc")
    # ThreadSanitizer cannot start under some kernels' address randomization.
    result = job.run(["setarch", "-R", program, "measure"])
    # Behind ThreadSanitizer, only threads that call Rankscope can be followed.
    unseen = (library, sanitizer) == ("librankscope.so", "thread")
    assert list(result.profile.threads.thread) == ([0] if unseen else [0, 1])
