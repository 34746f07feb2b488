"""What a user with no privileges gets from Slurm."""

import json
import shlex
import sys

import pytest
from harness import ROOT
from slurm.cluster import GUARD, NOBODY, Cluster, installed
from survival import stuck


@pytest.fixture(scope="module")
def cluster(build):
    with installed(build) as base, Cluster(build, base, "a").running() as running:
        yield running


@pytest.fixture(scope="module", autouse=True)
def timed_job(cluster):
    """Slurm looks at time limits only every 30 s, so this job waits while the other tests run."""
    job = cluster.submit(GUARD, "srun rankscope-run stuck deadlock", options=["--time=1"])
    job.wait_until_hung()
    cluster.run("scontrol", "update", f"job={job.id}", "EndTime=now+1", as_root=True)
    return job


def assert_recovered(job):
    (profile,) = job.profiles
    stuck.assert_hung(profile, 4)
    assert list(profile.ranks.host) == ["n1", "n1", "n2", "n2"]
    assert profile.meta["ending"] == "killed"
    assert not list(job.directory.glob("*.records"))


def report(job, *arguments):
    command = ["env", f"PYTHONPATH={ROOT / 'python/src'}", sys.executable, "-m", "rankscope"]
    return job.run(*command, *arguments, as_root=True).stdout


def test_each_step_gets_a_file_and_a_summary(cluster):
    job = cluster.submit("srun rankscope-run stuck", f"rankscope-run {cluster.mpirun} stuck").wait()
    assert len(job.profiles) == 2, job.output
    for profile in job.profiles:
        assert profile.meta["complete"] and profile.summary in job.output
        where = [str(profile.meta[f"slurm_{fact}"]) for fact in ("job", "partition", "nodes")]
        assert where == [job.id, "debug", "n[1-2]"]
        stuck.assert_solved(profile, range(4))
    assert "0" in {str(profile.meta.get("slurm_step")) for profile in job.profiles}
    assert {file.stat().st_uid for file in job.directory.iterdir() if file.suffix == ".h5"} == {
        NOBODY
    }
    assert cluster.spooled(job) == ""

    assert report(job, "job", job.id).count("stuck") >= 2
    listed = json.loads(report(job, "jobs", ".", "--format=json"))
    assert {entry["user"] for entry in listed} == {"nobody"}


def test_each_task_of_an_array_gets_a_file(cluster):
    job = cluster.submit(GUARD, "srun rankscope-run stuck", options=["--array=1-2"]).wait()
    tasks = [
        (str(p.meta["slurm_array_job"]), str(p.meta["slurm_array_task"])) for p in job.profiles
    ]
    assert sorted(tasks) == [(job.id, "1"), (job.id, "2")]
    assert "rankscope: " not in job.output and "error" not in job.output
    assert job.output.count("Verdict: ") == 2 and not list(job.directory.glob(".*"))


@pytest.mark.parametrize("shell", ["/bin/bash", "/bin/sh"])
def test_the_guard_leaves_a_script_as_it_was(cluster, shell):
    earlier_trap = ["trap 'echo \"trapped $?\"' EXIT"] if shell == "/bin/bash" else []
    unquoted = GUARD.replace('"', "")
    lines = ["set -eu", *earlier_trap, unquoted, "srun true &", "wait", "exit 7"]
    job = cluster.submit(*lines, shell=shell).wait()
    assert "ExitCode=7:0" in job.run("scontrol", "show", "job", job.id).stdout
    assert job.output == "trapped 7\n" * len(earlier_trap)


def test_a_snapshot_names_a_deadlock_and_cancelling_keeps_the_profile(cluster):
    job = cluster.submit(GUARD, "srun rankscope-run stuck deadlock")
    view = job.wait_until_hung()
    assert "2 ranks (1-2) in MPI_Allreduce at " + stuck.site("others'") in view
    assert "rank 0 in MPI_Recv from 3" in view and "rank 3 in MPI_Recv from 0" in view

    job.run("rankscope-collect", "--job", job.id)
    (snapshot,) = job.profiles
    stuck.assert_hung(snapshot, 4)
    assert snapshot.meta["ending"] == "running" and job.state == "RUNNING"
    next(job.directory.glob("*.h5")).unlink()

    assert_recovered(job.cancel())
    assert "rank 3 in MPI_Recv from 0" in job.output
    assert cluster.spooled(job) == ""


def test_cancelling_keeps_the_profile_under_mpirun_and_sh(cluster):
    launch = f"{cluster.mpirun} rankscope-run stuck deadlock"
    job = cluster.submit(GUARD, launch, shell="/bin/sh")
    job.wait_until_hung()
    assert_recovered(job.cancel())


def test_where_no_time_is_left_the_output_gives_the_command(cluster):
    """The script's own trap waits for srun, and srun for ranks that last until SIGKILL."""
    launch = "IGNORE_SIGTERM=1 srun rankscope-run stuck deadlock"
    job = cluster.submit(GUARD, "trap 'sleep 60' TERM", launch)
    job.wait_until_hung()
    assert job.cancel().profiles == []
    (line,) = [line for line in job.output.splitlines() if "If no profile follows" in line]
    job.run(*shlex.split(line.split("run: ")[1]))
    assert_recovered(job)


def test_a_crash_is_collected_from_the_nodes_afterwards(cluster):
    job = cluster.submit("srun rankscope-run stuck abort", "srun rankscope-collect --run=last")
    job.wait_until_hung()
    (job.directory / "go").touch()
    (profile,) = job.wait().profiles
    stuck.assert_hung(profile, 4)
    assert profile.meta["ending"] == "aborted" and cluster.spooled(job) == ""


def test_a_job_that_hits_its_time_limit_keeps_its_profile(timed_job):
    assert timed_job.wait().state == "TIMEOUT"
    assert_recovered(timed_job)
    assert "DUE TO TIME LIMIT" in timed_job.output
    assert "rank 0 in MPI_Recv from 3" in timed_job.output
