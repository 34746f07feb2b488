"""Both ranks compute, and rank 0 saves the result as `text` or `binary` while rank 1 waits."""

import sys

import numpy
from mpi4py import MPI

field = numpy.random.default_rng(1).random((500_000, 10))
for _ in range(20):
    numpy.sin(field, out=field)
if MPI.COMM_WORLD.rank == 0:
    if sys.argv[1] == "text":
        numpy.savetxt("field.txt", field)
    else:
        numpy.save("field.npy", field)
MPI.COMM_WORLD.Barrier()
