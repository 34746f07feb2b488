"""The index: its updates, its place, its format, and the files that it must survive."""

import io
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import h5py
import pytest
from accounting import made_up
from accounting.conftest import give
from harness import ROOT

import rankscope
from rankscope.site import questions, schema
from rankscope.site.index import Index, default_place

RELEASED = ROOT / "test/fixtures/format-1.h5"
MANUAL = (ROOT / "docs/site.md").read_text()


def test_only_new_and_changed_files_are_read(site):
    site.add(1, name="a/b/1.h5")
    site.add(2)
    assert site("--update").out == "Read 2 new or changed profiles.\n"
    assert site("--update").out == "Read 0 new or changed profiles.\n"
    site.add(2, hours=10)
    site.add(3, name="caf\udce9\n.h5")
    assert "Read 2 new" in site("--update").out and "Read 0 new" in site("--update").out
    assert site.totals("program") == {"app": (3, 48, 0)}


def test_a_job_outlives_its_profiles(site, command):
    first = site.add(1, 0, name="old/1.h5")
    site.add(2, name="again.h5")
    before = site.totals("host")
    kept = first.read_bytes()
    shutil.rmtree(first.parent)
    assert site.totals("host") == before
    assert f"only copy of 1 run with no profile left: {default_place(site.directory)}" in site().out
    assert "(only in the index)" in command("jobs", "--index", site.directory).out

    site.add(1, 1, start=0.5)  # it overlaps the step that is gone
    site.add(3, name="again.h5")
    assert site.totals("host") == {"n1": (3, 14, 0)} and "copy of 2 runs" in site().out
    (site.directory / "restored.h5").write_bytes(kept)
    assert site.totals("host") == {"n1": (3, 14, 0)} and "copy of 1 run" in site().out


@pytest.mark.parametrize("order", [1, -1])
def test_copies_and_snapshots_count_once(site, command, order):
    for name, options in [("a.h5", {"ending": "running"}), ("b.h5", {"hours": 2})][::order]:
        site.add(1, name=name, **options)
        site("--update")
    os.link(site.directory / "b.h5", site.directory / "c.h5")
    assert site.totals("program") == {"app": (1, 8, 0)}
    assert "of 8.000 allocated" in command("jobs", site.directory).out
    (site.directory / "c.h5").unlink()
    assert "only copy" not in site().out
    (site.directory / "b.h5").unlink()
    assert "only copy" in site().out and site.totals("program") == {"app": (1, 8, 0)}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("job", [0, 7])
def test_a_profile_without_rank_0_is_of_the_same_run(site, command, job, order):
    part = {"start": 0.001, "hosts": {"n2": (2, 2)}, "world_size": 4, "program": "ocean"}
    for name, options in [("a.h5", part), ("b.h5", {}), ("c.h5", {})][::order]:
        site.add(job, name=name, ending="killed", **options)
        site("--update")
    site.add(job, name="later.h5", **{**part, "start": 2})  # the launcher's name came again
    (site.directory / "b.h5").touch()
    totals = site.totals("program")
    assert [totals[each][1] for each in ("app", "ocean")] == [4, 2]
    assert "of 6.000 allocated" in command("jobs", site.directory).out


def test_a_directory_that_moved_still_knows_its_only_copies(site, tmp_path):
    site.add(1, name="a/1.h5")
    (site.directory / "bad.h5").touch()
    site("--update")
    site.directory = site.directory.rename(tmp_path / "moved")
    assert "only copy" not in site().out and len(site.rows("--show", "skipped")) == 1
    (site.directory / "a/1.h5").unlink()
    assert "only copy of 1 run" in site().out


def test_a_job_id_that_comes_round_again_is_another_job(site):
    site.add(7, 0)
    site.add(7, 1, start=24 * 20, slurm_account="chemistry")
    site.add(7, 2, start=24 * 21, slurm_account="chemistry")
    assert site.totals("account") == {"physics": (1, 4, 0), "chemistry": (1, 8, 0)}
    assert site.totals("account", "--since", "2026-03-10") == {"chemistry": (1, 8, 0)}
    site.add(7, 3, hours=24 * 22)  # so it was one long job after all
    assert site.totals("account") == {"physics": (1, 4 * 24 * 22, 0)}


@pytest.mark.parametrize("form", ["table", "csv"])
def test_a_pager_that_waits_does_not_lock_the_index(site, monkeypatch, form):
    class Pager(io.StringIO):
        def write(self, text):
            with closing(sqlite3.connect(default_place(site.directory), 0)) as other:
                other.execute("BEGIN EXCLUSIVE")
            return super().write(text)

    site.add(1)
    monkeypatch.setattr(sys, "stdout", Pager())
    site("--show", "jobs", "--format", form, "--top", "9" * 30)
    assert "app" in sys.stdout.getvalue()


