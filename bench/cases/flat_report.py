"""A flat report of a million samples, beside merely reading them."""

from collections import Counter
from pathlib import Path

from harness import ROOT, Bench, BenchError, Measurement, Row, output_of
from recordings import python_million

WORK = "Flat report, 1M samples"
MOST_MEGABYTES = 50


def report_of(recording: Path) -> list[str | Path]:
    return ["report", "-i", recording, "--stdio", "-q", "-n", "-t", "\t"]


def samples_by_function(report: Measurement) -> Counter[tuple[str, str]]:
    rows = [[cell.strip() for cell in line.split("\t")] for line in report.text().splitlines()]
    samples: Counter[tuple[str, str]] = Counter()
    for _, count, _, dso, symbol in filter(lambda row: len(row) == 5, rows):
        samples[dso, symbol] += int(count)
    return samples


def agree(ours: Measurement, theirs: Measurement) -> bool:
    """The totals are equal, and so are the rows of 99% of the samples: aliases may differ."""
    mine, other = samples_by_function(ours), samples_by_function(theirs)
    return mine.total() == other.total() > 0 and (mine & other).total() >= 0.99 * mine.total()


def run(bench: Bench) -> None:
    recording = python_million(bench)
    report = report_of(recording)
    ours = bench.race(WORK, report, bench.on_newer_perfs(report), agree, goal=10)
    samples = samples_by_function(ours).total()
    bench.rows.append(Row(f"{WORK}: memory", "MB", ours.peak_megabytes, "the most allowed",
                          MOST_MEGABYTES, goal=1))

    floor = bench.scratch / "floor"
    output_of(["g++-12", "-std=c++20", "-O2", ROOT / "bench" / "floor.cpp", "-o", floor])
    bare, usual = bench.medians({"floor": [floor, recording],
                                 "usual": [bench.hotline, *report]}).values()
    if int(bare.text().split()[0]) != samples:
        raise BenchError("the floor counted other samples than the report")
    bench.rows.append(Row(WORK, "s", usual.seconds, "reading and counting", bare.seconds))
