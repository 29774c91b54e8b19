"""Inputs that several cases share. All but the memory samples are the installed perf's."""

import re
from pathlib import Path

from harness import ROOT, Bench, output_of
from memory_recording import write_memory_recording
from repetition import repeat_samples

PYTHON = Path("/usr/bin/python3")
PYTHON_WORK = ROOT / "bench" / "workloads" / "python_work.py"
COMPILER_SAMPLES = 570_000
COMPILER_HERTZ = 20_000


def python_recording(bench: Bench, name: str, samples: int, hertz: int, *options: str) -> Path:
    """About so many samples of Debian's python3 at work."""
    def record(path: Path) -> None:
        output_of([bench.installed_perf.path, "record", "-q", "-N", "-m", "2048", "-e", "cpu-clock",
                   "-F", str(hertz), *options, "-o", path, "--",
                   PYTHON, PYTHON_WORK, str(samples / hertz)])
    return bench.input(name, record)


def python_million(bench: Bench) -> Path:
    return python_recording(bench, "python-1m.data", 1_000_000, 25_000)


def python_ten_million(bench: Bench) -> Path:
    million = python_million(bench)
    return bench.input("python-10m.data", lambda path: repeat_samples(million, path, 10))


def cache_of_record(bench: Bench) -> Path:
    """The ~/.debug that `hotline record` leaves after sampling the same program."""
    home = bench.scratch / "recorder"
    if not home.exists():
        home.mkdir()
        output_of(["env", f"HOME={home}", bench.hotline, "record", "--no-runtime", "--",
                   PYTHON, PYTHON_WORK, "1"])
    return home / ".debug"


def python_short(bench: Bench) -> Path:
    return python_recording(bench, "python-20k.data", 20_000, 4000)


def python_dwarf(bench: Bench) -> Path:
    return python_recording(bench, "python-dwarf.data", 40_000, 4000, "--call-graph", "dwarf")


def compiler_recording(bench: Bench) -> Path:
    def record(path: Path) -> None:
        compile_once = f"g++ -O2 -c {ROOT / 'bench' / 'workloads' / 'templates.cpp'}"
        seconds = bench.measure("g++", compile_once.split()).cpu_seconds
        times = max(1, round(COMPILER_SAMPLES / COMPILER_HERTZ / seconds / 1.1))
        output_of([bench.installed_perf.path, "record", "-q", "-N", "-m", "2048", "-g",
                   "-e", "cpu-clock", "-F", str(COMPILER_HERTZ), "-o", path, "--",
                   "sh", "-c", "; ".join([compile_once] * times)])
    return bench.input("compiler-frame-pointers.data", record)


def sample_count(bench: Bench, recording: Path) -> int:
    statistics = output_of([bench.hotline, "report", "--stats", "-i", recording])
    return int(re.findall(r"SAMPLE events: +(\d+)", statistics)[0])


def memory_million(bench: Bench) -> Path:
    return bench.input("memory-million.data",
                       lambda path: write_memory_recording(path, PYTHON, 1_000_000))
