"""PyPI's nvtx, whose module has a copy of NVTX that it opens locally."""

import os
import subprocess

import nvtx
from mpi4py import MPI


@nvtx.annotate(domain="model")
def step():
    with nvtx.annotate("exchange"):
        MPI.COMM_WORLD.Barrier()
    nvtx.end_range(nvtx.start_range("started", domain="model"))


for _ in range(4):
    step()
print([name for name in os.environ if "NVTX" in name], flush=True)
subprocess.run("env | grep -c 'NVTX\\|KOKKOS'", shell=True)
