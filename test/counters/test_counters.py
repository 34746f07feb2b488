"""Counters, with the real PAPI that the build uses."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, Job

CLOCK, FAULTS, SWITCHES = "perf::TASK-CLOCK", "perf::PAGE-FAULTS", "perf::CONTEXT-SWITCHES"
CELLS, STEPS, LATE = (f"sde:::Model::{name}" for name in ("Cells", "Steps", "Late"))
TWO_THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}


def list_events(build, **environment):
    leaks = {"LSAN_OPTIONS": f"suppressions={Path(__file__).with_name('leaks.txt')}"}
    command = [build.bin / "rankscope-run", "--list-events"]
    return subprocess.check_output(command, text=True, env={**os.environ, **leaks, **environment})


@pytest.fixture(scope="module")
def listing(build):
    """What rankscope-run --list-events prints."""
    if build.cache["RANKSCOPE_HAS_PAPI"] != "TRUE":
        pytest.skip("the build has no PAPI")
    return list_events(build)


@pytest.fixture(scope="module")
def countable(listing):
    return {line.split()[0] for line in listing.splitlines() if line.startswith("  ")}


@pytest.fixture(scope="module")
def papi_flags(build, listing):
    directory = Path(build.cache["PAPI_LIBRARY"]).parent
    return (f"-I{build.cache['PAPI_INCLUDE_DIR']}", f"-L{directory}", f"-Wl,-rpath,{directory}")


@pytest.fixture(scope="module")
def sde_flags(listing, papi_flags):
    if "sde:::" not in listing:
        pytest.skip("the build's PAPI has no component for software-defined events")
    return (*papi_flags, "-lsde")


@pytest.fixture(scope="module")
def software_defined(build, sde_flags):
    return build.compile("test/counters/software_defined.c", *sde_flags, "-pthread", link=True)


@pytest.fixture(scope="module")
def known_work(build, countable):
    if CLOCK not in countable:
        pytest.skip("the build's PAPI cannot count the kernel's events here; './run test papi' may")
    return build.compile("test/counters/known_work.c", "-fopenmp", link=True)


@pytest.fixture(scope="module")
def on_small_processor(build, papi_flags, known_work):
    """Runs known_work on what looks like a processor with presets and two counters."""
    flags = ("-shared", "-fPIC", *papi_flags, "-Wl,--no-as-needed", "-lpapi")
    built = build.compile("test/counters/small_processor.c", *flags, compiler="cc")
    library = built.rename(built.with_name("libpapi.so.small"))

    def run(job, *arguments, env=None, ranks=1, **settings):
        command = ("env", f"LD_PRELOAD={build.preload}:{library}", known_work, *arguments)
        env = TWO_THREADS | (env or {})
        return job.mpirun(*command, ranks=ranks, preload=False, env=env, **settings)

    return run


def values(table, event, column="value", **where):
    rows = table[table.event == event]
    for name, wanted in where.items():
        rows = rows[rows[name] == wanted]
    return dict(zip(rows.region, rows[column]))


@pytest.fixture(scope="module")
def software_run(build, tmp_path_factory, software_defined):
    events = f' "SDE:::model::CELLS ;{STEPS}\r\n{LATE}, {CELLS} / {STEPS} {CELLS}/s",'
    job = Job(build, tmp_path_factory.mktemp("job"))
    return job.mpirun(software_defined, preload=False, EVENTS=events, EVENTS_IN_MPI="on")


@pytest.mark.sanitized
@pytest.mark.parametrize("rank", [0, 1])
def test_software_defined_events_are_exact(software_run, rank):
    counters = software_run.profile.counters
    cells = {"": 11360, "outer": 351, "outer/inner": 51, "recursive": 4, "left open": 1000}
    assert values(counters, CELLS, rank=rank) == {k: n * (rank + 1) for k, n in cells.items()}
    assert values(counters, STEPS, rank=rank) == dict.fromkeys(cells, 0) | {"": 3, "outer": 3}
    assert values(counters, LATE, rank=rank)["outer/inner"] == 6 * (rank + 1)
    assert set(counters.quality) == {"exact"}
    assert software_run.warnings == []


def test_process_events_are_on_the_main_thread_with_its_core(software_run):
    profile = software_run.profile
    assert set(profile.counters.thread) == {0}
    main_threads = profile.threads.query("thread == 0")
    assert set(zip(profile.counters["rank"], profile.counters.core)) == set(
        zip(main_threads["rank"], main_threads.core)
    )
    assert set(profile.events.scope) == {"process"}


def test_counts_inside_mpi_calls_are_told_apart(software_run):
    inside = values(software_run.profile.counters, CELLS, "mpi_value", rank=1)
    assert inside == {"": 42, "outer": 42, "outer/inner": 42, "recursive": 0, "left open": 0}
    totals = software_run.profile.counter_totals
    assert values(totals, CELLS, "value_outside_mpi")["outer"] == 3 * 330
    assert "outside MPI" in software_run.stderr


def test_ratios_and_rates(software_run):
    profile = software_run.profile
    ratio = f"{CELLS}/{STEPS}"
    assert values(profile.metrics, ratio, rank=1)["outer"] == 234
    assert values(profile.counter_totals, ratio)["outer"] == (351 + 702) / 6
    seconds = profile.regions.query("rank == 0 and path == 'outer'").time.item()
    assert values(profile.metrics, f"{CELLS}/s", rank=0)["outer"] == pytest.approx(351 / seconds)


def test_wrong_names_get_a_suggestion_and_the_others_count(job, software_defined):
    events = f"PAPI_TOT_CYX ipk {CELLS} sde:::Model::Stepz nosuch:::event sde:::model::late"
    result = job.mpirun(software_defined, preload=False, EVENTS=events)
    said = "\n".join(result.warnings)
    assert len(result.warnings) == 4, said
    for advice in ("mean PAPI_TOT_CYC?", "mean IPC?", f"mean {STEPS}?", "no such component"):
        assert advice in said
    profile = result.profile
    assert set(profile.counters.event) == {CELLS, LATE}
    assert values(profile.counters, LATE, rank=0)["outer"] == 6
    assert "never registered" in profile.events.set_index("event").reason["sde:::Model::Stepz"]


def test_a_processor_that_papi_does_not_know_is_named_as_the_cause(job, build, software_defined):
    unknown = {"LIBPFM_FORCE_PMU": "none"}
    events = f"PAPI_TOT_CYX RETIRED_INSTRUCTIONS {CLOCK} {CELLS}"
    result = job.mpirun(software_defined, preload=False, EVENTS=events, env=unknown)
    reasons = result.profile.events.set_index("event").reason
    if "kernel" in reasons[CLOCK]:
        pytest.skip(f"the kernel refuses first: {reasons[CLOCK]}")
    assert "mean PAPI_TOT_CYC?" in reasons["PAPI_TOT_CYX"]
    assert "a PAPI newer than" in reasons["RETIRED_INSTRUCTIONS"]
    assert "a PAPI newer than" in reasons[CLOCK]
    assert set(result.profile.counters.event) == {CELLS}
    assert "a PAPI newer than" in list_events(build, **unknown)


def test_a_dead_job_keeps_its_counts(job, build, software_defined):
    job.mpirun(software_defined, "die", ranks=1, preload=False, check=False, EVENTS=CELLS)
    profile = job.run([build.bin / "rankscope-collect"]).profile
    qualities = values(profile.counters, CELLS, "quality")
    assert values(profile.counters, CELLS)["outer/inner"] == 51
    assert (qualities["outer"], qualities[""]) == ("exact", "partial")
    assert qualities["left open"] != "exact"


@pytest.mark.parametrize(
    ("when", "way"),
    [("before", "preload"), ("after", "preload"), ("after", "link"), ("after", "plugin")],
)
def test_a_program_that_uses_papi_wins(job, build, sde_flags, when, way):
    source, flags, arguments = "test/counters/uses_papi.c", (*sde_flags, "-lpapi"), [when]
    if way == "plugin":
        arguments.append(build.compile(source, "-DPLUGIN", "-shared", "-fPIC", *flags))
        flags = ("-DHOST", *sde_flags)
    program = build.compile(source, *flags, link=True)
    result = job.mpirun(program, *arguments, preload=way == "preload", EVENTS=CELLS)
    assert result.stdout == "started 0 counted 42\n" * 2
    (warning,) = result.warnings
    assert "the program uses PAPI itself" in warning
    assert result.profile.counters.empty
    assert list(result.profile.regions["count"]) == [1, 1]


def check_known_work(profile, region, times):
    """The clock may run ahead of the thread's own, which leaves out what a hypervisor stole."""
    for (_, thread), rows in profile.counters.query("region == @region").groupby(
        ["rank", "thread"]
    ):
        counted, share = dict(zip(rows.event, rows.value)), times * (thread + 1)
        assert 0.9 * 30e6 * share <= counted[CLOCK] <= 3 * 30e6 * share
        assert 500 * share <= counted[FAULTS] <= 500 * share + (20 if region else 450)
        assert set(rows.quality) == {"exact"}


