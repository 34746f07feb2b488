"""Gathers an array from each rank and saves it, through a file that is open across finalize."""

import h5py
import numpy as np
from mpi4py import MPI

import rankscope


@rankscope.region("gather")
def gather(values):
    world = MPI.COMM_WORLD
    everything = np.empty((world.size, len(values)))
    world.Gather(values, everything, root=0)
    return everything


rank = MPI.COMM_WORLD.rank
table = gather(np.arange(100.0) * (rank + 1))
with rankscope.region("greet"):
    MPI.COMM_WORLD.sendrecv({"from": rank}, dest=1 - rank, source=1 - rank)
if rank == 0:
    output = h5py.File("table.hdf", "w")
    output["table"] = table
