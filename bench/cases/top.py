"""The first screen of `top -p`, and its CPU and memory at 4 kHz."""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, BenchError, Row, bare_environment
from recordings import PYTHON, PYTHON_WORK

HOTTEST = b"_PyEval_EvalFrameDefault"
SETTLING_SECONDS = 3
WATCHED_SECONDS = 10


@dataclass(frozen=True)
class Session:
    first_screen: float
    cpu_percent: float
    peak_megabytes: float


def cpu_seconds(pid: int) -> float:
    """Of all its threads, to the nanosecond. 2 is the kernel's CPUCLOCK_SCHED."""
    return time.clock_gettime((~pid << 3) | 2)


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def read_screen(terminal: int, seconds: float, until: bytes | None = None) -> bool:
    deadline = time.perf_counter() + seconds
    seen = b""
    while (left := deadline - time.perf_counter()) > 0:
        if select.select([terminal], [], [], left)[0]:
            seen = seen[-100:] + os.read(terminal, 65536)
            if until and until in seen:
                return True
    return False


def watch(profiler: Path, target: int) -> Session:
    terminal, far_end = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
    command = ["setsid", "--ctty", str(profiler), "top", "-e", "cpu-clock", "-F", "4000",
               "-p", str(target)]
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        top = subprocess.Popen(command, stdin=far_end, stdout=far_end, stderr=far_end, cwd=home,
                               env={**bare_environment(home), "TERM": "xterm"})
        try:
            if not read_screen(terminal, 20, HOTTEST):
                raise BenchError(f"{profiler} top never showed {HOTTEST.decode()}")
            first_screen = time.perf_counter() - start
            read_screen(terminal, SETTLING_SECONDS)
            before = cpu_seconds(top.pid)
            read_screen(terminal, WATCHED_SECONDS)
            used = cpu_seconds(top.pid) - before
            return Session(first_screen, 100 * used / WATCHED_SECONDS, peak_megabytes(top.pid))
        finally:
            top.kill()
            top.wait()
            os.close(terminal)
            os.close(far_end)


def run(bench: Bench) -> None:
    perf = bench.installed_perf
    target = subprocess.Popen([PYTHON, PYTHON_WORK, "600"], env=bare_environment("/"))
    try:
        rounds = [(watch(bench.hotline, target.pid), watch(perf.path, target.pid))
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
