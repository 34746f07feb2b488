"""The manual's table of settings against base/settings.def."""

import re

from harness import ROOT


def test_the_manual_lists_every_setting_and_no_other():
    declared = re.findall(r"^RS_SETTING\((\w+)", (ROOT / "base/settings.def").read_text(), re.M)
    listed = re.findall(r"^\| `RANKSCOPE_(\w+)`", (ROOT / "docs/settings.md").read_text(), re.M)
    assert sorted(listed) == sorted(declared)
