"""The command, the figures and the exports, from simulated traces."""

import pandas as pd
import programs
import pytest
import trace_event_format
from simulation import Machine, Window

from rankscope import commands
from rankscope.export import coz, perfetto
from rankscope.sections import trace
from rankscope.sections.section import Scope
from rankscope.whatif import analyse

HOSTILE = 'a<b>="x"\t\x1b[31m\n%{y}/'
POINTS = pd.DataFrame({"name": ["step", "io"], "kind": ["throughput", "latency"], "rate": 50.0})
ESTIMATES = pd.DataFrame(
    {
        "function": "MPI_Allreduce",
        "site": "app.c:allreduce",
        "time": [1.0, 3.0, 60.0],
        "wait_time": [1.5, 1.5, None],  # the last call hung
    }
)


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    machine = Machine(programs.imbalance, 4, latency=0)
    directory = tmp_path_factory.mktemp("imbalance")
    return machine.profile(directory, progress_totals=POINTS, waits=ESTIMATES)


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    def program(rank):
        rank.work(1, HOSTILE)
        yield from rank.sendrecv(1 - rank.number, 1 - rank.number)

    windows = [Window(host=HOSTILE)] * 2
    return Machine(program, 2).profile(tmp_path_factory.mktemp("hostile"), windows)


def whatif(capsys, profile, *options):
    status = commands.run(["whatif", str(profile.path), *options])
    printed = capsys.readouterr()
    return status, " ".join(printed.out.split()), printed


def test_the_overview(capsys, profile):
    status, text, printed = whatif(capsys, profile)
    assert (status, printed.err) == (0, "")
    assert max(map(len, printed.out.splitlines())) <= 100
    assert "100.0% of the run" in text
    assert "common 50.0% 50.0% 5.0% 25.0% 50.0%" in text
    assert "extra 12.5% 50.0% 5.0% 25.0% 50.0%" in text
    assert "step 50/s 66.67/s +33.3%" in text
    assert "runs through ranks 0 (100.0%)" in text
    assert "serialisation 100.0% x transfer 100.0%" in text
    assert "MPI_Allreduce at app.c:allreduce 360 ms 100.0% 75.0%" in text


@pytest.mark.parametrize("reduction", ["0.3", "30%", " 30 % ", "0,3", ".3"])
def test_one_figure(capsys, profile, reduction):
    _, text, _ = whatif(capsys, profile, "--region", "extra", "--reduction", reduction)
    assert "would take 15.0% less: 204 ms instead of 240 ms" in text


@pytest.mark.parametrize("reduction", ["30", "-0.1", "nan", "120%", "3%3", ""])
def test_a_reduction_that_is_none(capsys, profile, reduction):
    with pytest.raises(SystemExit):
        whatif(capsys, profile, "--region", "extra", f"--reduction={reduction}")
    assert "such as 0.3 or 30%" in capsys.readouterr().err


def test_stretches_a_curve_and_an_unknown_region(capsys, profile):
    assert "#1 app.c:allreduce -> app.c:allreduce" in whatif(capsys, profile, "--by", "Stretch")[1]
    assert "100% 91.7% 220 ms" in whatif(capsys, profile, "--region", "#1")[1]
    assert "Only one rank runs it" in whatif(capsys, profile, "--region", "extra")[1]
    assert "90% 45.0% 108 ms" in whatif(capsys, profile, "--region", "extra")[1]
    status, text, printed = whatif(capsys, profile, "--region", "extar")
    assert (status, text) == (2, "")
    assert "did you mean 'extra'?" in printed.err


def test_the_figures(profile):
    curves = {line.name: line.y for line in profile.plot.whatif().data}
    assert curves["extra"] == pytest.approx([step / 20 for step in range(11)])
    marks = {each.name: each for each in profile.plot.critical_path().data}
    assert set(marks) == {"common", "extra"}
    assert set(marks["extra"].y) == {0}
    assert len(marks["extra"].x) == pytest.approx(trace.MOMENTS / 2, abs=12)
    scope = Scope(profile, 5)
    (course, network), sites = trace.PATH.notes(scope), trace.list_path(scope)
    assert "ranks 0 (100.0%)" in course
    assert "An ideal network would save 0.0%" in network
    assert sites.rows == [["MPI_Allreduce at app.c:allreduce", "100.0%", "0.0%"]]


def read_coz(path):
    """As Coz's plotter does: {(selected, point): {speed-up: the program's speed-up}}."""
    periods = {}
    for line in path.read_text().splitlines():
        kind, *pairs = line.split("\t")
        record = dict(pair.split("=") for pair in pairs)
        assert kind in ("startup", "experiment", "throughput-point", "runtime")
        if kind == "experiment":
            experiment = record
        elif kind == "throughput-point":
            curve = periods.setdefault((experiment["selected"], record["name"]), {})
            curve[float(experiment["speedup"])] = int(experiment["duration"]) / int(record["delta"])
    return {key: {x: 1 - y / curve[0] for x, y in curve.items()} for key, curve in periods.items()}


def test_the_coz_profile(profile, tmp_path):
    coz.write(profile, tmp_path / "profile.coz")
    curves = read_coz(tmp_path / "profile.coz")
    assert set(curves) == {("common", "step"), ("extra", "step")}
    assert curves["extra", "step"] == pytest.approx({x / 10: x / 20 for x in range(11)})


@pytest.mark.parametrize("name", ["trace.json", "trace.json.gz"])
def test_the_perfetto_trace_has_an_arrow_for_each_message(tmp_path, name):
    windows = [Window(skew=(-1) ** rank * rank, host=f"node{rank}") for rank in range(4)]
    profile = Machine(programs.halo, 4).profile(tmp_path, windows)
    perfetto.write(profile, tmp_path / name)
    _, arrows = trace_event_format.check(tmp_path / name)
    assert len(arrows) == analyse(profile).matching.messages == 4 * 2 * programs.STEPS
    for send, receive in arrows:
        assert (send["name"], receive["name"]) == ("MPI_Isend", "MPI_Waitall")
        assert (send["pid"] - receive["pid"]) % 4 in (1, 3)


def test_users_text_stays_text(capsys, hostile, tmp_path):
    assert hostile.whatif(HOSTILE, 0.5) == pytest.approx(0.5, abs=1e-4)
    for options in ([], ["--region", HOSTILE]):
        printed = whatif(capsys, hostile, *options)[2].out
        assert "\\x1b[31m" in printed
        assert "\x1b" not in printed

    for figure in (hostile.plot.whatif(), hostile.plot.critical_path()):
        assert figure.data[0].name.startswith("a&lt;b&gt;")

    coz.write(hostile, tmp_path / "profile.coz")
    ((selected, point),) = read_coz(tmp_path / "profile.coz")
    assert point == "window"
    assert "<" not in selected

    perfetto.write(hostile, tmp_path / "trace.json")
    events, _ = trace_event_format.check(tmp_path / "trace.json")
    assert {event["name"] for event in events if event["ph"] == "B"} == {HOSTILE}