def test_kernel_events_agree_with_known_work(job, known_work):
    events = "Perf::task-clock perf::page-falts perf::page-faults"
    result = job.mpirun(
        known_work, preload=False, env=TWO_THREADS, EVENTS=events, EVENTS_IN_MPI="on"
    )
    profile = result.profile
    assert set(profile.counters.mpi_value) == {0}
    assert len(profile.counters.query("region == 'work'")) == 2 * 2 * 2
    check_known_work(profile, "work", 1)
    check_known_work(profile, "", 2)
    for thread in profile.threads.itertuples():
        assert thread.user_time + thread.system_time >= 0.9 * 0.06 * (thread.thread + 1)
        assert 1000 * (thread.thread + 1) <= thread.minor_faults < 1000 * (thread.thread + 2)
    (warning,) = result.warnings
    assert f"did you mean {FAULTS}?" in warning


@pytest.mark.sanitized
@pytest.mark.parametrize("early", [False, True])
@pytest.mark.parametrize("attached", [False, True])
def test_workers_that_never_call_us_are_counted(
    job, known_work, on_small_processor, early, attached
):
    env = TWO_THREADS | ({"START_THREADS_EARLY": "1"} if early else {})
    settings = {"env": env, "ranks": 1, "EVENTS": f"{CLOCK},{FAULTS}"}
    if attached:
        profile = on_small_processor(job, "silent", **settings).profile
    else:
        profile = job.mpirun(known_work, "silent", preload=False, **settings).profile
    assert set(profile.counters.thread) == {0, 1}
    if not job.build.sanitizers:  # their shadow memory takes page faults too
        check_known_work(profile, "", 2)


