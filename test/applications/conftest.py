import pytest


@pytest.fixture(scope="session", autouse=True)
def _built_for_the_systems_open_mpi(build):
    if build.family != "openmpi" or not build.mpicc.is_relative_to("/usr"):
        pytest.skip("the packaged applications use the system's Open MPI")
