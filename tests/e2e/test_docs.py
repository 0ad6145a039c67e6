"""The reference pages agree with the code's tables, and the manual's links resolve."""

import re

import lab


def text(path):
    return (lab.REPOSITORY / path).read_text()


def test_the_settings_page_holds_the_table(m):
    assert f"```\n{m.builds('help', 'settings').stdout}```" in text("docs/settings.md")


def prose(page):
    """The page without its code blocks, where `#` starts a comment and not a heading."""
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors(page):
    """The anchors that GitHub makes from the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_relative_link_and_anchor_resolves():
    broken = []
    for page in (lab.REPOSITORY / "README.md", *lab.REPOSITORY.glob("docs/*.md")):
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"(?m)^\| \[.*?\]\(docs/(.*?)\)", text("README.md")))
    assert listed == {page.name for page in lab.REPOSITORY.glob("docs/*.md")}
