"""Judgements come from the file. A file from before their tables gives the same ones."""

import shutil

import h5py
import pytest
from harness import ROOT
from survival import stuck

import rankscope


def without(path, tables, directory):
    older = shutil.copy(path, directory / "older.h5")
    with h5py.File(older, "r+") as file:
        for name in tables:
            del file[name]
    return rankscope.load(older)


def test_a_hung_job(job, tmp_path):
    with stuck.hung(job, "deadlock") as launcher:
        stuck.kill(job, launcher)
    stuck.wait_for(lambda: stuck.is_unlocked(job), "the ranks to end")
    profile = stuck.collect(job).profile
    older = without(profile.path, ["notes", "positions"], tmp_path)
    assert sorted(rank for ranks in profile.positions["ranks"] for rank in ranks) == [0, 1, 2]
    assert older.positions[list(profile.positions)].equals(profile.positions)
    notes = dict(profile.notes.values)
    assert notes["ending"] == "Incomplete: the job was killed, or crashed."
    assert "unreturned_calls" in notes
    assert dict(older.notes.values) == notes


def test_reports_show_what_the_file_says_and_judge_nothing(make, command):
    notes = {"topic": ["no_findings", "new"], "text": ["though it is odd", "Mind this."]}
    path = make(
        ranks={"quality": ["dropped"]},
        threads=[{"rank": 0, "cpu_wait_time": 1}],
        notes=notes,
        qualities={"word": ["open", "dropped"], "text": ["Not this.", "Some were lost."]},
    )
    assert command("report", path, "--show", "findings").out.splitlines()[1:] == [
        "Mind this.",
        "The figures of 1 of 1 ranks are not exact (dropped).",
        "dropped: Some were lost.",
        "",
        "Findings: none, though it is odd",
    ]


@pytest.mark.parametrize("options", [["--all"], ["--all", "--rank", "1"], ["--html", "page.html"]])
def test_the_released_file_gives_every_report(command, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = command("report", ROOT / "test/fixtures/format-1.h5", *options).out
    assert "MPI_Sendrecv" in (shown or (tmp_path / "page.html").read_text(encoding="utf-8"))
