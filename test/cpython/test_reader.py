"""core/python/ against each interpreter's headers and its own answers."""

from harness import ROOT


def test_the_layout_is_that_of_the_headers(python, job):
    python.compile("layout.c", job.directory / "layout")
    row = job.run([job.directory / "layout"]).stdout.strip()
    assert row in (ROOT / "core/python/layouts.def").read_text().splitlines()


def test_names_lines_and_stacks_are_pythons_own(python, job):
    python.compile("reader.c", job.directory / "reader.so", "-shared", "-fPIC")
    command = [python.path, ROOT / "test/cpython/check_reader.py"]
    assert job.run(command, env={"PYTHONPATH": str(job.directory)}).stdout == "all agree\n"
