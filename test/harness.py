"""Compiles test programs and runs them under a build of Rankscope."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

import rankscope

ROOT = Path(__file__).resolve().parent.parent

# Looking for devices and questioning each processor is a third of what a launch costs.
QUICK_HWLOC = {"HWLOC_PLUGINS_PATH": "", "HWLOC_COMPONENTS": "-linuxio,-x86"}

# Only the loopback interface, no pinning, and more ranks than cores.
INTEL_MPI = {
    "I_MPI_FABRICS": "shm",
    "FI_PROVIDER": "tcp",
    "FI_TCP_IFACE": "lo",
    "I_MPI_PIN": "off",
    "I_MPI_THREAD_YIELD": "2",
    "I_MPI_SPIN_COUNT": "1",
}


def declared_settings():
    """The name of each RANKSCOPE_* setting, without that prefix."""
    files = [*ROOT.glob("*/settings.def"), *ROOT.glob("sources/*/settings.def")]
    return [
        name for file in files for name in re.findall(r"^RS_SETTING\((\w+)", file.read_text(), re.M)
    ]


def exports(library):
    """The names of the functions that a shared library defines."""
    table = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    return set(re.findall(r" [TWi] (\w+)", table))


def totals(table, keys, columns=("count", "bytes_sent", "bytes_recv")):
    """A dict from each key, or tuple of keys, to the list of the columns' sums."""
    sums = table.groupby(keys)[list(columns)].sum()
    return dict(zip(sums.index, sums.to_numpy().tolist()))


def pairs_of(profile):
    return totals(profile.pairs, ["src", "dst", "kind"], ["messages", "bytes"])


def point_to_point_balance(profile):
    """Bytes that sends sent, that receives received, and that pairs carried. They should agree."""
    calls = profile.calls[profile.calls.function.str.contains("send|recv", case=False)]
    return calls.bytes_sent.sum(), calls.bytes_recv.sum(), profile.pairs.bytes.sum()


def line_of(source, text):
    """The file:line of the one line of a source file that has this text."""
    lines = (ROOT / source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if text in line]
    return f"{Path(source).name}:{number}"


