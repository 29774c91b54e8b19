"""What taking stacks costs: the size of a recording, and `top -g` on two busy threads."""

import fcntl
import os
import pty
import struct
import subprocess
import tempfile
import termios
from pathlib import Path

from cases.call_graphs import sample_count
from cases.top import cpu_seconds, peak_megabytes, read_screen
from harness import Bench, BenchError, Row, bare_environment, output_of
from recordings import PYTHON, PYTHON_WORK

SAMPLING = ["-e", "cpu-clock", "-F", "4000"]
# By then the counts that fade balance those that come.
SETTLING_SECONDS = 40
WATCHED_SECONDS = 20


def bytes_a_sample(bench: Bench, recorder: Path) -> float:
    path = bench.scratch / "stacks.data"
    output_of([recorder, "record", "-N", *SAMPLING, "--call-graph", "dwarf", "-o", path, "--",
               PYTHON, PYTHON_WORK, "2"])
    return path.stat().st_size / sample_count(bench, path)


def watch_top(bench: Bench, pids: list[int]) -> None:
    terminal, far_end = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
    command = ["setsid", "--ctty", str(bench.hotline), "top", "-g", *SAMPLING,
               "-p", ",".join(map(str, pids))]
    with tempfile.TemporaryDirectory() as home:
        top = subprocess.Popen(command, stdin=far_end, stdout=far_end, stderr=far_end, cwd=home,
                               env={**bare_environment(home), "TERM": "xterm"})
        try:
            if not read_screen(terminal, 20, b"Py_BytesMain"):
                raise BenchError("top -g never showed Py_BytesMain")
            lost = read_screen(terminal, SETTLING_SECONDS, b"lost")
            cpu_before, memory_before = cpu_seconds(top.pid), peak_megabytes(top.pid)
            if lost or read_screen(terminal, WATCHED_SECONDS, b"lost"):
                raise BenchError("top -g lost samples")
            percent = 100 * (cpu_seconds(top.pid) - cpu_before) / WATCHED_SECONDS
            memory = peak_megabytes(top.pid)
        finally:
            top.kill()
            top.wait()
            os.close(terminal)
            os.close(far_end)
    work = "`top -g` at 4 kHz on two busy threads"
    bench.rows += [
        Row(f"{work}: CPU", "% of a core", percent, "the most allowed", 5, goal=1),
        Row(f"{work}: memory", "MB", memory, f"hotline {WATCHED_SECONDS} s earlier", memory_before,
            goal=0.9)]


def run(bench: Bench) -> None:
    perf = bench.installed_perf
    bench.rows.append(Row("File size with DWARF stacks", "bytes a sample",
                          bytes_a_sample(bench, bench.hotline), perf.name,
                          bytes_a_sample(bench, perf.path), goal=20))
    targets = [subprocess.Popen([PYTHON, PYTHON_WORK, "100"], env=bare_environment("/"))
               for _ in range(2)]
    try:
        watch_top(bench, [target.pid for target in targets])
    finally:
        for target in targets:
            target.kill()
            target.wait()
