"""Annotating a 15,000-line function, as text and on the screen."""

import re
import statistics
from pathlib import Path

from harness import Bench, Measurement, Row
from recordings import python_short
from terminal import on_terminal

FUNCTION = "_PyEval_EvalFrameDefault"


def shares(listing: Measurement) -> list[str]:
    return re.findall(r"^ *(\d+\.\d\d) ", listing.text(), re.MULTILINE)


def same_shares(ours: Measurement, theirs: Measurement) -> bool:
    return len(shares(ours)) > 100 and shares(ours) == shares(theirs)


def seconds_to_open(program: Path, recording: Path) -> list[float]:
    """From `a` on the report's first row to its annotation: the first time, and the second."""
    times = []
    with on_terminal([program, "report", "-i", recording]) as report:
        report.await_text(FUNCTION.encode())
        for _ in range(2):
            report.read(1)
            times.append(report.press(b"a", b"(%r"))
            report.read(1)
            report.press(b"q")
    return times


def run(bench: Bench) -> None:
    perf = bench.installed_perf
    recording = python_short(bench)
    arguments: list[str | Path] = ["annotate", "-i", recording, "--stdio2", FUNCTION]
    for peer in [*bench.newer_perfs, perf]:
        if not peer.name.startswith("perf 6.12."):  # That one crashes on this function.
            bench.race("Annotate a 15,000-line function", arguments,
                       {peer.name: [peer.path, *arguments]}, same_shares, goal=6, memory_goal=1)

    rounds = [[seconds_to_open(program, recording)
               for program in (bench.hotline, perf.path)] for _ in range(bench.runs)]
    for index, work in enumerate(["Open it in the browser", "Open it again"]):
        ours, theirs = (statistics.median(run[who][index] for run in rounds) for who in (0, 1))
        bench.rows.append(Row(work, "s", ours, perf.name, theirs))
