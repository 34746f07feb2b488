import h5py
import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
with h5py.File("data/field.hdf", "w", driver="mpio", comm=world) as file:
    field = file.create_dataset("field", (world.size, 50, 256), "f8")
    for row in range(50):
        field[world.rank, row] = np.full(256, row)
    with field.collective:
        field[world.rank, :, :128] = np.ones((50, 128))
with h5py.File("data/field.hdf", "r", driver="mpio", comm=world) as file:
    assert file["field"][world.rank, 7].sum() == 128 + 7 * 128
MPI.Finalize()