class Build:
    """A CMake build directory, which has the installed layout, and the MPI that it is for."""

    def __init__(self, directory, scratch, mpicc=None, slurm=None, **overrides):
        """Tests use the MPI of mpicc and the Slurm in that prefix, if given, not the build's."""
        self.slurm = slurm and Path(slurm).resolve()
        self.directory = directory.resolve()
        self.scratch = scratch
        cache = (self.directory / "CMakeCache.txt").read_text()
        self.cache = dict(re.findall(r"^(\w+):\w+=(.*)$", cache, re.MULTILINE)) | overrides
        self.library = self.directory / "lib/librankscope.so"
        self.bin = self.directory / "bin"
        self.own_mpicc = Path(self.cache["MPI_C_COMPILER"])
        self.mpicc = Path(mpicc).parent.resolve() / Path(mpicc).name if mpicc else self.own_mpicc
        self.mpirun = self.mpicc.with_name("mpiexec" + self.mpicc.suffix)
        version = subprocess.run([self.mpirun, "--version"], capture_output=True, text=True).stdout
        self.is_intel = "Intel" in version
        self.family = "mpich" if "HYDRA" in version or self.is_intel else "openmpi"
        self.sanitizers = self.cache.get("RANKSCOPE_SANITIZE", "")
        self.sanitizer_flags = [f"-fsanitize={self.sanitizers}"] if self.sanitizers else []
        self.compiled = {}
        # MPI's wrappers call the compilers that the build used, which can read its Fortran modules.
        compilers = {
            "CC": self.cache["CMAKE_C_COMPILER"],
            "CXX": "c++",
            "FC": self.cache.get("CMAKE_Fortran_COMPILER", "gfortran"),
        }
        self.environment = {
            f"{family}_{language}": compiler
            for family in ("OMPI", "MPICH")
            for language, compiler in compilers.items()
        }
        # conda-forge's MPICH leaves the run path to its user.
        prefix = self.mpicc.parent.parent
        self.mpi_flags = [] if prefix == Path("/usr") else [f"-Wl,-rpath,{prefix}/lib"]
        if self.is_intel:
            # Its wheel puts gfortran's modules where its mpif90 does not look. All since 8 agree.
            self.mpi_flags.append(f"-I{prefix}/include/mpi/gfortran/8.2.0")
            self.environment |= INTEL_MPI
            self.environment |= {"I_MPI_ROOT": str(prefix), "LD_LIBRARY_PATH": f"{prefix}/lib"}

    def with_mpi(self, mpicc):
        """The same library, for programs of another of the system's MPIs."""
        scratch = Path(tempfile.mkdtemp(dir=self.scratch))
        return Build(self.directory, scratch, mpicc, CMAKE_Fortran_COMPILER="gfortran")

    def error_status(self, nodes):
        """One that the launcher passes on. Across nodes, Intel's at times makes any error 255."""
        return 0 if self.is_intel and nodes > 1 else 6

    def sibling(self, tool):
        """Another command of the same MPI: beside mpicc.mpich, mpif90 is mpif90.mpich."""
        return self.mpicc.with_name(self.mpicc.name.replace("mpicc", tool))

    @cached_property
    def preload(self):
        """LD_PRELOAD's value: AddressSanitizer's runtime has to come first."""
        if "address" not in self.sanitizers:
            return str(self.library)
        command = [self.cache["CMAKE_C_COMPILER"], "-print-file-name=libasan.so"]
        return f"{subprocess.check_output(command, text=True).strip()}:{self.library}"

    @cached_property
    def mpi_library(self):
        """The shared library of MPI's C interface."""
        if self.mpicc != self.own_mpicc:
            return min(self.mpicc.parent.parent.glob("lib/libmpi.so.*"))
        return Path(self.cache[f"MPI_{self.cache['MPI_C_LIB_NAMES'].split(';')[0]}_LIBRARY"])

    def package(self, name, prefix=None):
        """The flags that pkg-config gives for one of our packages, here or in an installed tree."""
        search = {**os.environ, "PKG_CONFIG_PATH": f"{prefix or self.directory}/lib/pkgconfig"}
        command = ["pkg-config", "--cflags", "--libs", name]
        words = shlex.split(subprocess.check_output(command, text=True, env=search))
        return (*words, *self.sanitizer_flags)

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
            command = [compiler, "-g", "-O1", source, "-o", output, *flags, *self.mpi_flags]
            command += [f"-I{ROOT}", f"-I{ROOT / 'include'}", f"-I{self.directory / 'include'}"]
            if link:
                lib = self.library.parent
                command += [f"-L{lib}", f"-Wl,-rpath,{lib}", "-lrankscope"]
                command += self.sanitizer_flags
            environment = {**os.environ, **self.environment}
            subprocess.run(command, check=True, cwd=output.parent, env=environment)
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
            **build.environment,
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
            "UCX_VFS_ENABLE": "n",  # or a thread of MVAPICH's may still run when the program starts
            **QUICK_HWLOC,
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

    def monitor(self, *command, **options):
        """As mpirun, under Open MPI's own count of messages. Gives the result, and a dict from
        (E for the program's or I for MPI's own, source, destination) to [messages, bytes]."""
        prefix = Path(tempfile.mkdtemp(dir=self.spool.parent)) / "monitoring"
        settings = {
            "OMPI_MCA_pml": "ob1,monitoring",
            "OMPI_MCA_pml_monitoring_enable": "2",
            "OMPI_MCA_pml_monitoring_enable_output": "3",
            "OMPI_MCA_pml_monitoring_filename": str(prefix),
        }
        result = self.mpirun(*command, env=settings, **options)
        text = "".join(file.read_text() for file in prefix.parent.iterdir())
        rows = re.findall(r"^([EI])\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+) msgs", text, re.MULTILINE)
        return result, {(k, int(a), int(b)): [int(n), int(size)] for k, a, b, size, n in rows}
