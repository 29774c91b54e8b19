"""What taking stacks costs: the size of a recording, and `top -g` on two busy threads."""

import subprocess
from pathlib import Path

from cases.top import HOTTEST
from harness import Bench, BenchError, Row, bare_environment, output_of
from recordings import PYTHON, PYTHON_WORK, sample_count
from terminal import on_terminal

SAMPLING = ["-e", "cpu-clock", "-F", "4000"]
# By then the counts that fade balance those that come.
SETTLING_SECONDS = 40
WATCHED_SECONDS = 20


def bytes_a_sample(bench: Bench, recorder: Path, *options: str) -> float:
    path = bench.scratch / "stacks.data"
    output_of([recorder, "record", "-N", *SAMPLING, *options, "--call-graph", "dwarf", "-o", path,
               "--", PYTHON, PYTHON_WORK, "2"])
    return path.stat().st_size / sample_count(bench, path)


def watch_top(bench: Bench, pids: list[int]) -> None:
    with on_terminal([bench.hotline, "top", "-g", "--no-runtime", *SAMPLING,
                      "-p", ",".join(map(str, pids))]) as top:
        top.await_text(HOTTEST)
        lost = top.read(SETTLING_SECONDS, b"lost")
        cpu_before, memory_before = top.cpu_seconds(), top.peak_megabytes()
        if lost or top.read(WATCHED_SECONDS, b"lost"):
            raise BenchError("top -g lost samples")
        percent = 100 * (top.cpu_seconds() - cpu_before) / WATCHED_SECONDS
        memory = top.peak_megabytes()
    work = "`top -g` at 4 kHz on two busy threads"
    bench.rows += [
        Row(f"{work}: CPU", "% of a core", percent, "the most allowed", 3, goal=1),
        Row(f"{work}: memory", "MB", memory, f"hotline {WATCHED_SECONDS} s earlier", memory_before,
            goal=0.9)]


def run(bench: Bench) -> None:
    perf = bench.installed_perf
    bench.rows.append(Row("File size with DWARF stacks", "bytes a sample",
                          bytes_a_sample(bench, bench.hotline, "--no-runtime"), perf.name,
                          bytes_a_sample(bench, perf.path), goal=20))
    targets = [subprocess.Popen([PYTHON, PYTHON_WORK, "100"], env=bare_environment("/"))
               for _ in range(2)]
    try:
        watch_top(bench, [target.pid for target in targets])
    finally:
        for target in targets:
            target.kill()
            target.wait()
