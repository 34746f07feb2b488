"""Looking at a job while it runs."""

import os
import pty
import re
import subprocess

import pytest
from survival import stuck

import rankscope


@pytest.mark.sanitized
def test_a_running_job_is_seen_and_not_disturbed(job):
    with stuck.hung(job, "release", ranks=5) as launcher:
        records = job.records
        view = stuck.collect(job, "--where").stdout.splitlines()
        assert view[0].endswith("5 ranks, running:")
        assert view[1].startswith("  3 ranks (1-3) in MPI_Allreduce at " + stuck.site("others'"))
        assert any("rank 0 in MPI_Recv from 4" in line for line in view)

        snapshot = stuck.collect(job)
        stuck.assert_hung(snapshot.profile, 5)
        assert snapshot.profile.meta["ending"] == "running"
        (snapshot_file,) = snapshot.files
        assert "Kept those of 1 that is still running" in stuck.collect(job, "--clean").stdout
        assert job.records == records

        screen, terminal = pty.openpty()
        command = [job.build.bin / "rankscope-collect", "--watch=0.05"]
        watch = subprocess.Popen(command, env=job.environment, stdout=terminal)
        shown = b""
        while shown.count(b"MPI_Allreduce") < 2:
            shown += os.read(screen, 4096)
        assert shown.count(b"\033[H\033[J") >= 2

        (job.directory / "go").touch()
        while b"The run has ended." not in shown:
            shown += os.read(screen, 4096)
        assert watch.wait(timeout=30) == 0
        os.close(screen)
        os.close(terminal)
        result = job.finish(launcher)

    (final_file,) = set(result.files) - {snapshot_file}
    final = rankscope.load(final_file)
    assert final.meta["complete"]
    stuck.assert_solved(final, range(5))
    assert list(job.spool.iterdir()) == []


@pytest.mark.every_mpi
def test_ranks_that_hang_in_mpi_init_are_one_run(job):
    rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
    task = f'test {rank} = 2 && exec sleep 600; exec "$0"'
    launcher = job.start(job.mpi_command("sh", "-c", task, stuck.program(job.build), ranks=3))
    try:

        def view():
            return stuck.collect(job, "--where", check=False).stdout

        stuck.wait_for(lambda: "2 ranks (0-1) in MPI_Init" in view(), view)
        profile = stuck.collect(job).profile
    finally:
        launcher.terminate()
        job.finish(launcher, check=False)
    assert profile.meta["missing_ranks"] == "2" and all(profile.ranks.current_time > 0)


def test_a_site_without_a_line_is_named_by_its_function(job, monkeypatch):
    monkeypatch.setattr(stuck, "program", lambda build: build.compile(stuck.SOURCE, "-g0"))
    with stuck.hung(job, "deadlock", ranks=2):
        view = " ".join(stuck.collect(job, "--where").stdout.split())
    assert re.search(r"rank 0 in MPI_Recv from 1 in \w+ at 0x\w+ for ", view), view
    assert "+0x" not in view
