import pytest


@pytest.fixture
def ring(build):
    return build.compile("test/mpi/programs/ring.c")
