#!/usr/bin/env python3
"""Sums JUnit reports into the closing lines: tally.py [--skipped=SENTENCE]... REPORT..."""

import argparse
import sys
from collections import Counter
from xml.etree import ElementTree


def verdict(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "skipped" if case.find("skipped") is not None else "passed"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--skipped", action="append", default=[], help="why a report is missing")
    parser.add_argument("reports", nargs="*")
    arguments = parser.parse_args()
    reports = map(ElementTree.parse, arguments.reports)
    cases = [case for report in reports for case in report.iter("testcase")]
    counts = Counter(map(verdict, cases))
    reasons = Counter(skip.get("message") for case in cases for skip in case.iter("skipped"))
    for reason, count in reasons.most_common():
        print(f"{count:5} skipped: {reason or 'no reason was given'}")
    for sentence in arguments.skipped:
        print(sentence)
    if counts["skipped"]:
        print(f"{counts['skipped']} skipped, for the reasons above, and not counted as passed")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    sys.exit(1 if counts["failed"] else 0)


if __name__ == "__main__":
    main()
