"""The activities of real runs. Their accuracy is in test/bench/bench_activities.py."""

import pytest
from survival import stuck

pytestmark = pytest.mark.sanitized


def main_threads(profile):
    rows = profile.activities.query("thread == 0")
    return rows.pivot(index="rank", columns="activity", values="time").fillna(0)


def assert_whole(profile):
    wall_times = list(profile.ranks.wall_time)
    assert list(main_threads(profile).sum(axis=1)) == pytest.approx(wall_times)
    assert profile.activity_totals.share.sum() == pytest.approx(1)


def test_a_main_threads_activities_sum_to_the_wall_time(job):
    result = job.mpirun(job.build.compile("test/activities/planted.c"), 20, 500, 500, 500, 500)
    profile = result.profile
    assert_whole(profile)
    times = main_threads(profile)
    assert list(times.mpi) == pytest.approx(list(profile.ranks.mpi_time))
    assert (times[["compute", "blocked"]] > 0).all(axis=None)
    qualities = dict(profile.activities[["activity", "quality"]].values)
    assert (qualities["mpi"], qualities["blocked"]) == ("exact", "estimated")
    assert result.stderr.partition("=\n\n")[2].startswith("Core time of 2 threads")
    assert len(result.stderr.splitlines()) <= 60
    (usage,) = profile.usage.itertuples()
    assert usage.memory == profile.ranks.max_rss.sum() < usage.memory_limit
    assert usage.cpu_time >= 2 * 20 * 0.001


def test_a_job_that_sleeps_is_blocked_and_not_called_efficient(job):
    result = job.mpirun(job.build.compile("test/activities/planted.c"), 1, 0, 1_000_000, 0, 0)
    times = main_threads(result.profile)
    assert (times.blocked > 0.8).all()
    assert (times.compute < 0.1).all()
    assert "Parallel efficiency does not apply" in result.stderr


def test_a_killed_job_has_them_too(job):
    program = job.build.compile("test/activities/planted.c")
    job.run(
        ["env", f"LD_PRELOAD={job.build.preload}", program, 1, 0, 600_000, 0, 0, 1], check=False
    )
    stuck.wait_for(lambda: stuck.is_unlocked(job), "the rank to end")
    profile = stuck.collect(job).profile
    assert profile.meta["ending"] == "killed"
    assert_whole(profile)
    assert main_threads(profile).idxmax(axis=1)[0] == "blocked"
