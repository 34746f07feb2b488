"""The lint step that holds includes against the architecture's table."""

import shutil
import subprocess
import sys

import pytest
from harness import ROOT


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"core/a.c": "base/b.h", "adapters/gptl/c.c": "papi/d.h"}, None),
        ({"core/a.c": "sources/trace/b.h"}, "does not let it include sources/trace/b.h"),
        ({"output/a.c": "adapters/coz/b.h"}, "does not let it include adapters/coz/b.h"),
        ({"adapters/coz/a.c": "papi/b.h"}, "does not let it include papi/b.h"),
        ({"pmpi/a.c": "base/command/b.h"}, "is for commands"),
        ({"core/a.c": "core/b.h", "core/b.c": "core/a.h"}, "include each other"),
        ({"core/a.c": "RS_ROOM_TRACE"}, "RS_ROOM_TRACE names a source"),
        ({"core/a.c": "struct rs_a {};", "pmpi/b.c": "enum rs_a {A};"}, "rs_a also names a type"),
    ],
)
def test_what_breaks_the_layout_is_named(tmp_path, files, complaint):
    (tmp_path / "sources/trace").mkdir(parents=True)
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs/architecture.md", tmp_path / "docs")
    headers = {text: "" for text in files.values() if text.endswith(".h")}
    for name, text in (files | headers).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{text}"\n' if text in headers else text)
    command = [sys.executable, ROOT / "scripts/check_layout.py", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == bool(complaint)
    assert complaint in result.stderr if complaint else not result.stderr
