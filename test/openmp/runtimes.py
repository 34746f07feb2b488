"""Builds OpenMP programs for each runtime."""

import shlex
import subprocess
from pathlib import Path

RUNTIMES = {
    "libgomp": ("gcc", "-fopenmp"),
    "libomp": ("clang", "-fopenmp=libomp"),
    "gcc-on-libomp": ("gcc", "-fopenmp"),
}


def libomp():
    return max(Path("/usr/lib").glob("llvm-*/lib/libomp.so"), default=None)


def compile_for(build, runtime, source, *flags):
    compiler, flag = RUNTIMES[runtime]
    query = "-show" if build.family == "mpich" else "--showme"
    mpi = shlex.split(subprocess.check_output([build.mpicc, query], text=True))[1:]
    first = [libomp(), f"-Wl,-rpath,{libomp().parent}"] if runtime == "gcc-on-libomp" else []
    return build.compile(source, flag, *flags, *first, *mpi, "-lm", compiler=compiler)
