"""Each rank writes 1,500 x 4 kB to a file of its own with O_SYNC, in the given number of calls."""

import os
import sys

from mpi4py import MPI

calls = int(sys.argv[1])
piece = bytes(1500 * 4096 // calls)
file = os.open(f"log.{MPI.COMM_WORLD.rank}", os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_SYNC)
for _ in range(calls):
    os.write(file, piece)
os.close(file)
MPI.COMM_WORLD.Barrier()
