"""The site's page, in a real browser."""

import subprocess
import sys

import pytest
from accounting import made_up
from accounting.conftest import give
from harness import ROOT
from python.test_page import ATTACK, browser  # noqa: F401


@pytest.fixture
def visit(browser, site, tmp_path):  # noqa: F811
    """Opens the page. It must fetch nothing, log nothing and run no name as code."""
    page, trouble = browser.new_page(offline=True), []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda it: it.url.startswith(("file:", "data:")) or trouble.append(it))

    def load(*words):
        site("--html", tmp_path / "page.html", *words)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield load
    assert trouble == [] and page.evaluate("window.attacked") is None
    assert page.locator("img").count() == 0
    page.close()


def test_the_page_of_a_site_and_of_one_user(site, visit, tmp_path):
    assert "No jobs." in visit().inner_text("body")
    for number, (user, content) in enumerate(made_up.month(300, users=14, nodes=20)):
        give(made_up.write(site.directory / f"{number}.h5", content), 61000 + user)
    hostile = dict.fromkeys(["program", "slurm_account", "mpi_library"], ATTACK.replace("/", ""))
    site.add(7, hours=900, hosts={ATTACK: (512, 256)}, losses={ATTACK: 0.5}, uid=62002, **hostile)
    (site.directory / "secret.h5").touch()

    page = visit()
    assert (tmp_path / "page.html").stat().st_mode & 0o077 == 0
    assert made_up.SLOW_NODE in page.inner_text(".headlines")
    assert "slower cores" in page.inner_text("#late_nodes")
    assert made_up.SLOWER_PROGRAM in page.inner_text("#slowdowns")
    assert page.locator(".bars > div").count() == 28
    costliest = page.locator("#jobs article").first.inner_text()
    assert "<img src=x" in costliest and "50.0% of its 512 cores" in costliest
    assert "Rank 3 works longer" in costliest
    users = page.locator("#user tbody tr:visible td:first-child")
    assert users.first.inner_text() == "62002"
    page.locator("#user").get_by_role("button", name="jobs").click()
    assert users.first.inner_text() == "61000"
    page.locator("#user").get_by_role("searchbox").fill("61013")
    assert users.all_inner_texts() == ["61013"]

    assert "model3.py" in visit("--user", "61003").inner_text("#jobs")
    with_others = (tmp_path / "page.html").read_text()
    for file in site.directory.glob("*.h5"):
        if file.stat().st_uid != 61003:
            file.unlink()
    site("--user", "61003", "--html", tmp_path / "alone.html", "--index", tmp_path / "alone")
    assert with_others == (tmp_path / "alone.html").read_text()


def test_the_page_needs_neither_pandas_nor_hdf5(site, tmp_path):
    site.add(1)
    (tmp_path / "site.html").write_text("last night's")
    script = (
        "import sys; from rankscope.commands import run; assert run(sys.argv[1:]) == 0; "
        "assert not {'pandas', 'h5py'} & set(sys.modules)"
    )
    words = ["site", site.directory, "--html", tmp_path / "site.html"]
    subprocess.run([sys.executable, "-c", script, *words], cwd=ROOT / "python/src", check=True)
