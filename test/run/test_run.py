"""rankscope-run: settings as flags, and a command that runs as it would without us."""

import re
import shutil
import signal

import pytest
from harness import declared_settings
from survival import stuck


def run(job, *arguments, prefix=None, **options):
    return job.run([(prefix or job.build.directory) / "bin/rankscope-run", *arguments], **options)


def environment(job, *flags, **options):
    lines = run(job, *flags, "env", "-0", **options).stdout.split("\0")
    return dict(line.split("=", 1) for line in lines if line)


def moved_tree(build, prefix):
    for part in ("bin", "lib"):
        ignored = shutil.ignore_patterns("*.a", "test_*")
        shutil.copytree(build.directory / part, prefix / part, symlinks=True, ignore=ignored)
    return prefix


@pytest.mark.every_mpi
@pytest.mark.parametrize("place", ["after the launcher", "before it"])
def test_a_program_is_profiled(job, place):
    ours = [job.build.bin / "rankscope-run", "-o", "named.h5", "--summary", "STDOUT"]
    if place == "before it":
        command = ours + job.mpi_command(stuck.program(job.build), preload=False)
    else:
        command = job.mpi_command(*ours, stuck.program(job.build), preload=False)
    result = job.run(command)
    assert [file.name for file in result.files] == ["named.h5"] and "MPI_Sendrecv" in result.stdout
    stuck.assert_solved(result.profile, range(2))


@pytest.mark.parametrize("own_list", [[], ["--mca", "mca_base_env_list", "OWN=1"]])
def test_open_mpi_passes_our_variables_to_a_node_that_inherits_none(job, own_list):
    if job.build.family != "openmpi":
        pytest.skip("other launchers pass on the whole environment")
    agent = job.directory / "agent"
    agent.write_text('#!/bin/sh\nshift\nexec env -u LD_PRELOAD -u RANKSCOPE_PIN sh -c "$*"\n')
    agent.chmod(0o755)
    launcher = [job.build.mpirun, "--mca", "plm_rsh_agent", agent, *own_list]
    show = ["-H", "127.0.0.2:2", "-n", "1", "sh", "-c", "echo $RANKSCOPE_PIN $LD_PRELOAD"]
    result = run(job, "--pin=core", *launcher, *show, ":", *show)
    assert result.stdout.splitlines() == [f"core {job.build.library}"] * 2


def test_help_offers_every_setting_and_version_is_the_projects(job):
    names = declared_settings()
    offered = set(re.findall(r"^  (?:-\w, )?--([a-z-]+)", run(job, "--help").stdout, re.M))
    assert names and {name.lower().replace("_", "-") for name in names} <= offered
    assert run(job, "--version").stdout.split()[-1] == job.build.cache["CMAKE_PROJECT_VERSION"]


@pytest.mark.parametrize(
    ("flags", "name", "value"),
    [
        (["--trace"], "TRACE", "on"),
        (["--trace", "OFF"], "TRACE", "off"),
        (["--no-throttle"], "THROTTLE", "off"),
        (["--Pin", " CORE "], "PIN", "core"),
        (["--trace_start=region:a=b"], "TRACE_START", "region:a=b"),
        (["--output", "my dir/", "--"], "OUTPUT", "my dir/"),
    ],
)
def test_flags_become_clean_settings(job, flags, name, value):
    assert environment(job, *flags, **{name: "off"})[f"RANKSCOPE_{name}"] == value


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 125, "no command"),
        (["--pin=socket", "true"], 125, "core"),
        (["--pinn=core", "true"], 125, 'no setting "pinn"'),
        (["--guard", "true"], 125, "a line of its own"),
        (["--output"], 125, "needs a value"),
        (["-n", "4", "true"], 125, "after the launcher's name"),
        (["nonesuch"], 127, "cannot run nonesuch"),
        (["/dev/null"], 126, "cannot run /dev/null"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(job, arguments, status, message):
    result = run(job, *arguments, check=False)
    assert result.returncode == status and message in result.stderr


def test_status_signals_and_arguments_are_the_commands(job):
    result = run(job, "sh", "-c", 'echo "$1"; exit 7', "sh", "--help", check=False)
    assert (result.returncode, result.stdout, result.stderr) == (7, "--help\n", "")
    assert run(job, "sh", "-c", "kill -USR1 $$", check=False).returncode == -signal.SIGUSR1


def test_other_preloads_stay_and_ours_is_there_once(job):
    nested = environment(job, job.build.bin / "rankscope-run", env={"LD_PRELOAD": "libm.so.6"})
    assert nested["LD_PRELOAD"] == f"libm.so.6:{job.build.library}"


def test_the_tree_can_be_moved_to_a_path_with_spaces_but_not_colons(job, tmp_path):
    prefix = moved_tree(job.build, tmp_path / "my tools")
    command = job.mpi_command(stuck.program(job.build), preload=False)
    stuck.assert_solved(run(job, *command, prefix=prefix).profile, range(2))
    result = run(job, "true", prefix=prefix.rename(tmp_path / "a:b"), check=False)
    assert result.returncode == 125 and 'splits the path at ":"' in result.stderr


def test_events_are_listed(job):
    assert "event" in run(job, "--list-events").stdout.lower()


@pytest.mark.parametrize("place", range(3))
def test_ours_keeps_the_place_that_the_user_gave_it(job, place):
    def preload(ours):
        others = ["libm.so.6", "libdl.so.2"]
        return [*others[:place], str(ours), *others[place:]]

    if job.build.sanitizers:
        pytest.skip("a sanitized library cannot be preloaded alone")
    link = job.directory / "librankscope.so.0"
    link.symlink_to(job.build.library)
    given = {"LD_PRELOAD": " ".join(preload(link))}
    assert environment(job, env=given)["LD_PRELOAD"] == ":".join(preload(job.build.library))
