"""Runs hotline and its peers on the same work, and compares them."""

import math
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]


class BenchError(Exception):
    """A contender failed, or its output disagrees with hotline's."""


@dataclass(frozen=True)
class Tool:
    name: str  # With its version: "perf 6.12.1".
    path: Path


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: Path  # Its standard output, until the next run under the same name.

    def text(self) -> str:
        return self.output.read_text(errors="replace")


@dataclass(frozen=True)
class Row:
    """One line of the closing table. The ratio is the peer's figure over hotline's."""

    work: str
    unit: str
    ours: float
    peer: str
    theirs: float
    goal: float | None = None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.ours else math.inf


def bare_environment(home: Path | str) -> dict[str, str]:
    """Holds nothing that a stack copy could leak, and no cache from an earlier run."""
    return {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(home), "LANG": "C.UTF-8"}


def output_of(command: Command, cwd: Path | None = None) -> str:
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(command, env=bare_environment(home), cwd=cwd or home,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace")
    if done.returncode != 0:
        raise BenchError(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def perf_tool(path: Path) -> Tool:
    return Tool(output_of([path, "--version"]).replace("version ", "").strip(), path)


@dataclass
class Bench:
    hotline: Path
    installed_perf: Tool
    newer_perfs: list[Tool]  # perf 6.12 and Debian unstable's, unless --perf names others.
    inputs: Path
    scratch: Path
    runs: int
    rows: list[Row] = field(default_factory=list)

    def input(self, name: str, make: Callable[[Path], object]) -> Path:
        """The path of an input, which `make` writes if it is not there from an earlier run."""
        path = self.inputs / name
        if not path.exists():
            print(f"  making {name}", flush=True)
            draft = path.with_name(f"{name}.{os.getpid()}")
            make(draft)
            draft.rename(path)
        return path

    def measure(self, name: str, command: Command, cache: Path | None = None) -> Measurement:
        """Runs `command` once, in a home folder that is empty, or has `cache` as its ~/.debug."""
        output = self.scratch / f"{name}.out"
        usage = self.scratch / "usage"
        timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", usage, *command]
        with tempfile.TemporaryDirectory() as home, output.open("wb") as sink:
            if cache:
                shutil.copytree(cache, Path(home) / ".debug", symlinks=True, copy_function=os.link)
            start = time.perf_counter()
            done = subprocess.run(list(map(str, timed)), env=bare_environment(home), cwd=home,
                                  stdin=subprocess.DEVNULL, stdout=sink, stderr=subprocess.PIPE)
            seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise BenchError(f"{name} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
        user, system, kilobytes = map(float, usage.read_text().split())
        return Measurement(seconds, user + system, kilobytes / 1024, output)

    def medians(self, commands: dict[str, Command],
                cache: Path | None = None) -> dict[str, Measurement]:
        """Runs the commands in turn, `runs` times over, so that all meet the same noise."""
        rounds = [{name: self.measure(name, command, cache) for name, command in commands.items()}
                  for _ in range(self.runs)]
        return {name: Measurement(statistics.median(run[name].seconds for run in rounds),
                                  statistics.median(run[name].cpu_seconds for run in rounds),
                                  statistics.median(run[name].peak_megabytes for run in rounds),
                                  rounds[-1][name].output)
                for name in commands}

    def race(self, work: str, arguments: Command, peers: dict[str, Command],
             agree: Callable[[Measurement, Measurement], bool], goal: float,
             memory_goal: float | None = None, cache: Path | None = None) -> Measurement:
        """Adds rows for the time and memory of `hotline arguments` against the fastest peer.

        perf often fails with exit status 0, so `agree` must find that peer's output (its second
        argument) to say what hotline's does.
        """
        results = self.medians({"hotline": [self.hotline, *arguments], **peers}, cache)
        ours = results.pop("hotline")
        print(f"  {work}:", *(f"{name}, {one.seconds:.3f} s;" for name, one in results.items()))
        name, theirs = min(results.items(), key=lambda result: result[1].seconds)
        if not agree(ours, theirs):
            raise BenchError(f"{work}: {name} disagrees with hotline\n"
                             f"{theirs.text()[:1500]}\n--- hotline:\n{ours.text()[:1500]}")
        self.rows.append(Row(work, "s", ours.seconds, name, theirs.seconds, goal))
        self.rows.append(Row(f"{work}: memory", "MB", ours.peak_megabytes, name,
                             theirs.peak_megabytes, memory_goal))
        return ours

    def on_newer_perfs(self, arguments: Command) -> dict[str, Command]:
        return {perf.name: [perf.path, *arguments] for perf in self.newer_perfs}
