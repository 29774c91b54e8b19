"""`c2c report` with source lines, on a million made-up hardware samples of python3."""

import re

from harness import Bench, Measurement
from recordings import memory_million


def figures(result: Measurement) -> tuple[list[str], list[list[str]]]:
    """The main totals, and the table of lines without its index, in address order."""
    text = result.text()
    totals = re.findall(r"(?:Total records|Load \w+ HITM|Total Shared Cache Lines) +: +(\d+)", text)
    rows = re.findall(r"^ +\d+ +(0x\w+ .*%.*)$", text, re.MULTILINE)
    return totals, sorted(row.split() for row in rows)


def agree(ours: Measurement, theirs: Measurement) -> bool:
    has_lines = all(re.search(r"\w\.c:\d+", result.text()) for result in (ours, theirs))
    return has_lines and len(figures(ours)[1]) > 0 and figures(ours) == figures(theirs)


def run(bench: Bench) -> None:
    arguments = ["c2c", "report", "--stdio", "-i", str(memory_million(bench))]
    bench.race("c2c report, 1M samples", arguments, bench.on_newer_perfs(arguments), agree, goal=20)
