"""GPTL 8.1.1's C calls on one thread, without MPI."""

import random
import re
from collections import Counter

import pytest
from harness import exports

pytestmark = pytest.mark.sanitized

WALL, CPU, ABORT, OVERHEAD, DEPTH, VERBOSE, PERCENT, METHOD = 1, 2, 3, 4, 5, 6, 9, 16


def pair(name, inner=""):
    return f"start {name};{inner}stop {name};"


def regions(result):
    table = result.profile.regions
    return dict(zip(table.path, table["count"]))


def test_only_the_adapters_export_gptl(build):
    assert not [name for name in exports(build.library) if "gptl" in name.lower()]
    for dialect in ("gptl", "gptl-cime"):
        names = exports(build.directory / f"lib/librankscope-{dialect}.so")
        assert {"GPTLstart", "gptlstart_"} <= names
        assert all(name.lower().startswith("gptl") for name in names)


@pytest.mark.parametrize("enable", ["on", "off"])
def test_recursion_and_queries(script, report, job, enable):
    result = script(
        "initialize; start a; start:1 b; start a; start c; stop c; stop a; stop:1 b; query a;"
        "stop a; query:-1 a; value:1.5 v; value:0.25 v; wall v; latest v; count v; regions;"
        "name:1; wall a; wall a; print:7",
        ENABLE=enable,
    )
    assert set(result.results) == {0}
    assert {answer["kept_errno"] for answer in result.answers[:-1]} == {"1"}
    running, stopped, _, _, wall, latest, count, number, name, once, again = (
        result.answers[i] for i in (8, *range(10, 20))
    )
    assert (running["count"], running["on"], stopped["count"], stopped["on"]) == tuple("1120")
    assert (wall["wall"], latest["wall"], count["count"]) == ("1.75", "0.25", "2")
    assert (number["count"], name["name"]) == ("4", "b")
    assert float(once["wall"]) > 0 and once["wall"] == again["wall"] == stopped["wall"]

    timing = report(job.directory / "timing.000007")
    assert timing.headings == [
        "Called",
        "Recurse",
        "Wall",
        "max",
        "min",
        "selfOH",
        "parentOH",
        "AVG_MPI_BYTES",
    ]
    assert timing.calls() == {"a": 2, "a/b": 1, "a/b/c": 1, "v": 2}
    assert timing.column("Recurse")["a"] == "1" and timing.column("Recurse")["v"] == "-"
    assert [timing.column(name)["v"] for name in ("Wall", "max", "min")] == [
        "1.750",
        "1.500",
        "0.250",
    ]
    assert re.search(
        r"^Overhead sum = +\d\S* wallclock seconds\nTotal calls  = 6$", timing.text, re.M
    )
    if enable == "off":
        assert not result.files and not result.stderr
    else:
        assert regions(result) == {"a": 1, "a/b": 1, "a/b/a": 1, "a/b/a/c": 1, "v": 2}
        assert result.profile.regions.set_index("path").time["v"] == pytest.approx(1.75, rel=0.05)


@pytest.mark.parametrize(
    ("method", "places"), [(1, "a"), (2, "c"), (3, "b"), (4, "abc")], ids=lambda value: str(value)
)
def test_print_methods(script, report, job, method, places):
    calls = pair("a", pair("x")) + pair("b", pair("x") * 3) + pair("c", pair("x") * 2)
    script(f"option:{method} {METHOD}; initialize; {calls} print t", ENABLE="off")
    timing = report(job.directory / "t")
    marked = {row.path: row.columns["Called"] for row in timing.rows[0] if row.mark == "*"}
    assert marked == {f"{parent}/x": "6" for parent in places}
    assert "       1 a\n       3 b\n       2 c\n       6   x\n" in timing.text


def test_timers_that_are_each_others_parent_are_both_printed(script, report, job):
    script(f"initialize; {pair('a', pair('b') * 2)}{pair('b', pair('a') * 2)} print t")
    assert report(job.directory / "t").calls() == {"b": 3, "b/a": 3}


