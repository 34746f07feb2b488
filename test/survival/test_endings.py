"""What was measured outlives the process, however that ends."""

import os
import signal
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Job
from survival import stuck

import rankscope

ENDINGS = {
    "abort": "aborted",
    "exit": "exited",
    "segfault": "killed",
    "sigterm": "killed",
    "sigkill": "killed",
}


def end_a_run(job, ending):
    with stuck.hung(job, ending) as launcher:
        if ending == "sigkill":
            stuck.kill(job, launcher)
        else:
            if ending == "sigterm":
                launcher.terminate()
            (job.directory / "go").touch()
            job.finish(launcher, check=False)
    stuck.wait_for(lambda: stuck.is_unlocked(job), "the ranks to end")
    return job


@pytest.fixture(scope="module")
def ended(build, tmp_path_factory):
    """A job for each ending. They run at once, since launchers wait seconds before they kill."""
    stuck.program(build)
    jobs = [Job(build, tmp_path_factory.mktemp(ending)) for ending in ENDINGS]
    with ThreadPoolExecutor(len(ENDINGS)) as pool:
        return dict(zip(ENDINGS, pool.map(end_a_run, jobs, ENDINGS)))


@pytest.mark.every_mpi
@pytest.mark.parametrize("ending", ENDINGS)
def test_an_ending_leaves_exact_counts_and_the_call_in_progress(ended, ending):
    job = ended[ending]
    result = stuck.collect(job)
    stuck.assert_hung(result.profile, 3)
    assert result.profile.meta["ending"] == ENDINGS[ending]
    assert list(result.profile.ranks.current_call)[2] == ("MPI_Abort" if ending == "abort" else "")
    assert "rank 0 in MPI_Recv from 2 at " + stuck.site("0's") in result.stderr
    assert list(job.spool.iterdir()) == []


def test_200_kills_at_random_moments_leave_only_the_call_in_flight_in_doubt(job):
    victim = job.build.compile("test/survival/victim.c", link=True)
    quick = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    counts = set()
    for seed in range(10):
        job.mpirun(victim, seed, ranks=20, check=False, env=quick)
        stuck.wait_for(lambda: stuck.is_unlocked(job), "the ranks to end")
        assert "skipped" not in stuck.collect(job, "-o", "killed.h5", "--summary=off").stderr
        profile = rankscope.load(job.directory / "killed.h5")
        assert list(profile.ranks["rank"]) == list(range(20))
        calls = profile.calls[profile.calls.function == "MPI_Sendrecv"]
        totals = calls.groupby("rank")[["count", "bytes_sent", "bytes_recv"]].sum()
        for rank, (count, sent, received) in totals.reindex(range(20), fill_value=0).iterrows():
            truth = job.directory / f"truth.{rank}"
            (returned,) = struct.unpack("=Q", truth.read_bytes())
            truth.unlink()
            assert {count, sent / 24, received / 24} <= {returned, returned + 1}
            counts.add(returned)
    assert len(counts) > 50, "the kills did not fall at different moments"


def writer_of(job):
    """The pid of the writer that works in the job's directory, if there is one."""
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            is_writer = os.readlink(f"/proc/{pid}/exe").endswith("/rankscope-writer")
            if is_writer and os.readlink(f"/proc/{pid}/cwd") == str(job.directory):
                return int(pid)
        except OSError:
            continue
    return None


def test_a_killed_writer_costs_the_program_nothing_and_its_profile_can_be_recovered(job):
    os.mkfifo(job.directory / "unread")  # the writer blocks on opening it for the summary
    launcher = job.start(job.mpi_command(stuck.program(job.build)), SUMMARY="unread")
    os.kill(stuck.wait_for(lambda: writer_of(job), "the writer"), signal.SIGKILL)
    result = job.finish(launcher)
    (warning,) = result.warnings
    assert "rankscope-collect" in warning

    stuck.collect(job, "-o", "recovered.h5", "--summary=off")
    profile = rankscope.load(job.directory / "recovered.h5")
    assert profile.meta["complete"]
    stuck.assert_solved(profile, range(2))
    assert job.records == []
