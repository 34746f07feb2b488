"""The SPANK plugin and the module file."""

import shutil
import subprocess

import pytest
from slurm.cluster import NOBODY, Cluster, installed, slurm_release
from survival import stuck

import rankscope

PRIVATE_TMP = "JobContainerType=job_container/tmpfs\nPrologFlags=Contain\n"


@pytest.fixture(scope="module")
def base(build):
    if not (build.directory / "lib/rankscope/spank_rankscope.so").exists():
        pytest.skip("the plugin was not built: Slurm's headers are not installed")
    with installed(build) as directory:
        yield directory


@pytest.fixture(scope="module")
def by_option(build, base):
    cluster = Cluster(build, base, "a")
    with cluster.running(f"required {cluster.plugin} callers=1\n"):
        yield cluster


@pytest.fixture(scope="module")
def by_default(build, base):
    """Each job has its own /dev/shm here, which goes when the job ends."""
    cluster = Cluster(build, base, "b")
    with cluster.running(f"required {cluster.plugin} default=on\n", PRIVATE_TMP):
        yield cluster


def settings_of(profile):
    return dict(zip(profile.settings["name"], profile.settings.value))


def test_only_steps_with_the_option_are_profiled(by_option):
    option = "--rankscope=output=a.h5,Exclude=f,g,no-throttle"
    job = by_option.submit("srun stuck", f"srun {option} stuck").wait()
    (profile,) = job.profiles
    stuck.assert_solved(profile, range(4))
    assert profile.summary in job.output and (job.directory / "a.h5").exists()
    given = [settings_of(profile)[f"RANKSCOPE_{n}"] for n in ("EXCLUDE", "THROTTLE", "CALLERS")]
    assert given == ["f,g", "off", "1"]


def test_the_option_of_sbatch_reaches_every_launch_that_does_not_opt_out(by_option):
    lines = ["srun stuck", f"{by_option.mpirun} stuck", "srun --rankscope=off stuck"]
    job = by_option.submit(*lines, options=["--rankscope=callers=2"]).wait()
    assert [settings_of(profile)["RANKSCOPE_CALLERS"] for profile in job.profiles] == ["2", "2"]
    assert "rankscope: " not in job.output


def test_a_killed_step_with_the_option_is_merged_though_its_script_had_none(by_option):
    plain = by_option.submit("sleep 100")
    job = by_option.submit("srun --rankscope stuck deadlock")
    job.wait_until_hung()
    (profile,) = job.cancel().profiles
    stuck.assert_hung(profile, 4)
    assert profile.summary in job.output and len(list(job.directory.iterdir())) == 3
    assert "rankscope" not in plain.cancel().output


def test_a_wrong_option_is_refused_at_submission(by_option):
    result = by_option.run("sbatch", "--rankscope=pin=socket", "--wrap=true", check=False)
    assert result.returncode != 0 and "core" in result.stderr


def test_a_broken_installation_fails_no_job_and_drains_no_node(by_option):
    helper = by_option.plugin.with_name("rankscope-setup")
    hidden = helper.rename(helper.with_suffix(".hidden"))
    try:
        result = by_option.run("srun", "-N2", "--rankscope", "echo", "ran")
    finally:
        hidden.rename(helper)
    assert result.stdout == "ran\nran\n" and "runs unprofiled" in result.stderr
    assert by_option.run("sinfo", "-h", "--list-reasons").stdout == ""


def test_by_default_every_launch_is_profiled_unless_it_opts_out(by_default):
    opted_out = ["srun --rankscope=off stuck", "RANKSCOPE_ENABLE=off srun stuck"]
    job = by_default.submit("srun stuck", f"{by_default.mpirun} stuck", *opted_out, "ls").wait()
    assert len(job.profiles) == 2, job.output
    for profile in job.profiles:
        assert profile.meta["complete"] and profile.summary in job.output
        stuck.assert_solved(profile, range(4))
    assert "rankscope: " not in job.output and not list(job.directory.glob("*.records"))


def test_by_default_ranks_without_the_library_hang_no_step(by_default):
    directory = by_default.make_directory()
    task = "test $SLURM_PROCID = 1 && unset LD_PRELOAD; exec stuck"
    result = by_default.run("srun", "-N2", "-n3", "sh", "-c", task, directory=directory)
    (file,) = directory.iterdir()
    profile = rankscope.load(file)
    assert profile.meta["missing_ranks"] == "1" and profile.summary in result.stderr
    stuck.assert_solved(profile, [0, 2])


def test_a_killed_step_is_collected_as_the_user_before_its_private_spool_goes(by_default):
    job = by_default.submit("srun stuck deadlock")
    job.wait_until_hung()
    other_job = by_default.run("srun", "-N2", "--mpi=none", "ls", "/dev/shm")
    assert "rankscope" not in other_job.stdout, "the spool is not private to the job"
    (profile,) = job.cancel().profiles
    stuck.assert_hung(profile, 4)
    assert profile.summary in job.output
    (file,) = job.directory.glob("*.h5")
    assert (file.stat().st_uid, file.stat().st_gid) == (NOBODY, NOBODY)


def contained(build, base):
    """What goes before our plugin, and the configuration, for SlurmdParameters=contain_spank."""
    if slurm_release(build) >= (24, 5):
        return "", PRIVATE_TMP + "SlurmdParameters=config_overrides,contain_spank\n"
    headers = build.slurm / "include" if build.slurm else build.cache["SLURM_INCLUDE_DIR"]
    flags = ("-shared", "-fPIC", f"-I{headers}")
    imitation = build.compile("test/slurm/contain_spank.c", *flags, compiler="cc")
    return shutil.copy(imitation, base), PRIVATE_TMP


def test_hooks_that_slurm_runs_in_the_jobs_container(build, base):
    before, configuration = contained(build, base)
    cluster = Cluster(build, base, "c")
    with cluster.running(f"required {before} {cluster.plugin} default=on\n", configuration):
        lines = ["mkdir here", "srun --rankscope=staging=here printenv RANKSCOPE_STAGING"]
        job = cluster.submit(*lines, "srun stuck deadlock")
        job.wait_until_hung()
        (profile,) = job.cancel().profiles
        stuck.assert_hung(profile, 4)
        assert profile.summary in job.output
        assert job.output.startswith(f"{job.directory}/here\n" * 4)


def test_the_plugin_writes_nowhere_that_the_user_could_not(by_default):
    forbidden = by_default.base / "roots"
    forbidden.mkdir()
    option = f"--rankscope=timeout=0,staging={forbidden},output={forbidden}/a.h5"
    job = by_default.submit("srun stuck", options=[option]).wait()
    assert job.state == "COMPLETED" and list(forbidden.iterdir()) == []
    assert by_default.run("sinfo", "-h", "--list-reasons").stdout == ""


def test_the_module_file_finds_its_tree_through_a_link(base, tmp_path):
    modulecmd = shutil.which("modulecmd") or pytest.skip("Environment Modules is not installed")
    (modulefile,) = (base / "rankscope/share/modulefiles/rankscope").iterdir()
    (tmp_path / "rankscope").mkdir()
    (tmp_path / "rankscope/1").symlink_to(modulefile)
    script = f'eval "$(MODULEPATH={tmp_path} {modulecmd} sh load rankscope)"; which rankscope-run'
    found = subprocess.check_output(["sh", "-c", script], text=True)
    assert found == f"{base}/rankscope/bin/rankscope-run\n"
