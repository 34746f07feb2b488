"""These tests are for the cross build of ./run test arm. Each file boots the node once."""

from pathlib import Path

import pytest
from arm.guest import Guest


def pytest_ignore_collect(config):
    return None if Path(config.getoption("--build"), "debian").exists() else True


@pytest.fixture(scope="module")
def guest(request, tmp_path_factory):
    build = Path(request.config.getoption("--build")).resolve()
    return Guest(build, tmp_path_factory.mktemp("guest"))
