"""The window as real MPI programs record it."""

import shutil
from pathlib import Path

import pytest
import trace_event_format

import rankscope
from rankscope.export import perfetto
from rankscope.whatif import DoubtWarning, analyse

MESSAGES_A_STEP = 6
LAMMPS_INPUT = Path("/usr/share/lammps/examples/melt/in.melt")


def traffic(job, *arguments, ranks=2, traced=True, **settings):
    program = job.build.compile("test/trace/traffic.c", "-pthread", link=True)
    settings.update({"TRACE": "on"} if traced else {})
    return job.mpirun(program, *arguments, ranks=ranks, **settings)


def matched(profile):
    """The analysis of a trace in which every message must have found its own other end."""
    analysis = analyse(profile)
    assert analysis.matching.messages > 0
    assert (analysis.matching.unmatched, analysis.matching.size_conflicts) == (0, 0)
    assert analysis.replay.replayed_time == pytest.approx(analysis.window, rel=1e-6)
    return analysis


@pytest.fixture(scope="module")
def whole(module_job):
    return traffic(module_job, 20, ranks=3)


@pytest.mark.every_mpi
@pytest.mark.sanitized
def test_every_kind_of_transfer_is_matched(whole):
    profile = whole.profile
    analysis = matched(profile)
    assert analysis.matching.messages == profile.pairs["messages"].sum()
    assert analysis.matching.messages == 3 * 20 * MESSAGES_A_STEP + 1
    assert analysis.matching.collectives == 2 + 2 * 20
    assert len(analysis.replay.messages.probe) == 3 * 20 * 2 + 1
    assert whole.warnings == []


def test_the_window_covers_the_run_and_agrees_with_the_profile(whole):
    profile = whole.profile
    windows, events = profile.trace_windows, profile.trace_events
    assert set(zip(windows["opened_by"], windows["closed_by"])) == {("init", "finalized")}
    assert list(windows["start"]) == [0, 0, 0]
    assert list(windows["end"]) == pytest.approx(list(profile.ranks["wall_time"]))
    assert "100.0% of the run" in " ".join(whole.stderr.split())

    calls = profile.calls[~profile.calls["function"].str.match("MPI_(Init|Finalize)")]
    keys = ["rank", "region", "function"]
    traced = events[events["function"] != ""].groupby(keys)["count"].sum()
    assert traced.to_dict() == calls.groupby(keys)["count"].sum().to_dict()
    boundaries = events[events["region"] == "main/late/overlap"]
    assert list(boundaries["kind"]) == ["enter", "leave"] * 3 * 10


def test_polling_does_not_eat_the_window(whole):
    events = whole.profile.trace_events
    polls = events[events["function"] == "MPI_Iprobe"]
    assert len(polls[polls["region"] == ""]) <= 2
    timed = polls[polls["region"] == "poll"]
    assert len(timed) < timed["count"].sum() == 3000


def test_the_export_of_a_real_trace(whole, tmp_path):
    perfetto.write(whole.profile, tmp_path / "trace.json")
    _, arrows = trace_event_format.check(tmp_path / "trace.json")
    assert len(arrows) == whole.profile.pairs["messages"].sum()


@pytest.mark.sanitized
def test_a_late_window_of_bounded_size(job):
    profile = traffic(job, 200, TRACE_START=" Region: late ", TRACE_EVENTS=500).profile
    windows = profile.trace_windows
    assert set(zip(windows["opened_by"], windows["closed_by"])) == {("region", "full")}
    assert windows["events"].between(499, 501).all()
    assert list(profile.trace_events["region"][:2]) == ["main", "main/late"]
    before = profile.trace_channels.set_index(["rank", "tag"])
    assert (before["sent"][0, 0], before["received"][1, 0]) == (100, 97)
    assert "a window was full" in matched(profile).notes[0]
    assert profile.calls.query("function == 'MPI_Bcast'")["count"].sum() == 400


def test_a_window_that_starts_at_a_time(job):
    profile = traffic(job, 1500, TRACE_START="0.12 s").profile
    assert set(profile.trace_windows["opened_by"]) == {"time"}
    assert (profile.trace_windows["start"] > 0.119).all()
    matched(profile)


