"""A real two-node Slurm (slurm-sandbox.sh), with Rankscope installed where any user can run it."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from harness import ROOT, Job
from survival import stuck

import rankscope

SANDBOX = Path(__file__).with_name("slurm-sandbox.sh")
NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
INTEL_MPI = {"I_MPI_FABRICS": "shm:ofi", "FI_TCP_IFACE": "eth0"}
GUARD = 'eval "$(rankscope-run --guard)"'


def require_mpi_across_nodes(build):
    version = subprocess.check_output([build.mpirun, "--version"], text=True)
    if re.search(r"HYDRA.*\n\s*Version:\s*4\.0", version):
        pytest.skip("MPICH 4.0 hangs in MPI_Finalize if another node is late, with no tool loaded")


def search_path(build, rest):
    """The Slurm that --slurm names comes first."""
    return f"{build.slurm}/bin:{build.slurm}/sbin:{rest}" if build.slurm else rest


def slurm_release(build):
    environment = {"PATH": search_path(build, "/usr/sbin:/sbin"), "SLURM_CONF": os.devnull}
    version = subprocess.check_output(["slurmd", "-V"], text=True, env=environment)
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", version).groups()))


@cache
def plugin_for_other_slurm(build):
    """Slurm loads only a plugin that was built with the headers of its own release."""
    directory = build.scratch / "plugin"
    options = [f"-DSLURM_INCLUDE_DIR={build.slurm}/include", f"-DMPI_C_COMPILER={build.own_mpicc}"]
    options += ["-DBUILD_TESTING=OFF", "-DCMAKE_Fortran_COMPILER=", "-DRANKSCOPE_WERROR=ON"]
    subprocess.run(["cmake", "-S", ROOT, "-B", directory, *options], check=True)
    subprocess.run(["cmake", "--build", directory, "--target", "spank_rankscope"], check=True)
    return directory / "lib/rankscope/spank_rankscope.so"


@contextmanager
def installed(build, across_nodes=True):
    """Yields a directory with the installed tree, as rankscope/, and stuck.c's program."""
    if os.geteuid() != 0:
        pytest.skip("the Slurm sandbox needs root")
    if across_nodes:
        require_mpi_across_nodes(build)
    for tool in ("munged", "slurmctld", "slurmd", "sbatch", "ip"):
        if not shutil.which(tool, path=search_path(build, os.environ["PATH"] + ":/usr/sbin:/sbin")):
            pytest.skip(f"{tool} is not installed")
    assert not build.slurm or (build.slurm / "sbin/slurmd").exists(), "--slurm has no sbin/slurmd"
    if subprocess.run(["unshare", "--mount", "--net", "--pid", "--fork", "true"]).returncode:
        pytest.skip("this machine allows no namespaces")
    # Not in /tmp, which a job may have a private one of; and short, for Slurm's sockets.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        base = Path(name)
        base.chmod(0o755)
        install = ["cmake", "--install", build.directory, "--prefix", base / "rankscope"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        if build.slurm:
            shutil.copy(plugin_for_other_slurm(build), base / "rankscope/lib/rankscope")
        shutil.copy(stuck.program(build), base / "rankscope/bin")
        yield base


@dataclass
class Batch:
    """A submitted job, which has a directory to itself."""

    cluster: "Cluster"
    id: str
    directory: Path

    @property
    def output(self):
        return "".join(file.read_text() for file in sorted(self.directory.glob("*.out")))

    @property
    def profiles(self):
        return [rankscope.load(file) for file in sorted(self.directory.glob("*.h5"))]

    @property
    def state(self):
        return self.cluster.run("squeue", "-h", "-tall", "-o%T", "-j", self.id).stdout.strip()

    def run(self, *command, **options):
        return self.cluster.run(*command, directory=self.directory, **options)

    def wait(self):
        def has_ended():
            return not self.cluster.run("squeue", "-h", "-j", self.id).stdout

        stuck.wait_for(has_ended, lambda: f"the job to end:\n{self.output}")
        return self

    def wait_until_hung(self):
        """Returns the live view of its four ranks."""

        def view():
            return self.run("rankscope-collect", "--job", self.id, "--where", check=False).stdout

        def settled_view():
            return stuck.has_settled(text := view(), 4) and "missing" not in text and text

        return stuck.wait_for(settled_view, lambda: f"the hang:\n{view()}\n{self.output}")

    def cancel(self):
        self.cluster.run("scancel", self.id)
        return self.wait()


class Cluster:
    """Runs everything as nobody, unless told otherwise."""

    def __init__(self, build, base, name):
        self.base = base / name
        self.base.mkdir()
        self.state = self.base / "slurm"
        self.prefix = base / "rankscope"
        self.plugin = self.prefix / "lib/rankscope/spank_rankscope.so"
        inherited = Job(build, self.base).environment
        # The nodes talk over the sandbox's own bridge, and each has its own /dev/shm.
        self.environment = {
            **{k: v for k, v in inherited.items() if "_if_include" not in k and "SLURM" not in k},
            "PATH": search_path(build, f"{self.prefix}/bin:/usr/bin:/bin"),
            "HOME": str(self.base),
            "USER": "nobody",
            "SLURM_MPI_TYPE": {"openmpi": "pmix", "mpich": "pmi2"}[build.family],
            "PRTE_MCA_rmaps_default_mapping_policy": "slot",
            "UCX_TLS": "self,sm,tcp",
        }
        del self.environment["RANKSCOPE_SPOOL"]
        if build.is_intel:
            self.environment |= INTEL_MPI
        # Given its full name, Open MPI's launcher would prefer the srun that is beside it.
        is_beside_srun = build.slurm and build.mpirun.with_name("srun").exists()
        self.mpirun = build.mpirun.name if is_beside_srun else build.mpirun

    @contextmanager
    def running(self, plugstack="", configuration=""):
        self.state.mkdir()
        (self.state / "plugstack.conf").write_text(plugstack)
        (self.base / "extra.conf").write_text(configuration)
        settings = {"SANDBOX_CPUS": "32", "SANDBOX_CONF": str(self.base / "extra.conf")}
        settings["PATH"] = self.environment["PATH"]
        subprocess.run([SANDBOX, "start", self.state], env={**os.environ, **settings}, check=True)
        try:
            yield self
        finally:
            subprocess.run([SANDBOX, "stop", self.state], check=True)

    def run(self, *command, directory=None, as_root=False, check=True):
        result = subprocess.run(
            [SANDBOX, "run", self.state, *([] if as_root else AS_NOBODY), *command],
            cwd=directory or self.base,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def make_directory(self):
        directory = Path(tempfile.mkdtemp(dir=self.base))
        os.chown(directory, NOBODY, NOBODY)
        return directory

    def submit(self, *lines, options=(), shell="/bin/bash"):
        """Submits a script of these lines, for two tasks on each of the two nodes."""
        directory = self.make_directory()
        (directory / "job.sh").write_text("\n".join([f"#!{shell}", *lines, ""]))
        command = ["sbatch", "--parsable", "-N2", "--ntasks-per-node=2", *options, "job.sh"]
        return Batch(self, self.run(*command, directory=directory).stdout.strip(), directory)

    def spooled(self, job):
        """The runs of an ended job that the nodes' spools still hold."""
        via = ["--via", "srun --mpi=none -N2"]
        return self.run("rankscope-collect", "--list", "--job", job.id, *via).stdout
