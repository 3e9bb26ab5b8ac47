"""The links between the README and the pages under docs/."""

import re

import pytest
from lab import SOURCE

README = SOURCE / "README.md"
PAGES = sorted((SOURCE / "docs").glob("*.md"))


def without_code_blocks(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The anchors that GitHub makes of the page's headings."""
    headings = re.findall(r"^#+ (.*)", without_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def relative_links(page):
    links = re.findall(r"\]\(([^()\s]+)\)", without_code_blocks(page))
    return [link for link in links if not re.match(r"\w+:", link)]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    assert [link for link in relative_links(page) if not resolves(page, link)] == []


def test_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES} <= set(relative_links(README))
