"""What rankscope site answers, of jobs whose right figures are known."""

import csv
import json
import random
import shutil

import h5py
import pytest
from accounting import made_up
from harness import ROOT

import rankscope
from rankscope.site import digest, lateness, selection, undigested
from rankscope.site.programs import program_name
from rankscope.site.questions import GROUPS
from rankscope.site.runs import run_of

BOTH, FIRST, SECOND = ({"n1": (4, a), "n2": (4, b)} for a, b in [(4, 4), (4, 0), (0, 4)])


def test_steps_side_by_side_gaps_and_unused_cores(site):
    site.add(1, 0, hosts=FIRST, losses={"straggler": 0.25})
    site.add(1, 1, hours=2, hosts=SECOND, losses={"no_finding": 0.25}, program="post")
    site.add(1, 2, start=5, hosts=BOTH, losses={"straggler": 0.125, "small_io": 0.125})
    assert site.totals("account") == {"physics": (1, 24, 9)}
    assert site.totals("program") == {"app": (1, 12, 3), "post": (1, 12, 6)}
    assert site.totals("host") == {"n1": (1, 12, 6), "n2": (1, 12, 3)}
    assert site.totals("finding") == {
        "unused_cores": (1, 4, 4),
        "straggler": (1, 11, 2),
        "no_finding": (1, 8, 2),
        "small_io": (1, 1, 1),
    }
    (user,) = site.rows()
    assert (user["gb_hours"], user["lost_gb_hours"]) == pytest.approx((48, 28))
    assert user["main_cause"] == "unused_cores"


def test_steps_on_the_same_cores_count_them_once(site):
    for step in range(3):
        site.add(1, step, losses={"no_finding": 0.5})
    assert site.totals("host") == {"n1": (1, 4, 2)}


def test_every_grouping_adds_up_to_the_allocated_hours(site, command):
    """Steps arrive in any order, over several updates."""
    draw, steps, expected = random.Random(3), [], 0
    for job in range(1, 30):
        cores, busy = {f"n{each}": draw.randint(1, 8) for each in draw.sample(range(9), 3)}, set()
        for step in range(draw.randint(1, 6)):
            start, hours = draw.randrange(12), draw.randint(0, 5)
            hosts = {name: (most, draw.randint(0, most)) for name, most in cores.items()}
            kinds = draw.sample(["a", "b", "c", "no_finding"], draw.randint(0, 3))
            losses = {kind: draw.random() / 3 for kind in kinds}
            steps.append((job, step, start, hours, hosts, losses))
            busy |= set(range(start, start + hours) if any(u for _, u in hosts.values()) else ())
        expected += len(busy) * sum(cores.values())
    draw.shuffle(steps)
    for number, step in enumerate(steps):
        site.add(*step, program=draw.choice("xyz"), slurm_account=str(step[0] % 3))
        if number % 25 == 0:
            site("--update")
    listed = json.loads(command("jobs", site.directory, "--format=json").out)
    lost = sum(row["lost_core_hours"] for row in listed)
    assert sum(row["allocated_core_hours"] for row in listed) == pytest.approx(expected)
    for by in GROUPS:
        rows = site.rows("--by", by)
        assert sum(row["core_hours"] for row in rows) == pytest.approx(expected), by
        assert sum(row["lost_core_hours"] for row in rows) == pytest.approx(lost), by
        assert all(0 <= row["lost_core_hours"] <= row["core_hours"] + 1e-9 for row in rows), by


def test_a_job_is_its_files_owners_whatever_they_say(site, command):
    site.add(1, 0, uid=61001, user="root")
    site.add(1, 1, uid=61002, user="61001", hours=100)
    assert site.totals("user") == {"61001": (1, 4, 0), "61002": (1, 400, 0)}
    listed = json.loads(command("jobs", site.directory, "--user=61001", "--format=json").out)
    assert [row["step"] for row in listed] == ["0"]


