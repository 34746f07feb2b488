"""The libraries that go into programs load under glibc 2.28, whichever glibc built them."""

import re
import subprocess

import pytest
from harness import ROOT, exports

OLDEST = (2, 28)


@pytest.fixture(scope="module")
def libraries(build):
    if build.sanitizers:
        pytest.skip("a sanitizer's runtime needs the glibc that built it")
    found = sorted(build.library.parent.glob("librankscope*.so"))
    assert build.library in found and len(found) > 1
    return found


def objdump(option, library):
    return subprocess.check_output(["objdump", option, library], text=True)


def imports(library):
    """The version, or Base, of each symbol without which the library does not load."""
    rows = re.findall(
        r"^\w+ (.{7}) \*UND\*\s+\w+\s+\(?(\S*?)\)?\s*(\w+)$", objdump("-T", library), re.M
    )
    return {name: version for flags, version, name in rows if "w" not in flags}


def test_they_ask_for_no_later_version(libraries):
    for library in libraries:
        headers = objdump("-p", library)
        versions = re.findall(r" GLIBC_(\S+)$", headers, re.M)
        assert versions and all(re.fullmatch(r"[\d.]+", version) for version in versions)
        assert max(tuple(map(int, version.split("."))) for version in versions) <= OLDEST
        assert not re.search(r"^\s*RELR\s|R(UN)?PATH.*glibc", headers, re.M)


def test_they_call_no_later_function(build, libraries):
    """A function that glibc 2.28 lacks is linked without a version. Define it in cmake/glibc/."""
    ours = subprocess.check_output(["nm", "-D", "--defined-only", build.library], text=True).split()
    for library in libraries:
        later = [
            name
            for name, version in imports(library).items()
            if version in ("Base", "") and name not in ours
            if library == build.library or not re.match("P?MPI|ompi_", name)
        ]
        assert not later, library


def test_functions_are_sought_where_they_were(build, libraries):
    """An old loader stops at the library that a symbol's version names."""
    table = subprocess.check_output(["readelf", "-W", "--dyn-syms", build.library], text=True)
    needs = objdump("-p", build.library).partition("Version References")[2]
    homes = {
        int(index): library
        for library, rows in re.findall(r"required from (\S+):\n((?: +0x.*\n)+)", needs)
        for index in re.findall(r"(\d+) GLIBC", rows)
    }
    found = {name: homes[int(i)] for name, i in re.findall(r"UND (\w+)@GLIBC\S+ \((\d+)\)", table)}
    assert found["dlopen"] == "libdl.so.2"
    assert found["pthread_key_create"] == "libpthread.so.0"
    assert found["__register_atfork"] == found["mmap"] == "libc.so.6"


def test_our_stand_ins_for_glibc_are_not_exported(libraries):
    for library in libraries:
        assert not exports(library) & {"gettid", "tgkill", "__isoc23_strtol"}


def test_a_program_is_profiled_under_the_old_loader(job, build, libraries):
    compilers = list(ROOT.glob("build-conda/rhel8/bin/*-conda-linux-gnu-gcc"))
    if not compilers:
        pytest.skip("glibc 2.28 is not installed; './run test rhel8' brings it")
    (directory,) = ROOT.glob("build-conda/rhel8/*-conda-linux-gnu/sysroot/lib64")
    source = "test/install/old_glibc.c"
    program = build.compile(source, "-pthread", link=True, compiler=compilers[0])
    loader = next(directory.glob("ld-linux*"))
    command = ["env", "LD_BIND_NOW=1", loader, "--library-path", directory, program]
    result = job.run(command)
    assert result.stdout == "2.28\n" and result.warnings == []
    assert set(result.profile.regions.path) == {"main", "worker"}
