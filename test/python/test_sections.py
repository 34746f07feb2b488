"""The package's structure: one list of sections, and imports that go one way."""

import ast
import shutil
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import h5py
import plotly.graph_objects as go
import pytest
from harness import ROOT

import rankscope
from rankscope.sections import SECTIONS
from rankscope.sections.section import Part, Section


def beans(profile):
    return go.Figure(go.Bar(y=profile.beans["count"]))


def list_beans(scope):
    return scope.listing("Beans{}", scope.rows("beans", "beans"), "rank", "count")


@pytest.fixture
def with_beans(real, tmp_path):
    """A file with a new source's table, and that source's section in the list."""
    path = shutil.copy(real, tmp_path)
    with h5py.File(path, "r+") as file:
        file["beans/rank"], file["beans/count"] = [0, 1], [3, 4]
        file["beans"].attrs["columns"] = "rank,count"
    part = Part("Beans counted", "A bar is a rank.", beans, [list_beans], lambda _: ["Dried."])
    tenfold = {"beans": lambda rows: rows.assign(count=rows["count"] * 10)}
    SECTIONS.append(Section([part], [list_beans], needs=["beans"], conversions=tenfold))
    yield path
    SECTIONS.pop()


def test_a_section_reaches_every_report(with_beans, command, tmp_path):
    assert list(rankscope.load(with_beans).plot.beans().data[0].y) == [30, 40]
    shown = command("report", with_beans, "--show", "beans", "--rank", "1").out
    assert shown.endswith("Beans of rank 1\nrank  calls\n   1     40\n")
    assert "beans" in command("report", "--help").out
    command("report", with_beans, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for piece in ('href="#beans">Beans counted', 'id="figure-beans"', "Dried.", ">40</td>"):
        assert piece in page


def test_a_file_from_before_a_source_leaves_it_out(with_beans, real, command):
    assert "Beans" not in command("report", real, "--all").out


def test_upc_is_not_called_mpi(make, command, tmp_path):
    path = make(
        walls=[10],
        ranks={"thread_mpi_time": [0]},
        calls=[{"rank": 0, "function": "get", "time": 4}],
        functions=[{"function": "get", "activity": "upc"}],
    )
    assert "\nUPC functions\n" in command("report", path, "--show", "functions").out
    layers = {bar.name: bar.y[0] for bar in rankscope.load(path).plot.ranks().data}
    assert layers == {"outside MPI": 6, "in UPC calls": 4, "other time in MPI": 0}
    command("export", path, "--format", "tau", "-o", tmp_path)
    assert 'GROUP="UPC"' in (tmp_path / "profile.0.0.0").read_text()


def test_no_imports_form_a_cycle():
    source, imports = ROOT / "python/src", {}
    for file in source.glob("rankscope/**/*.py"):
        parts = file.relative_to(source).with_suffix("").parts
        found = imports[".".join(parts).removesuffix(".__init__")] = set()
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                for each in node.names:
                    inner = source.joinpath(*module.split("."), each.name)
                    is_module = inner.is_dir() or inner.with_suffix(".py").exists()
                    found.add(f"{module}.{each.name}" if is_module else module)
    assert "rankscope.tables" in imports["rankscope.profile"]
    TopologicalSorter(imports).prepare()
