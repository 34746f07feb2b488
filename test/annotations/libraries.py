"""Compiler flags for the real Kokkos and NVTX."""

import sysconfig
from pathlib import Path

import pytest


def kokkos_flags():
    if not Path("/usr/include/trilinos/Kokkos_Core.hpp").exists():
        pytest.skip("Kokkos (Debian's libtrilinos-kokkos-dev) is not installed")
    return "-isystem/usr/include/trilinos", "-ltrilinos_kokkoscore"


def nvtx_flags():
    found = sorted(Path(sysconfig.get_path("purelib")).glob("nvidia/*/include/nvtx3"))
    if not found:
        pytest.skip("NVTX's headers (PyPI's nvidia-nvtx) are not installed")
    return (f"-isystem{found[-1].parent}",)
