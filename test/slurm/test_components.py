"""Heterogeneous jobs, whose components Slurm treats as jobs of their own."""

import pytest
from slurm.cluster import GUARD, Cluster, installed
from survival import stuck

# Only the backfill scheduler starts such jobs, by default every 30 s.
PROMPT_BACKFILL = "SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1\n"
TWO_COMPONENTS = ["-N1", ":", "-N1", "--ntasks-per-node=2"]


@pytest.fixture(scope="module")
def cluster(build):
    with installed(build) as base:
        cluster = Cluster(build, base, "a")
        with cluster.running(f"optional {cluster.plugin}\n", PROMPT_BACKFILL):
            yield cluster


def assert_recovered(job, hosts):
    (profile,) = job.profiles
    stuck.assert_hung(profile, len(hosts))
    assert list(profile.ranks.host) == hosts
    assert profile.summary in job.output and not list(job.directory.glob("*.records"))
    assert job.cluster.spooled(job) == ""


def test_the_guard_and_the_live_view_cover_every_component(cluster):
    launch = "srun --het-group=0,1 rankscope-run stuck deadlock"
    job = cluster.submit(GUARD, launch, options=TWO_COMPONENTS)
    job.wait_until_hung()
    assert_recovered(job.cancel(), ["n1", "n1", "n2", "n2"])


def test_the_guard_leaves_when_the_script_ends(cluster):
    launch = "srun --het-group=1 rankscope-run stuck"
    job = cluster.submit(GUARD, launch, options=TWO_COMPONENTS).wait()
    (profile,) = job.profiles
    assert profile.meta["complete"] and set(profile.ranks.host) == {"n2"}
    assert "rankscope: " not in job.output and "error" not in job.output


@pytest.mark.parametrize(("of_job", "of_step"), [(["--rankscope"], ""), ([], "--rankscope")])
def test_the_plugin_covers_every_component(cluster, of_job, of_step):
    if not cluster.plugin.exists():
        pytest.skip("the plugin was not built: Slurm's headers are not installed")
    launch = f"srun {of_step} --het-group=0,1 stuck deadlock"
    job = cluster.submit(launch, options=[*of_job, *TWO_COMPONENTS])
    job.wait_until_hung()
    assert_recovered(job.cancel(), ["n1", "n1", "n2", "n2"])
