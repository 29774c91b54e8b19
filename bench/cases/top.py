"""The first screen of `top -p`, and its CPU and memory at 4 kHz."""

import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, Row, bare_environment
from recordings import PYTHON, PYTHON_WORK
from terminal import on_terminal

HOTTEST = b"_PyEval_EvalFrameDefault"
SETTLING_SECONDS = 3
WATCHED_SECONDS = 10


@dataclass(frozen=True)
class Session:
    first_screen: float
    cpu_percent: float
    peak_megabytes: float


def watch(profiler: Path, target: int, *options: str) -> Session:
    with on_terminal([profiler, "top", "-e", "cpu-clock", "-F", "4000", "-p", str(target),
                      *options]) as top:
        first_screen = top.await_text(HOTTEST)
        top.read(SETTLING_SECONDS)
        before = top.cpu_seconds()
        top.read(WATCHED_SECONDS)
        used = top.cpu_seconds() - before
        return Session(first_screen, 100 * used / WATCHED_SECONDS, top.peak_megabytes())


def run(bench: Bench) -> None:
    perf = bench.installed_perf
    target = subprocess.Popen([PYTHON, PYTHON_WORK, "600"], env=bare_environment("/"))
    try:
        rounds = [(watch(bench.hotline, target.pid, "--no-runtime"), watch(perf.path, target.pid))
                  for _ in range(bench.runs)]
    finally:
        target.kill()
        target.wait()
    for work, unit, figure, goal in [("First screen of `top`", "s", "first_screen", 7),
                                     ("`top` at 4 kHz: CPU", "% of a core", "cpu_percent", 1),
                                     ("`top` at 4 kHz: memory", "MB", "peak_megabytes", 1)]:
        ours, theirs = (statistics.median(getattr(session, figure) for session in sessions)
                        for sessions in zip(*rounds))
        bench.rows.append(Row(work, unit, ours, perf.name, theirs, goal))
