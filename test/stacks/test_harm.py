"""Sampling changes nothing that a program can notice. The checks themselves are in harms.c."""

import os
import resource
import subprocess

import pytest
from harness import Job
from stacks import sampling
from stacks.sampling import CUT, WAYS, share

CASES = [
    "sleeps",
    "blocked_signals",
    "own_signals",
    "large_handler",
    "alternate_stacks",
    "setuid_and_cancel",
    "children",
    "plugins_in_turn",
    "plugins_at_once",
    "exceptions",
    "small_stack",
    "fibers",
    "jit",
    "descriptors",
    "thread_state",
    "thousand_threads",
    "reset_signals",
]

both_ways = pytest.mark.parametrize("way", WAYS, scope="module")


@pytest.fixture(scope="module")
def harms(build):
    """The program with its first arguments."""
    plugins = [
        build.compile(
            "test/stacks/plugin.cpp", "-shared", "-fPIC", f"-DNAME={name}", compiler="c++"
        )
        for name in ("first", "second")
    ]
    flags = ["-O2", "-D_GNU_SOURCE", "-pthread", "-lm", "-Wl,-z,now"]
    return [build.compile("test/stacks/harms.c", *flags, link=True), *plugins]


@pytest.fixture(scope="module")
def outcome(build, harms, way, tmp_path_factory):
    job = Job(build, tmp_path_factory.mktemp("job"))
    command = sampling.command_for(job, way, *harms, *CASES)
    return job.run(command, check=False, STACKS=1000, TIMEOUT=0), sampling.read(job, way)[0]


@both_ways
@pytest.mark.parametrize("case", CASES)
def test_the_program_notices_nothing_while_it_is_sampled(outcome, case):
    result, record = outcome
    assert case in result.stdout.split(), result.stderr
    assert record.within(case)


@both_ways
def test_the_program_ends_well_and_the_record_stays_small(outcome):
    result, record = outcome
    assert result.returncode == 0, result.stderr
    assert len(record.threads) > 1000
    assert sum(len(body) for _, body in record.of(sampling.THREAD)) < 200_000


@both_ways
@pytest.mark.parametrize(("name", "other"), [("first", "second"), ("second", "first")])
def test_a_library_is_told_from_the_one_that_takes_its_place(outcome, name, other):
    counts = outcome[1].within(f"{name}_plugin")
    assert share(counts, lambda count: count.stack[:2] == [f"in_{name}", "run"]) > 0.7
    assert not any(f"in_{other}" in count.stack for count in counts)


@both_ways
def test_stacks_are_whole_through_handlers_fibers_and_a_jit(outcome):
    def stacks_with(function):
        counts = [count for count in outcome[1].counts if function in count.stack]
        assert counts and share(counts, lambda count: count.flags & CUT) < 0.1
        return [count for count in counts if not count.flags & CUT]

    assert all("use_alternate_stacks" in count.stack for count in stacks_with("work_in_handler"))
    assert all(len(count.stack) <= 3 for count in stacks_with("fiber"))
    assert any(count.modules[0] == "" for count in stacks_with("jit"))


@both_ways
def test_the_programs_cpu_timer_keeps_its_thread(job, harms, way):
    _, record = sampling.run(job, way, *harms, "own_cpu_timer")
    assert record.within("own_cpu_timer")
    assert ("set a CPU timer" in record.facts.get("stacks_advice", "")) == (way == "timer")


@both_ways
def test_exec_leaves_nothing_behind(job, harms, way):
    result = job.run(sampling.command_for(job, way, *harms, "replaced"), check=False, STACKS=1000)
    assert result.stdout.startswith("replaced\n")
    assert sampling.read(job, way)[0].within("replaced")


@both_ways
def test_perf_record_works_beside_it(job, harms, way, require):
    perf = [require("perf"), "record", "-q", "-N", "-m8", "-e", "cpu-clock:u", "-o", "perf.data"]
    if subprocess.run([*perf, "true"], cwd=job.directory, capture_output=True).returncode:
        pytest.skip("perf record does not work here")
    (job.directory / "perf.data").unlink()
    job.run(sampling.command_for(job, way, *harms, "stay_busy", over=perf), TIMEOUT=0)
    assert sampling.read(job, way)[0].within("stay_busy")
    assert "busy" in job.run([perf[0], "script", "-f", "-F", "ip,sym"]).stdout


GDB = ["-nx", "-batch", "-readnever", "-iex", "set debuginfod enabled off"]


@both_ways
def test_an_attached_gdb_is_not_stopped(job, harms, way, require):
    gdb = require("gdb")
    process = job.start(sampling.command_for(job, way, *harms, "debugged"), STACKS=1000, TIMEOUT=0)
    said = job.run([gdb, *GDB, "-p", process.stdout.readline().strip(), "-ex", "continue"]).stdout
    job.finish(process)
    assert "exited normally" in said and "received signal" not in said
    assert any(
        "stay_busy" in count.stack or "busy" in count.stack
        for count in sampling.read(job, way)[0].counts
    )


@both_ways
def test_a_program_runs_under_gdb(job, harms, way, require):
    gdb = [require("gdb"), *GDB, "-ex", "run", "--args"]
    result = job.run(sampling.command_for(job, way, *harms, "stay_busy", under=gdb), TIMEOUT=0)
    assert "exited normally" in result.stdout
    (record,) = sampling.read(job)
    assert record.within("stay_busy") or "debugger" in record.facts["stacks_advice"]


@both_ways
def test_valgrind_turns_it_off(job, harms, way, require):
    command = sampling.command_for(job, way, require("valgrind"), "-q", "--tool=none", *harms)
    assert job.run([*command, "stay_busy"], TIMEOUT=0).stdout == "stay_busy\n"
    assert "valgrind" in sampling.read(job, "off")[0].facts["stacks_advice"]


def test_locked_memory_is_left_alone_when_the_users_share_is_gone(job, harms):
    if os.geteuid() or resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] == resource.RLIM_INFINITY:
        pytest.skip("this needs a user of its own, and a limit on locked memory")
    command = sampling.command_for(job, "perf", *harms, "locked_memory")
    job.run(command, TIMEOUT=0)
    assert sampling.read(job, "timer")[0].within("locked_memory")


@pytest.mark.parametrize(
    ("refused", "way"),
    [
        ("perf_event_open:kill", "timer"),
        ("process_vm_readv", "off"),
        ("process_vm_readv:kill", "off"),
    ],
)
def test_a_strict_container_ends_nothing(job, harms, refused, way):
    job.run(sampling.command_for(job, way, *harms, "stay_busy", refused=refused), TIMEOUT=0)
    (record,) = sampling.read(job, way)
    assert record.counts if way == "timer" else refused[:16] in record.facts["stacks_advice"]
    assert not list(job.directory.iterdir())


def test_off_leaves_no_trace(job, harms):
    job.mpirun(*harms, "stay_busy", ranks=1, STACKS="off", TIMEOUT=0)
    (record,) = sampling.read(job)
    assert "stacks" not in record.facts and not record.threads and not record.counts
