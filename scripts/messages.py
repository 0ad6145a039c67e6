#!/usr/bin/env python3
"""Prints a file that is made from conf/messages.tsv.

messages.py page      docs/messages.md
messages.py classes   the C function that returns a code's classes, for the build
"""

import sys
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).resolve().parent.parent / "conf/messages.tsv"

INTRODUCTION = """<!-- scripts/messages.py generates this page from conf/messages.tsv. -->

# Messages

nvcc-safe prints its messages on stderr, each with a fix for your case:

    nvcc-safe: error NVS012: what is wrong
      fix: what to do about it

The codes are stable, but the wording may change. `nvcc-safe help NVS012` prints a code's entry. A
message about the machine is printed at most once a day. A query such as `--version`, or a build
system's compiler test, gets only errors. `build.silence` hides the warnings and notes that you
list.
"""


class Row(NamedTuple):
    code: str
    classes: str
    section: str
    cause: str
    fix: str


def read_table() -> list[Row]:
    lines = TABLE.read_text(encoding="utf-8").splitlines()
    _, *rows = (line.split("\t") for line in lines if line and not line.startswith("#"))
    for cells in rows:
        if len(cells) != len(Row._fields) or not all(cells):
            sys.exit(f"{TABLE}: {cells[0]} needs {len(Row._fields)} cells, separated by tabs")
    return [Row(*cells) for cells in rows]


def page(rows: list[Row]) -> str:
    sections: dict[str, str] = {}
    for row in rows:
        fix = "See the message" if row.fix == "-" else row.fix
        line = f"| {row.code} | {row.cause} | {fix} |\n"
        sections[row.section] = sections.get(row.section, "") + line
    return INTRODUCTION + "".join(
        f"\n## {heading}\n\n| Code | Cause | Fix |\n|---|---|---|\n{lines}"
        for heading, lines in sections.items()
    )


def case(row: Row) -> str:
    """A class that MessageClass lacks becomes an unknown name, which fails the build."""
    names = (f"MESSAGE_{name.upper().replace('-', '_')}" for name in row.classes.split())
    return f"    case {int(row.code.removeprefix('NVS'))}: return {' | '.join(names)};\n"


def classes(rows: list[Row]) -> str:
    cases = "".join(case(row) for row in rows if row.classes != "-")
    return (
        '#include "base/message_table.h"\n'
        "unsigned message_classes(MessageCode code) {\n"
        f"    switch ((int)code) {{\n{cases}    default: return 0;\n    }}\n"
        "}\n"
    )


def main() -> None:
    outputs = {"page": page, "classes": classes}
    if len(sys.argv) != 2 or sys.argv[1] not in outputs:
        sys.exit(__doc__)
    sys.stdout.write(outputs[sys.argv[1]](read_table()))


if __name__ == "__main__":
    main()
