"""Real samples, from the program to the reports."""

import os
import re
import signal

import pytest
from harness import line_of
from survival import stuck

SOURCE = "test/hotspots/programs/layered.c"


@pytest.fixture
def program(build):
    if not build.cache.get("LIBDW_FOUND") or build.cache["RANKSCOPE_WITH_LIBDW"] != "ON":
        pytest.skip("this build has no libdw")
    return build.compile(SOURCE, "-O2", "-fno-ipa-cp", "-fno-ipa-sra")


@pytest.fixture
def by_timer(build):
    """Tests that run at once compete for their user's perf rings. test/stacks tries both ways."""
    return [build.compile("test/stacks/refuse.c"), "perf_event_open"]


@pytest.mark.sanitized
def test_functions_lines_and_the_caller_above_a_layer(job, program, by_timer):
    spinning = {"OMPI_MCA_mpi_yield_when_idle": "0"}
    profile = job.mpirun(*by_timer, program, env=spinning, STACKS=500, TRACE="on").profile
    hottest = profile.code_totals.iloc[0]
    assert (hottest.function, hottest.module, hottest.caller) == ("kernel", "layered", "work")
    assert (hottest.line, hottest.max_rank) == (line_of(SOURCE, "the hot line"), 0)
    assert re.search(r"\n  kernel +~\d+\.\d%", profile.summary)
    assert "main;solve;layer_sync;layer_wait;MPI_Barrier" in set(profile.stacks["stack"])

    site = profile.site_totals.set_index("function").loc["MPI_Barrier"]
    assert (site.site, site.caller) == (line_of(SOURCE, "the jump"), "layer_wait")
    assert f"{site.site} in layer_wait < solve\n" in profile.summary


def test_where_names_the_functions_of_a_hung_job(job, program, by_timer):
    def view():
        return " ".join(stuck.collect(job, "--where", check=False).stdout.split())

    wanted = [
        r"rank 0 outside MPI for [^,]+, in spin \(layered.c:\d+\) called from hang < main",
        r"rank 1 outside MPI for [^,]+, in pause \(layered.c:\d+\) called from hang < main",
        r"rank 2 in MPI_Barrier at \S+ for \S+ \S+ called from layer_sync < hang < main",
    ]
    process = job.start(job.mpi_command(*by_timer, program, "hang", ranks=3))
    try:
        stuck.wait_for(lambda: (text := view()) and all(re.search(w, text) for w in wanted), view)
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        job.finish(process, check=False)
    stuck.wait_for(lambda: stuck.is_unlocked(job), "the ranks to end")
    assert "main;hang;spin" in set(stuck.collect(job).profile.positions["stack"])
