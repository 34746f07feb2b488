"""An mpi4py script that writes through the HDF5 of an h5py wheel."""

import sys
from importlib.util import find_spec

import h5py
import pytest
from harness import ROOT, totals


@pytest.mark.parametrize("preload", [False, True], ids=["bare", "profiled"])
def test_the_table_is_right_and_so_is_the_profile(build, job, preload):
    if not find_spec("mpi4py"):
        pytest.skip("mpi4py is not installed")
    environment = {"PYTHONPATH": str(ROOT / "python/src"), "MPI4PY_LIBMPI": str(build.mpi_library)}
    script = ROOT / "test/applications/gather.py"
    result = job.mpirun(sys.executable, script, preload=preload, env=environment)
    with h5py.File(job.directory / "table.hdf") as file:
        assert file["table"][:].sum(axis=1).tolist() == [4950, 9900]
    assert result.warnings == []
    if not preload:
        assert (result.files, result.stderr) == ([], "")
        return
    sums = totals(result.profile.calls, ["region", "function"])
    assert sums["gather", "MPI_Gather"] == [2, 1600, 1600]
    greeting = totals(result.profile.calls, "region")["greet"]
    assert greeting[1] == greeting[2] == result.profile.pairs.bytes.sum() > 0
