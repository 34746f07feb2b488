"""The child that reads what HDF5 might choke on."""

import os
import signal
from contextlib import closing

import pytest

from rankscope.limited_read import LimitedReader

harmed = False


def obey(descriptor):
    global harmed
    order = os.pread(descriptor, 10, 0)
    if harmed or order == b"crash":
        os.kill(os.getpid(), signal.SIGKILL)
    harmed = order == b"harm"
    while order == b"loop":
        pass
    return os.getpid(), len(bytearray(1 << 30 if order == b"swell" else 0))


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.setattr("rankscope.limited_read.LEAST_SECONDS", 1)

    def ask(order):
        (tmp_path / "order").write_text(order)
        with open(tmp_path / "order") as file:
            return reader(1, file.fileno())[0]

    with closing(LimitedReader(obey)) as reader:
        yield ask


def test_one_child_serves_many_files_and_keeps_none_open(ask):
    child = ask("")
    before = os.listdir(f"/proc/{child}/fd")
    assert {ask("") for _ in range(5)} == {child} != {os.getpid()}
    assert os.listdir(f"/proc/{child}/fd") == before


@pytest.mark.parametrize(
    ("order", "error"), [("crash", OSError), ("loop", OSError), ("swell", MemoryError)]
)
def test_a_bad_file_costs_only_itself(ask, order, error):
    first = ask("")
    with pytest.raises(error):
        ask(order)
    assert ask("") != first and not os.path.exists(f"/proc/{first}")


def test_no_file_is_blamed_for_an_earlier_ones_harm(ask):
    assert ask("harm") != ask("")