@pytest.mark.parametrize(
    ("mode", "start", "closed_by", "steps"),
    [("pcontrol", "MPI_Pcontrol", "pcontrol", 10), ("skip_setup", "", "finalized", 30)],
)
def test_pcontrol_bounds_the_window(job, mode, start, closed_by, steps):
    profile = traffic(job, 40, mode, TRACE_START=start).profile
    windows = profile.trace_windows
    assert set(zip(windows["opened_by"], windows["closed_by"])) == {("pcontrol", closed_by)}
    assert (profile.trace_events["function"] == "MPI_Bcast").sum() == 2 * steps
    matched(profile)


def test_a_killed_job_keeps_its_window(job):
    assert traffic(job, 400, "kill", check=False).returncode != 0
    job.run([job.build.bin / "rankscope-collect", "-o", "killed.h5"])
    profile = rankscope.load(job.directory / "killed.h5")
    events = profile.trace_events
    assert ((events["function"] == "MPI_Bcast") & (events["rank"] == 0)).sum() == 200
    assert "ended early (killed)" in matched(profile).notes[0]


def test_messages_of_other_threads_are_matched_and_doubted(job):
    profile = traffic(job, 5, "threads").profile
    assert matched(profile).matching.messages == profile.pairs["messages"].sum()
    with pytest.warns(DoubtWarning) as doubts:
        profile.whatif("main", 0.5)
    assert any("Several threads" in str(doubt.message) for doubt in doubts)


def test_threads_that_share_a_request_handle_keep_their_own_sends(job):
    sends = 50_000
    program = job.build.compile("test/trace/crowd.c", "-pthread")
    unbound = {"OMPI_MCA_hwloc_base_binding_policy": "none"}
    result = job.mpirun(program, sends, ranks=1, env=unbound, TRACE="on", TRACE_EVENTS=4_000_000)
    transfers = result.profile.trace_transfers
    assert set(transfers["kind"]) == {"send", "send_done", "receive"}
    sent = transfers[transfers["kind"] == "send"].groupby(["tag", "bytes"]).size()
    assert sent.to_dict() == {(tag, tag + 1): sends for tag in range(4)}
    calls = result.profile.calls.query("function == 'MPI_Isend'")
    assert (calls["bytes_sent"].sum(), calls["bytes_recv"].sum()) == (10 * sends, 0)


def test_one_sided_calls_are_doubted(job):
    doubts = matched(traffic(job, 5, "one_sided").profile).doubts
    assert any("one-sided" in doubt for doubt in doubts)


@pytest.mark.parametrize(
    ("settings", "warning", "refusal"),
    [
        ({"TRACE_START": "late"}, "is not a time (90, 5m), region:NAME or pcontrol", None),
        ({"TRACE_START": "region:never"}, "check RANKSCOPE_TRACE_START", "empty trace"),
        ({"traced": False, "TRACE_START": "1"}, "without RANKSCOPE_TRACE=on", "RANKSCOPE_TRACE=on"),
    ],
)
def test_settings_that_miss_their_aim(job, settings, warning, refusal):
    result = traffic(job, 5, **settings)
    assert len(result.warnings) == 1
    assert warning in result.warnings[0]
    if refusal:
        with pytest.raises(rankscope.ProfileError, match=refusal):
            result.profile.whatif("main", 0.5)
    else:
        matched(result.profile)


def test_lammps(job, require):
    lmp = require("lmp")
    if job.build.mpicc.name != "mpicc.openmpi" or not LAMMPS_INPUT.exists():
        pytest.skip("needs Debian's LAMMPS examples and a build for Debian's Open MPI")
    shutil.copy(LAMMPS_INPUT, job.directory)
    profile = job.mpirun(lmp, "-in", "in.melt", "-log", "none", ranks=4, TRACE="on").profile
    analysis = matched(profile)
    assert analysis.matching.messages == profile.pairs["messages"].sum()
    # The pair forces are computed between the exchange of positions and that of forces.
    first = analysis.ranking().nlargest(1, "share")["description"].iloc[0]
    assert "forward_comm" in first.split(" -> ")[0]
    assert "reverse_comm" in first.split(" -> ")[1]
