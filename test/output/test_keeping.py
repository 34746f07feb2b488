"""What a run's files may replace, who can read them, and what they never hold."""

import os
import pwd
import stat

import h5py
import pytest

import rankscope

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


@pytest.fixture(scope="module")
def program(build):
    return build.compile("test/output/programs/script.c", link=True)


@pytest.fixture
def run(job, program):
    def run_program(*arguments, shell='exec "$@"', **settings):
        command = ["sh", "-c", f"umask 022; {shell}", "sh", program, *arguments]
        return job.run(command, **{"SUMMARY": "off", **settings})

    return run_program


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def command_of(path):
    return rankscope.load(path).meta["command"].split(" ", 1)[1]


@pytest.mark.sanitized
@pytest.mark.parametrize("kind", ["text", "hdf5", "read-only profile", "link"])
def test_only_a_profile_is_replaced(run, job, kind):
    path = job.directory / "p.h5"
    if kind == "hdf5":
        with h5py.File(path, "w") as file:
            file.attrs["format_version"] = 1
    elif kind == "read-only profile":
        run(OUTPUT="p.h5")
        path.chmod(0o444)
    else:
        if kind == "link":
            path.symlink_to("input")
        path.write_text("precious")
    before = path.read_bytes()
    (warning,) = run("ours", OUTPUT="p.h5").warnings
    assert path.read_bytes() == before
    assert "p-2.h5" in warning and command_of(job.directory / "p-2.h5") == "ours"
    assert not job.records


@pytest.mark.sanitized
def test_links_are_followed_and_modes_kept(run, job):
    (job.directory / "scratch").mkdir()
    link, target = job.directory / "link.h5", job.directory / "scratch/p.h5"
    link.symlink_to("scratch/p.h5")
    run("first", OUTPUT="link.h5")
    assert mode(target) == 0o644
    target.chmod(0o660)
    assert not run("second", OUTPUT="link.h5").warnings
    assert link.is_symlink() and command_of(target) == "second" and mode(target) == 0o660
    assert os.listdir(target.parent) == ["p.h5"]


@pytest.mark.parametrize(("shared", "expected"), [(0o1777, 0o600), (0o3777, 0o640)])
def test_where_all_may_write_not_all_can_read(run, job, shared, expected):
    job.directory.chmod(shared)
    run(OUTPUT="p.h5", SUMMARY="p.txt")
    run(OUTPUT="below/")
    assert mode(job.directory / "p.h5") == mode(job.directory / "p.txt") == expected
    assert not mode(job.directory / "below") & stat.S_IRWXO


@needs_root
def test_another_users_link_and_file_get_nothing(run, job):
    job.directory.chmod(0o1777)
    (job.directory / "p.h5").symlink_to("elsewhere")
    (job.directory / "p.txt").touch()
    for name in ("p.h5", "p.txt"):
        os.lchown(job.directory / name, NOBODY, NOBODY)
    run(OUTPUT="p.h5", SUMMARY="p.txt")
    assert sorted(os.listdir(job.directory)) == ["p-2.h5", "p-2.txt", "p.h5", "p.txt"]
    assert (job.directory / "p.txt").read_text() == ""


def test_concurrent_runs_keep_a_profile_each(run, job):
    run("earlier", OUTPUT="p.h5")
    meet = "run:touch $n; until [ -e 1 -a -e 2 -a -e 3 -a -e 4 ]; do sleep .01; done"
    run(meet, shell='for n in 1 2 3 4; do n=$n "$@" $n & done; wait', OUTPUT="p.h5")
    assert sorted(command_of(path)[-1] for path in job.directory.glob("*.h5")) == list("1234")


def test_a_child_leaves_the_name_to_its_parent(run, job, program):
    result = run(f"run:{program} child", "parent", OUTPUT="p.h5")
    (child,) = job.directory.glob("p-child*.h5")
    assert command_of(child) == "child" and "-child" in result.warnings[0]
    assert command_of(job.directory / "p.h5").endswith("parent")
    run(f"run:RANKSCOPE_OUTPUT=own.h5 {program} own", OUTPUT="p.h5")
    assert command_of(job.directory / "own.h5") == "own"


@pytest.mark.every_mpi
def test_a_tool_that_follows_the_ranks_keeps_their_profile(job, program):
    ranks = job.build.compile("test/output/programs/ring.c", link=True)
    job.mpirun("sh", "-c", f"{ranks} && {program}", OUTPUT="p.h5")
    assert rankscope.load(job.directory / "p.h5").meta["world_size"] == 2


@pytest.mark.sanitized
def test_a_summary_replaces_only_a_summary(run, job):
    log = job.directory / "log"
    for _ in range(2):
        run(SUMMARY="log")
        assert log.read_text().count("Rankscope: ") == 1
    before = log.read_text() + "my note\n"
    log.write_text(before)
    run(SUMMARY="log")
    assert log.read_text().startswith(before) and log.read_text().count("Rankscope: ") == 2

    run(OUTPUT="both", SUMMARY="both")
    assert rankscope.load(job.directory / "both").summary in (job.directory / "both-2").read_text()


@pytest.mark.parametrize("name", ["log", "link"])
def test_a_summary_joins_the_jobs_own_output(run, job, name):
    (job.directory / "link").symlink_to("/proc/self/fd/1")
    run(shell='{ echo before; "$@"; echo after; } > log', SUMMARY=name)
    text = (job.directory / "log").read_text()
    assert text.startswith("before\n") and text.endswith("after\n") and "Rankscope: " in text
    assert (job.directory / "link").is_symlink()


def test_paths_and_the_user_are_those_of_the_start(job, build):
    (job.directory / "scratch").mkdir()
    program = build.compile("test/output/programs/script.c", "-DENTER_FIRST", link=True)
    names = dict.fromkeys(["USER", "LOGNAME", "SLURM_JOB_USER"], "somebody else")
    meta = job.run([program], env=names, OUTPUT="p.h5", SUMMARY="p.txt", SPOOL="s").profile.meta
    assert sorted(os.listdir(job.directory)) == ["p.h5", "p.txt", "s", "scratch"]
    assert not os.listdir(job.directory / "scratch")
    assert meta["directory"] == str(job.directory)
    assert meta["user"] == pwd.getpwuid(os.getuid()).pw_name


def test_secrets_are_not_stored(run, job):
    arguments = ["--password=hunter2", "--api-key", "hunter2", "-n", "5", "db://me:hunter2@host/a"]
    cut_short = "x" * 7000, "db://me:" + "hunter2" * 300 + "@host"
    env = {"SLURM_JOB_NAME": "TOKEN=hunter2"}
    result = run(*arguments, *cut_short, "region:get db://me:hunter2@host", env=env, SUMMARY="on")
    assert command_of(result.files[0]).startswith(
        "--password=REDACTED --api-key REDACTED -n 5 db://REDACTED@host/a"
    )
    assert "get db://REDACTED@host" in list(result.profile.regions.name)
    assert b"hunter2" not in result.files[0].read_bytes() + result.stderr.encode()


def test_no_file_may_be_written(run, job):
    assert "File too large" in run(shell='ulimit -f 0; exec "$@"').stderr
    assert not os.listdir(job.directory) and not job.records
