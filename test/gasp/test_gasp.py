"""The GASP adapter and its shipped sources, under a stand-in UPC runtime."""

import subprocess
from collections import Counter

import pytest
from harness import ROOT, line_of, pairs_of, totals

import rankscope

pytestmark = pytest.mark.sanitized

PROGRAM = "test/gasp/program.c"
THREADS = 4

# Each UPC thread's count, bytes sent and bytes received.
COMMON = {
    "upc_put": [10, 80, 0],
    "upc_get": [1, 0, 4],
    "upc_memput": [1, 3 << 30, 0],
    "upc_memget": [1, 0, 100],
    "upc_memset": [1, 50, 0],
    "upc_memcpy": [3, 301, 320],
    "upc_alloc": [1, 0, 1000],
    "upc_global_alloc": [1, 0, 30],
    **{
        f"upc_{name}": [1, 0, 0]
        for name in [
            "global_lock_alloc",
            "all_lock_alloc",
            "lock",
            "lock_attempt",
            "unlock",
            "lock_free",
        ]
    },
    **{f"upc_{name}": [1, 0, 0] for name in ("notify", "wait", "free")},
}


def expected_calls(runtime, thread):
    calls = {**COMMON, "upc_all_alloc": [1, 0, 128 if thread == 0 else 64]}
    if runtime == "gnu":
        return {**calls, "upc_barrier": [1, 0, 0]}
    root = thread == 1
    reduced = sum((5 + element) // 3 % THREADS == thread for element in range(15))
    return {
        **calls,
        "upc_static_shared": [1, 0, 160],
        "malloc": [1, 0, 7],
        "realloc": [1, 0, 9],
        "free": [1, 0, 0],
        "upc_get_nb": [1, 0, 1],
        "upc_put_nb": [1, 2, 0],
        "upc_memget_nb": [1, 0, 3],
        "upc_memput_nb": [1, 4, 0],
        "upc_memcpy_nb": [1, 5, 0],
        "upc_sync": [1, 0, 0],
        "upc_sync_attempt": [1, 0, 0],
        "upc_all_broadcast": [1, 10 * root, 10 * (not root)],
        "upc_all_scatter": [1, 40 * root, 10],
        "upc_all_gather": [1, 10, 40 * root],
        "upc_all_gather_all": [1, 10, 40],
        "upc_all_exchange": [1, 40, 40],
        "upc_all_permute": [1, 10, 10],
        "upc_all_reduce": [1, 8 * reduced, 8 * root],
        "upc_all_prefix_reduce": [1, 20 * root, 20 * root],
    }


def expected_pairs(runtime, rank_of):
    """rank_of lists each UPC thread's rank."""
    by_step = {
        1: (14, 80 + (3 << 30) + 351),
        -1: (3, 324),
        0: (1, 100) if runtime == "gnu" else (6, 115),
    }
    messages, volume = Counter(), Counter()
    for thread, rank in enumerate(rank_of):
        for step, (count, size) in by_step.items():
            key = rank, rank_of[(thread + step) % len(rank_of)], "rma"
            messages[key] += count
            volume[key] += size
    return {key: [messages[key], volume[key]] for key in messages}


@pytest.fixture(scope="module")
def driver(build):
    """Builds as the manual says, from the sources that the pkg-config file points to."""
    query = [
        "pkg-config",
        "--variable=sourcedir",
        build.directory / "lib/pkgconfig/rankscope-gasp.pc",
    ]
    mapping = subprocess.check_output(query, text=True).strip() + "/rankscope_gasp.c"

    def compile_for(runtime, threads=THREADS):
        flags = ["-D_GNU_SOURCE", f"-DTHREADS={threads}", "-pthread", ROOT / PROGRAM, mapping]
        flags += [f"-I{ROOT}/test/gasp", f"-I{ROOT}/test/gasp/{runtime}"]
        return build.compile("test/gasp/runtime.c", *flags, *build.package("rankscope-gasp"))

    return compile_for


@pytest.mark.parametrize("runtime", ["berkeley", "gnu"])
def test_every_event(driver, job, runtime):
    result = job.run([driver(runtime), "events", 1])
    profile = result.profile
    assert profile.meta["complete"] and not result.warnings and not job.records
    for thread in range(THREADS):
        calls = profile.calls[profile.calls["rank"] == thread]
        assert totals(calls, "function") == expected_calls(runtime, thread)
    assert pairs_of(profile) == expected_pairs(runtime, range(THREADS))
    functions = profile.functions.set_index("function")
    assert (
        set(functions.activity) == {"upc"} and functions.traits["upc_wait"] == "collective,blocking"
    )
    assert not profile.ranks.mpi_time.any() and not profile.regions.mpi_time.any()
    assert not profile.timeline.mpi_time.any() and profile.calls.time.sum() > 0

    places = profile.calls.set_index("function")[["region", "site"]].drop_duplicates()
    assert tuple(places.loc["upc_get"]) == ("main/transfer", line_of(PROGRAM, "(GASP_UPC_GET"))
    assert runtime == "gnu" or places.site["upc_static_shared"].startswith("grid")
    regions = profile.regions[profile.regions["rank"] == 2].set_index("path")
    loop = {"main/upc_forall": 1} if runtime == "gnu" else {}
    expected = {"main": 1, "main/transfer": 1, "main/phase": 1, "main/phase/mark": 1, **loop}
    assert regions["count"].to_dict() == expected
    function = regions.loc["main"]
    assert f"program.c:{function.line}" == line_of(PROGRAM, 'START, GASP_C_FUNC, "main"')
    assert function.file.endswith("program.c")
    if runtime == "gnu":
        assert set(profile.ranks.bytes_recv) == {424}, "allocations are no traffic"


@pytest.mark.parametrize(("runtime", "each"), [("berkeley", 3), ("gnu", 2), ("gnu", 4)])
def test_threads_of_one_process_are_one_rank(driver, job, runtime, each):
    profile = job.run([driver(runtime), "events", each]).profile
    rank_of = [thread // each for thread in range(THREADS)]
    assert profile.meta["complete"] and list(profile.ranks["rank"]) == sorted(set(rank_of))
    assert pairs_of(profile) == expected_pairs(runtime, rank_of)
    assert profile.ranks.wait_time.isna().all()
    puts = profile.calls[profile.calls.function == "upc_put"]
    assert list(puts["rank"]) == rank_of and set(puts["count"]) == {10}


@pytest.mark.every_mpi
@pytest.mark.parametrize(("start", "each"), [("before", 1), ("before", 2), ("after", 1)])
def test_with_mpi(driver, job, start, each):
    ranks = THREADS // each
    result = job.mpirun(driver("gnu"), "events", each, "segment", start, ranks=ranks, preload=False)
    profile = result.profile
    assert profile.meta["complete"] and not job.records
    counts = totals(profile.calls, "function", ["count"])
    assert counts["MPI_Init"] == [ranks] and counts["upc_free"] == [THREADS]
    if start == "after":
        calls = profile.calls.set_index("function")
        assert calls.time["MPI_Reduce_local"].min() >= 0.02
        regions = profile.regions[profile.regions.path == "over_mpi"]
        inside = profile.calls[profile.calls.region == "over_mpi"]
        assert inside.time.sum() <= regions.time.sum(), "no time is counted twice"
        of_mpi = profile.functions.query("activity == 'mpi' and category != 'lifecycle'").function
        assert profile.ranks.mpi_time.sum() == pytest.approx(calls.time[list(of_mpi)].sum())
    if start == "before":
        rank_of = [ranks - 1 - thread // each for thread in range(THREADS)]
        assert pairs_of(profile) == expected_pairs("gnu", rank_of)


def test_large_records_through_a_tree_of_ranks(driver, job):
    result = job.run([driver("berkeley", threads=20), "many", 1])
    regions, calls = result.profile.regions, result.profile.calls
    assert totals(calls, "rank", ["count"]) == {rank: [3001] for rank in range(20)}
    assert set(regions[regions.name == "(other)"]["count"]) == {3000 - 899}
    assert ["beyond the first 899" in line for line in result.warnings] == [True]


def test_bad_events(driver, job):
    result = job.run([driver("gnu"), "bad", 2])
    causes = ["no name", "unknown tag 77777", "not running", "both end there", "model 1"]
    assert len(result.warnings) == len(causes)
    assert all(any(cause in line for line in result.warnings) for cause in causes)
    assert result.profile.ranks.wait_time.isna().all(), "not estimated, so not 0"
    counts = totals(result.profile.regions, "path", ["count"])
    assert counts == {"main": [4], "main/a": [12], "main/a/b": [12], "main/(unnamed)": [24]}
    assert totals(result.profile.calls, "function")["upc_put"] == [12, 96, 0]


def test_settings_come_from_the_launch_environment(driver, job):
    job.run([driver("gnu"), "events", 1], env={"LAUNCH_RANKSCOPE_OUTPUT": "named.h5"})
    assert [file.name for file in job.directory.iterdir()] == ["named.h5"]


def test_switched_off(driver, job):
    result = job.run([driver("gnu"), "events", 2], ENABLE="off")
    assert not result.files and not result.stderr and not job.records


@pytest.mark.parametrize(
    ("setting", "absent", "each"),
    [("ENABLE=off", [0], 1), ("ENABLE=off", [1, 3], 1), ("TIMEOUT=0", [0], 2)],
)
def test_the_processes_that_are_switched_on_give_a_profile(driver, job, setting, absent, each):
    own = {f"PROCESS_{process}": f"RANKSCOPE_{setting}" for process in absent}
    profile = job.run([driver("gnu"), "events", each], own, timeout=60).profile
    present = [rank for rank in range(THREADS // each) if rank not in absent]
    assert list(profile.ranks["rank"]) == present and not profile.meta["complete"]
    pairs = expected_pairs("gnu", [thread // each for thread in range(THREADS)])
    assert pairs_of(profile) == {key: sums for key, sums in pairs.items() if key[0] in present}
    assert len(job.records) == (setting == "TIMEOUT=0")


def test_some_threads_call_exit_and_the_others_return(driver, job):
    profile = job.run([driver("gnu"), "exit", 1], timeout=60).profile
    assert profile.meta["complete"] and pairs_of(profile) == expected_pairs("gnu", range(THREADS))


@pytest.mark.parametrize(("scenario", "settings"), [("abort", {}), ("events", {"TIMEOUT": 0})])
def test_records_stay_for_the_collector(build, driver, job, scenario, settings):
    result = job.run([driver("gnu"), scenario, 1], **settings)
    assert not result.files and ["rankscope-collect" in line for line in result.warnings] == [True]
    job.run([build.bin / "rankscope-collect", "-o", "late.h5", job.spool])
    profile = rankscope.load(job.directory / "late.h5")
    assert list(profile.regions[profile.regions.path == "main"]["rank"]) == list(range(THREADS))
    assert profile.meta["complete"] == (scenario == "events")
