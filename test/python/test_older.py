"""Judgements come from the file. A file from before their tables gives the same ones."""

import re
import shutil

import h5py
import pytest
from harness import ROOT
from survival import stuck

import rankscope
from rankscope import older

RELEASED = ROOT / "test/fixtures/format-1.h5"
ADDED_ASSUMPTION = r" Up to 2 ranks share a node\. [^.]*\."  # by whatif, for any trace


def without(path, tables, directory):
    copy = shutil.copy(path, directory / "older.h5")
    with h5py.File(copy, "r+") as file:
        for name in tables:
            del file[name]
    return rankscope.load(copy)


def test_a_hung_job(job, command, tmp_path):
    with stuck.hung(job, "deadlock") as launcher:
        stuck.kill(job, launcher)
    stuck.wait_for(lambda: stuck.is_unlocked(job), "the ranks to end")
    profile = stuck.collect(job).profile
    old = without(profile.path, ["notes", "positions"], tmp_path)
    assert sorted(rank for ranks in profile.positions["ranks"] for rank in ranks) == [0, 1, 2]
    released = profile.positions.drop(columns=["stack", "line", "path"])
    assert old.positions[list(released)].equals(released)
    one = command("report", profile.path, "--show", "positions", "--rank", "0").out
    assert one.splitlines()[-1].split()[:5] == ["rank", "0", "killed", "MPI_Recv", "2"]
    notes, derived = dict(profile.notes.values), dict(old.notes.values)
    for each in (notes, derived):
        each.pop("cpu_shortage", None)  # it depends on the machine's load
        each.pop("stacks", None)
        each.pop("waiting", None)
        each.pop("efficiency", None)
    assert notes["ending"] == "Incomplete: the job was killed, or crashed."
    assert "unreturned_calls" in notes
    assert derived == notes


def test_the_meanings_of_functions(real, tmp_path):
    stored = rankscope.load(real).functions_with
    derived = without(real, ["functions"], tmp_path).functions_with
    assert derived["lifecycle"] == {"MPI_Init", "MPI_Finalize"}
    for word in ["lifecycle", *older.TRAITS, *older.ACTIVITIES]:
        assert derived[word] == stored[word], word


def test_the_released_file_tells_of_its_shortage_of_cpus():
    released = rankscope.load(RELEASED)
    assert "waited for a CPU 94.1% of the time" in released.note("cpu_shortage")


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
    shown = command("report", RELEASED, *options).out
    assert "MPI_Sendrecv" in (shown or (tmp_path / "page.html").read_text(encoding="utf-8"))


def test_the_released_files_findings_name_no_function_or_file():
    findings = rankscope.load(RELEASED).findings
    assert list(findings["function"]) == list(findings["path"]) == [""] * len(findings)


def test_the_released_file_gives_the_reports_of_its_release(command):
    """format-1.txt is what the package of release 0.1.0 printed."""
    _, *reports = re.split(r"^\$ ", RELEASED.with_suffix(".txt").read_text("utf-8"), flags=re.M)
    assert len(reports) == 6
    for report in reports:
        words, _, printed = report.partition("\n")
        shown = command(*words.split(), RELEASED).out
        assert re.sub(ADDED_ASSUMPTION, "", shown) == printed, words
