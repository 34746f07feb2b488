"""Builds the replay's C loops beside their source, as `pip install -e` would."""

import os
import subprocess
from pathlib import Path

import rankscope


def build_in_place():
    folder = Path(rankscope.__file__).parent / "whatif"
    source, library = folder / "longest_path.c", folder / "_longest_path.abi3.so"
    if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
        partial = folder / f"{os.getpid()}.so"  # several test processes may get here at once
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", partial], check=True)
        partial.replace(library)
