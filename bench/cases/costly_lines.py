"""Which line `report -s srcline` puts first, in programs whose costly line is known."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Bench, BenchError, Command, output_of

PROGRAMS = ROOT / "bench" / "workloads" / "costly_lines"
COMPILERS = ["gcc", "clang-19"]
LEAST_FIRSTS = 0.9


@dataclass(frozen=True)
class Answer:
    share: float  # Of the planted line, in percent.
    first: str


def planted_line(source: Path) -> str:
    lines = source.read_text().splitlines()
    number = next(index for index, line in enumerate(lines, 1) if "PLANTED(" in line)
    return f"{source.name}:{number}"


def seconds_of(program: Path) -> float:
    start = time.perf_counter()
    output_of([program])
    return time.perf_counter() - start


def answer_of(tool: Path, recording: Path, planted: str) -> Answer:
    report = output_of([tool, "report", "-i", recording, "--stdio", "-q", "-s", "srcline"])
    rows = re.findall(r"^ +([\d.]+)% +(\S+)", report, re.MULTILINE)
    if not rows:
        raise BenchError(f"{tool} gave no lines for {recording}:\n{report}")
    return Answer(sum(float(share) for share, line in rows if line == planted), rows[0][1])


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def run(bench: Bench) -> None:
    perf = bench.newer_perfs[0]
    program, cheap, recording = (bench.scratch / name for name in ("costly", "cheap", "lines.data"))
    firsts = {"hotline": 0, perf.name: 0}
    builds = [(source, compiler) for source in sorted(PROGRAMS.glob("*.c"))
              for compiler in COMPILERS]
    print_row("Program", "Compiler", "Saved by a cheap line", *firsts)
    print_row(*["---"] * 5)
    for source, compiler in builds:
        build: Command = [compiler, "-O2", "-g", source, "-lm", "-o"]
        output_of([*build, program])
        output_of([*build, cheap, "-DCHEAP"])
        cells = [f"{100 * (1 - seconds_of(cheap) / seconds_of(program)):.0f}%"]
        output_of([bench.hotline, "record", "-N", "-e", "cpu-clock", "-o", recording, program])
        planted = planted_line(source)
        for name, tool in zip(firsts, [bench.hotline, perf.path]):
            answer = answer_of(tool, recording, planted)
            firsts[name] += answer.first == planted
            instead = "" if answer.first == planted else f", behind {answer.first}"
            cells.append(f"{answer.share:.0f}%{instead}")
        print_row(source.stem, compiler, *cells)
    for name, count in firsts.items():
        print(f"{name} puts the planted line first in {count} of {len(builds)}.")
    if firsts["hotline"] < LEAST_FIRSTS * len(builds):
        raise BenchError("the goal is nine in ten")
