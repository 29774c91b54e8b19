"""`top` on synthetic rings of 256 CPUs at 4 kHz, under more load than that, and at its own rate."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Bench, BenchError, Command, Row, output_of
from terminal import on_terminal

SECONDS = ["--seconds", "30"]
FRAME_POINTERS = ["--call-graph", "fp"]
PLAIN = ["-g", "--wall"]  # Their samples come in streams, and are weighed.
CPUS = 256
SLOWEST_KEY_SECONDS = 0.05


@dataclass(frozen=True)
class Figures:
    samples_written: int
    samples_counted: int
    records_written: int
    records_read: int
    lost: int
    cpus_accounted: float  # The running time that the samples stand for, over the run's length.
    notices: list[str]
    seconds: float
    cpu_seconds: float  # Without those of the thread that stands in for the kernel.
    peak_megabytes: list[float]  # In each 24th of the run, without the rings.
    slowest_key: float


def run_top(bench: Bench, options: Command, launcher: Command = ()) -> Figures:
    """Opens and closes the help all the while."""
    program = bench.hotline.with_name("large_machine")
    output_of(["cmake", "--build", program.parent, "--target", program.name], ROOT)
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "figures.json"
        with on_terminal([*launcher, program, "--folder", folder, *options]) as top:
            top.await_text(b"function_")
            keys = []
            while not results.exists():
                keys.append(top.press(b"h", b"Keys: "))
                top.read(0.07)
                keys.append(top.press(b"q", b"function_"))
                top.read(0.07)
        figures = Figures(**json.loads(results.read_text()), slowest_key=max(keys))
    print(f"  {' '.join(map(str, options))}: {figures.samples_counted} samples counted, "
          f"{figures.lost} lost, {max(figures.peak_megabytes):.0f} MB", flush=True)
    if options[-1] in PLAIN:
        print(f"    {figures.cpus_accounted:.1f} CPUs accounted for", *figures.notices, sep="; ")
        if abs(figures.cpus_accounted / CPUS - 1) > 0.05:
            raise BenchError(f"the samples do not add up to the machine's time: {figures}")
    elif figures.records_read + figures.lost != figures.records_written:
        raise BenchError(f"some records were neither read nor counted as lost: {figures}")
    return figures


def key_row(work: str, figures: Figures) -> Row:
    return Row(f"{work}: slowest key", "s", figures.slowest_key, "the most allowed",
               SLOWEST_KEY_SECONDS, goal=1)


def keep_up(bench: Bench, work: str, figures: Figures, cores: int) -> None:
    losses = f"{figures.lost} records LOST" if figures.lost else "nothing lost"
    bench.rows += [Row(f"{work}, {losses}: CPU", "cores", figures.cpu_seconds / figures.seconds,
                       "the most allowed", cores, goal=1),
                   key_row(work, figures)]


def run(bench: Bench) -> None:
    first, second = sorted(os.sched_getaffinity(0))[:2]
    two_cores = ["taskset", "-c", f"{first},{second}"]

    flat = run_top(bench, [*SECONDS, "--writer-cpu", str(second)], ["taskset", "-c", str(first)])
    keep_up(bench, "256 CPUs, flat", flat, cores=1)
    chains = run_top(bench, [*SECONDS, *FRAME_POINTERS], two_cores)
    keep_up(bench, "256 CPUs, frame pointers", chains, cores=2)

    plain = {option: run_top(bench, [*SECONDS, option], two_cores) for option in PLAIN}
    for option, figures in plain.items():
        if not any("to keep up" in notice for notice in figures.notices):
            raise BenchError(f"top {option} did not say which rate it chose: {figures.notices}")
        keep_up(bench, f"256 CPUs, plain {option}", figures, cores=2)
    bench.rows.append(Row("256 CPUs, frame pointers: memory", "MB", max(chains.peak_megabytes),
                          "the most allowed", 440, goal=1))

    dwarf = run_top(bench, ["--seconds", "4", "--unpaced", "--call-graph", "dwarf,8192", "-F",
                            "4000"], two_cores)
    bench.rows.append(Row("256 CPUs, DWARF: time for 200,000 samples", "s",
                          200_000 * dwarf.seconds / dwarf.samples_counted, "a second", 1, goal=1))

    overload = run_top(bench, ["--seconds", "10", "-F", "20000", *FRAME_POINTERS], two_cores)
    if overload.lost == 0:
        raise BenchError("five times the load was no overload")
    bench.rows.append(key_row("Five times that load, shedding", overload))
    if any(figures.lost for figures in (flat, chains, *plain.values())):
        raise BenchError("top did not keep up")
