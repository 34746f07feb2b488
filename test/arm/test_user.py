"""Bytes and stacks on AArch64, for a user who may use perf events and for one who may not."""

import pytest
from arm.guest import Job, ended_well
from harness import pairs_of
from statements import RANKS, Statements, case_names, check_case

WAYS = {2: "perf", 3: "timer"}
PROGRAMS = {
    "messages": ["point_to_point", "requests", "collectives"],
    "others": ["intercommunicators", "neighbours", "one_sided", "files", "errors", "control"],
}
TOO_SLOW = {"every_poll_is_counted"}  # it polls 265,000 times
# With no budget for rings, the sampler finds out only after MPI_Init that it needs the timer.
NO_RINGS = "echo 0 >/proc/sys/kernel/perf_event_mlock_kb"


@pytest.fixture(scope="module")
def results(guest):
    guest.compile("planted", "test/arm/planted.c", flags=["-O1", "-fopenmp"])
    steady = "OMP_NUM_THREADS=2 planted steady traces"
    jobs = {f"stacks{level}": Job(steady, level) for level in WAYS}
    jobs["without_rings"] = Job(f"RANKSCOPE_EVENTS=default {steady}", as_root=NO_RINGS)
    for name, suites in PROGRAMS.items():
        guest.compile(name, *(f"test/mpi/cases/{suite}.c" for suite in [*suites, "cases"]))
        cases = " ".join(c for suite in suites for c in case_names(suite) if c not in TOO_SLOW)
        for level in WAYS:
            jobs[f"{name}{level}"] = Job(f"launch -n {RANKS} {name} {cases}", level)
    return guest.boot(jobs)


@pytest.mark.parametrize("level", WAYS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_bytes(results, name, level):
    result = ended_well(results[f"{name}{level}"])
    statements = Statements(result.directory)
    assert statements.cases <= {case for suite in PROGRAMS[name] for case in case_names(suite)}
    assert len(statements.cases - statements.skipped.keys()) > 35
    for case in statements.cases - statements.skipped.keys():
        check_case(result.profile, statements, case)
    assert pairs_of(result.profile) == statements.pairs
    # One CPU's budget of rings is too small for three ranks, so the last falls back.
    assert set(result.profile.sampling.method) | {"timer"} == {WAYS[level], "timer"}
    assert result.warnings == []


@pytest.mark.parametrize(
    ("name", "way"), [("stacks2", "perf"), ("stacks3", "timer"), ("without_rings", "timer")]
)
def test_stacks(results, name, way):
    result = ended_well(results[name])
    profile = result.profile
    assert list(profile.sampling.method) == [way] * 2
    for thread in (0, 1):
        code = profile.code.query(f"thread == {thread} and region == 'steady'")
        times = code.set_index("function").self_time
        assert (times["major"], times["minor"]) == pytest.approx((3, 1), abs=0.45)
    assert profile.stacks["stack"].str.fullmatch("main;.*major").any()
    locked = [line.split()[1] for line in result.stdout.splitlines() if line.startswith("Vm")]
    assert locked == ["0", "0"] and result.warnings == []


def test_regions_are_counted_without_rings(results):
    readings = ended_well(results["without_rings"]).profile.readings
    assert list(readings.name) == ["steady"]
    assert readings.instructions.item() == pytest.approx(8e9, rel=0.01)
