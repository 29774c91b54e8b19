"""A flat report of a process that maps code thousands of times, or hundreds of thousands."""

from functools import partial
from pathlib import Path

from cases.flat_report import agree, report_of
from harness import ROOT, Bench, output_of


def record(bench: Bench, count: int, path: Path) -> None:
    source = ROOT / "bench" / "workloads" / "mappings.c"
    program = bench.input("mappings", lambda to: output_of(["gcc", "-O2", source, "-o", to]))
    output_of([bench.installed_perf.path, "record", "-q", "-N", "-m", "2048", "-e", "cpu-clock:u",
               "-o", path, "--", program, str(count)])


def run(bench: Bench) -> None:
    for count in (2000, 20_000, 200_000):
        report = report_of(bench.input(f"mappings-{count}.data", partial(record, bench, count)))
        bench.race(f"Flat report, {count:,} mappings", report, bench.on_newer_perfs(report), agree,
                   goal=1)
