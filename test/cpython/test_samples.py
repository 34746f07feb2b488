"""Python's frames in the sampled stacks."""

import re
from time import sleep

import pytest
from harness import ROOT, Job, line_of

SCRIPT = "test/cpython/work.py"
STEPS = ["arithmetic", "compress", "sort", "generate", "compile_and_run", "reduce"]


@pytest.fixture(scope="module")
def profile(python, build, tmp_path_factory):
    job = Job(build, tmp_path_factory.mktemp("job"))
    environment = python.with_mpi4py(build)
    result = job.mpirun(python.path, ROOT / SCRIPT, 0.3, ranks=1, env=environment, STACKS=1000)
    assert result.warnings == []
    return result.profile


def paths(profile, step, thread=0):
    """The time of each stack beneath a step, from the step on."""
    table = profile.stacks[profile.stacks.thread.astype(bool) == thread]
    times = table.groupby("stack", observed=True).time.sum()
    found = {}
    for stack, time in times.items():
        _, is_there, rest = f"{stack};".partition(f"repeat;{step};")
        if is_there:
            found[rest.rstrip(";")] = found.get(rest.rstrip(";"), 0) + time
    assert found, times
    return found


def share(times, pattern):
    matching = sum(time for stack, time in times.items() if re.search(pattern, stack))
    return matching / sum(times.values())


def test_the_steps_have_equal_shares_beneath_the_script(profile):
    main = profile.stacks[profile.stacks.thread == 0]
    times = main.groupby("stack", observed=True).time.sum().to_dict()
    shares = [share(times, f"^<module> in work.py;repeat;{step}(;|$)") for step in STEPS]
    assert [part / sum(shares) for part in shares] == pytest.approx([1 / 6] * 6, abs=0.08)
    assert share(times, "^<module> in work.py") > 0.85


def test_the_interpreters_time_goes_to_the_line(profile):
    assert share(paths(profile, "arithmetic"), "^$") > 0.8
    totals = profile.code_totals.set_index("function")
    assert totals.line["arithmetic"] == line_of(SCRIPT, "# @hot")
    assert totals.module["arithmetic"] == "work.py"


def test_native_frames_lie_between_pythons(profile):
    assert share(paths(profile, "compress"), "^(.*;)?deflate") > 0.7
    assert share(paths(profile, "sort"), "ffi_call;.*qsort.*;compare(;|$)") > 0.7


def test_native_code_without_lines_leads_to_the_scripts(profile):
    totals = profile.code_totals
    hottest = totals[totals.module.str.startswith("libz.")].iloc[0]
    assert hottest.caller in ("deflate", "compress")  # the latter if deflate itself is hottest
    assert hottest.line == line_of(SCRIPT, "zlib.compress") or re.search(r"\.c:", hottest.line)


def test_generators_and_threads_are_followed(profile):
    assert share(paths(profile, "generate"), "^größen") > 0.8
    assert share(paths(profile, "in_thread", thread=1), "^arithmetic") > 0.8


def test_code_that_is_gone_keeps_its_names(profile):
    made = profile.code_totals[profile.code_totals.function.str.match(r"made\d")]
    found = set(zip(made.function, made.line))
    assert found == {(f"made{n}", f"file{n}.py:{n + 1}") for n in range(5)}


def test_a_sample_within_mpi_keeps_the_scripts_frames(profile):
    inside = profile.stacks[profile.stacks.site == line_of(SCRIPT, "Reduce_local")]
    times = inside.groupby("stack", observed=True).time.sum().to_dict()
    assert share(times, "^<module> in work.py;repeat;reduce;MPI_Reduce_local$") > 0.8


def test_a_sleeping_script_is_found_in_its_function(python, job):
    script = job.directory / "stuck.py"
    script.write_text(
        "import os, time\n"
        "from mpi4py import MPI\n"
        "def wait_for_input():\n"
        "    while not os.path.exists('go'): time.sleep(0.7)\n"
        "wait_for_input()\n"
    )
    command = job.mpi_command(python.path, script, ranks=1)
    process = job.start(command, env=python.with_mpi4py(job.build))
    try:
        for _ in range(100):
            where = job.run([job.build.bin / "rankscope-collect", "--where"], check=False).stdout
            if "wait_for_input" in where:
                break
            sleep(0.2)
    finally:
        (job.directory / "go").touch()
        job.finish(process)
    assert "wait_for_input" in where
