"""The manual stays short, and whatever points into it finds its page and heading."""

import re

import pytest
from harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LINK = re.compile(r"\]\((?!https?:)([^)\s]+)\)")
MENTION = re.compile(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?")


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def resolves(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.is_file() and (not anchor or anchor in anchors(target))


def test_the_manual_is_under_20000_words():
    assert sum(len(page.read_text().split()) for page in PAGES) < 20_000


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert [link for link in LINK.findall(prose(page)) if not resolves(link, page)] == []


def test_the_readme_leads_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in LINK.findall(prose(PAGES[0]))}
    assert set(PAGES[1:]) <= linked


def test_the_codes_references_resolve():
    folders = re.findall(r"^\| `(\w+/)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    mentions = {
        mention
        for folder in [*folders, "examples", "scripts"]
        for pattern in ("*.[ch]", "*.py")
        for file in (ROOT / folder).rglob(pattern)
        for mention in MENTION.findall(file.read_text())
    }
    assert mentions
    assert [mention for mention in mentions if not resolves(mention, PAGES[0])] == []
