"""How much the timer method slows its target, beside a plain `perf record`."""

import statistics

from harness import Bench, Command, Row, output_of
from sharing_programs import FOLDER, Program

MILLISECONDS = "500"


def run(bench: Bench) -> None:
    # Padded twins: their lines are hot, so watchpoints fire on them, and their speed is steady.
    for name in ("atomics.cpp", "heap_array.cpp"):
        target: Command = [Program(FOLDER / name, "g++-12").build(bench, padded=True), MILLISECONDS]
        recording = bench.scratch / "overhead.data"
        recorders: dict[str, Command] = {
            "hotline": [bench.hotline, "c2c", "record", "--source", "timer", "-N", "-o", recording],
            "no profiler": ["env"],
            "perf record": [bench.installed_perf.path, "record", "-N", "-o", recording],
        }
        rounds = [{who: float(output_of([*recorder, "--", *target]))
                   for who, recorder in recorders.items()} for _ in range(6 * bench.runs + 1)]
        nanoseconds = {who: statistics.median(run[who] for run in rounds) for who in recorders}
        for peer in ("no profiler", "perf record"):
            bench.rows.append(Row(f"An operation of {name} under c2c record", "ns",
                                  nanoseconds["hotline"], peer, nanoseconds[peer], 1 / 1.05))
