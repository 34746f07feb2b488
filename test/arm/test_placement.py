"""Placement on a node with two packages, each a NUMA node with two cores."""

import pytest
from arm.guest import Job, ended_well

MACHINE = ["-smp", "4,sockets=2,cores=2"]
for node, cpus in enumerate(["0-1", "2-3"]):
    MACHINE += ["-object", f"memory-backend-ram,id=m{node},size=512M"]
    MACHINE += ["-numa", f"node,cpus={cpus},memdev=m{node}"]

PINNED = "rankscope-run --pin core --events perf::task-clock,tot_cyc"
JOBS = {
    "pinned": Job(f"OMP_NUM_THREADS=2 launch -n 2 {PINNED} planted spread"),
    "spanning": Job("OMP_NUM_THREADS=2 OMP_PLACES='{0},{2}' OMP_PROC_BIND=true planted spread"),
    "unbound": Job("planted wander"),
}


@pytest.fixture(scope="module")
def results(guest):
    guest.compile("planted", "test/arm/planted.c", flags=["-O1", "-fopenmp"])
    return guest.boot(JOBS, MACHINE)


def findings(result):
    kinds = set(ended_well(result).profile.findings.kind)
    return kinds & {"shared_cores", "unbound_ranks", "numa_span"}


def test_pinning_gives_each_rank_a_numa_node(results):
    result = ended_well(results["pinned"])
    assert sorted(result.stdout.splitlines()) == ["0 0 0", "0 1 1", "1 0 2", "1 1 3"]
    places = result.profile.threads[["core", "package", "numa", "pinned"]]
    assert places.values.tolist() == [[0, 0, 0, 1], [1, 0, 0, 1], [2, 1, 1, 1], [3, 1, 1, 1]]
    assert findings(result) == set() and result.warnings == []


@pytest.mark.parametrize(("level", "parts"), [("core", 4), ("numa", 2), ("package", 2)])
def test_totals_by_place(results, level, parts):
    profile = ended_well(results["pinned"]).profile
    totals = profile.counters_by(level, "busy")
    for event in ("perf::TASK-CLOCK", "PAPI_TOT_CYC"):
        threads = profile.counters.query("event == @event and region == 'busy'")
        sums = (
            threads.sort_values(["rank", "thread"]).value.to_numpy().reshape(parts, -1).sum(axis=1)
        )
        found = totals[totals.event == event]
        assert dict(zip(found[level], found.value)) == dict(enumerate(sums))
        assert sums.min() > 0


def test_threads_in_two_numa_nodes(results):
    assert findings(results["spanning"]) == {"numa_span"}


def test_a_rank_that_leaves_its_numa_node(results):
    assert findings(results["unbound"]) == {"unbound_ranks"}
