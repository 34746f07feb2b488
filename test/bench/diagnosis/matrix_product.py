"""Multiplies matrices with whichever BLAS the loader finds."""

import numpy
from mpi4py import MPI

matrix = numpy.random.default_rng(1).random((1000, 1000))
for _ in range(8):
    MPI.COMM_WORLD.allreduce((matrix @ matrix).trace())
