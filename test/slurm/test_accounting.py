"""A site with the plugin on by default: three users' jobs, a slow node, and the nightly recipe."""

import json
import os
import re
import shutil
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest
from harness import ROOT
from slurm.cluster import Batch, Cluster, installed

import rankscope
from rankscope import commands
from rankscope.site.questions import GROUPS

USERS = {"ann": 61001, "bob": 61002, "cho": 61003}
STAFF = 61000
CPUS = {"ann": 8, "bob": 4, "cho": 4}  # on each of the two nodes
NAPS = [f"srun -N1 -n1 -w {node} nap 1 &" for node in ("n1", "n2")]


def become(uid):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def add_users(cluster):
    """In the sandbox's own mount namespaces alone."""
    passwd = cluster.base / "passwd"
    lines = [f"{name}:x:{uid}:{uid}::/:/bin/sh\n" for name, uid in USERS.items()]
    passwd.write_text(Path("/etc/passwd").read_text() + "".join(lines))
    for where in ([], ["srun", "-N2", "--mpi=none", "--rankscope=off"]):
        cluster.run(*where, "mount", "--bind", passwd, "/etc/passwd", as_root=True)


def submit(cluster, user, *lines):
    directory = cluster.make_directory()
    os.chown(directory, USERS[user], USERS[user])
    (directory / "job.sh").write_text("\n".join(["#!/bin/bash", *lines, ""]))
    account = "--account=" + ("chemistry" if user == "cho" else "physics")
    size = ["-N2", "--ntasks-per-node=1", f"-c{CPUS[user]}", "--mem=500", account]
    command = [*become(USERS[user]), "sbatch", "--parsable", *size, "job.sh"]
    started = cluster.run(*command, directory=directory, as_root=True)
    return Batch(cluster, started.stdout.strip(), directory).wait()


@pytest.fixture(scope="module")
def site(build):
    """The cluster, with `jobs` by user, and `profiles` as the site's directory."""
    if not (build.directory / "lib/rankscope/spank_rankscope.so").exists():
        pytest.skip("the plugin was not built: Slurm's headers are not installed")
    with installed(build) as base:
        cluster = Cluster(build, base, "a")
        program = build.compile("test/slurm/busy_node.c", "-D_GNU_SOURCE")
        for name in ("solver", "nap"):
            shutil.copy(program, cluster.prefix / "bin" / name)
        cluster.profiles = cluster.base / "profiles"
        for directory, mode in [(cluster.profiles, 0o3777), (cluster.base / "staff", 0o750)]:
            directory.mkdir()
            os.chown(directory, STAFF, STAFF)
            directory.chmod(mode)
        plugin = f"required {cluster.plugin} default=on output={cluster.profiles}/%u/%d/\n"
        with cluster.running(plugin):
            add_users(cluster)
            cluster.jobs = {
                "ann": submit(cluster, "ann", "srun solver"),
                "bob": submit(cluster, "bob", *NAPS, "wait", "sleep 1", "srun solver"),
                "cho": submit(cluster, "cho", f"{cluster.mpirun} solver"),
            }
            yield cluster


@pytest.fixture
def ask(site, capsys, tmp_path):
    def rows(*words):
        index = ["--index", str(tmp_path / "index"), "--format=json"]
        assert commands.run(["site", str(site.profiles), *index, *words]) == 0
        return {row["name"]: row for row in json.loads(capsys.readouterr().out)}

    return rows


def right_hours(site, user):
    """Allocated and computing core-hours, from the profiles' other tables."""
    spans, computing = [], 0
    for profile in map(rankscope.load, site.profiles.glob(f"{user}/????-??-??/*.h5")):
        start = datetime.fromisoformat(profile.meta["date"].rstrip("Z") + "+00:00").timestamp()
        start += profile.meta["date_fraction"]
        spans.append((start, start + profile.meta["wall_time"]))
        computing += profile.activity_totals.query("activity == 'compute'").time.sum()
        cores = 2 * CPUS[user] * profile.cpus.core.nunique() / profile.cpus.cpu.nunique()
    assert len(spans) == (3 if user == "bob" else 1), site.jobs[user].output
    seconds = reached = 0
    for start, end in sorted(spans):
        seconds += max(0, end - max(start, reached))
        reached = max(reached, end)
    return cores * seconds / 3600, computing / 3600


