"""MPI_THREAD_MULTIPLE with pthreads and OpenMP. threads.c gives the numbers their meaning."""

import pytest
from harness import pairs_of, totals

pytestmark = [pytest.mark.every_mpi, pytest.mark.sanitized]


@pytest.fixture(scope="module")
def result(build, module_job):
    program = build.compile("test/mpi/programs/threads.c", "-fopenmp", "-w", link=True)
    return module_job.mpirun(program, preload=False)


def on_each_rank(result, region, function):
    calls = result.profile.calls
    sums = totals(calls[(calls.region == region) & (calls.function == function)], "rank")
    assert sums[0] == sums[1]
    return sums[0]


def test_threads_that_loop_on_irecv_and_testsome(result):
    assert result.warnings == []
    assert on_each_rank(result, "testsome", "MPI_Isend") == [1600, 40000, 0]
    assert on_each_rank(result, "testsome", "MPI_Irecv") == [1600, 0, 40000]
    assert pairs_of(result.profile) == {(r, 1 - r, "p2p"): [2000, 42800] for r in (0, 1)}


def test_thread_0_is_the_main_thread(result):
    calls = result.profile.calls
    assert set(calls[calls.function == "MPI_Comm_rank"].thread) == {0}
    assert 0 not in set(calls[calls.region == "testsome"].thread)


def test_a_receive_completed_by_another_thread_is_credited_where_it_began(result):
    assert on_each_rank(result, "posted", "MPI_Irecv") == [400, 0, 2800]
    assert on_each_rank(result, "completed", "MPI_Waitall") == [4, 0, 0]


def test_openmp_threads_that_reuse_each_others_handles(result):
    assert on_each_rank(result, "openmp", "MPI_Bcast") == [400, 10 * 5050, 0]


def test_threads_that_come_and_go_do_not_grow_memory(build, result):
    assert on_each_rank(result, "brief", "MPI_Bcast") == [2000, 6000, 0]
    assert result.profile.calls.thread.max() < 16
    if not build.sanitizers:  # they keep something for each thread that ever ran
        assert max(map(int, result.stdout.split())) < 100, "pages gained over 1,800 threads"