def test_a_new_owner_takes_the_job_over(site):
    path = site.add(1, uid=61001)
    site("--update")
    give(path, 61002)
    assert site.totals("user") == {"61002": (1, 4, 0)}


KILLED_IN_A_TRANSACTION = """
import os, sys
from rankscope.site import Index, index, store, update
update.BATCH, add_up, left = 20, store._add_up, int(sys.argv[2])
def add_up_or_die(database, job):
    global left
    add_up(database, job)
    if (left := left - 1) == 0:
        os.kill(os.getpid(), 9)
store._add_up = add_up_or_die
index.WRITING_CACHE_KB = 1  # so that the file itself is half changed
Index.of(sys.argv[1], writable=True).update(sys.argv[1])
"""


def test_killed_and_concurrent_updates_lose_nothing(site, tmp_path):
    def start(jobs_to_live):
        command = [sys.executable, "-c", KILLED_IN_A_TRANSACTION, site.directory, jobs_to_live]
        return subprocess.Popen(command, cwd=ROOT / "python/src")

    for number, (_, content) in enumerate(made_up.month(200, users=5, nodes=20)):
        made_up.write(site.directory / f"{number % 7}/{number}.h5", content)
    assert start("35").wait() == -signal.SIGKILL
    assert default_place(site.directory).with_suffix(".sqlite-journal").exists()
    assert 0 < site.rows("--no-update")[0]["jobs"] < 35
    running = [start(jobs) for jobs in ("50", "-1", "-1")]
    assert [each.wait() for each in running][1:] == [0, 0]
    for by in questions.GROUPS:
        assert site.totals(by, "--no-update") == site.totals(by, "--index", tmp_path / "whole")


def sparse(path, size):
    with path.open("wb") as file:
        file.write(b"\x89HDF\r\n\x1a\n")
        file.truncate(size)


def edited(**attributes):
    def make(path):
        with h5py.File(shutil.copy(RELEASED, path), "r+") as file:
            file.attrs.update(attributes)

    return make


def linked_inside(path):
    with h5py.File(shutil.copy(RELEASED, path), "r+") as file:
        del file["findings"]
        file["findings"] = h5py.ExternalLink(str(RELEASED), "/findings")


def forged(**changes):
    return lambda path: made_up.write(path, made_up.digest(9, **changes))


def sealed(data):
    return lambda path: path.write_bytes(made_up.seal(data))


WHOLE = made_up.seal(json.dumps(made_up.digest(9)).encode())
BAD_FILES = {
    "empty": (lambda path: path.touch(), "is empty"),
    "text": (lambda path: path.write_text("hello"), "not an HDF5 file"),
    "mesh": (lambda path: h5py.File(path, "w").close(), "not a Rankscope profile"),
    "half": (lambda path: path.write_bytes(RELEASED.read_bytes()[:99_999]), "is truncated"),
    "nearly": (lambda path: path.write_bytes(WHOLE[:-3]), "is truncated"),
    "flipped": (lambda path: path.write_bytes(WHOLE.replace(b"app", b"apq")), "checksum"),
    "pipe": (os.mkfifo, "not a regular file"),
    "link": (lambda path: path.symlink_to(RELEASED), "symbolic link"),
    "external": (linked_inside, "is a link"),
    "sparse": (lambda path: sparse(path, 1 << 40), "too large"),
    "hollow": (lambda path: sparse(path, 1 << 33), "is damaged"),
    "newer": (edited(format_version=2), "upgrade"),
    "deep": (sealed(b"[" * 1_000_000), "is damaged"),
    "long": (sealed(b" " * 5_000_000), "claims a digest"),
    "list": (sealed(b"[1]"), "is damaged"),
    "endless": (forged(wall_time=1e300), "for a number"),
    "negative": (forged(hosts={"n1": (-4, 4)}, core_hours=1), "for a number"),
    "nan": (forged(losses={"a": float("nan")}), "for a number"),
    "ranks": (forged(world_size=10**400), "for a number"),
    "undated": (forged(date="0001-01-01T00:00:00Z"), "for a number"),
    "typed": (forged(program=["a"]), "for a text"),
}


