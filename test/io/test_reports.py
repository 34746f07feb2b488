"""How the summary and the Python package show files."""

import sys

import pytest
from harness import ROOT


@pytest.fixture(scope="module")
def result(module_job, build):
    program = build.compile("test/io/programs/cases.c", "-pthread", link=True)
    return module_job.mpirun(program, "checkpoint", ranks=2)


def report(job, result, *words):
    command = [sys.executable, "-m", "rankscope", "report", *result.files, *words]
    return job.run(command, env={"PYTHONPATH": str(ROOT / "python/src")}).stdout


def test_the_summary_sums_a_file_for_each_rank(result):
    (line,) = [line for line in result.profile.summary.splitlines() if " like it" in line]
    assert "<b>.0 and 1 like it" in line and " 105 MB  1.05 MB" in line


def test_the_summary_tells_that_it_leaves_costly_files_out(job, build):
    program = build.compile("test/io/programs/cases.c", "-pthread", link=True)
    assert "\nFiles (3 of 4) " in job.mpirun(program, "four", ranks=1).profile.summary


def test_ranks_share_a_file(result):
    ranks = result.profile.file_totals.set_index("path").ranks
    assert [ranks[f"{result.directory}/{name}"] for name in ("common", "<b>.0")] == [2, 1]


def test_the_tables_of_a_report(module_job, result):
    shown = report(module_job, result, "--show", "files,file_regions,file_sizes", "--rank", "1")
    files, regions, sizes = shown.split("\n\n")[1:]
    assert "<b>.1" in files and "52.4 MB" in files and "<b>.0" not in shown
    assert regions.splitlines()[2].startswith("save") and "common" not in regions
    assert sizes.splitlines()[-1].split() == ["1", "MiB", "16", "MiB", "0", "50"]


def test_the_page_and_its_figures(module_job, result):
    bars = {bar.name: sum(bar.x) for bar in result.profile.plot.files().data}
    assert bars["writing"] == pytest.approx(result.profile.files.write_time.sum() / 2, rel=0.01)
    assert max(result.profile.plot.timeline().data[-1].y) > 0
    report(module_job, result, "--html", "page.html")
    page = (result.directory / "page.html").read_text(encoding="utf-8")
    assert 'id="figure-files"' in page and "&lt;b&gt;.0" in page and "<b>.0" not in page
