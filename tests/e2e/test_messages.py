"""The message codes in the code, the help and the manual agree with conf/messages.tsv."""

import re
import sys

import pytest

import lab


def text(path):
    return (lab.REPOSITORY / path).read_text()


def table_codes():
    return re.findall(r"(?m)^(NVS\d{3})\t", text("conf/messages.tsv"))


def test_the_table_has_one_row_for_each_code():
    """A code has a name in C, unless only a known failure uses it."""
    named = re.findall(r"NVS_\w+ = (\d+),", text("include/base/message.h"))
    of_failures = re.findall(r"(?m)^code *= *(\d+)", text("conf/failures.ini"))
    used = {f"NVS{int(number):03}" for number in named + of_failures}
    assert sorted(table_codes()) == sorted(used)
    assert len(set(named)) == len(named)


def test_the_manuals_page_is_made_from_the_table(m):
    page = m.succeeds(sys.executable, lab.REPOSITORY / "scripts/messages.py", "page").stdout
    advice = "docs/messages.md is stale. Run: scripts/messages.py page >docs/messages.md"
    assert text("docs/messages.md") == page, advice


@pytest.mark.parametrize("code", ["NVS038", "nvs038", "Nvs038"])
def test_help_explains_a_code_in_any_case(m, code):
    assert m.builds("help", code).stdout == (
        "NVS038\n"
        "    A C or C++ file contains CUDA code.\n"
        "    Fix: Rename it to .cu, or pass -x cu.\n"
    )


def test_help_leaves_a_fix_that_varies_to_the_message(m):
    assert m.builds("help", "NVS063").stdout.endswith("Fix: See the message.\n")


@pytest.mark.parametrize("code", ["NVS999", "nvs15", "NVS1560", "NVS"])
def test_help_refuses_an_unknown_code(m, code):
    assert f"there is no message '{code}'" in m.refuses("NVS009", "help", code, status=2)


def test_completion_offers_the_codes_once_one_is_begun(m):
    def offered(*words):
        return re.findall(r"(?m)^(NVS\d+)\t.", m.builds("--safe-complete", *words).stdout)

    assert offered("help", "N") == table_codes()
    assert offered("help", "NVS13") == ["NVS130", "NVS131", "NVS132"]
    assert offered("help", "") == offered("check", "N") == []