def test_columns_follow_the_options(script, report, job):
    result = script(
        f"option:1 {VERBOSE}; option:1 {CPU}; option:1 {PERCENT}; option:0 {OVERHEAD}; initialize;"
        "value:4 a total; value:1 part; start open; print one; finalize;"
        f"option:0 {CPU}; option:0 {WALL}; initialize; start a; stop a; wall a; print two;"
        f"finalize; option:1 {WALL}; clock:7; initialize; start a; stop a; wall a"
    )
    assert "GPTLsetoption: cpu = 1" in result.stdout
    one = report(job.directory / "one")
    assert one.headings[2:-1] == ["usr", "sys", "usr+sys", "Wall", "max", "min", "%_of_a"]
    assert one.column("%_of_a") == {"a total": "100.00", "part": "25.00", "open": "0.00"}
    assert [row.mark for row in one.rows[0]] == [" ", " ", "!"]
    assert report(job.directory / "two").headings == ["Called", "Recurse", "AVG_MPI_BYTES"]
    assert result.results.count(-1) == 1
    assert result.answers[-1]["wall"] == "0"


def test_depth_limit_and_disabling(script, report, job):
    deep = pair("a", pair("b", pair("c", pair("d"))) + pair("e"))
    result = script(f"option:2 {DEPTH}; initialize; {deep} disable; {pair('x')} enable; print t")
    assert set(result.results) == {0}
    assert report(job.directory / "t").calls() == regions(result) == {"a": 1, "a/b": 1, "a/e": 1}


def test_reset_and_finalize_leave_the_profile(script, report, job):
    result = script(
        f"initialize; start all; {pair('a') * 2} reset; query all; {pair('a')} stop all;"
        f"{pair('b')} zero b; print one; start:1 open; finalize;"
        f"initialize; start:1 open; stop:1 open; {pair('a')} print two"
    )
    assert (result.answers[7]["count"], result.answers[7]["on"]) == ("0", "0")
    assert [i for i, value in enumerate(result.results) if value] == [10]
    assert report(job.directory / "one").calls() == {"all": 0, "all/a": 1, "b": 0}
    assert report(job.directory / "two").calls() == {"open": 1, "a": 1}
    assert regions(result) == {"all": 1, "all/a": 3, "b": 1, "open": 2, "a": 1}


BAD_CALLS = [
    ("stop never", "not running"),
    ("start NULL", "NULL"),
    ("stop NULL", "NULL"),
    ("print NULL", "NULL"),
    (f"start {'n' * 64}", "63 bytes"),
    ("start:1 other", "handle"),
    ("stop:1 all", "handle"),
    ("value:-1 v", "takes 0 to"),
    ("value:nan v", "takes 0 to"),
    ("query unknown", "has no timer"),
    ("name:99", "has no timer"),
    ("initialize", "again"),
    ("option:1 2", "before GPTLinitialize"),
]


def test_bad_calls_fail_with_one_warning_a_kind(script, report, job):
    early = ["start early", "stop early", "finalize", "option:1 100", "option:9 16", "clock:0"]
    bad = [call for call, _ in BAD_CALLS] * 3
    good = ["start:1 a", "stop:1 a", "stop all", "errors", "print t"]
    result = script([*early, "initialize", "handle:1 a", "start all", *bad, *good])
    failures = len(early) + len(bad)
    assert result.results == [-1] * len(early) + [0] * 3 + [-1] * len(bad) + [0, 0, 0, failures, 0]
    causes = {cause for _, cause in BAD_CALLS} | {"after GPTLfinalize", "neither an option"}
    assert len(result.warnings) == len(causes)
    assert all(any(cause in line for line in result.warnings) for cause in causes)
    assert report(job.directory / "t").calls() == regions(result) == {"all": 1, "all/a": 1}


def test_crossed_timers_leave_the_rest_of_the_tree(script, report, job):
    crossed = "start a; start b; stop a; stop b;"
    forgotten = "start c; start lost; stop c;"
    result = script(
        f"initialize; {pair('all', crossed * 3 + forgotten * 3 + pair('d'))} print t; warnings"
    )
    assert result.results[-1] == 6 and set(result.results[:-1]) == {0}
    assert len(result.warnings) == 1
    expected = {"all": 1, "all/a": 3, "all/a/b": 3, "all/c": 3, "all/c/lost": 3, "all/d": 1}
    assert regions(result) == expected
    assert report(job.directory / "t").calls() == {**expected, "all/c/lost": 2}


