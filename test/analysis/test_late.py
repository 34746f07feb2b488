"""Every way of waiting is seen in real runs, and the right rank is blamed. A busy machine lengthens
calls, so estimates are held against the calls' own times and not against the planted delays."""

import pytest

pytestmark = pytest.mark.every_mpi

KINDS = {
    "wait_for_send": "late_receiver",
    "test_loop": "late_sender",
    "tight_probe_loop": "late_sender",
    "polled_barrier": "collective",
    "awaited_reduction": "collective",
    "fence": "collective",
    "late_post": "one_sided",
    "late_complete": "one_sided",
    "held_lock": "one_sided",
    "open_and_close": "collective",
    "collective_write": "collective",
}
PLANTED = 0.2  # seconds, in each region


def run(job, case, ranks=2):
    program = job.build.compile("test/analysis/late.c", "-pthread", link=True)
    return job.mpirun(program, case, ranks=ranks)


@pytest.fixture(scope="module")
def every_way(module_job):
    return run(module_job, "every")


def waits_in(result, region):
    waits = result.profile.waits
    return waits[(waits["rank"] == 0) & (waits["region"] == region)]


@pytest.mark.sanitized
@pytest.mark.parametrize("region", KINDS)
def test_the_wait_is_estimated_and_the_late_rank_is_named(every_way, region):
    waits = waits_in(every_way, region)
    wait = waits[waits["kind"] == KINDS[region]].sort_values("wait_time").iloc[-1]
    assert wait["late_rank"] == 1
    assert wait["time"] / 10 < wait["wait_time"] <= wait["time"] + 1e-6
    assert (waits["wait_time"].fillna(0) + waits["missed_time"]).sum() > PLANTED / 3


def test_sleep_between_polls_makes_the_figures_a_lower_bound(every_way):
    wait = waits_in(every_way, "sleeping_loop").set_index("function").loc["MPI_Iprobe"]
    assert wait["quality"] == "partial"
    assert wait["missed_time"] > wait["wait_time"]


def test_a_wait_for_several_messages_names_the_late_sender(job):
    waits = waits_in(run(job, "several", ranks=3), "wait_for_several")
    assert waits.set_index("function")["late_rank"]["MPI_Waitall"] == 2


def test_a_listener_does_not_make_its_rank_idle(job):
    profile = run(job, "listener").profile
    rank = profile.ranks.iloc[1]
    barriers = profile.calls.query("rank == 1 and thread == 0 and function == 'MPI_Barrier'")
    assert rank["mpi_time"] > 0.8 * rank["wall_time"]
    assert rank["wall_time"] - rank["thread_mpi_time"] > 0.45
    assert rank["wait_time"] <= barriers["time"].sum() + 1e-6
    assert profile.meta["load_balance"] > 0.75
