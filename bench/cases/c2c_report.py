"""`c2c report` with source lines, on a million made-up hardware samples of python3.11."""

import re
from pathlib import Path

from harness import Bench, Measurement
from memory_recording import write_memory_recording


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
    recording = bench.input("memory-million.data", lambda path: write_memory_recording(
        path, Path("/usr/bin/python3.11"), 1_000_000))
    arguments = ["c2c", "report", "--stdio", "-i", str(recording)]
    bench.race("c2c report, 1M samples", arguments, bench.on_newer_perfs(arguments), agree, goal=10)
