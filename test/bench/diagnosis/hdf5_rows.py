"""Each rank writes 10,000 rows of 2 kB through MPI-IO, as single `rows` or in one `block`."""

import sys

import h5py
import numpy
from mpi4py import MPI

ROWS = 10_000

world = MPI.COMM_WORLD
rows = numpy.ones((ROWS, 256))
first = world.rank * ROWS
with h5py.File("rows.hdf5", "w", driver="mpio", comm=world) as file:
    dataset = file.create_dataset("rows", (world.size * ROWS, 256), "f8")
    if sys.argv[1] == "rows":
        for number, row in enumerate(rows, first):
            dataset[number] = row
    else:
        with dataset.collective:
            dataset[first : first + ROWS] = rows
