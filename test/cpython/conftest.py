"""The interpreters under test: those of --python, or else this one and the system's."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from harness import ROOT


class Python:
    def __init__(self, path):
        self.path = path
        question = "import sys, sysconfig as c; print(c.get_config_var('EXT_SUFFIX'), "
        question += "c.get_path('include'), sys.version_info.minor, sep='\\n')"
        self.suffix, self.include, minor = self.ask(question).stdout.splitlines()
        self.minor = int(minor)

    def ask(self, code):
        return subprocess.run([self.path, "-c", code], capture_output=True, text=True)

    def compile(self, source, output, *flags):
        if not Path(self.include, "Python.h").exists():
            pytest.skip(f"the headers of {self.path} are not installed")
        command = ["cc", "-O1", f"-I{ROOT}", f"-I{self.include}", *flags, "-o", output]
        subprocess.run([*command, ROOT / "test/cpython" / source], check=True)

    def with_mpi4py(self, build):
        """The environment in which it finds mpi4py: ours, if that suits it, or else its own."""
        environment = {"MPI4PY_LIBMPI": str(build.mpi_library), "PYTHONDONTWRITEBYTECODE": "1"}
        ours = find_spec("mpi4py") and Path(find_spec("mpi4py").origin).parent
        if ours and any(ours.glob(f"MPI*{self.suffix}")):
            environment["PYTHONPATH"] = str(ours.parent)
        elif self.ask("import mpi4py").returncode:
            pytest.skip(f"mpi4py is not installed for {self.path}")
        return environment


def pytest_generate_tests(metafunc):
    usual = {os.path.realpath(path): path for path in ("/usr/bin/python3", sys.executable)}
    paths = metafunc.config.getoption("--python") or list(filter(os.path.exists, usual.values()))
    if "python" in metafunc.fixturenames:
        names = [Path(path).parent.parent.name for path in paths]
        metafunc.parametrize("python", paths, ids=names, indirect=True, scope="module")


@pytest.fixture(scope="module")
def python(request):
    return Python(request.param)
