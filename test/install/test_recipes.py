"""What packages say, against the one place where each fact is defined."""

import re

from harness import ROOT

import rankscope

SPACK = ROOT / "packaging/spack/spack_repo/rankscope/packages"


def test_all_parts_have_the_python_packages_version(build, job):
    version = rankscope.__version__
    for command in ("rankscope-run", "rankscope-collect"):
        assert job.run([build.bin / command, "--version"]).stdout == f"{command} {version}\n"
    files = ["CPackConfig.cmake", "lib/pkgconfig/rankscope.pc", "share/man/man1/rankscope.1"]
    assert [name for name in files if version not in (build.directory / name).read_text()] == []
    assert (build.directory / "share/modulefiles/rankscope" / version).exists()


def test_spack_asks_for_the_python_packages_dependencies():
    project = (ROOT / "python/pyproject.toml").read_text()
    recipe = (SPACK / "py_rankscope/package.py").read_text()
    wanted = set(re.findall(r'"([\w-]+)>=([\d.]+)"', project))
    assert len(wanted) > 5 and set(re.findall(r'"py-([\w-]+)@([\d.]+):"', recipe)) == wanted


def test_spack_sets_options_that_the_build_has(build):
    recipe = SPACK / "rankscope/package.py"
    options = set(re.findall(r'define(?:_from_variant)?\("(\w+)"', recipe.read_text()))
    of_find_package = {"HDF5_ROOT", "PAPI_ROOT", "CMAKE_DISABLE_FIND_PACKAGE_PAPI"}
    assert options - set(build.cache) <= of_find_package < options
    (depth,) = re.findall(r"parents\[(\d)\]", recipe.read_text())
    assert recipe.parents[int(depth)] == ROOT