def test_context_switches_are_counted_or_refused_but_never_zero(job, known_work, countable):
    result = job.mpirun(known_work, ranks=1, preload=False, env=TWO_THREADS, EVENTS=SWITCHES)
    if SWITCHES in countable:
        assert values(result.profile.counters, SWITCHES, thread=0)["sleep"] >= 10
    else:
        assert "perf_event_paranoid" in result.warnings[0]
        assert result.profile.counters.empty


def test_all_derived_events_by_turns(job, on_small_processor):
    derived = {"IPC", "CI", "FPC", "FPI", "LSTPI", "DCMRT", "LSTPDCM", "L2MRT", "LSTPL2M", "L3MRT"}
    events = " ".join(f"gptl_{name.lower()}" for name in sorted(derived))
    result = on_small_processor(job, env={"WORK_SCALE": "8"}, EVENTS=events)
    profile = result.profile
    formulas = profile.events.set_index("event").formula
    assert formulas["CI"] == "PAPI_FP_OPS/PAPI_L1_DCA"
    assert derived == set(profile.events.query("kind == 'ratio'").event)

    counters = profile.counters
    assert set(counters.quality) == {"estimated", "unavailable"}
    assert counters.query("region == 'instant'").value.isna().all()
    assert profile.metrics.query("region == 'instant'").value.isna().all()
    assert (counters.value.dropna() >= 0).all()
    # Unscaled, each count would be a fifth of the thread's time.
    nanoseconds = counters.query("region == '' and thread == 1 and event != 'PAPI_L1_DCM'").value
    assert nanoseconds.mean() == pytest.approx(2 * 8 * 60e6, rel=0.5)
    assert "~ estimated" in result.stderr
    assert result.warnings == []


def test_the_time_between_turns_is_not_taken_for_counted(job, on_small_processor):
    env = {"WORK_SCALE": "8", "PAPI_IS_SLOW": "1"}
    profile = on_small_processor(job, "silent", env=env, EVENTS="IPC L2MRT").profile
    rates = profile.metrics.query("region == '' and thread == 1 and event.str.endswith('/s')")
    assert set(rates.quality) == {"estimated"}
    assert list(rates.value) == pytest.approx([1e9] * 4, rel=0.25)


@pytest.mark.sanitized
def test_energy_is_followed_through_its_wraps(job, build, sde_flags, papi_flags):
    flags = ("-shared", "-fPIC", *papi_flags, "-Wl,--no-as-needed", "-lpapi")
    built = build.compile("test/counters/power_meter.c", *flags, compiler="cc")
    library = built.rename(built.with_name("libpapi.so.power"))
    program = build.compile("test/counters/energy.c", *sde_flags, link=True)
    package, memory = "powercap:::ENERGY_UJ:ZONE0", "powercap:::ENERGY_UJ:ZONE0_SUBZONE0"
    command = ("env", f"LD_PRELOAD={build.preload}:{library}", program)
    result = job.mpirun(*command, ranks=1, preload=False, EVENTS=f"{package},{memory}")
    counters = result.profile.counters
    steps = {"": 112, "idle": 0, "step": 100, "one long computation": 12}
    assert values(counters, package) == {region: n * 50 * 10**9 for region, n in steps.items()}
    assert values(counters, memory) == {region: n * 11 * 10**9 for region, n in steps.items()}
    assert set(counters.quality) == {"exact"} and result.warnings == []


