"""RANKSCOPE_OUTPUT and RANKSCOPE_SUMMARY, and what happens when they cannot be written."""

import os
import re
import shutil
import subprocess

import pytest

import rankscope

STATUS = 3
SLURM = {"SLURM_JOB_ID": "41", "SLURM_STEP_ID": "2"}


@pytest.fixture(scope="module")
def program(build):
    return build.compile("test/output/programs/regions.c", link=True)


@pytest.fixture
def run(job, program):
    def run_program(*wrapper, env=None, **settings):
        result = job.run([*wrapper, program], env=env, check=False, **settings)
        assert result.returncode == STATUS, result.stderr
        return result

    return run_program


def names(directory):
    return sorted(path.name for path in directory.iterdir())


def test_new_names_never_replace(run, job):
    first = run(env=SLURM)
    run(env=SLURM)
    run(env={**SLURM, "SLURM_STEP_ID": "3"})
    run()
    *in_slurm, dated = sorted(names(job.directory), key=len)
    assert sorted(in_slurm) == [f"rankscope-regions-41.{end}.h5" for end in ("2-2", "2", "3")]
    assert re.fullmatch(r"rankscope-regions-\d{8}-\d{6}\.h5", dated)
    assert "rankscope-regions-41.2.h5" in first.stderr
    assert not job.records


def test_a_named_file_is_expanded_and_replaced(run, job):
    target = job.directory / "regions 41.2 100% %x.out"
    target.touch()
    target.chmod(0o640)
    run(env=SLURM, OUTPUT="%p %j.%s 100%% %x.out")
    assert names(job.directory) == [target.name]
    assert rankscope.load(target).meta["slurm_job"] == "41"
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("shared", "made"), [(0o755, 0o755), (0o1777, 0o700), (0o3777, 0o2770)])
def test_a_directory_for_each_user_and_day(run, job, shared, made):
    job.directory.chmod(shared)
    run("sh", "-c", 'umask 022; exec "$0"', OUTPUT="%u/%d/")
    (file,) = job.directory.glob("*/*/*.h5")
    meta = rankscope.load(file).meta
    assert file.parts[-3:-1] == (meta["user"], meta["date"][:10])
    assert [each.stat().st_mode & 0o7777 for each in list(file.parents)[:2]] == [made] * 2


@pytest.mark.parametrize(
    ("shared", "output", "mode"),
    [(0o3777, "%u/%d/", 0o640), (0o3777, "./", 0o600), (0o2775, "%u/", 0o600)],
)
def test_only_a_site_overrides_a_strict_umask(run, job, shared, output, mode):
    job.directory.chmod(shared)
    run("sh", "-c", 'umask 077; exec "$0"', OUTPUT=output)
    (file,) = job.directory.rglob("*.h5")
    assert file.stat().st_mode & 0o777 == mode


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a directory away")
def test_no_profile_goes_into_a_directory_that_another_user_planted(run, job):
    job.directory.chmod(0o1777)
    (job.directory / "root").mkdir()
    os.chown(job.directory / "root", 61001, 61001)
    run(OUTPUT="%u/%d/%p.h5")
    assert names(job.directory) == ["regions.h5", "root"] and names(job.directory / "root") == []


def test_directories(run, job):
    (job.directory / "there").mkdir()
    run(OUTPUT="there")
    run(env=SLURM, OUTPUT="job%j/", SUMMARY="job%j/")
    assert len(names(job.directory / "there")) == 1
    assert names(job.directory / "job41") == [f"rankscope-regions-41.2.{e}" for e in ("h5", "txt")]


def test_summary_destinations(run, job):
    shown = run(OUTPUT="a.h5", SUMMARY=" StdOut")
    assert shown.profile.summary in shown.stdout
    assert shown.stderr == ""
    silent = run(OUTPUT="a.h5", SUMMARY="off")
    assert silent.stdout + silent.stderr == ""
    assert run(OUTPUT="a.h5", SUMMARY="%p.txt").stderr == ""
    assert "a.h5" in (job.directory / "regions.txt").read_text()

    misplaced = run(OUTPUT="a.h5", SUMMARY="no/such.txt")
    assert len(misplaced.warnings) == 1
    assert misplaced.profile.summary in misplaced.stderr
    assert not job.records


