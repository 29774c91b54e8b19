"""Each kind of report at ten times its usual input, with no more distinct stacks."""

from pathlib import Path

from harness import Bench, BenchError, Command, Row
from recordings import (compiler_recording, memory_million, python_dwarf, python_million,
                        python_short, sample_count)
from repetition import repeat_samples


def compare(bench: Bench, work: str, recording: Path, arguments: Command) -> None:
    larger = bench.scratch / "tenfold.data"
    repeat_samples(recording, larger, 10)
    if sample_count(bench, larger) != 10 * sample_count(bench, recording):
        raise BenchError(f"{work}: the larger input does not have ten times the samples")
    usual, tenfold = bench.medians({name: [bench.hotline, *arguments, "-i", path] for name, path
                                    in (("usual", recording), ("tenfold", larger))}).values()
    if tenfold.output.stat().st_size < 0.9 * usual.output.stat().st_size:
        raise BenchError(f"{work}: the larger input gave less output")
    larger.unlink()
    bench.rows += [
        Row(f"{work}, tenfold", "s", tenfold.seconds, "ten times the usual", 10 * usual.seconds, 1),
        Row(f"{work}, tenfold: memory", "MB", tenfold.peak_megabytes, "the usual",
            usual.peak_megabytes)]


def run(bench: Bench) -> None:
    report = ["report", "--stdio"]
    compare(bench, "Flat report", python_million(bench), report)
    compare(bench, "Frame-pointer report", compiler_recording(bench), [*report, "--inline"])
    compare(bench, "DWARF report", python_dwarf(bench), report)
    compare(bench, "Sort by source line", python_short(bench), [*report, "-s", "srcline"])
    compare(bench, "Annotate", python_short(bench),
            ["annotate", "--stdio2", "_PyEval_EvalFrameDefault"])
    compare(bench, "c2c report", memory_million(bench), ["c2c", *report])
    compare(bench, "`script`", python_million(bench), ["script"])
