"""Records outlast deletion and a lack of descriptors, and are pruned only as whole, stale runs."""

import os
import re
import shutil
import time

import pytest
from survival import stuck

DAY = 86400


def start(job, *steps, ranks=1, **settings):
    program = job.build.compile("test/survival/steps.c", "-fPIE", "-pie", "-pthread")
    process = job.start(job.mpi_command(program, *steps, ranks=ranks), **settings)
    if "await" in steps:
        stuck.wait_for((job.directory / "ready").exists, "the program")
    return process


def finish(job, process):
    (job.directory / "go").touch()
    return job.finish(process, check=False)


def age(records, seconds):
    for record in records:
        os.utime(record, (time.time() - seconds,) * 2)


def is_mapped(job):
    """Whether the one record in the spool is its process's memory."""
    for record, pid in zip(job.records, stuck.pids(job)):
        with open(f"/proc/{pid}/maps") as maps:
            return any(" rw-s " in line and line.endswith(f"{record}\n") for line in maps)
    return False


def spins(profile):
    return profile.regions[profile.regions.name == "spin"]


@pytest.mark.sanitized
def test_a_deleted_record_is_written_again_and_loses_nothing(job):
    process = start(job, "await", "grow", "kill")
    for _ in range(2):
        shutil.rmtree(job.spool)
        stuck.wait_for(lambda: is_mapped(job), "the record")
    assert "running" in stuck.collect(job, "--list").stdout
    count = int(finish(job, process).stdout.split()[0])
    profile = stuck.collect(job).profile
    assert list(spins(profile)["count"]) == [count] and len(profile.regions) == 3001
    assert set(profile.ranks.quality) == {"exact"}


@pytest.mark.parametrize("ending", ["kill", "finalize"])
def test_a_copy_under_several_threads_is_marked_until_it_is_final(job, ending):
    process = start(job, "await", "grow", ending, env={"SECOND_THREAD": "1"}, TIMEOUT=0)
    stuck.wait_for(
        lambda: stuck.collect(job, "-o", "../snapshot.h5", check=False).stderr.count(" spin "),
        "a region",
    )
    shutil.rmtree(job.spool)
    stuck.wait_for(lambda: "running" in stuck.collect(job, "--list").stdout, "the record")
    count = int(finish(job, process).stdout.split()[0])
    profile = stuck.collect(job).profile
    if ending == "kill":
        assert 0 < spins(profile)["count"].sum() <= count
        assert "exact" not in set(profile.ranks.quality)
    else:
        assert spins(profile)["count"].sum() == count
        assert set(profile.ranks.quality) == {"exact"}


def test_a_record_grows_without_a_free_descriptor(job):
    assert not finish(job, start(job, "exhaust", "grow", "kill")).warnings
    assert len(stuck.collect(job).profile.regions) == 3000


def test_a_record_ages_from_its_last_sign_of_life(job):
    process = start(job, "await")
    (record,) = job.records
    age([record], 21 * DAY)
    stuck.wait_for(lambda: record.stat().st_mtime > time.time() - DAY, "a renewal")
    finish(job, process)


def test_whole_runs_are_pruned_but_never_the_newest(job):
    runs = []
    for _ in range(3):
        before = set(job.records)
        finish(job, start(job, ranks=2, TIMEOUT=0))
        runs.append(sorted(set(job.records) - before))
    stale, half_stale, newest = runs
    age(stale + half_stale, 15 * DAY)
    age(half_stale[:1], 13 * DAY)
    (warning,) = finish(job, start(job)).warnings
    assert "1 uncollected run " in warning
    assert set(job.records) == {*half_stale, *newest}

    age(half_stale, 30 * DAY)
    age(newest, 20 * DAY)
    finish(job, start(job))
    assert job.records == newest


PBS = {"PBS_JOBID": "7.server"}
LSF = {"LSB_JOBID": "7", "LSB_JOBINDEX": "1"}
CRAY = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "PALS_APID": "7.0"}
JSRUN = {"JSM_NAMESPACE_RANK": "0", "PMIX_NAMESPACE": "1", "LSB_JOBID": "7"}


def identity(job, launcher):
    """The run of a record that is still starting, as the ranks of a world would keep it."""
    program = job.build.compile("test/output/programs/script.c", link=True)
    job.run([program, "run:kill -9 $PPID"], env=launcher, check=False)
    name = stuck.collect(job, "--list").stdout.splitlines()[-1].split()[0]
    stuck.collect(job, "--clean")
    return name


@pytest.mark.parametrize(
    ("launcher", "change"),
    [
        ({"I_MPI_HYDRA_UUID": "a-1", **PBS}, {"I_MPI_HYDRA_UUID": "a-2"}),
        (PBS, {"PBS_JOBID": "8.server"}),
        ({"PALS_APID": "a-1", **PBS}, {"PALS_APID": "a-2"}),
        (LSF, {"LSB_JOBINDEX": "2"}),
        (JSRUN, {"LSB_JOBID": "8"}),
        (CRAY, {"SLURM_STEP_ID": "1", "PALS_APID": "7.1"}),
    ],
)
def test_launches_are_told_apart(job, launcher, change):
    name = identity(job, launcher)
    assert name == identity(job, {**launcher, "PALS_SPOOL_DIR": "/of/another/node"})
    assert name != identity(job, {**launcher, **change})
    assert launcher is not CRAY or name == "7.0"


def test_a_run_is_chosen_by_the_identity_that_its_ranks_print(job):
    program = job.build.compile("test/output/programs/script.c", link=True)
    job.run([program, "run:kill -9 $PPID"], check=False)
    (record,) = job.records
    (printed,) = re.findall(rb"[0-9a-f]{10}@[0-9a-f]{10}", record.read_bytes()[:256])
    assert stuck.collect(job, "--run", printed.decode()).profile.meta["program"] == "script"
