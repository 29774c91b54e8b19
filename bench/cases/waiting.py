"""What --wall costs a busy server, threads that switch very often, and hotline itself."""

import statistics
import subprocess
import time
from pathlib import Path

from harness import ROOT, Bench, Command, Row, bare_environment, output_of

REQUESTS = "300000"
PARKED_SECONDS = 10


def recorder(bench: Bench) -> Command:
    return [bench.hotline, "record", "-q", "-N", "--wall", "-o", bench.scratch / "wall.data"]


def start(command: Command, bench: Bench) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(list(map(str, command)), env=bare_environment(bench.scratch),
                            cwd=bench.scratch, stdout=subprocess.PIPE)


def end(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    process.communicate()


def add_slowdown(bench: Bench, work: str, pairs: list[tuple[float, float]]) -> None:
    """A shared machine's speed drifts, so only neighbouring runs are compared."""
    ours = statistics.median(profiled for _, profiled in pairs)
    ratio = statistics.median(alone / profiled for alone, profiled in pairs)
    bench.rows.append(Row(work, "ns", ours, "no profiler", ours * ratio, 1 / 1.05))


def redis(bench: Bench) -> None:
    socket = bench.scratch / "redis.socket"

    def nanoseconds_a_request() -> float:
        table = output_of(["redis-benchmark", "-s", socket, "-n", REQUESTS, "-t", "get", "--csv"])
        return 1e9 / float(table.splitlines()[-1].split('"')[3])

    server = start(["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""], bench)
    while not socket.exists():
        time.sleep(0.01)
    pairs = []
    for _ in range(3 * bench.runs):
        alone = nanoseconds_a_request()
        hotline = start([*recorder(bench), "-p", str(server.pid)], bench)
        time.sleep(0.3)
        pairs.append((alone, nanoseconds_a_request()))
        end(hotline)
    end(server)
    add_slowdown(bench, "A request to Redis under --wall", pairs)


def pair(bench: Bench, program: Path) -> None:
    prefixes: dict[str, list[str]] = {"": [], " on one CPU": ["taskset", "1"]}
    for place, prefix in prefixes.items():
        target: Command = [*prefix, program, "pair"]
        add_slowdown(bench, f"A handover between two threads{place} under --wall",
                     [(float(output_of(target)), float(output_of([*recorder(bench), *target])))
                      for _ in range(3 * bench.runs)])


def parked(bench: Bench, program: Path) -> None:
    def cpu_seconds(pid: int) -> float:
        return sum(int(path.read_text().split()[0])
                   for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9

    target = start([program, "parked"], bench)
    assert target.stdout is not None
    target.stdout.readline()
    hotline = start([*recorder(bench), "-p", str(target.pid)], bench)
    time.sleep(2)
    attaching = cpu_seconds(hotline.pid)
    time.sleep(PARKED_SECONDS)
    percent = 100 * (cpu_seconds(hotline.pid) - attaching) / PARKED_SECONDS
    end(hotline)
    end(target)
    print(f"  attaching to 2,000 threads, and the first looks, took {attaching:.2f} s of CPU")
    bench.rows.append(Row("record --wall on 2,000 parked threads", "% CPU", percent, "the limit",
                          2, 1))


def run(bench: Bench) -> None:
    program = bench.input("switching", lambda path: output_of(
        ["gcc", "-O2", "-g", "-pthread", ROOT / "bench/workloads/switching.c", "-o", path]))
    redis(bench)
    pair(bench, program)
    parked(bench, program)