def test_the_totals_are_right_and_the_verdicts_agree(site, ask):
    users = ask("--by=user")
    for user, uid in USERS.items():
        row, (held, computing) = users[str(uid)], right_hours(site, user)
        assert row["jobs"] == 1 and row["core_hours"] == pytest.approx(held, 1e-4)
        assert row["core_hours"] - row["lost_core_hours"] == pytest.approx(computing, 0.02)
        assert row["lost_gb_hours"] > 0.5 * row["gb_hours"] > 0

        output = site.jobs[user].output
        verdict = output[output.index("Verdict: ") :]
        assert "Profile: " not in verdict and "of its 1.05 GB of memory" in verdict
        told = map(float, re.search(r"lost (\S+) of (\S+) core-hours", verdict).groups())
        assert list(told) == pytest.approx([row["lost_core_hours"], held], 0.01)
        assert "rankscope: " not in output and not list(site.jobs[user].directory.glob(".*"))
    assert "in 3 runs" in site.jobs["bob"].output
    assert users["61001"]["main_cause"] == "unused_cores"

    groups = {by: ask(f"--by={by}") for by in GROUPS}
    for column in ("core_hours", "lost_core_hours"):
        sums = [sum(row[column] for row in rows.values()) for rows in groups.values()]
        assert sums == pytest.approx([sums[0]] * len(GROUPS))
    jobs = {by: {name: row["jobs"] for name, row in groups[by].items()} for by in GROUPS}
    assert jobs["account"] == {"physics": 2, "chemistry": 1}
    assert jobs["program"] == {"solver": 3, "nap": 1}
    assert jobs["host"] == {"n1": 3, "n2": 3}
    assert jobs["finding"]["unused_cores"] == 3 and "idle" in jobs["finding"]


def test_the_slow_node_is_named(site, ask):
    nodes = ask("--show=late_nodes")
    assert list(nodes) == ["n2"], [job.output for job in site.jobs.values()]
    assert [nodes["n2"][each] for each in ("late_jobs", "users", "cause")] == [3, 3, "cpu_wait"]


def test_the_nightly_recipe(site, require):
    require("sqlite3")
    (old,), (new,) = (list(site.profiles.glob(f"{user}/*/*.h5")) for user in ("ann", "cho"))
    for reader, status in [(STAFF, 0), (USERS["ann"], 0), (USERS["bob"], 1)]:
        read = site.run(*become(reader), "head", "-c0", old, as_root=True, check=False)
        assert read.returncode == status
    empty = old.parent.with_name("2001-01-01")
    empty.mkdir()
    for path in (old, empty):
        os.utime(path, (time.time() - 92 * 86400,) * 2)

    manual = (ROOT / "docs/administrators.md").read_text()
    (recipe,) = re.findall(r"```sh\n(set -e\ncd /site\n.*?)```", manual, re.S)
    python = f"PYTHONPATH={ROOT / 'python/src'} {sys.executable} -Bm rankscope"
    script = f'rankscope() {{ {python} "$@"; }}\n' + recipe.replace("/site", str(site.base))
    # The checkout and its Python may be in a private directory.
    may_read = [f"--{kind}-caps=+dac_read_search" for kind in ("inh", "ambient")]
    nights = [site.run(*become(STAFF), *may_read, "sh", "-c", script, as_root=True) for _ in "12"]
    assert nights[0].stdout == "Read 5 new or changed profiles.\n"
    assert "Read 0" in nights[1].stdout and "only copy of 1 run" in nights[1].stdout
    assert new.exists() and not old.exists() and not empty.exists()
    with rankscope.site.Index(site.base / "staff/backup.sqlite") as backup:
        assert sorted(backup.frame("SELECT user FROM jobs").user) == list(USERS)
