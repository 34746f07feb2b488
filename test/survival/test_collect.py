"""rankscope-collect's choices, and the bad input that it must take."""

import os
import shutil
import struct

import pytest
from harness import Job
from survival import stuck
from survival.stuck import collect

import rankscope

pytestmark = pytest.mark.sanitized

VERSION_OFFSET, RANK_OFFSET, HEADER_SIZE = 8, 32, 256


def rank_of(record):
    return struct.unpack_from("=i", record.read_bytes(), RANK_OFFSET)[0]


@pytest.fixture(scope="module")
def left(build, tmp_path_factory):
    """The records, in order of rank, of a killed run of 4 ranks and of a later one of 2."""
    runs = []
    for ranks in (4, 2):
        job = Job(build, tmp_path_factory.mktemp("left"))
        with stuck.hung(job, "sigkill", ranks=ranks) as launcher:
            stuck.kill(job, launcher)
        stuck.wait_for(lambda job=job: stuck.is_unlocked(job), "the ranks to end")
        runs.append(sorted(job.records, key=rank_of))
    return runs


def plant(directory, records):
    directory.mkdir(mode=0o700, exist_ok=True)
    return [shutil.copy(record, directory / record.name) for record in records]


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def run_names(listing):
    return [line.split()[0] for line in listing.splitlines() if " of " in line and "stuck" in line]


def test_several_runs_are_listed_and_one_must_be_chosen(job, left):
    plant(job.spool, left[0] + left[1])
    refusal = collect(job, "-o", "a.h5", check=False)
    assert refusal.returncode == 1 and "--run" in refusal.stderr
    older, newer = run_names(refusal.stderr)
    assert run_names(collect(job, "--list").stdout) == [older, newer]
    assert "cannot go into one file" in collect(job, "--all", "-o", "a.h5", check=False).stderr
    assert run_names(collect(job, "--run", "nonesuch", check=False).stderr) == [older, newer]
    assert refusal.files == [] and len(job.records) == 6

    assert len(collect(job, "--run=last", "--keep", "-o", "a.h5").profile.ranks) == 2
    stuck.assert_hung(collect(job, "--run", older[:-2].upper(), "-o", "a.h5").profile, 4)
    assert run_names(collect(job, "--list").stdout) == [newer]


def test_all_runs_get_a_file_each(job, left):
    plant(job.spool, left[0] + left[1])
    files = collect(job, "--all", "-o", "./").files
    assert sorted(len(rankscope.load(file).ranks) for file in files) == [2, 4]
    assert job.records == []


def test_spools_are_merged_and_a_record_given_twice_counts_once(job, left):
    first = plant(job.directory / "a", left[0][:3])
    plant(job.directory / "b", left[0][1:])
    result = collect(job, "a", "b/", first[0], "-o", "a.h5")
    stuck.assert_hung(result.profile, 4)
    assert list(job.directory.glob("*/*")) == []


def test_the_hosts_of_a_large_run_are_shared_among_the_cores(job, left):
    ranks, host_offset = 150, 184
    record = bytearray(left[0][0].read_bytes())
    job.spool.mkdir(mode=0o700, exist_ok=True)
    for rank in range(ranks):
        struct.pack_into("=ii", record, RANK_OFFSET, rank, ranks)
        struct.pack_into("16s", record, host_offset, b"node%d" % (rank % 7))
        (job.spool / f"{rank}.rsrec").write_bytes(record)
    collect(job, "-o", "large.h5")
    profile = rankscope.load(job.directory / "large.h5")
    assert profile.ranks.host.tolist() == [f"node{rank % 7}" for rank in range(ranks)]
    assert profile.function_totals["count"].sum() == profile.calls["count"].sum() > 0
    assert job.records == []


def test_missing_ranks_are_named_and_the_rest_are_kept_for_a_later_try(job, left):
    plant(job.spool, left[0][1:3])
    result = collect(job, "-o", "a.h5")
    assert result.profile.meta["missing_ranks"] == "0,3"
    stuck.assert_solved(result.profile, [1, 2])
    assert "--via" in result.stderr and len(job.records) == 2