def test_unprintable_names_stay_on_their_line(script, report, job):
    result = script(["initialize", r"start a\nb", r"stop a\nb", "start", "stop", "print t"])
    assert set(result.results) == {0} and len(result.warnings) == 1
    assert report(job.directory / "t").calls() == {"a??b": 1, "(unnamed)": 1}


def test_abort_on_error(script):
    result = script(f"option:1 {ABORT}; initialize; stop a; start b", check=False)
    assert (result.returncode, result.results) == (255, [0, 0])
    assert "abort_on_error" in result.stderr


def test_reports_without_a_file_go_to_stderr(script):
    result = script("initialize; print:-1; print stderr; print missing/t", SUMMARY="off")
    assert set(result.results) == {0}
    assert result.stderr.count("Stats for thread 0:") == 3
    assert "missing/t (No such file or directory)" in result.warnings[0]


def test_more_timers_than_the_record_holds(script, report, job):
    names = [f"timer{number}" for number in range(10000)]
    result = script(f"initialize; {pair('all', ''.join(map(pair, names)))} print t", MEMORY=1)
    assert report(job.directory / "t").calls() == {"all": 1, **{f"all/{name}": 1 for name in names}}
    assert sum(regions(result).values()) == len(names) + 1


@pytest.mark.parametrize("seed", range(3))
def test_random_nesting_gives_both_views(script, report, job, seed):
    generator = random.Random(seed)
    calls, stack = ["initialize"], []
    called, recursed, parents, paths = Counter(), Counter(), Counter(), Counter()
    for step in range(2000):
        by_handle = generator.random() < 0.5
        if stack and (len(stack) > 6 or step > 1980 or generator.random() < 0.5):
            name = stack.pop()
            calls.append(f"stop:{(ord(name) - 96) * by_handle} {name}")
        elif step <= 1980:
            name = generator.choice("abcdef")
            calls.append(f"start:{(ord(name) - 96) * by_handle} {name}")
            called[name] += 1
            if name in stack:
                recursed[name] += 1
            else:
                parents[name, ["GPTL_ROOT", *dict.fromkeys(stack)][-1]] += 1
            stack.append(name)
            paths["/".join(re.sub(r"(.)\1+", r"\1", "".join(stack)))] += 1
    result = script([*calls, "print t"])
    assert set(result.results) == {0}
    assert regions(result) == paths

    timing = report(job.directory / "t")
    rows = {row.path[-1]: row.columns for row in timing.rows[0]}
    assert {name: int(row["Called"]) for name, row in rows.items()} == called
    assert {name: int(row["Recurse"]) for name, row in rows.items()} == recursed
    listed = re.findall(r"((?:^ +\d+ \w+\n)+) +\d+   (\w)$", timing.text, re.MULTILINE)
    assert parents == {
        (child, line.split()[1]): int(line.split()[0])
        for lines, child in listed
        for line in lines.splitlines()
    }


def test_a_report_replaces_only_a_report(script, job):
    (job.directory / "notes").write_text("mine\n")
    (job.directory / "data").write_bytes(b"mine\0")
    result = script("initialize; print t; print t; print notes; print data", SUMMARY="off")
    assert (job.directory / "t").read_text().count("GPTL version") == 1
    assert (job.directory / "notes").read_text().startswith("mine\nGPTL version")
    assert (job.directory / "data").read_bytes() == b"mine\0" and "GPTL version" in result.stderr


def test_a_report_past_the_file_size_limit_kills_nobody(build, job):
    program = build.compile("test/gptl/script.c", *build.package("rankscope-gptl"), compiler="cc")
    (job.directory / "calls").write_text("initialize 0 \nprint 0 t\n")
    assert "t is incomplete" in job.run(["prlimit", "--fsize=0", program, "calls"]).stderr
