"""Reads GPTL's reports as its users' scripts do, and drives script.c."""

import re
from dataclasses import dataclass

import pytest


@dataclass
class Row:
    mark: str
    path: str
    columns: dict


class Report:
    """A timing file. rows[thread] is its tree, in order."""

    def __init__(self, path):
        self.text = path.read_text()
        tables = re.findall(r"^Stats for thread (\d+):\n(.*)\n((?:.+\n)*)", self.text, re.MULTILINE)
        self.headings = tables[0][1].replace("UTR Overhead", "Overhead").split()
        self.rows = {int(thread): list(self.read(body)) for thread, _, body in tables}

    def read(self, body):
        above = []
        for line in body.splitlines():
            name, *values = line[2:].strip().rsplit(None, len(self.headings))
            depth = (len(line[2:]) - len(line[2:].lstrip())) // 2
            above[depth:] = [name]
            yield Row(line[0], "/".join(above), dict(zip(self.headings, values)))

    def column(self, heading, thread=0):
        return {row.path: row.columns[heading] for row in self.rows[thread]}

    def calls(self, thread=0):
        return {path: int(count) for path, count in self.column("Called", thread).items()}


@pytest.fixture(scope="session")
def report():
    return Report


@pytest.fixture
def script(build, job):
    """Runs calls such as "start a" or "stop:3 a" (3 is the number); gives the job's result, with
    .answers (a dict for each call) and .results."""
    program = build.compile("test/gptl/script.c", *build.package("rankscope-gptl"), compiler="cc")

    def run(calls, **options):
        calls = [call.strip() for call in calls.split(";")] if isinstance(calls, str) else calls
        lines = []
        for call in calls:
            head, _, name = call.partition(" ")
            word, _, number = head.partition(":")
            lines.append(f"{word} {number or 0} {name}\n")
        (job.directory / "calls").write_text("".join(lines))
        result = job.run([program, "calls"], **options)
        said = [line for line in result.stdout.splitlines() if "result=" in line]
        result.answers = [dict(re.findall(r"(\w+)=(\S*)", line)) for line in said]
        result.results = [int(answer["result"]) for answer in result.answers]
        return result

    return run