def test_bad_files_are_skipped_by_name(site, command, tmp_path):
    site.add(1)
    for name, (make, _) in BAD_FILES.items():
        make(site.directory / f"{name}.h5")
    made_up.write(tmp_path / "outside/2.h5", made_up.digest(2))
    (site.directory / "door").symlink_to(tmp_path / "outside")
    site.add(3, name="d/" * 40 + "3.h5")
    for result in (site(), command("jobs", site.directory)):
        assert re.search(r"^1 (job|profile)\b", result.out, re.M)
        assert "directories deep" in result.err
        for name, (_, cause) in BAD_FILES.items():
            assert re.search(rf"/{name}\.h5 .*{cause}.* \(skipped\)$", result.err, re.M), name
    assert len(site.rows("--show", "skipped")) == len(BAD_FILES)
    assert "empty.h5" in site().err and "empty.h5" not in site("--update").err

    (site.directory / "nearly.h5").write_bytes(WHOLE)
    assert site.totals("program") == {"app": (2, 8, 0)}


def test_no_change_to_a_digest_stops_the_update_or_unbalances_it(site):
    whole = json.dumps(made_up.digest("JOB", losses={"a": 0.5}, late=[("n1", "")]))
    number = 0
    for token in re.finditer(r'"[^"]*"|[\d.]+|\[[^][]*\]', whole):
        for other in ("null", "1e-320", "1e7", '"x"', "[]"):
            number += 1
            changed = whole[: token.start()] + other + whole[token.end() :]
            data = made_up.seal(changed.replace("JOB", str(number)).encode())
            (site.directory / f"{number}.h5").write_bytes(data)
    sums = [sum(row[2] for row in site.totals(by).values()) for by in questions.GROUPS]
    assert sums == pytest.approx([sums[0]] * 5) and sums[0] > 0
    assert site().out


def test_the_index_is_private_and_kept_from_other_users(site, tmp_path):
    site("--update")
    path = default_place(site.directory)
    assert [each.stat().st_mode & 0o777 for each in (path, path.parent)] == [0o600, 0o700]
    assert "no place for the index" in site("--index", site.directory / "i", status=2).err
    assert "would be lost" in site("--html", path, status=2).err
    elsewhere = path.parent.rename(tmp_path / "elsewhere")
    path.parent.symlink_to(elsewhere)
    assert "no place for the index" in site(status=2).err
    path.parent.unlink()
    give(elsewhere.rename(path.parent), 61001)
    assert "no place for the index" in site(status=2).err


def test_another_file_is_never_taken_for_an_index(site, tmp_path):
    site("--index", tmp_path / "newer", "--update")
    sqlite3.connect(tmp_path / "newer").execute("PRAGMA user_version = 2").connection.close()
    sqlite3.connect(tmp_path / "other").execute("CREATE TABLE jobs (a)").connection.close()
    (tmp_path / "text").write_text("notes\n" * 100)
    for name, cause in {"newer": "upgrade", "other": "not an index", "text": "database"}.items():
        before = (tmp_path / name).read_bytes()
        assert cause in site("--index", tmp_path / name, status=2).err
        assert (tmp_path / name).read_bytes() == before


def columns_of(database):
    tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    query = "SELECT name FROM pragma_table_info(?)"
    return {t: [name for (name,) in database.execute(query, [t])] for (t,) in tables}


def test_format_1_is_read_and_added_to(site, tmp_path):
    """The fixture has three jobs whose profiles are gone. Job 1 has two steps."""
    path = shutil.copy(ROOT / "test/fixtures/index-1.sqlite", tmp_path)
    assert site.totals("user", "--index", path) == {"61001": (1, 16, 7), "61002": (2, 16, 4)}
    assert [row["name"] for row in site.rows("--index", path, "--show", "late_nodes")] == ["n2"]
    assert "only copy of 4 runs" in site("--index", path).out
    site.add(1, 2, start=5, hosts={"n1": (4, 4), "n2": (4, 4)}, uid=61001)
    assert site.totals("user", "--index", path)["61001"] == (1, 24, 7)
    with Index(path) as old, Index(None, writable=True) as new:
        written = columns_of(new.database)
        assert all(set(each) <= set(written[t]) for t, each in columns_of(old.database).items())


def test_the_manual_has_every_table_and_its_example_runs(site, capsys):
    with Index(None, writable=True) as index:
        tables = columns_of(index.database)
    listed = re.findall(
        r"^\| ((?:`\w+`,? ?)+) \| ([^|]+) \|$", MANUAL.split("## The index")[1], re.M
    )
    documented = {
        table: re.findall(r"`(\w+)`", columns)
        for names, columns in listed
        for table in re.findall(r"\w+", names)
    }
    assert documented == tables and set(schema.PARTS) < set(tables)
    site.add(1, losses={"a": 0.5})
    site("--update")
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
    exec(example.replace("/site/profiles", str(site.directory)), {"rankscope": rankscope})
    assert "2.0" in capsys.readouterr().out
