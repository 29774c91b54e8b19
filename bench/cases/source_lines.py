"""`report -s srcline` on python3, and names, lines and keys with 250 MB of DWARF."""

import statistics
from collections import Counter
from pathlib import Path

from harness import ROOT, Bench, BenchError, Measurement, Row, output_of
from recordings import PYTHON, python_short
from terminal import on_terminal

CEPH = Path("/usr/lib/x86_64-linux-gnu/ceph/libceph-common.so.2")
SLOWEST_KEY_SECONDS = 0.05


def samples_by_row(report: Measurement) -> Counter[str]:
    rows = [[cell.strip() for cell in line.split("\t")] for line in report.text().splitlines()]
    samples: Counter[str] = Counter()
    for _, count, key in filter(lambda row: len(row) == 3, rows):
        samples[key] += int(count)
    return samples


def agree(ours: Measurement, theirs: Measurement) -> bool:
    """The totals are equal, and so are the rows of 90%: code with no line is labelled otherwise."""
    mine, other = samples_by_row(ours), samples_by_row(theirs)
    return mine.total() == other.total() > 0 and (mine & other).total() >= 0.9 * mine.total()


def race(bench: Bench, work: str, recording: Path, key: str, goal: float,
         memory_goal: float, *options: str) -> Measurement:
    report: list[str | Path] = ["report", "-i", recording, "--stdio", "-q", "-n", "-t", "\t",
                                "--no-demangle", "-s", key]
    # Charging moves samples to other lines, so perf is held against the same report without it.
    as_sampled = bench.measure("as sampled", [bench.hotline, *report, "--as-sampled"])

    def agree_but_for_lines(ours: Measurement, theirs: Measurement) -> bool:
        same_total = samples_by_row(ours).total() == samples_by_row(theirs).total()
        return same_total and agree(as_sampled, theirs)

    return bench.race(work, [*report, *options], bench.on_newer_perfs(report), agree_but_for_lines,
                      goal, memory_goal)


def key_delay(hotline: Path, recording: Path) -> float:
    """Of a key pressed as soon as the browser is on screen, while the lines are being read."""
    with on_terminal([hotline, "report", "-i", recording, "-s", "srcline"]) as report:
        report.await_text(b"help")
        return report.press(b"h", b"Keys: ")


def run(bench: Bench) -> None:
    race(bench, "Sort by source line, 20k samples", python_short(bench), "srcline", 5, 2)
    race(bench, "The same with `--as-sampled`", python_short(bench), "srcline", 6, 2,
         "--as-sampled")

    if not CEPH.exists():
        raise BenchError("libceph-common is missing: install librados2-dbg")
    ceph = bench.input("ceph.data", lambda path: output_of(
        [bench.installed_perf.path, "record", "-q", "-N", "-e", "cpu-clock:u", "-o", path, "--",
         PYTHON, ROOT / "bench" / "workloads" / "ceph_work.py", CEPH]))
    race(bench, "Function names, 250 MB of DWARF", ceph, "sym", 1, 1)
    lines = race(bench, "Source lines, 250 MB of DWARF", ceph, "srcline", 3, 2)
    if "ceph_hash.cc:" not in lines.text():
        raise BenchError("libceph-common has no lines: install librados2-dbg")
    delay = statistics.median(key_delay(bench.hotline, ceph) for _ in range(bench.runs))
    bench.rows.append(Row("A key while those lines load", "s", delay, "the most allowed",
                          SLOWEST_KEY_SECONDS, goal=1))
