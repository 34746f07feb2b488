"""Sleeps for the given seconds before a barrier."""

import sys
import time

from mpi4py import MPI

time.sleep(float(sys.argv[1]))
MPI.COMM_WORLD.Barrier()
