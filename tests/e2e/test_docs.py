"""The reference pages agree with the code's tables, and the manual's links resolve."""

import re

import lab


def text(path):
    return (lab.REPOSITORY / path).read_text()


def message_codes():
    pairs = re.findall(r"(NVS_\w+) = (\d+),", text("include/base/message.h"))
    return {name: int(number) for name, number in pairs}


def known_failure_codes():
    return {int(code) for code in re.findall(r"(?m)^code *= *(\d+)", text("conf/failures.ini"))}


def test_every_message_code_is_documented_once():
    documented = re.findall(r"^\| NVS(\d+) \|", text("docs/messages.md"), re.M)
    named = list(message_codes().values())
    assert sorted([*named, *known_failure_codes() - set(named)]) == sorted(map(int, documented))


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
