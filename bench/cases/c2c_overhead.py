"""How much the timer method slows its target, beside a plain `perf record`."""

import statistics

from harness import Bench, Command, Row, output_of
from sharing_programs import FOLDER, Program

MILLISECONDS = "2000"


def run(bench: Bench) -> None:
    # Padded twins: their lines are hot, so watchpoints fire on them, and their speed is steady.
    for name in ("atomics.cpp", "heap_array.cpp"):
        target: Command = [Program(FOLDER / name, "g++").build(bench, padded=True), MILLISECONDS]
        recording = bench.scratch / "overhead.data"
        recorders: dict[str, Command] = {
            "no profiler": ["env"],
            "hotline": [bench.hotline, "c2c", "record", "--source", "timer", "-N", "-o", recording],
            "perf record": [bench.installed_perf.path, "record", "-N", "-o", recording],
        }
        rounds = [{who: float(output_of([*recorder, "--", *target]))
                   for who, recorder in recorders.items()} for _ in range(5 * bench.runs)]
        ours = statistics.median(run["hotline"] for run in rounds)
        for peer in ("no profiler", "perf record"):
            # A shared machine's speed drifts, so only neighbouring runs are compared.
            ratio = statistics.median(run[peer] / run["hotline"] for run in rounds)
            bench.rows.append(Row(f"An operation of {name} under c2c record", "ns", ours, peer,
                                  ours * ratio, 1 / 1.05))
