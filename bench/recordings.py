"""Inputs that several cases share, recorded by the installed perf."""

from pathlib import Path

from harness import ROOT, Bench, output_of

PYTHON = Path("/usr/bin/python3.11")
PYTHON_WORK = ROOT / "bench" / "workloads" / "python_work.py"


def python_recording(bench: Bench, name: str, samples: int, hertz: int, *options: str) -> Path:
    """About so many samples of Debian's python3.11 at work."""
    def record(path: Path) -> None:
        output_of([bench.installed_perf.path, "record", "-q", "-N", "-m", "2048", "-e", "cpu-clock",
                   "-F", str(hertz), *options, "-o", path, "--",
                   PYTHON, PYTHON_WORK, str(samples / hertz)])
    return bench.input(name, record)


def python_million(bench: Bench) -> Path:
    return python_recording(bench, "python-1m.data", 1_000_000, 25_000)


def python_short(bench: Bench) -> Path:
    return python_recording(bench, "python-20k.data", 20_000, 4000)


def python_dwarf(bench: Bench) -> Path:
    return python_recording(bench, "python-dwarf.data", 40_000, 4000, "--call-graph", "dwarf")
