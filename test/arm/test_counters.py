"""Hardware counters on one emulated CPU, which counts only instructions and cycles."""

import subprocess
import sys

import pytest
from arm.guest import Job, ended_well
from harness import ROOT

INSTRUCTIONS, CYCLES = "PAPI_TOT_INS", "PAPI_TOT_CYC"
TOO_MANY = f"{INSTRUCTIONS},L1_DCA,L1_DCM,L1_ICA,L1_ICM,L2_DCM,BR_MSP,BR_INS,{CYCLES}"


def as_processor(**formulas):
    """Commands that redefine PAPI's presets, each as a formula of instructions and cycles."""
    lines = [
        f"PRESET,PAPI_{name},DERIVED_POSTFIX,{formula},INST_RETIRED,CPU_CYCLES"
        for name, formula in formulas.items()
    ]
    table = "\n".join(["CPU,arm_ac57", *lines])
    return f"echo '{table}' >events.csv; export PAPI_CSV_EVENT_FILE=$PWD/events.csv; "


TWO_THREADS = "OMP_NUM_THREADS=2 launch"
JOBS = {
    "nested": Job(
        f"RANKSCOPE_EVENTS='tot_ins IPC br_msp perf::major-faults' RANKSCOPE_EVENTS_IN_MPI=on "
        f"{TWO_THREADS} -n 2 planted nested traces"
    ),
    "quick": Job(
        "RANKSCOPE_EVENTS=IPC,br_msp planted nested traces",
        as_root="echo 1 >/proc/sys/kernel/perf_user_access",  # so PAPI counts the main thread
    ),
    "default": Job(f"{TWO_THREADS} -n 1 rankscope-run --events default planted steady traces"),
    "without": Job("planted steady"),
    "functions": Job("RANKSCOPE_EVENTS=default planted steady"),
    "turns": Job(f"RANKSCOPE_EVENTS={TOO_MANY} planted steady"),
    "killed": Job("RANKSCOPE_EVENTS=IPC planted die || rankscope-collect"),
    "gptl": Job("gptl"),
    "forbidden": Job("RANKSCOPE_EVENTS=default planted nested", paranoid=3),
    "list": Job("rankscope-run --list-events"),
    "memory": Job(
        as_processor(TOT_INS="N0|", TOT_CYC="N0|N1|3|*|+|", L3_TCM="N1|", FP_OPS="N0|3|*|N1|-|")
        + "RANKSCOPE_EVENTS=default planted steady nested idle"
    ),
}


@pytest.fixture(scope="module")
def results(guest):
    guest.compile("planted", "test/arm/planted.c", flags=["-O1", "-fopenmp"])
    guest.compile("gptl", "test/arm/gptl.c", flags=["-lrankscope-gptl"])
    return guest.boot(JOBS)


@pytest.fixture
def profile(results):
    return lambda name: ended_well(results[name]).profile


def rows(table, event, **where):
    for name, wanted in {"event": event, **where}.items():
        table = table[table[name] == wanted]
    return table.set_index("region")


@pytest.mark.parametrize("thread", [0, 1])
@pytest.mark.parametrize("rank", [0, 1])
def test_instructions_are_those_planted(profile, rank, thread):
    counts = rows(profile("nested").counters, INSTRUCTIONS, rank=rank, thread=thread)
    share = 1 + 2 * rank + thread
    assert counts.value["outer"] == pytest.approx(40e6 * share, rel=0.01)
    assert counts.value["outer/inner"] == pytest.approx(10e6 * share, rel=0.01)
    assert set(counts.quality) == {"exact"}


def test_the_main_thread_with_papis_own_set(profile):
    counters = profile("quick").counters
    assert rows(counters, INSTRUCTIONS).value["outer"] == pytest.approx(40e6, rel=0.01)
    assert set(counters.event) == {INSTRUCTIONS, CYCLES}


def test_derived_events(profile):
    nested = profile("nested")
    assert list(rows(nested.metrics, "IPC", region="outer").value) == pytest.approx([1] * 4, 0.01)
    assert rows(nested.counter_totals, INSTRUCTIONS).value["outer"] == pytest.approx(400e6, 0.01)


def test_counts_inside_mpi(profile):
    counts = rows(profile("nested").counters, INSTRUCTIONS, rank=1, thread=0)
    assert counts.value["mixed"] == pytest.approx(100e6, rel=0.01)
    assert counts.mpi_value["mixed"] == pytest.approx(70e6, rel=0.01)
    assert counts.mpi_value["outer"] == 0


