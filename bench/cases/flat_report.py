"""A flat report of a million samples and of ten million, beside merely reading them."""

from collections import Counter
from pathlib import Path

from harness import ROOT, Bench, BenchError, Measurement, Row, output_of
from recordings import cache_of_record, python_million, python_ten_million

WORK = "Flat report, 1M samples"
LONG_WORK = "Flat report, 10M samples"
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


def compare_with_floor(bench: Bench, recording: Path) -> None:
    floor = bench.scratch / "floor"
    output_of(["g++", "-std=c++20", "-O2", ROOT / "bench" / "floor.cpp", "-o", floor])
    bare, usual = bench.medians({"floor": [floor, recording],
                                 "usual": [bench.hotline, *report_of(recording)]}).values()
    if int(bare.text().split()[0]) != samples_by_function(usual).total():
        raise BenchError("the floor counted other samples than the report")
    bench.rows.append(Row(LONG_WORK, "s", usual.seconds, "reading and counting", bare.seconds,
                          goal=1 / 3))


def run(bench: Bench) -> None:
    report = report_of(python_million(bench))
    ours = bench.race(WORK, report, bench.on_newer_perfs(report), agree, goal=12)
    bench.rows.append(Row(f"{WORK}: memory", "MB", ours.peak_megabytes, "the most allowed",
                          MOST_MEGABYTES, goal=1))
    bench.race(f"{WORK}, with the cache of `record`", report, bench.on_newer_perfs(report), agree,
               goal=20, cache=cache_of_record(bench))

    report = report_of(python_ten_million(bench))
    bench.race(LONG_WORK, report, bench.on_newer_perfs(report), agree, goal=25)
    compare_with_floor(bench, python_ten_million(bench))
