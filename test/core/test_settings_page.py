"""The manual's table of settings against the settings.def files."""

import re

from harness import ROOT, declared_settings


def test_the_manual_lists_every_setting_and_no_other():
    listed = re.findall(r"^\| `RANKSCOPE_(\w+)`", (ROOT / "docs/settings.md").read_text(), re.M)
    assert sorted(listed) == sorted(declared_settings())