def test_a_hardware_event_that_never_counts_is_unavailable(profile):
    nested = profile("nested")
    assert "stayed at zero" in nested.events.set_index("event").reason["PAPI_BR_MSP"]
    assert rows(nested.counters, "PAPI_BR_MSP").empty
    assert "not counted: PAPI_BR_MSP" in nested.summary
    assert set(rows(nested.counters, "perf::MAJOR-FAULTS").value) == {0}


@pytest.mark.parametrize("name", ["nested", "quick", "default"])
def test_counting_leaves_the_program_alone(results, name):
    result = ended_well(results[name])
    assert result.warnings == []
    assert "perf_event" not in result.stdout
    locked = [line.split()[1] for line in result.stdout.splitlines() if line.startswith("Vm")]
    assert set(locked) == {"0"}


def test_default_counts_regions_exactly_and_functions_by_sample(profile):
    default = profile("default")
    counts = rows(default.counters, INSTRUCTIONS, region="steady")
    assert list(counts.value) == pytest.approx([4e9] * 2, rel=0.01)
    assert set(counts.quality) == {"exact"}
    readings = default.readings.set_index("name")
    assert list(readings.kind) == ["region", "function", "function"]
    planted = {"steady": 8e9, "major": 6e9, "minor": 2e9}
    assert dict(readings.instructions) == pytest.approx(planted, rel=0.25)
    assert list(readings.ipc) == pytest.approx([1] * 3, rel=0.25)


def test_without_cache_events_there_is_no_reading(profile):
    readings = profile("default").readings
    assert readings.misses_per_instruction.isna().all() and readings.flop_rate.isna().all()
    assert set(readings.bound_by) == {""}


def test_a_reading_where_the_events_support_it(results, profile):
    readings = profile("memory").readings.set_index("name")
    steady = readings.loc["steady"]
    assert (steady.ipc, steady.misses_per_instruction) == pytest.approx((0.25, 1), rel=0.01)
    assert steady.flop_rate * steady.time == pytest.approx(8e9, rel=0.01)
    assert list(readings.bound_by[["steady", "major", "minor"]]) == ["memory"] * 3
    assert list(readings.bound_by[["mixed", "sleepy"]]) == ["", ""]
    command = [sys.executable, "-m", "rankscope", "report", results["memory"].files[0]]
    report = subprocess.check_output(command, text=True, cwd=ROOT / "python/src")
    for text in (profile("memory").summary, report):
        assert "bound by" in text
        assert any("major" in line and "memory" in line for line in text.splitlines())


def test_more_events_than_counters(profile):
    for event in (INSTRUCTIONS, CYCLES):
        count = rows(profile("turns").counters, event).loc["steady"]
        assert (count.value, count.quality) == (pytest.approx(4e9, rel=0.01), "estimated")


@pytest.mark.parametrize("name", ["turns", "functions"])
def test_the_instructions_that_counting_adds(profile, name):
    """This node's clock counts instructions, those of the kernel and of our threads too."""
    with_events, without = (profile(each).regions.time.item() for each in (name, "without"))
    print(f"{name} adds {with_events / without - 1:.3%}")
    assert with_events / without < 1.005


def test_a_killed_job_keeps_its_counts(profile):
    counts = rows(profile("killed").counters, INSTRUCTIONS)
    assert counts.value["closed"] == pytest.approx(50e6, rel=0.01)
    assert 1400e6 < counts.value["open"] <= 2001e6
    assert dict(counts.quality) == {"": "partial", "closed": "exact", "open": "partial"}


def test_gptl(results):
    result = ended_well(results["gptl"])
    values = {name: float(value) for name, value in map(str.split, result.stdout.splitlines())}
    assert values.pop("PAPI_BR_MSP") == 0  # GPTL's callers have no way to take "unknown"
    assert "stayed at zero" in result.profile.events.set_index("event").reason["PAPI_BR_MSP"]
    assert values == pytest.approx({INSTRUCTIONS: 50e6, "GPTL_IPC": 1}, rel=0.01)
    assert "IPC" in (result.directory / "timing.000000").read_text()


def test_a_kernel_that_forbids_counting_says_so(results):
    result = ended_well(results["forbidden"])
    (warning,) = result.warnings
    assert "perf_event_paranoid is 3" in warning
    assert result.profile.counters.empty and "outer" in set(result.profile.regions.path)


def test_the_events_are_listed(results):
    assert {INSTRUCTIONS, CYCLES, "IPC"} <= set(ended_well(results["list"]).stdout.split())
