"""Errors, jumps out of calls and freed handles change neither the program nor its counts."""

import re

import pytest
from harness import pairs_of, totals

pytestmark = pytest.mark.every_mpi

PROGRAMS = "test/mpi/programs"


@pytest.mark.sanitized
def test_a_truncated_receive_fails_as_it_would_and_moves_nothing(build, job):
    program = build.compile(f"{PROGRAMS}/failures.c", "-w")
    bare = job.mpirun(program, preload=False)
    result = job.mpirun(program)
    assert "handled 1" in bare.stdout
    # Open MPI 5's MPI_Waitall drops the error of a message that is already there, if the statuses
    # are ignored. It reports that of a later one, and given our statuses it reports both.
    drops = "Open MPI v5" in result.profile.meta["mpi_library"]
    for ours, theirs in zip(result.stdout.splitlines(), bare.stdout.splitlines(), strict=True):
        assert ours == theirs or (drops and re.match("way 1, .*ignoring 1: .*handled 1", ours))
    # MPICH 5's standard ABI reports a success of 10 bytes once the handler has returned.
    assert result.profile.calls.bytes_recv.sum() == 10 * bare.stdout.count("class 0, handled 1")


def test_calls_count_after_a_jump_out_of_an_error_handler(build, job):
    calls = job.mpirun(build.compile(f"{PROGRAMS}/jumps.cpp"), ranks=1).profile.calls
    found = totals(calls, "function")
    assert found["MPI_Allreduce"] == [1200, 9600, 9600]
    assert found["MPI_Send"] == [8, 0, 0]
    assert found["MPI_Comm_call_errhandler"] == [4, 0, 0]
    assert "MPI_Comm_size" not in found
    assert set(calls[calls.quality != "exact"].function) == {"MPI_Send", "MPI_Comm_call_errhandler"}


@pytest.fixture(scope="module")
def freed(build, module_job):
    program = build.compile(f"{PROGRAMS}/freed_handles.c", "-pthread")
    return module_job.mpirun(program, env={"MALLOC_PERTURB_": "165"}).profile


@pytest.mark.sanitized
def test_handles_that_another_thread_frees_during_a_call(freed):
    found = totals(freed.calls, "function")
    assert found["MPI_Ssend"] == [1, 400, 0]
    assert found["MPI_Sendrecv"] == [1, 400, 28]
    assert pairs_of(freed) == {(0, 1, "p2p"): [4, 800], (1, 0, "p2p"): [3, 28]}
    assert set(freed.calls.quality) == {"exact"}


@pytest.mark.sanitized
def test_communicators_that_threads_make_at_once_have_one_id_on_all_members(freed):
    table = freed.communicators[freed.communicators.name.isin(["A", "B"])]
    assert table.groupby(["id", "name"]).size().tolist() == [2] * 80
