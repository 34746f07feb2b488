"""Compiles test programs and runs them under a build of Rankscope."""

import os
import re
import signal
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

import rankscope

ROOT = Path(__file__).resolve().parent.parent


class Build:
    """A CMake build directory, which has the installed layout, and the MPI that it is for."""

    def __init__(self, directory, scratch):
        self.directory = directory.resolve()
        self.scratch = scratch
        cache = (self.directory / "CMakeCache.txt").read_text()
        self.cache = dict(re.findall(r"^(\w+):\w+=(.*)$", cache, re.MULTILINE))
        self.library = self.directory / "lib/librankscope.so"
        self.bin = self.directory / "bin"
        self.mpicc = Path(self.cache["MPI_C_COMPILER"])
        self.mpirun = self.sibling("mpiexec")
        version = subprocess.run([self.mpirun, "--version"], capture_output=True, text=True).stdout
        self.family = "mpich" if "HYDRA" in version else "openmpi"
        self.sanitizers = self.cache.get("RANKSCOPE_SANITIZE", "")
        self.compiled = {}

    def sibling(self, tool):
        """Another command of the same MPI: beside mpicc.mpich, mpif90 is mpif90.mpich."""
        return self.mpicc.with_name(tool + self.mpicc.suffix)

    @cached_property
    def preload(self):
        """LD_PRELOAD's value: AddressSanitizer's runtime has to come first."""
        if "address" not in self.sanitizers:
            return str(self.library)
        command = [self.cache["CMAKE_C_COMPILER"], "-print-file-name=libasan.so"]
        return f"{subprocess.check_output(command, text=True).strip()}:{self.library}"

    def compile(self, source, *flags, link=False, compiler=None):
        """Builds a C, C++ or Fortran source once. With link, it is linked with librankscope."""
        source = ROOT / source
        key = (source, flags, link, compiler)
        if key not in self.compiled:
            wrapper = {".c": self.mpicc, ".cpp": self.sibling("mpicxx")}
            compiler = compiler or wrapper.get(source.suffix, self.sibling("mpif90"))
            if Path(compiler).is_absolute() and not Path(compiler).exists():
                pytest.skip(f"{compiler} is not installed")
            output = self.scratch / str(len(self.compiled)) / source.stem
            output.parent.mkdir(exist_ok=True)
            command = [compiler, "-g", "-O1", source, "-o", output, *flags]
            command += [f"-I{ROOT / 'include'}", f"-I{self.directory / 'include'}"]
            if link:
                lib = self.library.parent
                command += [f"-L{lib}", f"-Wl,-rpath,{lib}", "-lrankscope"]
                command += [f"-fsanitize={self.sanitizers}"] if self.sanitizers else []
            subprocess.run(command, check=True, cwd=output.parent)
            self.compiled[key] = output
        return self.compiled[key]


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str
    directory: Path

    @property
    def files(self):
        return sorted(self.directory.glob("*.h5"))

    @cached_property
    def profile(self):
        """The run's one profile."""
        assert len(self.files) == 1, self.stderr
        return rankscope.load(self.files[0])

    @property
    def warnings(self):
        return [line for line in self.stderr.splitlines() if line.startswith("rankscope: ")]


class Job:
    """Runs commands in a directory. Keyword settings are given bare: OUTPUT="a.h5"."""

    def __init__(self, build, base):
        self.build = build
        self.directory = base / "work"
        self.directory.mkdir()
        self.spool = base / "spool"
        self.environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith("RANKSCOPE_")},
            "RANKSCOPE_SPOOL": str(self.spool),
            "ASAN_OPTIONS": "detect_leaks=0",  # MPI libraries leak
            # Any user, more ranks than cores, and no traffic beyond this machine.
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "OMPI_MCA_hwloc_base_binding_policy": "none",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
            "PRTE_MCA_hwloc_default_binding_policy": "none",
            "OMPI_MCA_mpi_yield_when_idle": "1",
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "^openib,ofi,uct,usnic",
            "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_oob_tcp_if_include": "lo",
            "UCX_TLS": "self,sm",
        }

    @property
    def records(self):
        return sorted(self.spool.glob("*.rsrec"))

    def mpi_command(self, program, *arguments, ranks=2, preload=True):
        launcher = [self.build.mpirun, "-n", str(ranks)]
        if self.build.family == "mpich":
            launcher[1:1] = ["-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo"]
        loader = ["env", f"LD_PRELOAD={self.build.preload}"] if preload else []
        return [*launcher, *loader, program, *arguments]

    def start(self, command, env=None, **settings):
        """Starts a command in a session of its own and returns its Popen."""
        named = {f"RANKSCOPE_{name}": str(value) for name, value in settings.items()}
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.directory,
            env={**self.environment, **named, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        )

    def finish(self, process, check=True, timeout=120):
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)  # a launcher passes this on to its ranks
            pytest.fail(f"no end after {timeout} s: {process.communicate(timeout=30)}")
        assert not check or process.returncode == 0, stdout + stderr
        return Result(process.returncode, stdout, stderr, self.directory)

    def run(self, command, env=None, check=True, timeout=120, **settings):
        return self.finish(self.start(command, env, **settings), check, timeout)

    def mpirun(self, program, *arguments, ranks=2, preload=True, **options):
        command = self.mpi_command(program, *arguments, ranks=ranks, preload=preload)
        return self.run(command, **options)
