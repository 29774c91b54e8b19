"""The timer method on programs whose sharing is known, ten times over. Needs two idle CPUs.

C2C_ROUNDS and C2C_PROGRAMS (a regular expression) in the environment make a shorter run.
"""

import os
import re
import statistics
from collections import Counter
from dataclasses import dataclass

from harness import Bench, BenchError, Command
from sharing_programs import Program, examine, programs

ROUNDS = int(os.environ.get("C2C_ROUNDS", "10"))
PLANTED_MILLISECONDS = "800"
CLEAN_MILLISECONDS = "400"
PYTHON_AT_WORK = ["python3.11", "-c", "sorted(str(n * n) for n in range(600_000))"]


@dataclass
class Tally:
    planted: int = 0
    right: int = 0
    weak_kinds: int = 0
    clean: int = 0
    alarms: int = 0

    def run_clean(self, bench: Bench, command: list[str], may_pin: bool = True
                  ) -> tuple[str, list[str]]:
        """Every other round is pinned. Returns the table's cell, and what the program printed."""
        results = [examine(bench, command + ["pinned"] * (may_pin and round_ % 2))
                   for round_ in range(ROUNDS)]
        alarms = sum(1 for lines, _ in results if lines)
        self.clean += ROUNDS
        self.alarms += alarms
        return f"{alarms}/{ROUNDS}", [printed for _, printed in results]

    def run_planted(self, bench: Bench, program: Program) -> list[str]:
        command: Command = [program.build(bench), PLANTED_MILLISECONDS]
        results = [examine(bench, command) for _ in range(ROUNDS)]
        faults = Counter(program.fault_in(lines) for lines, _ in results)
        right = faults.pop(None, 0)
        self.planted += ROUNDS
        self.right += right
        self.weak_kinds += right < 0.8 * ROUNDS

        estimate = statistics.median(lines[0]["percent"] if lines else 0 for lines, _ in results)
        gain = alarms = ""
        if program.has_twin:
            twin = [str(program.build(bench, padded=True)), CLEAN_MILLISECONDS]
            alarms, printed = self.run_clean(bench, twin)
            before = statistics.median(float(text) for _, text in results)
            gain = f"{100 * (1 - statistics.median(map(float, printed)) / before):.0f}%"
        misses = "; ".join(f"{fault} ({count})" for fault, count in faults.items())
        return [f"{right}/{ROUNDS}", f"{estimate:.0f}%", gain, alarms, misses]


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def run(bench: Bench) -> None:
    wanted = re.compile(os.environ.get("C2C_PROGRAMS", ""))
    tally = Tally()
    print_row("Program", "Compiler", "Verdict", "Right", "Estimate", "Twin's gain", "False alarms",
              "Misses")
    print_row(*["---"] * 8)
    for program in sorted(programs(), key=lambda program: program.verdict == "none"):
        if not wanted.search(program.name):
            continue
        if program.verdict == "none":
            alarms, _ = tally.run_clean(bench, [str(program.build(bench)), CLEAN_MILLISECONDS])
            cells = ["", "", "", alarms, ""]
        else:
            cells = tally.run_planted(bench, program)
        print_row(program.name, program.compiler, program.verdict, *cells)
    if wanted.search("python3.11"):
        alarms, _ = tally.run_clean(bench, PYTHON_AT_WORK, may_pin=False)
        print_row("python3.11", "", "none", "", "", "", alarms, "")

    print(f"\nRight in {tally.right} of {tally.planted} planted runs; "
          f"false alarms in {tally.alarms} of {tally.clean} clean runs.")
    if tally.weak_kinds or tally.alarms or tally.right < 0.95 * tally.planted:
        raise BenchError("the goal is 8 in 10 for each program, 95% in all, and no false alarm")