DAMAGE = {
    "empty": lambda path: os.truncate(path, 0),
    "cut in the header": lambda path: os.truncate(path, 100),
    "cut in a block": lambda path: os.truncate(path, 1000),
    "foreign": lambda path: path.write_text("core dump\n" * 100),
    "another version": lambda path: overwrite(path, VERSION_OFFSET, b"\x63"),
    "rank out of range": lambda path: overwrite(path, RANK_OFFSET, b"\x63"),
    "block too long": lambda path: overwrite(path, HEADER_SIZE, b"\xf8\xff\xff\x7f"),
    "a pipe": lambda path: (path.unlink(), os.mkfifo(path)),
    "a link": lambda path: (path.unlink(), path.symlink_to("nowhere")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_record_is_skipped_by_name_and_kept(job, left, damage):
    bad = plant(job.spool, left[0])[2]
    DAMAGE[damage](bad)
    result = collect(job, "-o", "a.h5")
    assert sum(f"skipped {bad}: " in line for line in result.warnings) == 1
    assert result.profile.meta["missing_ranks"] == "2"
    stuck.assert_solved(result.profile, [0, 1, 3])
    assert os.path.lexists(bad)


def test_records_stay_until_their_file_is_written(job, left):
    plant(job.spool, left[0])
    (job.directory / "file").touch()
    assert collect(job, "-o", "file/a.h5", check=False).returncode == 1
    command = ["prlimit", "--fsize=4096", job.build.bin / "rankscope-collect", "-o", "a.h5"]
    assert job.run(command, check=False).returncode == 1
    assert len(job.records) == 4 and os.listdir(job.directory) == ["file"]


def test_clean_removes_ended_runs_and_nothing_else(job, left):
    plant(job.spool, left[0] + left[1])
    for name in ("broken.rsrec", "old-run.topic.once", "notes.txt"):
        (job.spool / name).touch()
    collect(job, "--clean", "--run=last")
    assert len(job.records) == 5
    assert "1 ended run." in collect(job, "--clean").stdout
    assert os.listdir(job.spool) == ["notes.txt"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 1, "no records in"),
        (["--list"], 0, "no records in"),
        (["nowhere"], 1, "nowhere: No such file"),
        (["--via", "false"], 1, "reached no node"),
        (["--job", "12.0"], 2, "--run chooses a step"),
        (["1234"], 2, "give --job 1234"),
        (["--watch=soon"], 2, "give a time"),
        (["--list", "--clean"], 2, "only one of"),
        (["--clean", "--keep"], 2, "contradict"),
        (["--frobnicate"], 2, "--help"),
    ],
)
def test_a_request_that_leads_nowhere_says_why(job, arguments, status, message):
    result = collect(job, *arguments, check=False)
    assert result.returncode == status and message in result.stderr


# Two spools stand in for two nodes': each task is given its own in place of the last argument.
ON_NODE = """#!/bin/sh
node=$(dirname "$0")/node${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
for word; do shift; case $word in */spool) word=$node; esac; set -- "$@" "$word"; done
exec "$@"
"""


@pytest.mark.every_mpi
def test_records_are_gathered_through_mpirun_and_then_removed_there(job, left):
    plant(job.directory / "node0", left[0][:2] + left[1])
    plant(job.directory / "node1", left[0][2:])
    script = job.directory / "on-node"
    script.write_text(ON_NODE)
    script.chmod(0o755)
    via = " ".join(map(str, job.mpi_command(script, preload=False)))
    older, _ = run_names(collect(job, "--via", via, "--list").stdout)
    stuck.assert_hung(collect(job, "--via", via, "--run", older, "-o", "a.h5").profile, 4)
    kept = {record.name for record in job.directory.glob("node*/*")}
    assert kept == {record.name for record in left[1]}

    direct = job.mpirun(job.build.bin / "rankscope-collect", preload=False, check=False)
    assert direct.returncode != 0 and direct.stderr.count("give it the launcher") == 1