@pytest.mark.parametrize(
    ("words", "jobs"),
    [
        (["--since", "2026-03-03"], 3),
        (["--until", " 2026/3/3 "], 2),
        (["--since", "2026-03", "--until", "2026-03"], 3),
        (["--since", "2026-03-03T00:30", "--until", "2026"], 2),
        (["--account", "PHYSICS", "--since", "9999 days ago"], 4),
        (["--user", "' OR 1=1 --"], 0),
    ],
)
def test_periods(site, words, jobs):
    for job, start in enumerate([23.9, 24, 30 * 24 - 1, 30 * 24], 1):
        site.add(job, start=start)
    for by in GROUPS:
        assert sum(row["jobs"] for row in site.rows("--by", by, *words)) == jobs


def test_bad_arguments(site, command):
    assert "is no date" in site("--since", "2026-02-30", status=2).err
    assert "is before" in site("--since", "2026-03", "--until", "2026-02", status=2).err
    assert "no such directory" in command("site", site.directory / "none", status=2).err
    assert "no such index" in site("--no-update", status=2).err
    assert site().out == "No jobs.\n"


def test_a_month_names_the_slow_node_the_slower_program_and_the_libraries(site):
    for number, (user, content) in enumerate(made_up.month(600, users=14, nodes=40)):
        content["meta"]["program"] += "" if user % 2 else f"-{user}"  # they have one owner here
        made_up.write(site.directory / f"{number}.h5", content)
    (node,) = site.rows("--show", "late-nodes")
    assert (node["name"], node["cause"]) == (made_up.SLOW_NODE, "slow_core")
    assert node["late_jobs"] == node["jobs"] > 3 * node["expected"]
    slower = site.rows("--show", "slowdowns")
    assert {(row["program"], row["week"]) for row in slower} == {("wrf.exe-0", "2026-03-16")}
    assert slower[0]["wall_time"] / slower[0]["wall_time_before"] == pytest.approx(1.4, 0.1)
    assert site.rows("--show", "slowdowns", "--since", "2026-03-18") == slower
    assert site.rows("--show", "slowdowns", "--since", "2026-03-23") == []
    libraries = site.rows("--show", "libraries")
    assert {row["name"] for row in libraries if row["kind"] == "BLAS"} == set(made_up.BLASES)
    assert [row["kind"] for row in libraries].count("MPI") == 2
    assert "model1.py" in site.totals("program") and "python3" not in site().out


def test_libraries_are_weighted_by_their_time(site):
    site.add(1, hours=10, modules=[("libblas.so.3", 0.5), ("app", 0.2)], losses={"a": 0.1})
    site.add(2, modules=[("libblas.so.3", 0.25)])
    rows = {row["name"]: row["core_hours"] for row in site.rows("--show", "libraries")}
    assert rows == pytest.approx({"libblas.so.3": 21, "Open MPI v4.1.4": 4})


@pytest.mark.parametrize(
    ("causes", "programs", "steps", "named"),
    [
        (["slow_core"] * 3, "aaa", False, ["n2"]),
        (["", "blocked", ""], "aba", False, ["n2"]),
        ([""] * 3, "aaa", False, []),
        (["more_work"] * 5, "abcde", False, []),
        (["slow_core"] * 2, "ab", False, []),
        (["slow_core"] * 5, "abcde", True, []),
    ],
)
def test_what_makes_a_node_late(site, causes, programs, steps, named):
    for number, (cause, program) in enumerate(zip(causes, programs), 1):
        job = 1 if steps else number
        site.add(job, number, hosts=BOTH, late=[("n2.example.org", cause)], program=program)
    assert [row["name"] for row in site.rows("--show", "late_nodes")] == named


def test_the_chance_of_being_late():
    assert lateness.by_chance(3, 3, 0.5) == pytest.approx(1 / 8)
    assert lateness.by_chance(2, 4, 0.1) == pytest.approx(1 - 0.9**4 - 4 * 0.1 * 0.9**3)
    assert lateness.by_chance(5000, 5000, 0.01) == 0


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("/usr/bin/python3.11 -u -W ignore '/a b/train.py' x.py", "train.py"),
        ("python -m mpi4py -rc threads=0 run.py", "run.py"),
        ("python3 -um mpi4py.futures -m my.model in.py", "my.model"),
        ("python3 -c 'import a' b", "python3"),
        ("python3 /opt/bin/gpaw 'cut ...", "gpaw"),
        ("julia -t 4 --project=. sim.jl", "sim.jl"),
        ("R --no-echo --file=fit.R", "fit.R"),
        ("java -cp lib -jar md.jar", "md.jar"),
        ("pythonic in.py", "pythonic"),
    ],
)
def test_a_script_goes_by_its_own_name(line, name):
    assert program_name(line.split()[0], line) == name