def test_default_takes_what_fits_without_turns(job, on_small_processor):
    profile = on_small_processor(job, EVENTS="Default;on").profile
    assert set(profile.counters.event) == {"PAPI_TOT_INS", "PAPI_TOT_CYC"}
    assert set(profile.counters.quality) == {"exact"}
    assert values(profile.counter_totals, "IPC")["work"] == pytest.approx(1, rel=0.1)


def test_node_events_are_read_by_one_rank(job, on_small_processor):
    profile = on_small_processor(job, ranks=3, env={"PAPI_IS_UNCORE": "1"}, EVENTS=CLOCK).profile
    assert len(profile.counters.query("region == ''")) == 1
    assert set(profile.counters.thread) == {0}
    assert set(zip(profile.events.scope, profile.events.ranks)) == {("node", 1)}
    assert list(job.spool.iterdir()) == []


def check_one_reason(result, words):
    (warning,) = result.warnings
    assert words in warning
    assert all(words in reason for reason in result.profile.events.query("ranks == 0").reason)
    assert "not counted" in result.profile.summary
    assert "work" in set(result.profile.regions.path)


def test_a_papi_that_fails_to_start(job, on_small_processor):
    result = on_small_processor(job, ranks=2, env={"PAPI_IS_BROKEN": "1"}, EVENTS="IPC,default")
    check_one_reason(result, "PAPI failed to start")
    assert result.profile.counters.empty


def test_a_kernel_that_forbids_counting(job, build, known_work):
    forbid = build.compile("test/counters/forbid.c", compiler="cc")
    result = job.mpirun(forbid, known_work, preload=False, env=TWO_THREADS, EVENTS=f"IPC {CLOCK}")
    check_one_reason(result, "perf_event_paranoid")
    assert result.profile.counters.empty


def test_a_machine_without_hardware_counters(job, known_work, listing):
    if "no PMU" not in listing:
        pytest.skip("this machine has a PMU")
    events = "default PAPI_TOT_INS L2MRT"
    result = job.mpirun(known_work, preload=False, env=TWO_THREADS, EVENTS=events)
    check_one_reason(result, "no PMU")
    assert set(result.profile.counters.event) == {CLOCK, FAULTS}


def test_hardware_presets(job, known_work, countable):
    if "IPC" not in countable:
        pytest.skip("this machine has no PMU that PAPI can use")
    profile = job.mpirun(known_work, preload=False, env=TWO_THREADS, EVENTS="default").profile
    assert (
        profile.metrics.query("event == 'IPC' and region == 'work'").value.between(0.05, 10).all()
    )
    assert values(profile.counters, "PAPI_TOT_INS", rank=0, thread=1)["work"] > 1e6


def test_papi_is_not_loaded_unless_events_are_asked_for(job, known_work):
    result = job.run([known_work], env={"LD_DEBUG": "files"} | TWO_THREADS)
    assert "librankscope" in result.stderr
    assert "libpapi" not in result.stderr
    assert result.profile.counters.empty


@pytest.mark.parametrize(
    "now_at", ["built/libpapi.so.6.8", "moved/libpapi.so.6.8", "built/libpapi.so.6.9"]
)
def test_papi_is_found_after_a_release_or_a_move(job, build, papi_flags, now_at):
    flags = ('-DRS_PAPI_DIRECTORY="built"', '-DRS_PAPI_SONAME="libpapi.so.6.8"', "-D_GNU_SOURCE")
    flags += (ROOT / "papi/library.c", papi_flags[0], "-ldl")
    program = build.compile("test/counters/finds_papi.c", *flags, compiler="cc")
    link = job.directory / now_at
    link.parent.mkdir()
    link.symlink_to(shutil.copy(build.cache["PAPI_LIBRARY"], f"{link}.5.0"))
    search = f"moved:{Path(build.cache['PAPI_LIBRARY']).parent}"
    assert job.run([program], env={"LD_LIBRARY_PATH": search}).stdout == f"{now_at}\n"
