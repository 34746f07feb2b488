"""The spool may be missing, full or hostile: that costs survival, never the run or its privacy."""

import os
import stat
import time

import pytest
from survival import stuck

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


def run_one_rank(job, *wrapper, **settings):
    command = job.mpi_command(stuck.program(job.build), ranks=1)
    return job.run([*wrapper, *command], **{"SUMMARY": "off", **settings})


def assert_only_survival_is_lost(result, reason):
    (warning,) = result.warnings
    assert reason in warning and "RANKSCOPE_SPOOL" in warning
    assert result.profile.meta["complete"]
    stuck.assert_solved(result.profile, [0])


def test_records_are_private_whatever_the_umask(job):
    run_one_rank(job, "sh", "-c", 'umask 0; exec "$@"', "sh", TIMEOUT=0)
    (record,) = job.records
    assert stat.S_IMODE(job.spool.stat().st_mode) == 0o700
    assert stat.S_IMODE(record.stat().st_mode) == 0o600


def test_a_spool_that_cannot_be_made(job):
    job.spool.touch()
    assert_only_survival_is_lost(run_one_rank(job, SPOOL=job.spool / "below"), "Not a directory")


@needs_root
def test_a_full_spool(job):
    job.spool.mkdir()
    if job.run(["unshare", "--mount", "true"], check=False).returncode:
        pytest.skip("this machine allows no mount namespace")
    mount = f'mount -t tmpfs -o size=4k,mode=700 tmpfs {job.spool} && exec "$@"'
    result = run_one_rank(job, "unshare", "--mount", "sh", "-c", mount, "sh")
    assert_only_survival_is_lost(result, "No space left")


def test_a_spool_in_which_others_can_replace_files_is_not_used(job):
    job.spool.mkdir()
    job.spool.chmod(0o777)
    assert_only_survival_is_lost(run_one_rank(job), "other users")


@needs_root
@pytest.mark.parametrize("planted", ["directory", "link"])
def test_a_planted_spool_gets_nothing(job, planted):
    target = job.spool if planted == "directory" else job.spool.with_name("target")
    target.mkdir(mode=0o700)
    if planted == "link":
        job.spool.symlink_to(target)
    os.lchown(job.spool, NOBODY, NOBODY)
    before = target.stat().st_mtime_ns
    assert_only_survival_is_lost(run_one_rank(job, SPOOL=f"{job.spool}/"), "another user")
    assert target.stat().st_mtime_ns == before


@needs_root
def test_another_users_record_cannot_direct_our_writes(job):
    precious = job.directory / "precious"
    precious.write_text("ours")
    run_one_rank(job, TIMEOUT=0, OUTPUT=precious)
    (record,) = job.records
    os.chown(record, NOBODY, NOBODY)
    result = stuck.collect(job, check=False)
    assert result.returncode == 1 and f"{record}: it belongs to another user" in result.stderr
    stuck.collect(job, "--clean")
    assert precious.read_text() == "ours" and record.exists()


def test_a_run_prunes_stale_records_and_leaves_none_of_its_own(job):
    job.spool.mkdir(mode=0o700)
    for name, days in (("old.rsrec", 15), ("recent.rsrec", 13)):
        (job.spool / name).touch()
        os.utime(job.spool / name, (time.time() - days * 86400,) * 2)
    run_one_rank(job)
    assert os.listdir(job.spool) == ["recent.rsrec"]
