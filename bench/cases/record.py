"""How much recording slows the target, and what the recorder itself costs."""

import statistics
from dataclasses import dataclass

from harness import Bench, BenchError, Command, Row, output_of

PYTHON = "/usr/bin/python3"
# One process for each CPU, so that the recorder's work cannot hide on an idle one. It times itself,
# which leaves out the recorder's start and end.
WORKLOAD = """
import json, os, time
start = time.perf_counter()
for cpu in os.sched_getaffinity(0):
    if os.fork() == 0:
        os.sched_setaffinity(0, {cpu})
        for _ in range(1500):
            json.loads(json.dumps([{"key": str(number)} for number in range(1000)]))
        os._exit(0)
for _ in os.sched_getaffinity(0):
    os.wait()
print(time.perf_counter() - start)
"""


@dataclass(frozen=True)
class Cost:
    target_seconds: float
    whole_seconds: float
    last_target_seconds: float  # Of the run whose recording is left.


def costs(bench: Bench, commands: dict[str, Command]) -> dict[str, Cost]:
    """The medians of runs taken in turn."""
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    # A few percent are to be told from noise of a fifth.
    for _ in range(3 * bench.runs):
        for name, command in commands.items():
            measured = bench.measure(name, [*command, PYTHON, "-c", WORKLOAD])
            runs[name].append((float(measured.text()), measured.seconds))
    return {name: Cost(statistics.median(target for target, _ in found),
                       statistics.median(whole for _, whole in found), found[-1][0])
            for name, found in runs.items()}


def compare(bench: Bench, work: str, options: Command) -> None:
    perf = bench.installed_perf
    recorders: dict[str, Command] = {"hotline": [bench.hotline, "record", "--no-runtime"],
                                     perf.name: [perf.path, "record"]}
    files = {name: bench.scratch / f"{name}.data" for name in recorders}
    commands: dict[str, Command] = {
        name: [*recorder, "-q", "-e", "cpu-clock", *options, "-o", files[name], "--"]
        for name, recorder in recorders.items()}
    results = costs(bench, {**commands, "alone": []})

    rates = {name: len(output_of([perf.path, "script", "-G", "-F", "tid", "-i", file]).split())
             / results[name].last_target_seconds for name, file in files.items()}
    if rates["hotline"] < 0.8 * rates[perf.name] or rates[perf.name] == 0:
        raise BenchError(f"{work}: the samples a second disagree: {rates}")

    ours, theirs = results["hotline"], results[perf.name]
    bench.rows += [
        Row(f"{work}: target's time", "s", ours.target_seconds, perf.name, theirs.target_seconds,
            goal=1),
        Row(f"{work}: target's time", "s", ours.target_seconds, "no profiler",
            results["alone"].target_seconds),
        Row(f"{work}: start to end", "s", ours.whole_seconds, perf.name, theirs.whole_seconds)]


def run(bench: Bench) -> None:
    compare(bench, "record", [])
    compare(bench, "record with DWARF stacks", ["--call-graph", "dwarf"])
