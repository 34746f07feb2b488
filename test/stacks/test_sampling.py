"""What the samples say, by both ways, against what was planted."""

import os
import signal
import time

import pytest
from harness import Job
from stacks import sampling
from stacks.sampling import COMPUTE, CUT, GUESSED, MPI, WAYS, is_near, samples, share

pytestmark = pytest.mark.parametrize("way", WAYS, scope="module")
OPENMP = 3
PLANTED = {"half": 0.5, "third": 0.3, "fifth": 0.2}


def check_planted(counts):
    for name, planted in PLANTED.items():
        found = share(counts, lambda count, name=name: {name, f"{name}_"} & set(count.stack))
        assert is_near(found, planted, samples(counts)), (name, found)


@pytest.mark.parametrize("language", ["c", "cpp", "f90"])
def test_planted_shares_are_met_with_whole_stacks(job, way, language):
    flags = ["-O2", "-fomit-frame-pointer"] + ["-fno-inline", "-fno-ipa-icf"] * (language == "f90")
    program = job.build.compile(f"test/stacks/planted.{language}", *flags)
    _, record = sampling.run(job, way, program, 1)
    check_planted(record.counts)
    # What lies beyond a copy is read a batch later, and chance decides whether it is still there.
    most_cut = 0.6 if language == "f90" else 0.01
    assert share(record.counts, lambda count: count.flags & CUT) < most_cut
    for count in record.counts:
        names = [name.rstrip("_") for name in count.stack]
        if not count.flags & CUT:
            assert names[-1] == "_start" and "main" in names
            assert "third" not in names or "middle" in names
            assert "fifth" not in names or "middle" not in names
        assert not count.flags & GUESSED or language == "f90"
    thread = record.threads[0]
    assert thread.sampled == pytest.approx(sum(count.time for count in record.counts))
    assert thread.cpu == pytest.approx(1, abs=0.1)
    assert thread.sampled == pytest.approx(1, abs=0.3)


def test_a_program_with_the_samplings_period_is_not_misread(job, way):
    # A CPU timer sees the program at the kernel's ticks alone, so its period is off those.
    rate = 1000 if way == "perf" else 230
    program = job.build.compile("test/stacks/planted.c", "-O2", "-fomit-frame-pointer")
    check_planted(sampling.run(job, way, program, 1, 1000 / rate, STACKS=rate)[1].counts)


@pytest.fixture(scope="module")
def program(build):
    return build.compile("test/stacks/places.c", "-O2", "-pthread", link=True)


@pytest.fixture(scope="module")
def places(build, program, way, tmp_path_factory):
    return sampling.run(Job(build, tmp_path_factory.mktemp("job")), way, program)[1]


def having(record, function):
    return [count for count in record.counts if function in count.stack]


@pytest.mark.parametrize("name", ["first", "second"])
def test_a_sample_knows_its_region(places, name):
    assert {count.region for count in having(places, f"in_{name}")} == {name}


def check_calls(places):
    counts = places.within("calls")
    assert is_near(share(counts, lambda count: count.activity == MPI), 0.5, samples(counts))
    for count in counts:
        if count.activity == MPI:
            assert (count.call, count.stack[:2]) == ("MPI_Reduce_local", ["layer", "solver"])
    assert {count.activity for count in having(places, "between_calls")} == {COMPUTE}
    assert not having(places, "slow_sum")


@pytest.mark.every_mpi
def test_a_sample_knows_its_call_and_the_callers_above(places):
    check_calls(places)


def test_a_program_that_holds_the_library_knows_its_calls(job, way):
    flags = ["-O2", "-pthread", *job.build.package("rankscope-static")]
    command = sampling.command_for(job, way, job.build.compile("test/stacks/places.c", *flags))
    job.run([word for word in command if "LD_PRELOAD" not in str(word)], STACKS=1000, TIMEOUT=0)
    check_calls(sampling.read(job, way)[0])


@pytest.mark.every_mpi
def test_fortran_calls_and_openmps_waits_are_told_from_work(job, way):
    program = job.build.compile("test/stacks/team.f90", "-O2", "-fno-inline", "-fopenmp")
    _, record = sampling.run(job, way, program, env={"OMP_WAIT_POLICY": "active"})
    working = having(record, "work_")
    assert {(count.thread, count.activity) for count in working} == {(0, COMPUTE), (1, COMPUTE)}
    waiting = [count for count in record.counts if count.thread and count not in working]
    assert share(waiting, lambda count: count.activity == OPENMP) > 0.8
    calls = having(record, "reduce_")
    assert share(calls, lambda c: (c.call, c.stack[0]) == ("MPI_Reduce_local", "reduce_")) > 0.9


def test_a_pause_has_no_samples(places):
    assert having(places, "while_resumed") and not having(places, "while_paused")


@pytest.mark.parametrize("function", ["on_worker", "on_elder"])
def test_every_thread_is_sampled(places, function):
    counts = having(places, function)
    (number,) = {count.thread for count in counts}
    assert number and places.threads[number].cpu == pytest.approx(0.3, abs=0.05)
    assert not any(count.flags for count in counts)


def test_kernel_time_is_given_to_no_function(places):
    reader = max(places.threads.values(), key=lambda thread: thread.kernel)
    assert reader.cpu == pytest.approx(0.3, abs=0.05)
    assert reader.kernel > 0.2 and reader.sampled < 0.1


def test_a_hung_job_shows_each_threads_stack_and_a_killed_one_keeps_its_samples(job, way, program):
    def is_shown(threads):
        latest = {(name, thread.blocked) for thread in threads for name in thread.latest}
        return {("for_ever", False), ("nap", True), ("sleeper", True), ("elder", True)} <= latest

    process = job.start(sampling.command_for(job, way, program, "hang"))
    rank = int(process.stdout.readline())
    try:
        deadline = time.monotonic() + 30
        while not is_shown(sampling.read(job, way)[0].threads.values()):
            assert time.monotonic() < deadline, sampling.read(job)[0].threads
            time.sleep(0.2)
    finally:
        os.kill(rank, signal.SIGKILL)
        job.finish(process, check=False)
    assert having(sampling.read(job)[0], "for_ever")
