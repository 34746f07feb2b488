"""OpenMP's constructs are counted exactly on each runtime, and programs behave as without us."""

import subprocess
from pathlib import Path

import pytest
from harness import Job, exports, line_of
from openmp.runtimes import RUNTIMES, compile_for, libomp
from survival import stuck

SOURCE = "test/openmp/constructs.c"
NAP = 0.02
ENVIRONMENT = {"OMP_CANCELLATION": "true", "OMP_WAIT_POLICY": "passive"}
# Entries and threads.
EXPECTED = {"plain": (11, 3), "alone": (1, 1), "inner": (2, 2)} | dict.fromkeys(
    [
        "dynamic",
        "guided",
        "ordered",
        "sections",
        "outer",
        "tasks",
        "reduction",
        "locks",
        "cancelled",
    ],
    (1, 2),
)


def built(build, runtime, source, *flags):
    if runtime != "libgomp" and not libomp():
        pytest.skip("LLVM's OpenMP runtime is not installed")
    return compile_for(build, runtime, source, *flags)


def run(job, *command, preload=True, env=None, **options):
    loader = [f"LD_PRELOAD={job.build.preload}"] if preload else []
    return job.run(["env", *loader, *command], env=ENVIRONMENT | (env or {}), **options)


@pytest.fixture(scope="module", params=RUNTIMES)
def constructs(request, build, tmp_path_factory):
    job = Job(build, tmp_path_factory.mktemp("constructs"))
    program = built(build, request.param, SOURCE)
    bare, result = run(job, program, preload=False), run(job, program)
    assert (result.stdout, result.warnings) == (bare.stdout, [])
    rows = result.profile.parallel_regions
    # GCC gives the first instruction of a tiny body the body's line, and not the directive's.
    lines = {name: int(line_of(SOURCE, f"/* {name} */").partition(":")[2]) for name in EXPECTED}
    slack = request.param != "libomp"
    named = {f"constructs.c:{line + i}": name for name, line in lines.items() for i in (0, slack)}
    return result.profile, rows.set_index(rows.site.map(named))


@pytest.mark.sanitized
def test_each_construct_is_counted_once_at_its_line(constructs):
    _, rows = constructs
    assert {name: (row["count"], row.threads) for name, row in rows.iterrows()} == EXPECTED
    assert set(rows.quality) == {"exact"}
    team_times = rows.work_time + rows.barrier_time + rows.lock_time
    assert list(team_times) == pytest.approx(list(rows.time * rows.threads))


def test_tasks_that_run_in_a_barrier_are_work(constructs):
    assert constructs[1].work_time["tasks"] >= 4 * NAP


def test_only_a_lock_that_is_held_is_waited_for(constructs):
    rows = constructs[1]
    assert rows.lock_time["locks"] > 0
    assert rows.work_time["locks"] >= 7 * NAP  # a failed try is no wait
    assert rows.lock_time["plain"] == 0


def test_workers_account_for_the_whole_run(constructs):
    profile, rows = constructs
    times = profile.activities.pivot(index="thread", columns="activity", values="time").fillna(0)
    assert len(times) >= 3
    lives = times.sum(axis=1) / profile.meta["wall_time"]
    assert lives[0] == pytest.approx(1) == lives.max()
    assert round(lives.sum()) == profile.thread_efficiency.threads.item() >= 3
    assert times.openmp.sum() >= 0.99 * (rows.barrier_time + rows.lock_time).sum()
    factors = profile.thread_efficiency[["serialisation", "load_balance", "scheduling"]].iloc[0]
    assert factors.between(0, 1).all()
    assert factors.prod() == pytest.approx(profile.meta["openmp_efficiency"])


@pytest.mark.parametrize("runtime", ["libgomp", "libomp"])
def test_nested_teams_need_as_many_cores_as_threads(job, runtime):
    profile = run(job, built(job.build, runtime, "test/openmp/nested.c")).profile
    assert profile.thread_efficiency.threads.item() == profile.meta["busy_threads"] == 4


@pytest.mark.parametrize("runtime", ["libgomp", "libomp"])
def test_the_setting_turns_it_off(job, runtime):
    profile = run(job, built(job.build, runtime, SOURCE), OPENMP="off").profile
    assert profile.parallel_regions.empty
    assert "openmp_efficiency" not in profile.meta
    assert "openmp" not in set(profile.activities.activity)


@pytest.mark.parametrize("runtime", ["libgomp", "libomp"])
def test_a_killed_job_has_its_open_region(job, runtime):
    run(job, built(job.build, runtime, "test/openmp/planted.c"), 1, 0, 0, 0, "kill", check=False)
    stuck.wait_for(lambda: stuck.is_unlocked(job), "the rank to end")
    (row,) = stuck.collect(job).profile.parallel_regions.itertuples()
    assert (row.site, row.quality) == (line_of("test/openmp/planted.c", "/* planted */"), "open")


def test_fortran(job):
    result = run(job, job.build.compile("test/openmp/locks.f90", "-fopenmp"))
    assert result.stdout == "500500\n"
    rows = result.profile.parallel_regions[["site", "count", "threads"]].values.tolist()
    assert rows == [[line_of("test/openmp/locks.f90", "parallel do"), 1, 2]]


@pytest.mark.parametrize("way", ["OMP_TOOL_LIBRARIES", "LD_PRELOAD"])
def test_a_users_own_tool_keeps_working(job, way):
    program = built(job.build, "libomp", "test/openmp/planted.c")
    tool = job.build.compile("test/openmp/tool.c", "-shared", "-fPIC", compiler="clang")
    environment = {"LD_PRELOAD": job.build.preload, way: str(tool)}
    if way == "LD_PRELOAD":
        environment[way] = f"{job.build.preload}:{tool}"
    result = job.run([program, 7, 0, 0, 0], env=ENVIRONMENT | environment)
    assert "the tool saw 7" in result.stdout
    assert result.warnings == [
        "rankscope: OpenMP is not measured, since its runtime reports to another tool"
    ]


@pytest.fixture(scope="module")
def modules(build, tmp_path_factory):
    """Two libraries, each with a libgomp of its own, as Python's wheels have."""
    directory = tmp_path_factory.mktemp("wheel")
    flags = "-fopenmp", "-shared", "-fPIC", f"-Wl,-rpath,{directory}"
    module = build.compile("test/openmp/module.c", *flags, compiler="gcc")
    runtime = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True).strip()
    for source, copy in ((Path(runtime), "libgimp.so.1"), (module, "other.so")):
        renamed = source.read_bytes().replace(b"libgomp.so.1", b"libgimp.so.1")
        (directory / copy).write_bytes(renamed)
    return module, directory / "other.so"


@pytest.mark.sanitized
@pytest.mark.parametrize("binding", ["now", "lazy", "global"])
def test_each_local_module_keeps_its_own_copy_of_libgomp(job, modules, binding):
    result = run(job, job.build.compile("test/openmp/host.c", "-ldl"), binding, *modules)
    assert result.stdout == "303 201\n" * 2
    rows = result.profile.parallel_regions
    assert sorted(rows[["threads", "count"]].values.tolist()) == [[2, 2], [3, 2]]
    assert line_of("test/openmp/module.c", "/* module */") in set(rows.site)


def test_the_library_defines_none_of_a_runtimes_functions(build):
    names = exports(build.library)
    assert [name for name in names if name.lower().startswith(("gomp", "omp"))] == [
        "ompt_start_tool"
    ]
