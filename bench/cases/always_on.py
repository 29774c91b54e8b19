"""The CPU and memory of an always-on `record` on a busy target, and through a made-up week."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from harness import ROOT, Bench, BenchError, Command, Row, bare_environment, output_of
from recordings import PYTHON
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


def on_a_busy_target(bench: Bench) -> None:
    stand_in = [PYTHON, ROOT / "tests" / "programs" / "pyroscope.py", bench.scratch]
    with (running(stand_in, subprocess.PIPE) as server,
          running(["xz", "-T2", "-c", "/dev/urandom"], subprocess.DEVNULL) as target):
        assert server.stdout
        url = f"http://127.0.0.1:{int(server.stdout.readline())}"
        attach = ["-p", str(target.pid)]
        ours = watch([bench.hotline, "record", "--last", "60s", "--push", url, *attach])
        perf = bench.installed_perf
        theirs = watch([perf.path, "record", "-e", "cpu-clock", "-F", "99", "--call-graph", "dwarf",
                        "--switch-output=10s", "--switch-max-files", "6", *attach])
    if not any(bench.scratch.glob("*.pb.gz")):
        raise BenchError("no profile was pushed")
    bench.rows.append(Row("Always on: CPU", "% of a core", ours[0], perf.name, theirs[0]))
    bench.rows.append(Row("Always on: memory", "MB", ours[1], perf.name, theirs[1]))


def through_a_week(bench: Bench) -> None:
    program = bench.hotline.with_name("simulated_week")
    week, kept = (json.loads(output_of([program, option])) for option in ("--retire", "--no-retire"))
    if week["wrong_stacks"] or week["samples_pushed"] != week["samples"]:
        raise BenchError(f"samples were lost or wrong: {week}")
    print("  peak MB on each day:", *(f"{peak:.1f}" for peak in week["megabytes"]))
    work = "A simulated week: memory on days 5 to 7"
    late = max(week["megabytes"][4:])
    bench.rows.append(Row(work, "MB", late, "hotline on days 1 to 4", max(week["megabytes"][:4]),
                          goal=0.9))
    bench.rows.append(Row(work, "MB", late, "hotline, retiring nothing", max(kept["megabytes"])))


def run(bench: Bench) -> None:
    on_a_busy_target(bench)
    through_a_week(bench)
