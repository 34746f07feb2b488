"""A site's directory, and the command that reads it."""

import json
import os

import pytest
from accounting import made_up
from python.conftest import command  # noqa: F401


class Site:
    def __init__(self, directory, command):  # noqa: F811
        self.directory, self.command = directory, command
        directory.mkdir()
        directory.chmod(0o1777)

    def add(self, *arguments, name=None, uid=None, **options):
        """A made-up profile."""
        content = made_up.digest(*arguments, **options)
        path = made_up.write(self.directory / (name or f"{content['meta']['run']}.h5"), content)
        if uid is not None:
            give(path, uid)
        return path

    def __call__(self, *words, status=0):
        return self.command("site", self.directory, *words, status=status)

    def rows(self, *words):
        return json.loads(self(*words, "--format", "json").out)

    def totals(self, by, *words):
        """By name: jobs, core-hours and lost ones."""
        columns = ("jobs", "core_hours", "lost_core_hours")
        rows = self.rows("--by", by, *words)
        return {row["name"]: tuple(round(row[each], 6) for each in columns) for row in rows}


def give(path, uid):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file to another user")
    os.chown(path, uid, uid)


@pytest.fixture
def site(tmp_path, command):  # noqa: F811
    return Site(tmp_path / "site", command)
