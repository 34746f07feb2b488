"""Bytes and operations equal the kernel's, as strace shows them."""

import re
import shutil
import subprocess
import sys
from collections import defaultdict

import pytest
from harness import ROOT, totals

PROGRAMS = "test/io/programs"
READS = ["read", "readv", "pread64", "preadv", "preadv2"]
WRITES = ["write", "writev", "pwrite64", "pwritev", "pwritev2"]
COPIES = ["sendfile", "copy_file_range"]
OPENS = ["open", "openat", "creat"]
PROGRAMS_OWN = ["opens", "reads", "writes", "bytes_read", "bytes_written"]
SYSTEMS = ["system_reads", "system_writes", "system_bytes_read", "system_bytes_written"]


def kernels_count(traces, data):
    """From each path below `data` to its figures, in the order of PROGRAMS_OWN."""
    counts = defaultdict(lambda: [0] * 5)
    lines = (line for trace in traces for line in trace.read_text().splitlines())
    for call in filter(None, (re.match(r"(\w+)\((.*)\) += (-?\d+)(?:<(.*)>)?", x) for x in lines)):
        name, arguments, result, opened = call.groups()
        ends = [path for _, path in re.findall(r"(?:^|, )(-1|\d+<(.*?)>)(?=,)", arguments)]
        ways = {"sendfile": (2, 1), "copy_file_range": (1, 2)}.get(name, [1 + (name in WRITES)])
        if name in OPENS:
            counts[opened or ""][0] += 1
            continue
        for path, way in zip(ends, ways):
            counts[path][way] += 1
            counts[path][way + 2] += max(int(result), 0)
    return {path: count for path, count in counts.items() if path.startswith(f"{data}/")}


@pytest.fixture
def traced(job, require):
    """Runs a command under strace, and gives the result, the kernel's count and our rows."""

    def run(*command, ranks=1, **options):
        data = job.directory / "data"
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir()
        calls = ",".join(f"?{name}" for name in READS + WRITES + COPIES + OPENS)
        strace = [require("strace"), "--seccomp-bpf", "-f", "-ff", "-y", "-s0", f"-etrace={calls}"]
        strace += ["-o", job.spool.with_name("trace"), "-E", f"LD_PRELOAD={job.build.preload}"]
        result = job.mpirun(*strace, *command, ranks=ranks, preload=False, **options)
        files = result.profile.files
        kernel = kernels_count(job.spool.parent.glob("trace.*"), data)
        return result, kernel, files[files.path.str.startswith(f"{data}/")]

    return run


def assert_equal(kernel, files):
    used = files[files[PROGRAMS_OWN].any(axis=1)]
    assert kernel and totals(used, "path", PROGRAMS_OWN) == kernel
    assert set(files.quality) == {"exact"}


FORMS = {"plain": (), "fortified": ("-O2", "-w", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")}


@pytest.mark.sanitized
@pytest.mark.parametrize(("form", "seed"), [("plain", 1), ("plain", 2), ("fortified", 3)])
def test_random_operations(job, build, traced, form, seed):
    program = build.compile(f"{PROGRAMS}/random.c", *FORMS[form])
    (job.directory / "data").mkdir()
    (job.directory / "link").symlink_to("data")
    bare = job.mpirun(program, seed, ranks=1, preload=False)
    result, kernel, files = traced(program, seed)
    assert result.stdout == bare.stdout
    assert_equal(kernel, files)
    assert min(min(count) for count in kernel.values()) > 20
    sizes = totals(result.profile.file_sizes, "path", ["reads", "writes"])
    assert all(sizes[path] == count[1:3] for path, count in kernel.items())


@pytest.mark.parametrize("source", ["streams.cpp", "units.f90"])
def test_cpp_and_fortran(build, traced, source):
    assert_equal(*traced(build.compile(f"{PROGRAMS}/{source}"))[1:])


def test_python(build, traced):
    pytest.importorskip("mpi4py")
    script, environment = ROOT / PROGRAMS / "script.py", {"MPI4PY_LIBMPI": str(build.mpi_library)}
    assert_equal(*traced(sys.executable, "-B", script, env=environment)[1:])


@pytest.mark.parametrize("component", ["ompio", "^ompio"])
def test_parallel_hdf5(build, traced, component):
    python = "/usr/bin/python3"
    probe = [
        python,
        "-c",
        "import importlib.util as u; assert u.find_spec('h5py._debian_h5py_mpi')",
    ]
    if build.mpicc.name != "mpicc.openmpi" or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("it needs python3-h5py-mpi, and a build for the system's Open MPI")
    script = ROOT / PROGRAMS / "parallel_hdf5.py"
    result, kernel, files = traced(python, "-B", script, ranks=2, env={"OMPI_MCA_io": component})
    path = str(result.directory / "data/field.hdf")
    assert totals(files, "path", SYSTEMS)[path] == kernel[path][1:]
    calls = result.profile.calls[result.profile.calls.function.str.startswith("MPI_File_")]
    rows = files[files.path == path].set_index("rank")
    assert rows.bytes_written.to_dict() == calls.groupby("rank").bytes_sent.sum().to_dict()
    assert rows.bytes_read.to_dict() == calls.groupby("rank").bytes_recv.sum().to_dict()
    assert rows.writes.sum() == calls[calls.function.str.contains("write")]["count"].sum()
    assert result.profile.file_totals.set_index("path").ranks[path] == 2
