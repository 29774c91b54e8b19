"""Runs benchmark cases, and prints one table of ratios.

A case is a file in cases/ with a one-line docstring and a function `run(bench: Bench)`.
"""

import argparse
import importlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from harness import ROOT, Bench, BenchError, Row, Tool, output_of, perf_tool


def find_cases() -> dict[str, ModuleType]:
    names = sorted(path.stem for path in (ROOT / "bench" / "cases").glob("[a-z]*.py"))
    return {name: importlib.import_module(f"cases.{name}") for name in names}


def parse_arguments(cases: dict[str, ModuleType]) -> argparse.Namespace:
    summaries = [f"  {name:18} {str(case.__doc__).splitlines()[0]}" for name, case in cases.items()]
    parser = argparse.ArgumentParser(prog="scripts/bench", epilog="cases:\n" + "\n".join(summaries),
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="by default, all")
    parser.add_argument("--hotline", type=Path, default=ROOT / "build" / "release" / "hotline")
    parser.add_argument("--perf", type=Path, action="append",
                        help="a perf build to compare with, in place of the two; may be repeated")
    parser.add_argument("--inputs", type=Path, default=ROOT / "build" / "bench",
                        help="where recorded inputs are kept between runs")
    parser.add_argument("--runs", type=int, default=5, help="of each command (default 5)")
    arguments = parser.parse_args()
    for name in set(arguments.cases) - set(cases):
        parser.error(f"no case is called {name}")
    return arguments


def usual_perfs() -> list[Tool]:
    scripts = ROOT / "scripts"
    paths = [subprocess.check_output([scripts / "build-newer-perf"], text=True),
             subprocess.check_output([scripts / "fetch-perf", "unstable"], text=True)]
    return [perf_tool(Path(path.strip())) for path in paths]


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} CPUs, {model[1] if model else os.uname().machine}"


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def print_table(rows: list[Row]) -> None:
    print("\n| Work | hotline | Peer | Peer's figure | Ratio | Goal |\n|---|---|---|---|---|---|")
    for row in rows:
        verdict = "" if row.goal is None or row.ratio >= row.goal else ", missed"
        goal = "" if row.goal is None else f"{row.goal:.3g}x{verdict}"
        print(f"| {row.work} | {figure(row.ours)} {row.unit} | {row.peer} "
              f"| {figure(row.theirs)} {row.unit} | {figure(row.ratio)}x | {goal} |")


def main() -> int:
    cases = find_cases()
    arguments = parse_arguments(cases)
    arguments.inputs.mkdir(parents=True, exist_ok=True)
    newer_perfs = [perf_tool(path.resolve()) for path in arguments.perf or []] or usual_perfs()
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.hotline.resolve(), perf_tool(Path("/usr/bin/perf")), newer_perfs,
                      arguments.inputs.resolve(), Path(scratch), arguments.runs)
        print(f"{output_of([bench.hotline, '--version']).strip()} on {describe_machine()}")
        for name in arguments.cases or cases:
            print(name, flush=True)
            try:
                cases[name].run(bench)
            except BenchError as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                failed = True
        print_table(bench.rows)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
