"""The share of stacks that plain -g cuts in real programs, and how much it slows them.

The peer is perf with the smallest stack copy that cuts no more, or else with its largest.
"""

import itertools
import os
import statistics
from pathlib import Path

from debian_programs import Program, postgres, redis
from harness import ROOT, Bench, BenchError, Command, Row, output_of

COPY_SIZES = [2048, 4096, 8192, 16384, 32768, 65528]
# So many points more still count as the same share.
SHARE_NOISE = 0.5
WORKLOADS = ROOT / "bench" / "workloads"


def programs(bench: Bench) -> list[Program]:
    gofmt = bench.input("gofmt", lambda path: output_of(
        ["go", "build", "-ldflags=-s -w", "-o", path, "cmd/gofmt"]))
    is_root = os.geteuid() == 0
    modules = "asyncio, decimal, email.mime.text, http.server, json, logging, unittest, xml.dom"
    browser = ("chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
               "--disable-background-networking --disable-component-update --user-data-dir=data")
    return [
        Program("clang++", f"clang++-19 -std=c++20 -O2 -c {WORKLOADS}/templates.cpp"),
        Program("rustc", f"rustc -O {WORKLOADS}/collections.rs"),
        Program("g++", f"g++ -std=c++20 -O1 -c {WORKLOADS}/templates.cpp"),
        Program("Python's imports",
                f"for _ in $(seq 20); do /usr/bin/python3 -c 'import {modules}'; done"),
        Program("git log -p", f"for _ in $(seq 10); do git -C {ROOT} log -p -n 400; done"),
        Program("gofmt, stripped", f"{gofmt} -l /usr/share/go-*/src/{{net,crypto,encoding,math}}"),
        Program("Chromium", f"{browser} {'--no-sandbox' if is_root else ''} "
                            f"--dump-dom file://{WORKLOADS}/page.html"),
        postgres("-S -c 4 -t 15000"),
        redis("-n 100000 -t set,get,lpush -P 2"),
    ]


def percent_cut(bench: Bench, recording: Path) -> float:
    folded = output_of([bench.hotline, "export", "-i", recording, "--format", "folded",
                        "--no-inline"])
    weights = [(";[truncated]" in line, int(line.rpartition(" ")[2]))
               for line in folded.splitlines()]
    if not weights:
        raise BenchError(f"{recording.name} has no samples")
    return 100 * sum(weight for cut, weight in weights if cut) / sum(w for _, w in weights)


def work_seconds(bench: Bench, recorder: Command, program: Program) -> float:
    start, end = bench.measure("work", [*recorder, *program.command()]).text().split()
    return float(end) - float(start)


def compare(bench: Bench, program: Program) -> None:
    perf = bench.installed_perf
    ours, theirs = bench.scratch / "ours.data", bench.scratch / "theirs.data"
    hotline: Command = [bench.hotline, "record", "-q", "-N", "-g", "--no-runtime",
                        "-o", ours, "--"]
    work_seconds(bench, hotline, program)
    cuts = [percent_cut(bench, ours)]
    for size in COPY_SIZES:
        peer: Command = [perf.path, "record", "-q", "-N", "-B", "-m", "4M", "--call-graph",
                         f"dwarf,{size}", "-o", theirs, "--"]
        work_seconds(bench, peer, program)
        their_cut = percent_cut(bench, theirs)
        theirs.unlink()
        if their_cut <= cuts[0] + SHARE_NOISE:
            break

    # A few percent are to be told from noise of a fifth. The order changes, so that the same run
    # does not always follow perf's gigabytes of writing.
    recorders: list[Command] = [hotline, peer, []]
    times: list[list[float]] = [[] for _ in recorders]
    orders = itertools.cycle(itertools.permutations(zip(recorders, times)))
    for order in itertools.islice(orders, 3 * bench.runs):
        for recorder, seconds in order:
            seconds.append(work_seconds(bench, recorder, program))
            theirs.unlink(missing_ok=True)
        cuts.append(percent_cut(bench, ours))
    our_time, their_time, alone = (statistics.median(seconds) for seconds in times)
    name = f"{perf.name}, {size} bytes"
    bench.rows += [
        Row(f"{program.name}: stacks cut", "%", statistics.median(cuts), name, their_cut),
        Row(f"{program.name}: slowdown", "%", 100 * (our_time / alone - 1), name,
            100 * (their_time / alone - 1)),
        Row(f"{program.name}: time", "s", our_time, name, their_time, goal=1)]


def run(bench: Bench) -> None:
    for program in programs(bench):
        print(f"  {program.name}", flush=True)
        compare(bench, program)