def check_recoverable(job, result, cause):
    assert cause in result.stderr
    assert "rankscope-collect" in result.warnings[-1]
    assert len(job.records) == 1
    collected = job.run([job.build.bin / "rankscope-collect", "-o", "saved.h5"])
    assert collected.profile.meta["complete"]
    assert list(collected.profile.regions.name) == ["work"]


def test_a_missing_directory_keeps_the_summary_and_the_record(run, job):
    result = run(OUTPUT="no/such/file.h5")
    assert "Rankscope: regions ran" in result.stderr
    assert not names(job.directory)
    check_recoverable(job, result, "No such file or directory")


def test_the_printed_command_recovers_into_the_current_directory(run, job):
    command = run(OUTPUT="no/such/file.h5", SPOOL="../it's here").warnings[-1].split(": ")[-1]
    assert job.run(["sh", "-c", f"{job.build.bin}/{command}"]).profile.meta["complete"]


def test_a_pipe_is_not_replaced(run, job):
    subprocess.run(["mkfifo", job.directory / "pipe"], check=True)
    check_recoverable(job, run(OUTPUT="pipe"), "not a regular file")
    assert (job.directory / "pipe").is_fifo()


def test_collecting_keeps_a_later_runs_file(run, job):
    run(OUTPUT="later/a.h5")
    (job.directory / "later").mkdir()
    run(OUTPUT="later/a.h5")
    job.run([job.build.bin / "rankscope-collect"])
    assert names(job.directory / "later") == ["a-2.h5", "a.h5"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [("ro", "Read-only file system"), ("size=4k", "No space"), ("size=64k", "No space")],
)
def test_a_read_only_or_full_file_system(run, job, options, cause):
    isolated = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    (job.directory / "disk").mkdir()
    script = f'mount -t tmpfs -o {options} none disk && "$0"; status=$?; ls -A disk; exit $status'
    result = run(*isolated, "sh", "-c", script, OUTPUT="disk")
    assert result.stdout == ""
    check_recoverable(job, result, cause)


def test_a_file_size_limit_kills_nobody(run, job):
    result = run("prlimit", "--fsize=70000")
    assert "File too large" in result.stderr
    assert not names(job.directory)


@pytest.fixture
def run_with_writer(job, run):
    """Runs with a copy of the library whose writer is a script, which may start $WRITER."""
    copy = job.directory.parent / "lib"
    ignored = shutil.ignore_patterns("*.a")
    shutil.copytree(job.build.library.parent, copy, symlinks=True, ignore=ignored)
    helpers = copy / "rankscope"
    real = (helpers / "rankscope-writer").rename(helpers / "real")
    preload = job.build.preload.replace(str(job.build.library), str(copy / "librankscope.so"))

    def run_script(line, interpreter="/bin/sh"):
        script = helpers / "rankscope-writer"
        script.write_text(
            f"#!{interpreter}\nexport ASAN_OPTIONS=detect_leaks=0 WRITER={real}\n{line}\n"
        )
        script.chmod(0o755)
        return run("env", f"LD_PRELOAD={preload}")

    return run_script


def test_a_writer_that_cannot_start(run_with_writer, job):
    check_recoverable(job, run_with_writer("", interpreter="/missing"), "cannot be started")


def test_a_writer_that_is_killed_while_writing(run_with_writer, job, require):
    result = run_with_writer(
        f"{require('strace')} -o /dev/null -e inject=fsync:signal=KILL $WRITER"
    )
    (leftover,) = names(job.directory)
    assert leftover.startswith(".rankscope-")
    check_recoverable(job, result, "rankscope-writer ended early")
    assert names(job.directory) == ["saved.h5"]


def test_without_flock(run_with_writer, require):
    strace = f"{require('strace')} -o /dev/null -e inject=flock:error=ENOLCK"
    assert run_with_writer(f"{strace} $WRITER").profile.meta["complete"]
