"""A UPC program under the real Clang UPC, built as docs/from-gasp.md says."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, line_of, pairs_of, totals

import rankscope

SOURCE = "test/gasp/ring.upc"
THREADS = 4

# On each UPC thread: the call, the text of its line, its count, and its bytes sent and received.
# The compiler passes no line for an assignment to shared data, or for the copy of a structure.
CALLS = [
    ("upc_put", None, 11, 84, 0),
    ("upc_barrier", "/* first */", 1, 0, 0),
    ("upc_get", "/* get */", 1, 0, 8),
    ("upc_get", None, 1, 0, 40),
    ("upc_memput", "upc_memput(", 1, 300, 0),
    ("upc_memget", "upc_memget(", 1, 0, 200),
    ("upc_memset", "upc_memset(", 1, 50, 0),
    ("upc_memcpy", "upc_memcpy(", 1, 70, 70),
    ("upc_alloc", "upc_alloc(", 1, 0, 640),
    ("upc_all_alloc", "upc_all_alloc(", 1, 0, 64),
    ("upc_all_lock_alloc", "upc_all_lock_alloc(", 1, 0, 0),
    ("upc_lock", "upc_lock(", 1, 0, 0),
    ("upc_get", "total +=", 1, 0, 4),
    ("upc_unlock", "upc_unlock(", 1, 0, 0),
    ("upc_notify", "upc_notify;", 1, 0, 0),
    ("upc_free", "upc_free(", 1, 0, 0),
    ("upc_wait", "upc_wait;", 1, 0, 0),
    ("upc_free", "upc_all_free(", 1, 0, 0),
]


def site(text):
    return line_of(SOURCE, text) if text else "(unknown)"


def check_ranks(profile, ranks):
    assert list(profile.ranks["rank"]) == list(ranks)
    pairs = {}
    for rank in ranks:
        calls = {(name, site(text)): sums for name, text, *sums in CALLS}
        calls["upc_all_alloc", site("upc_all_alloc(")][2] *= 2 if rank == 0 else 1
        assert totals(profile.calls[profile.calls["rank"] == rank], ["function", "site"]) == calls
        for peer, messages, size in [(rank + 1, 14, 540), (rank - 1, 3, 278), (0, 2, 8)]:
            sums = pairs.setdefault((rank, peer % THREADS, "rma"), [0, 0])
            sums[:] = sums[0] + messages, sums[1] + size
    assert pairs_of(profile) == pairs
    regions = totals(profile.regions, "path", ["count", "bytes_sent"])
    assert regions == {"transfer": [len(ranks), 500 * len(ranks)]}


@pytest.fixture(scope="module", params=["-O0", f"-O2 -fupc-threads-{THREADS}"])
def ring(request, build, tmp_path_factory):
    """The command that runs the program, which the manual's own commands have built."""
    compiler, headers = map(request.config.getoption, ["--upc", "--upc-headers"])
    if not compiler or not headers:
        pytest.skip("no distribution packages a UPC compiler; give --upc and --upc-headers")
    directory = tmp_path_factory.mktemp("upc")
    shutil.copy(ROOT / SOURCE, directory)
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/from-gasp.md").read_text(), re.S)[1]
    script = f'upc() {{ "$0" {request.param} "$@"; }}\n{commands.replace("app.upc", "ring.upc")}'
    environment = {
        **os.environ,
        "PKG_CONFIG_PATH": f"{build.directory}/lib/pkgconfig",
        "DIRECTORY_OF_GASP_UPC_H": str(Path(headers).resolve()),
    }
    command = ["sh", "-ec", script, os.path.abspath(shutil.which(compiler) or compiler)]
    subprocess.run(command, check=True, cwd=directory, env=environment)
    return [directory / "a.out", *([] if "threads" in request.param else ["-n", THREADS])]


@pytest.mark.parametrize("ending", ["return", "exit", "both"])
def test_counts_bytes_peers_and_lines(job, ring, ending):
    result = job.run([*ring, ending], timeout=60)
    assert (result.stdout, result.warnings, job.records) == ("total 6\n", [], [])
    assert result.profile.meta["complete"]
    check_ranks(result.profile, range(THREADS))


@pytest.mark.parametrize("absent", [[0], [1, 2]])
def test_the_processes_that_are_switched_on_give_a_profile(build, job, ring, absent):
    off = {f"PROCESS_{process}": "RANKSCOPE_ENABLE=off" for process in absent}
    off["LD_PRELOAD"] = str(build.compile("test/gasp/forks.c", "-shared", "-fPIC", compiler="cc"))
    profile = job.run(ring, off, timeout=60).profile
    assert not profile.meta["complete"]
    check_ranks(profile, [rank for rank in range(THREADS) if rank not in absent])


def test_switched_off(job, ring):
    result = job.run([*ring, "both"], ENABLE="off", timeout=60)
    assert (result.stdout, result.stderr, result.files, job.records) == ("total 6\n", "", [], [])


def test_after_a_global_exit_the_records_make_the_profile(build, job, ring):
    result = job.run([*ring, "global_exit"], check=False, timeout=60)
    assert result.returncode == 3 and ["rankscope-collect" in w for w in result.warnings] == [True]
    job.run([build.bin / "rankscope-collect", "-o", "late.h5", job.spool])
    check_ranks(rankscope.load(job.directory / "late.h5"), range(THREADS))