def test_text_stays_text(site):
    attack = "=cmd|'; DROP TABLE jobs; --\x1b[2J\0\udc80"
    site.add(1, program=attack, slurm_account=attack, hosts={attack: (1, 1)}, losses={attack: 1})
    assert "\x1b" not in site().out
    for by in GROUPS[1:]:
        (row,) = csv.DictReader(site("--by", by, "--format", "csv").out.splitlines())
        assert row["name"].startswith("'=cmd|'; DROP TABLE jobs; --\\x1b[2J")


def test_a_real_digest_says_what_its_tables_say(job, site):
    slurm = {"JOB_ID": 5, "JOB_NODELIST": "x[1-2]", "JOB_CPUS_PER_NODE": "64(x2)"}
    program = job.build.compile("test/output/programs/ring.c", link=True)
    variables = [f"SLURM_{name}={value}" for name, value in slurm.items()]
    (path,) = job.mpirun("env", *variables, program, 'a"\\\n\u20ac').files
    with digest.CheckedFile(path) as file:
        stored = digest.Digests().read(str(path), file.fileno(), file.size)
        assert "hosts" not in stored and stored["meta"]["command"].endswith("\n\u20ac'")
        assert run_of(stored) == run_of(undigested.read_with_hdf5(file.fileno()))
    shutil.copy(path, site.directory)
    profile = rankscope.load(path)
    hours, cores = profile.meta["wall_time"] / 3600, profile.allocation.sum()
    (row,) = site.rows("--by", "program")
    assert cores.used_cores == 2 and row["core_hours"] == pytest.approx(cores.cores * hours)
    assert row["lost_core_hours"] == pytest.approx((cores.cores - 2 + cores.lost_cores) * hours)

    with h5py.File(site.directory / path.name, "r+") as file:
        file.attrs["program"] = "edited"
    assert site.rows("--by", "program") == [{**row, "name": "edited"}]


def test_a_released_profile_loses_its_time_in_mpi(site):
    meta = rankscope.load(shutil.copy(ROOT / "test/fixtures/format-1.h5", site.directory)).meta
    for by in GROUPS:
        rows = site.rows("--by", by)
        assert sum(row["core_hours"] for row in rows) == pytest.approx(meta["core_hours"])
        lost = meta["core_hours"] * (1 - meta["parallel_efficiency"])
        assert sum(row["lost_core_hours"] for row in rows) == pytest.approx(lost)
    assert site.rows("--show", "jobs")[0]["finding"] == "straggler"


@pytest.mark.parametrize(
    ("word", "first", "end"),
    [
        ("Last month", "2025-12-01T00:00", "2026-01-01T00:00"),
        ("this week", "2025-12-29T00:00", "2026-01-05T00:00"),
        ("last-year", "2025-01-01T00:00", "2026-01-01T00:00"),
        ("yesterday", "2026-01-01T00:00", "2026-01-02T00:00"),
        ("now-2days", "2025-12-31T12:00", "2025-12-31T12:00"),
        ("20260301", "2026-03-01T00:00", "2026-03-02T00:00"),
        ("2026-03-01T00:30+01:00", "2026-02-28T23:30", "2026-02-28T23:31"),
        ("2026-03-01 00:30 -0530", "2026-03-01T06:00", "2026-03-01T06:01"),
        ("2026-03-01 00:30 UTC", "2026-03-01T00:30", "2026-03-01T00:31"),
    ],
)
def test_periods_as_people_type_them(monkeypatch, word, first, end):
    monkeypatch.setattr("time.time", lambda: 1767355200)  # noon on Friday, 2026-01-02
    assert [selection.date_of(each)[:16] for each in selection.period(word)] == [first, end]
