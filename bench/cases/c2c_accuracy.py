"""The timer method on programs whose sharing is known, ten times over. Needs two idle CPUs.

Then on programs from Debian, whose findings it prints for a reader to judge.
C2C_ROUNDS and C2C_PROGRAMS (a regular expression) in the environment make a shorter run.
"""

import json
import os
import re
import statistics
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import debian_programs
from harness import Bench, BenchError, Command
from sharing_programs import Program, examine, programs

ROUNDS = int(os.environ.get("C2C_ROUNDS", "10"))
PLANTED_MILLISECONDS = "800"
CLEAN_MILLISECONDS = "400"
PYTHON_AT_WORK = ["/usr/bin/python3", "-c", "sorted(str(n * n) for n in range(600_000))"]


@dataclass
class Tally:
    planted: int = 0
    right: int = 0
    weak_kinds: int = 0
    poor_estimates: int = 0
    clean: int = 0
    alarms: int = 0

    def run_clean(self, bench: Bench, command: list[str], may_pin: bool = True,
                  allowed: Sequence[str] = ()) -> tuple[str, list[str]]:
        """Every other round is pinned. Returns the table's cell, and what the program printed."""
        results = [examine(bench, command + ["pinned"] * (may_pin and round_ % 2))
                   for round_ in range(ROUNDS)]
        alarms = sum(any(finding["verdict"] not in allowed for finding in report["findings"])
                     for report, _ in results)
        self.clean += ROUNDS
        self.alarms += alarms
        return f"{alarms}/{ROUNDS}", [printed for _, printed in results]

    def run_planted(self, bench: Bench, program: Program) -> list[str]:
        command: Command = [program.build(bench), PLANTED_MILLISECONDS]
        results = [examine(bench, command) for _ in range(ROUNDS)]
        faults = Counter(program.fault_in(report) for report, _ in results)
        right = faults.pop(None, 0)
        self.planted += ROUNDS
        self.right += right
        self.weak_kinds += right < 0.8 * ROUNDS

        estimate = statistics.median(
            report["findings"][0]["percent"] if report["findings"] else 0 for report, _ in results)
        unresolved = statistics.median(report["unresolved_percent"] for report, _ in results)
        gain = alarms = ""
        if program.has_twin:
            twin = [str(program.build(bench, padded=True)), CLEAN_MILLISECONDS]
            alarms, printed = self.run_clean(bench, twin, allowed=program.header("twin"))
            before = statistics.median(float(text) for _, text in results)
            percent = 100 * (1 - statistics.median(map(float, printed)) / before)
            gain = f"{percent:.0f}%"
            if percent >= 25 and not percent / 2 <= estimate <= 2 * percent:
                self.poor_estimates += 1
                gain += ", far from the estimate"
        misses = "; ".join(f"{fault} ({count})" for fault, count in faults.items())
        return [f"{right}/{ROUNDS}", f"{estimate:.0f}%", gain, f"{unresolved:.1f}%", alarms, misses]


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_real_findings(bench: Bench, wanted: re.Pattern[str]) -> None:
    text = bench.input("shuffled-numbers", lambda path: subprocess.run(
        ["shuf", "-i", "1-8000000", "-o", path], check=True))
    real = [debian_programs.Program("xz -T2", f"xz -T2 -1 -c {text}"),
            debian_programs.Program("zstd -T2", f"zstd -T2 -9 -c {text}"),
            debian_programs.Program("sort --parallel", f"sort --parallel=2 -S 1G {text}"),
            debian_programs.postgres("-S -M prepared -c 4 -j 2 -T 5")]
    for program in (program for program in real if wanted.search(program.name)):
        report = json.loads(bench.measure("real", [
            bench.hotline, "c2c", "--source", "timer", "--format", "json", "--",
            *program.command()]).text())
        doubt = f"; cannot tell: {report['doubt']['cause']}" if report["doubt"] else ""
        print(f"\n{program.name}: {len(report['findings'])} findings in {report['samples']} "
              f"samples, {report['unresolved_percent']}% unresolved{doubt}")
        for finding in report["findings"]:
            accesses = report["lines"][finding["shown"]]["accesses"]
            places = {f"{access['symbol']} ({access['dso']})" for access in accesses}
            print(f"  {finding['verdict']} {finding['percent']}% on {finding['line_count']} lines: "
                  f"{', '.join(sorted(places))}")


def run(bench: Bench) -> None:
    wanted = re.compile(os.environ.get("C2C_PROGRAMS", ""))
    tally = Tally()
    print_row("Program", "Compiler", "Verdict", "Right", "Estimate", "Twin's gain", "Unresolved",
              "False alarms", "Misses")
    print_row(*["---"] * 9)
    for program in sorted(programs(), key=lambda program: program.verdict == "none"):
        if not wanted.search(program.name):
            continue
        if program.verdict == "none":
            alarms, _ = tally.run_clean(bench, [str(program.build(bench)), CLEAN_MILLISECONDS])
            cells = ["", "", "", "", alarms, ""]
        else:
            cells = tally.run_planted(bench, program)
        print_row(program.name, program.compiler, program.verdict, *cells)
    if wanted.search("python3"):
        alarms, _ = tally.run_clean(bench, PYTHON_AT_WORK, may_pin=False)
        print_row("python3", "", "none", "", "", "", "", alarms, "")
    print_real_findings(bench, wanted)

    print(f"\nRight in {tally.right} of {tally.planted} planted runs; "
          f"false alarms in {tally.alarms} of {tally.clean} clean runs.")
    if (tally.weak_kinds or tally.alarms or tally.poor_estimates
            or tally.right < 0.95 * tally.planted):
        raise BenchError("the goal is 8 in 10 for each program, 95% in all, no false alarm, and "
                         "estimates within a factor of two of any gain of a quarter or more")
