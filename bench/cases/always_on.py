"""The CPU and memory of an always-on `record` on a busy target, and through a made-up week."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from harness import ROOT, Bench, BenchError, Command, Row, bare_environment, output_of
from recordings import PYTHON, PYTHON_WORK
from terminal import on_terminal

SETTLING_SECONDS = 5
WATCHED_SECONDS = 30


@contextmanager
def running(command: Command, output: int) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, env=bare_environment("/"), stdout=output) as process:
        try:
            yield process
        finally:
            process.kill()


def watch(command: Command) -> tuple[float, float]:
    """The percentage of a core, and the peak in MB."""
    with on_terminal(command) as recorder:
        recorder.read(SETTLING_SECONDS)
        before = recorder.cpu_seconds()
        recorder.read(WATCHED_SECONDS)
        return 100 * (recorder.cpu_seconds() - before) / WATCHED_SECONDS, recorder.peak_megabytes()


def on_a_busy_target(bench: Bench, name: str, command: Command, *options: str) -> None:
    stand_in: Command = [PYTHON, ROOT / "tests" / "programs" / "pyroscope.py", bench.scratch]
    with (running(stand_in, subprocess.PIPE) as server,
          running(command, subprocess.DEVNULL) as target):
        assert server.stdout
        url = f"http://127.0.0.1:{int(server.stdout.readline())}"
        attach = ["-p", str(target.pid)]
        ours = watch([bench.hotline, "record", "--last", "60s", "--push", url, *options, *attach])
        perf = bench.installed_perf
        theirs = watch([perf.path, "record", "-e", "cpu-clock", "-F", "99", "--call-graph", "dwarf",
                        "--switch-output=10s", "--switch-max-files", "6", *attach])
    pushed = list(bench.scratch.glob("*.pb.gz"))
    if not pushed:
        raise BenchError("no profile was pushed")
    for profile in pushed:
        profile.unlink()
    bench.rows.append(Row(f"Always on, {name}: CPU", "% of a core", ours[0], perf.name, theirs[0]))
    bench.rows.append(Row(f"Always on, {name}: memory", "MB", ours[1], perf.name, theirs[1]))


def through_a_week(bench: Bench) -> None:
    program = bench.hotline.with_name("simulated_week")
    week = json.loads(output_of([program]))
    kept = json.loads(output_of([program, "--no-retire"]))
    if week["wrong_stacks"] or week["samples_pushed"] != week["samples"]:
        raise BenchError(f"samples were lost or wrong: {week}")
    print("  peak MB on each day:", *(f"{peak:.1f}" for peak in week["megabytes"]))
    work = "A simulated week: memory on days 5 to 7"
    late = max(week["megabytes"][4:])
    bench.rows.append(Row(work, "MB", late, "hotline on days 1 to 4", max(week["megabytes"][:4]),
                          goal=0.9))
    bench.rows.append(Row(work, "MB", late, "hotline, retiring nothing", max(kept["megabytes"])))


def run(bench: Bench) -> None:
    xz = ["xz", "-T2", "-c", "/dev/urandom"]
    on_a_busy_target(bench, "xz", xz)
    on_a_busy_target(bench, "xz with a stall trigger", xz, "--trigger", "stall=1s")
    on_a_busy_target(bench, "Python", [PYTHON, PYTHON_WORK, "600"])
    through_a_week(bench)
