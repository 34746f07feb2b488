"""Rankscope can also be built with an MPI that the tests run its MPICH build on."""

import pytest
from harness import ROOT

pytestmark = pytest.mark.every_mpi


def test_cmake_finds_the_library_and_its_fortran_bindings(build, job):
    """Intel's mpif90 names a directory that its wheel lacks."""
    if build.mpicc == build.own_mpicc:
        pytest.skip("the build under test has shown that; --mpicc names another MPI")
    options = [f"-DMPI_C_COMPILER={build.mpicc}", "-DCMAKE_BUILD_TYPE=None", "-DBUILD_TESTING=OFF"]
    job.run(["cmake", "-S", ROOT, "-B", ".", *options], timeout=600)
    description = (job.directory / "lib/rankscope/build.txt").read_text()
    assert f"mpi_library {build.mpi_library}\n" in description
    (header,) = job.directory.glob("**/pmpi/build.h")
    assert f"{build.mpi_library.parent}/libmpifort.so" in header.read_text()
