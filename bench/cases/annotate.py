"""Annotating a 15,000-line function, as text and on the screen."""

import os
import pty
import re
import select
import statistics
import termios
import time
from pathlib import Path

from harness import Bench, BenchError, Measurement, Row, bare_environment
from recordings import python_short

FUNCTION = "_PyEval_EvalFrameDefault"


def shares(listing: Measurement) -> list[str]:
    return re.findall(r"^ *(\d+\.\d\d) ", listing.text(), re.MULTILINE)


def same_shares(ours: Measurement, theirs: Measurement) -> bool:
    return len(shares(ours)) > 100 and shares(ours) == shares(theirs)


def await_text(terminal: int, text: bytes) -> None:
    seen = b""
    while text not in seen:
        if not select.select([terminal], [], [], 60)[0]:
            raise BenchError(f"{text!r} never appeared, after {seen[-500:]!r}")
        seen += os.read(terminal, 1 << 16)


def settle(terminal: int) -> None:
    while select.select([terminal], [], [], 1)[0]:
        os.read(terminal, 1 << 16)


def seconds_to_open(program: Path, recording: Path, home: Path) -> list[float]:
    """From `a` on the report's first row to its annotation: the first time, and the second."""
    pid, terminal = pty.fork()
    if pid == 0:
        termios.tcsetwinsize(0, (50, 120))
        os.execve(program, [program, "report", "-i", recording],
                  bare_environment(home) | {"TERM": "xterm"})
    await_text(terminal, FUNCTION.encode())
    times = []
    for _ in range(2):
        settle(terminal)
        start = time.perf_counter()
        os.write(terminal, b"a")
        await_text(terminal, b"(%r")
        times.append(time.perf_counter() - start)
        settle(terminal)
        os.write(terminal, b"q")
    os.close(terminal)
    os.waitpid(pid, 0)
    return times


def run(bench: Bench) -> None:
    # perf 6.12 crashes on this function.
    perf = bench.installed_perf
    recording = python_short(bench)
    arguments: list[str | Path] = ["annotate", "-i", recording, "--stdio2", FUNCTION]
    bench.race("Annotate a 15,000-line function", arguments, {perf.name: [perf.path, *arguments]},
               same_shares, goal=3)

    rounds = [[seconds_to_open(program, recording, bench.scratch)
               for program in (bench.hotline, perf.path)] for _ in range(bench.runs)]
    for index, work in enumerate(["Open it in the browser", "Open it again"]):
        ours, theirs = (statistics.median(run[who][index] for run in rounds) for who in (0, 1))
        bench.rows.append(Row(work, "s", ours, perf.name, theirs))
