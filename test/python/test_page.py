"""The figures, and the page in a real browser."""

import numpy as np
import pytest

import rankscope

FIGURES = ["ranks", "matrix", "sizes", "timeline", "regions", "sites", "counters", "placement"]
ATTACK = '</script><a href="#attacked">x</a><img src=x onerror="attacked=1">'


@pytest.fixture(scope="module")
def browser(require):
    chromium = require("chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, command, tmp_path):
    """Opens a profile's page. It must fetch nothing, log nothing and run no name as code."""
    page, trouble = browser.new_page(offline=True), []
    page.on("console", lambda message: trouble.append(message.text))
    page.set_default_timeout(120_000)
    page.on("pageerror", trouble.append)
    page.on(
        "request", lambda it: it.url.startswith(("file:", "data:", "blob:")) or trouble.append(it)
    )

    def load(profile):
        command("report", profile, "--html", tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield load
    assert trouble == []
    assert page.evaluate("window.attacked") is None
    assert page.locator("img, svg a").count() == 0
    page.close()


def drawn(page):
    return [name for name in FIGURES if page.locator(f"#figure-{name} .main-svg").count()]


def test_a_real_run_with_hostile_names(real, visit):
    page = visit(real)
    sections = page.locator("section").evaluate_all("all => all.map(section => section.id)")
    assert [name for name in sections if name in ("activities", "findings", *FIGURES, "run")] == [
        *("activities", "findings", *FIGURES[:-2], "placement", "run")
    ]
    assert drawn(page) == [name for name in FIGURES if name != "counters"]
    assert "RANKSCOPE_EVENTS" in page.inner_text("#rest #counters")
    page.click("#regions .more")
    assert "</script><img src=x" in page.inner_text("#regions table")
    assert "link</a> %{x} {{ 7 * 7 }} $x^2$" in page.text_content("#figure-regions")
    assert "<script>attacked=1</script>\\x1b[2J" in page.inner_text("#run")


def test_a_killed_run_with_hostile_hosts_and_events(make, visit):
    place = {"rank": [0, 1, 3], "thread": 0, "core": [0, 0, 1]}
    path = make(
        walls=[5] * 3,
        meta={
            "complete": 0,
            "ending": "killed",
            "world_size": 4,
            "missing_ranks": "2",
            "program": ATTACK,
        },
        ranks={
            "rank": [0, 1, 3],
            "host": ATTACK,
            "state": "killed",
            "current_call": ["MPI_Barrier", "MPI_Barrier", "MPI_Recv"],
            "current_site": "a.c:1",
            "current_time": 4,
            "thread_mpi_time": 4.5,
        },
        positions={
            "ranks": ["0-1", "3"],
            "state": "killed",
            "call": ["MPI_Barrier", "MPI_Recv"],
            "peer": [-4, 2],
            "time": 4,
        },
        hosts=[{"host": ATTACK}],
        topologies=[{"cores": 2}],
        threads=place,
        counters={**place, "event": ATTACK, "value": 1},
        findings=[{"kind": "shared_cores", "ranks": "0-1", "seconds": 2, "text": ATTACK}],
    )
    page = visit(path)
    notice = " ".join(page.inner_text("#incomplete").split())
    assert "1 rank left no record" in notice
    assert "2 ranks (0-1) killed MPI_Barrier - 4.00 s rank 3 killed MPI_Recv 2" in notice
    assert ATTACK in page.inner_text("#findings")
    assert drawn(page) == ["ranks", "counters", "placement"]
    assert {bar.name: bar.y[0] for bar in rankscope.load(path).plot.ranks().data} == {
        "outside MPI": 0.5,
        "in an MPI call that had not returned": 4,
        "other time in MPI": 0.5,
    }


def test_the_flame_graph_zooms_and_shows_one_rank(sampled, visit):
    hostile, tiny = "%{x}" + ATTACK, "tiny_but_with_a_very_long_name"
    stacks = {f"main;{hostile}": 5.3, f"main;solve;{tiny}": 1}
    page = visit(sampled(stacks, {"main;MPI_Barrier": 6}))

    def box(name):
        return page.locator("#figure-flame .slice", has_text=name).locator("path")

    def share(name):
        return (
            box(name).bounding_box()["width"]
            / page.locator("#figure-flame").bounding_box()["width"]
        )

    assert "%{x}</script>" in page.inner_text("#code table")
    assert box("%{x}</script>").count() == 1
    assert share("MPI_Barrier") == pytest.approx(6 / 12.3, abs=0.01)
    page.locator("#figure-flame .updatemenu-button", has_text="most work").click()
    box("MPI_Barrier").wait_for(state="detached")
    assert share("tiny") == pytest.approx(1 / 6.3, abs=0.01)
    assert box(tiny).count() == 0
    box("solve").click(force=True)
    box(tiny).wait_for()
    assert share("tiny") > 0.9


def test_one_rank_with_nothing_says_what_is_absent(make, command, tmp_path):
    command("report", make([0], efficiency=[{"region": ""}]), "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for absence in ("No point-to-point", "no timeline", "no regions", "No counter", "no trace"):
        assert absence in page


def test_a_large_job_is_binned_without_hiding_a_straggler(make):
    ranks = np.arange(1000)
    profile = rankscope.load(
        make(
            walls=[10] * 1000,
            ranks={"thread_mpi_time": np.where(ranks == 17, 1, 9)},
            pairs={
                "src": ranks,
                "dst": np.where(ranks, ranks - 1, -1),
                "bytes": 1000,
                "messages": 1,
            },
        )
    )
    outside, *_, busiest = profile.plot.ranks().data
    assert (len(outside.y), outside.y[2], busiest.y[2]) == (125, 2, 9)
    matrix = profile.plot.matrix()
    assert matrix.data[0].text[1][:3] == ["1.00 kB", "7.00 kB", ""]
    assert "Not shown: 1.00 kB" in matrix.layout.title.text


def test_the_timeline_joins_bins_of_different_widths(make):
    timeline = {
        "rank": [0, 0, 1],
        "start": [0, 60.5, 0],
        "end": [60.5, 120, 30],
        "mpi_time": [0, 59.5, 15],
        "bytes": [0, 0, 300],
        "rss": [100, 100, -1],
    }
    share, traffic, memory = rankscope.load(make([120, 30], timeline=timeline)).plot.timeline().data
    assert share.z[0][59:62].tolist() == [0, 0.5, 1]
    assert share.z[1][29] == 0.5
    assert np.isnan(share.z[1][30:]).all()
    assert (traffic.y.sum(), set(memory.y)) == (300, {100})


def test_one_row_stands_for_hosts_placed_alike(make):
    hosts = [f"n{rank // 2}" for rank in range(200)]
    cores = [0 if rank == 101 else rank % 2 for rank in range(200)]
    path = make(
        walls=[1] * 200,
        ranks={"host": hosts},
        hosts={"host": hosts[::2]},
        topologies=[{"cores": 2}],
        threads={"rank": range(200), "core": cores},
    )
    figure = rankscope.load(path).plot.placement()
    assert figure.layout.yaxis.ticktext == ("n0 and 98 like it", "n50")
    assert list(figure.data[0].text) == [["0", "1"], ["100,101", ""]]


def test_tables_sort_by_value_and_filter(make, visit):
    written = [900, 1.2e9, 5e4, 0, 7e6, 20, 3e3, 4e5, 8e7, 2e12, 10, 6e8]
    paths = [f"/out/f{number}" for number in range(11)] + ["/out/<img src=x onerror=attacked=1>"]
    files = {"path": paths, "bytes_written": written, "write_time": 2.0 / 3 ** np.arange(12)}
    page = visit(make([10], file_totals=files))
    table = page.locator("#files .listing").first

    def shown():
        names = table.locator("tbody tr:visible td:first-child").all_text_contents()
        return [paths.index(name) for name in names]

    def sort(heading):
        table.get_by_role("button", name=heading).click()
        return shown()

    by_size = list(np.argsort(written))
    assert shown() == list(range(10))
    assert sort("written") == by_size[::-1][:10]
    assert sort("written") == by_size[:10]
    assert sort("written") == list(range(10))
    sort("time")
    assert sort("time") == list(range(11, 1, -1))  # from us through ms to s
    table.get_by_role("button", name="Show 2 more").click()
    assert sort("file") == [11, *range(11)]  # f9 before f10
    for words, rows in {
        " F1  kb ": [],
        "F1 gb": [1],
        "<img": [11],
        ".*": [],
        "f1": [1, 10],
    }.items():
        table.get_by_role("searchbox").fill(words)
        assert shown() == rows
        assert f"{len(rows)} of 12 rows match" in table.inner_text()


def follow(page, label, finding=0):
    """Clicks a finding's link. Gives the first cells of the marked rows, which must be in sight."""
    link = page.locator("#findings article").nth(finding).get_by_role("link", name=label)
    link.click()
    page.evaluate("new Promise(done => setTimeout(() => requestAnimationFrame(done)))")
    top = page.locator(link.get_attribute("href")).bounding_box()["y"]
    assert -1 <= top < page.viewport_size["height"]
    marked = page.locator("tr.marked")
    for row in marked.all():
        assert 0 <= row.bounding_box()["y"] < page.viewport_size["height"]
    return marked.locator("td:first-child").all_text_contents()


def test_a_finding_leads_to_the_late_ranks_flame_graph_beside_the_others(sampled, visit):
    hot = "hot<img src=x onerror=attacked=1>"
    late = {f"main;{hot};exp": 6, "main;rest": 2}
    others = {f"main;{hot};exp": 1, "main;rest": 2, "main;MPI_Barrier": 3}
    findings = {"kind": ["role_imbalance", "serial_phase"], "ranks": "1", "function": [hot, ""]}
    roles = {"name": ["rest", ATTACK], "ranks": ["0,2", "1"], "work_time": [3, 8]}
    page = visit(sampled(others, late, others, findings=findings, roles=roles))
    assert follow(page, "The roles") == [ATTACK]
    assert follow(page, "Flame graph", 1) == [hot]  # the two findings share it
    assert follow(page, "Flame graph of rank 1 beside the others") == [hot]
    evidence = page.locator("section:target")
    assert evidence.locator("tbody tr").all_inner_texts()[1].split("\t") == [
        *("exp", "6.00 s", "1.00 s", "+5.00 s", "6.00 s", "1.00 s")
    ]
    red = evidence.locator(".slice path[style*='rgb(244, 134, 122)']")
    left, right = sorted((box.bounding_box() for box in red.all()), key=lambda box: box["x"])
    assert left["x"] + left["width"] < evidence.bounding_box()["width"] / 2 + 100 < right["x"] + 100
    assert (left["y"], left["height"]) == pytest.approx((right["y"], right["height"]), abs=1)
    assert left["width"] / right["width"] == pytest.approx(6, rel=0.1)  # on one scale


def test_each_kind_of_finding_leads_to_its_rows(sampled, visit):
    paths = [f"/out/{number}" for number in range(14)] + ['/out/" onclick="attacked=1']
    findings = [
        {"kind": "cpu_shortage", "ranks": "0"},
        {"kind": "small_io", "path": paths[-1]},
        {"kind": "openmp_imbalance", "site": "b.c:2"},
        {"kind": "slow_library", "function": "[libblas.so]"},
        {"kind": "memory_pressure", "ranks": "0"},
        {"kind": "of_a_later_release", "function": "absent", "path": "/absent", "site": "c.c:3"},
    ]
    factors = ("efficiency", "serialisation", "load_balance", "scheduling")
    path = sampled(
        {"main;[libblas.so]": 8, "main;rest": 2},
        findings=findings,
        notes={"topic": ["cpu_shortage"], "text": ["They waited."]},
        file_totals={"path": paths, "write_time": np.linspace(1, 0.1, len(paths))},
        parallel_region_totals={"site": ["a.c:1", "b.c:2"], "time": 1, "work_time": [2, 1]},
        module_totals={"module": ["libblas.so", "app"], "time": [8, 2]},
        threads=[{"rank": 0, "user_time": 5, "cpu_wait_time": 5}],
        meta={f"openmp_{name}": 0.5 for name in factors},
    )
    page = visit(path)
    assert page.locator("#shortage").bounding_box()["y"] < 200
    assert "They waited." in page.inner_text("#shortage")
    assert follow(page, "The waits for a CPU") == []
    assert "5.00 s\t50.0%" in page.inner_text("section:target table")
    for _ in range(2):  # the second time, the hash does not change
        page.locator("#files").get_by_role("searchbox").first.fill("nothing")
        assert follow(page, "The file", 1) == [paths[-1]]
    assert follow(page, "The construct", 2) == ["b.c:2"]
    assert follow(page, "The library", 3) == ["libblas.so"]
    assert follow(page, "The function's times", 3) == ["[libblas.so]"]
    assert follow(page, "The threads", 4) == ["0"]
    assert page.locator("#findings article").nth(5).get_by_role("link").count() == 0


def test_no_two_bars_share_a_label(make):
    calls = {
        "rank": 0,
        "function": "MPI_Send",
        "caller": "f",
        "site": ["a+0x1", "a+0x2"],
        "time": 1,
    }
    files = {"path": [f"/{top}/{'x' * 70}" for top in "ab"], "write_time": 1}
    plot = rankscope.load(make([9], calls=calls, file_totals=files)).plot
    assert plot.sites().layout.yaxis.ticktext == ("MPI_Send in f at 0x1", "MPI_Send in f at 0x2")
    assert len(set(plot.files().layout.yaxis.ticktext)) == 2
